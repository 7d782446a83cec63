"""The little that the viewer keeps of each person for its lists, and which trials count as unusual."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis.common.column import Row
from analysis.study.scored_people import Person

# H is left out, as it piles up at 0 and at 1.
_COMPARED = {
    "eu_gaze": "EU",
    "pupil_area_change_pct": "The pupil's response",
    "pupil_baseline": "The pupil's baseline",
}
_QUALITY = ("validation_error_deg", "precision_rms_deg", "data_loss")
_FEWEST_TO_COMPARE = 5
_SD_PER_MAD = 1.4826


class Oddity(NamedTuple):
    """The measure in which a trial lies furthest from the person's median, and how far in robust SDs."""

    measure: str
    z: float


class TrialLine(NamedTuple):
    """All but the last are cells of the export's trials table."""

    trial: int
    partner: str | None
    investment: float | None
    returned: float | None
    predicted_return: float | None
    h_gaze: float | None
    eu_gaze: float | None
    pupil_area_change_pct: float | None
    gaze_exclusion: str | None
    pupil_exclusion: str | None
    oddity: Oddity | None


class Summary(NamedTuple):
    lines: list[TrialLine]
    gaze_excluded: int
    pupil_excluded: int
    missed: int
    exclusion_reason: str | None
    is_damaged: bool
    quality: dict[str, float | None]


def summary_of(person: Person) -> Summary:
    rows = [trial.row for trial in person.trials]
    lines = [
        TrialLine._make([*(row[name] for name in TrialLine._fields[:-1]), oddity])
        for row, oddity in zip(rows, oddities(rows), strict=True)
    ]
    gaze, pupil = (sum(bool(row[f"{signal}_exclusion"]) for row in rows) for signal in ("gaze", "pupil"))
    facts = person.row
    quality = {name: facts.get(name) for name in _QUALITY}
    return Summary(
        lines, gaze, pupil, facts["n_missed"], facts["exclusion_reason"], bool(person.problems), quality
    )


def oddities(rows: Sequence[Row]) -> list[Oddity | None]:
    """Compare each of one person's trials with their others. The SD is taken from the median absolute deviation."""
    found: list[list[Oddity]] = [[] for _ in rows]
    for column, name in _COMPARED.items():
        scored = [index for index, row in enumerate(rows) if row[column] is not None]
        if len(scored) >= _FEWEST_TO_COMPARE:
            values = np.array([rows[index][column] for index in scored])
            deviations = values - np.median(values)
            # If most trials are alike the median deviation is 0, and the usual SD has to serve.
            if sd := _SD_PER_MAD * np.median(np.abs(deviations)) or values.std():
                for index, z in zip(scored, (deviations / sd).tolist(), strict=True):
                    found[index].append(Oddity(name, z))
    return [max(own, key=lambda oddity: abs(oddity.z), default=None) for own in found]
