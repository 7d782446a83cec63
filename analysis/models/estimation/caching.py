"""Keeps each person's fit on disk, under a name that changes with anything that could change the fit."""

import contextlib
import functools
import hashlib
import json
import shutil
from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path

from analysis.common.saved import read_saved, write_saved
from analysis.models.definitions import Method, Model
from analysis.models.estimation.person_fit import Estimate, fit_person
from analysis.models.rules.choices import Choices


def fit_person_cached(
    choices: Choices, models: Collection[Model], *, method: Method, seed: int, cache: Path | None
) -> dict[str, Estimate]:
    """Give each model's result from `fit_person`, from the folder `cache` if it was saved there.

    Each of a lab's models is fitted and saved apart, so that adding or editing one changes no other fit. The
    cache only saves time. If it is None, damaged or cannot be written, the person is fitted afresh.
    """
    built_in = [model for model in models if not model.file]
    estimates = _cached(choices, built_in, " ".join(model.name for model in built_in), method, seed, cache)
    for model in models:
        if model.file:
            identity = f"{model.file.fingerprint} {choices.dollars.tolist()}"
            estimates |= _cached(choices, [model], identity, method, seed, cache)
    return estimates


def _cached(
    choices: Choices, models: list[Model], identity: str, method: Method, seed: int, cache: Path | None
) -> dict[str, Estimate]:
    if cache is None:
        return fit_person(choices, models, method=method, seed=seed)
    key = f"{choices.fingerprint()} {identity} {method} {seed} {code_fingerprint()}"
    path = Path(cache) / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
    if (estimates := read_saved(path, key)) is None:
        write_saved(path, key, estimates := fit_person(choices, models, method=method, seed=seed))
    return dict(estimates)


def open_cache(folder: Path, participants: Collection[str]) -> Path:
    """Make `folder` ready to keep these participants' fits, and give it back.

    A saved fit never goes out of date, but a withdrawn person's must not be kept. So the folder is emptied if
    anyone who was here last time has left.
    """
    roster, nobody_left = folder / "roster.json", False
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        nobody_left = set(json.loads(roster.read_bytes())["participants"]) <= set(participants)
    if folder.exists() and not nobody_left:
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    roster.write_text(json.dumps({"participants": list(participants)}), encoding="utf-8")
    return folder


@functools.cache
def code_fingerprint() -> str:
    """Give a hash of the models' source, and of the libraries that draw the random numbers and compile the rule."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    return hashlib.sha256(b"".join(sources) + f"{version('numpy')} {version('numba')}".encode()).hexdigest()
