"""Keeps each intact session's scored trials on disk, under a name that changes with anything that could change them.

The files only save time. One that is missing or damaged, or cannot be written, means that the session is
scored afresh. They are JSON, so that opening someone else's folder cannot run any code.
"""

import base64
import contextlib
import functools
import hashlib
import json
import zlib
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from analysis.common.output import checksum
from analysis.common.study_layout import HEADER_NAME, LOG_NAME
from analysis.scoring.data_quality import TrialQuality
from analysis.scoring.measure import Measure
from analysis.scoring.trial import ScoredTrial, TrialNotice
from analysis.settings import Scoring, shipped_config
from analysis.study.scored_people import Person

_ARRAYS = {"time_ms": np.float64, "values": np.float64, "filled": np.bool_}
_QUALITY = TypeAdapter(TrialQuality)


def scores_key(session: Path, scoring: Scoring) -> str:
    """Give a hash of a session's files, the scoring settings, and the code that scores."""
    files = [session / HEADER_NAME, session / LOG_NAME, *sorted(session.glob("samples-*"))]
    parts = [*(f"{file.name} {checksum(file)}" for file in files), scoring.model_dump_json(), _code()]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:32]


def read_scores(folder: Path, key: str) -> tuple[list[ScoredTrial], list[TrialNotice]] | None:
    path = folder / f"{key}.json"
    try:
        digest, _, text = path.read_bytes().partition(b"\n")
        if digest.decode() != hashlib.sha256(key.encode() + text).hexdigest():
            path.unlink()  # So that it is written again.
            return None
    except (OSError, ValueError):
        return None
    saved = json.loads(text)
    gaze, pupil = _unpacked(saved["gaze"]), _unpacked(saved["pupil"])
    qualities = map(_QUALITY.validate_python, saved["qualities"])
    trials = list(map(ScoredTrial, saved["rows"], gaze, pupil, qualities))
    return trials, [TrialNotice(*notice) for notice in saved["notices"]]


def save_scores(folder: Path, people: Sequence[Person]) -> None:
    """Save these people's scores, and delete all others, since those may be of someone who has withdrawn."""
    wanted = {folder / f"{person.scores_key}.json": person for person in people if person.scores_key}
    present = set(folder.glob("*.json"))
    for path in present - wanted.keys():
        path.unlink()
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        for path in wanted.keys() - present:
            text = _as_json(wanted[path]).encode()
            path.write_bytes(hashlib.sha256(path.stem.encode() + text).hexdigest().encode() + b"\n" + text)


def _as_json(person: Person) -> str:
    """A participant's own row is left out: it holds dates and free text, and is quick to make."""
    trials = person.trials
    saved = {
        "rows": [trial.row for trial in trials],
        "gaze": _packed([trial.gaze for trial in trials]),
        "pupil": _packed([trial.pupil for trial in trials]),
        "qualities": [trial.quality for trial in trials],
        "notices": person.notices,
    }
    return json.dumps(saved, default=np.generic.item)


def _packed(measures: list[Measure]) -> dict[str, Any]:
    packed: dict[str, Any] = {"cells": [measure.cells for measure in measures]}
    for name, kind in _ARRAYS.items():
        arrays = [np.asarray(getattr(measure, name), kind) for measure in measures]
        joined = zlib.compress(b"".join(array.tobytes() for array in arrays), 1)
        packed[name] = [[len(array) for array in arrays], base64.b64encode(joined).decode()]
    return packed


def _unpacked(packed: dict[str, Any]) -> list[Measure]:
    arrays = []
    for name, kind in _ARRAYS.items():
        lengths, text = packed[name]
        joined = np.frombuffer(zlib.decompress(base64.b64decode(text)), kind)
        arrays.append(np.split(joined, np.cumsum(lengths[:-1], dtype=int)))
    return list(map(Measure, packed["cells"], *arrays))


@functools.cache
def _code() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    libraries = [version(name) for name in ("numpy", "scipy", "numba")]
    return f"{hashlib.sha256(sources).hexdigest()} {libraries} {shipped_config()}"
