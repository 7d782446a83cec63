"""What the included sessions were really recorded with. Sessions can differ, and so can the parts of one."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.session.events import PartStarted
from analysis.session.gaze_sources import GAZE_SOURCES
from analysis.study.scored_people import Person

Tally = list[tuple[Any, int]]  # Each value with the number of sessions that had it, the commonest first.


@dataclass(frozen=True)
class RecordedWith:
    """`eyes` and `calibrations` are of real trackers alone. `without_gaze` counts sessions with no gaze at all."""

    sources: Tally
    rates_hz: Tally
    eyes: Tally
    calibrations: Tally
    distances_cm: Tally
    bar_widths_deg: Tally
    bar_heights_deg: Tally
    without_gaze: int


@dataclass(frozen=True)
class DriftCounts:
    """How many trials began with a drift correction that passed, with one that failed, and with none."""

    passed: int
    failed: int
    not_run: int


def recorded_with(people: Sequence[Person]) -> RecordedWith:
    # A part with no versions is only a substitute for a damaged line of the log.
    sessions = [[part for part in person.started_parts if part.versions] for person in people]
    with_gaze = [[part for part in parts if part.gaze_source != "none"] for parts in sessions]
    tracked = [[part for part in parts if GAZE_SOURCES[part.gaze_source].is_tracker] for parts in sessions]
    return RecordedWith(
        sources=_tally(with_gaze, lambda part: GAZE_SOURCES[part.gaze_source].description),
        rates_hz=_tally(with_gaze, lambda part: part.rate_hz),
        eyes=_tally(tracked, lambda part: part.rig["tracker"]["eye"]),
        calibrations=_tally(tracked, lambda part: part.rig["tracker"]["calibration"]),
        distances_cm=_tally(tracked, lambda part: part.rig["screen"]["distance_cm"]),
        bar_widths_deg=_tally(with_gaze, lambda part: round(part.screen.bar_width_deg, 1)),
        bar_heights_deg=_tally(with_gaze, lambda part: round(part.screen.bar_height_deg, 1)),
        without_gaze=sum(bool(parts and not seen) for parts, seen in zip(sessions, with_gaze, strict=True)),
    )


def drift_counts(trials: pd.DataFrame) -> DriftCounts:
    was_run = trials["drift_attempts"].fillna(0) > 0
    failed = int((was_run & (trials["drift_failed"].fillna(0) == 1)).sum())
    return DriftCounts(int(was_run.sum()) - failed, failed, int((~was_run).sum()))


def _tally(sessions: list[list[PartStarted]], read: Callable[[PartStarted], Hashable]) -> Tally:
    return Counter(value for parts in sessions for value in dict.fromkeys(map(read, parts))).most_common()
