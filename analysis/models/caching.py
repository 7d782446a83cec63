"""Keeps each person's fit on disk, under a name that changes with anything that could change the fit."""

import contextlib
import functools
import hashlib
import json
from importlib.metadata import version
from pathlib import Path

from analysis.models.choices import Choices
from analysis.models.definitions import Method
from analysis.models.person import Estimate, fit_person


def fit_person_cached(
    choices: Choices, *, method: Method, seed: int, cache: Path | None
) -> dict[str, Estimate]:
    """The cache only saves time: if it is damaged or cannot be written, the person is fitted afresh."""
    if cache is None:
        return fit_person(choices, method=method, seed=seed)
    key = f"{choices.fingerprint()} {method} {seed} {code_fingerprint()}"
    path = Path(cache) / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        stored = json.loads(path.read_bytes())
        if stored["checksum"] == _checksum(key, stored["estimates"]):
            return dict(stored["estimates"])
    estimates = fit_person(choices, method=method, seed=seed)
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        stored = {"estimates": estimates, "checksum": _checksum(key, estimates)}
        path.write_text(json.dumps(stored), encoding="utf-8")
    return estimates


@functools.cache
def code_fingerprint() -> str:
    """Of the models' source, and of the libraries that draw the random numbers and compile the rule."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    return hashlib.sha256(b"".join(sources) + f"{version('numpy')} {version('numba')}".encode()).hexdigest()


def _checksum(key: str, estimates: object) -> str:
    return hashlib.sha256(json.dumps([key, estimates]).encode()).hexdigest()
