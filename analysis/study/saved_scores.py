"""Keeps each intact session's scored trials on disk, so that an unchanged session need not be scored again."""

import base64
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from analysis.common.output import checksum
from analysis.common.saved import key_of, read_saved, write_saved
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
    return key_of(*(f"{file.name} {checksum(file)}" for file in files), repr(scoring), repr(shipped_config()))


def read_scores(folder: Path, key: str) -> tuple[list[ScoredTrial], list[TrialNotice]] | None:
    if (saved := read_saved(folder / f"{key}.json", key)) is None:
        return None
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
    for path in wanted.keys() - present:
        write_saved(path, path.stem, _as_json(wanted[path]))


def _as_json(person: Person) -> dict[str, Any]:
    """A participant's own row is left out: it holds dates and free text, and is quick to make."""
    trials = person.trials
    return {
        "rows": [trial.row for trial in trials],
        "gaze": _packed([trial.gaze for trial in trials]),
        "pupil": _packed([trial.pupil for trial in trials]),
        "qualities": [trial.quality for trial in trials],
        "notices": person.notices,
    }


def _packed(measures: list[Measure]) -> dict[str, Any]:
    packed: dict[str, Any] = {"cells": [measure.cells for measure in measures]}
    for name, kind in _ARRAYS.items():
        arrays: list[np.ndarray] = [np.asarray(getattr(measure, name), kind) for measure in measures]
        joined = zlib.compress(b"".join(array.tobytes() for array in arrays), 1)
        packed[name] = [[len(array) for array in arrays], base64.b64encode(joined).decode()]
    return packed


def _unpacked(packed: dict[str, Any]) -> list[Measure]:
    arrays = []
    for name, kind in _ARRAYS.items():
        lengths, text = packed[name]
        joined: np.ndarray = np.frombuffer(zlib.decompress(base64.b64decode(text)), kind)
        arrays.append(np.split(joined, np.cumsum(lengths[:-1], dtype=int)))
    return list(map(Measure, packed["cells"], *arrays))
