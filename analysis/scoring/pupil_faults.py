"""Finds changes in the pupil's area that no real pupil makes.

A real pupil can shrink quickly, but it always widens slowly. So an area that goes and comes straight back
is a lid or a false pupil, and a change in one direction is left alone unless it is large and sudden.
All sizes are differences of log area, which do not depend on the tracker's units.
"""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analysis.recording import Floats, Samples
from analysis.scoring.signal import CELL_MS, CHANGE_MS, binned, quantile, runs, within
from analysis.settings import CleaningSettings
from analysis.visual_angle import PxPerDegree

_LAG = CHANGE_MS // CELL_MS
_SPIKE_MS = 40  # Shorter peaks are taken off before dips are looked for, or a dip would lie between any two.
_SAME_EVENT_MS = 100  # Quick changes this close together belong to one movement of the lid.
_STEP_MS = 40
_LIFT_MS = 100
_LONGEST_DROOP_MS = 1500
# The fastest that a real pupil's log area changes in a ms, for as long as a blink lasts.
_FASTEST_WIDENING, _FASTEST_SHRINKING = 0.0006, 0.002
# Measured area falls with the cosine of the eye's angle to the camera: by 1% a degree, at 30 degrees.
_FORESHORTENING_A_DEGREE = 0.01
_WIDEST_GLANCE_DEG = 25


class Change(NamedTuple):
    """Something that happened to the area between two times. `size` is negative for a fall."""

    first_ms: float
    last_ms: float
    size: float


class PupilFaults(NamedTuple):
    """`passing` are the faults from which the area came back, and `steps` those from which it did not."""

    passing: list[Change]
    steps: list[Change]


@dataclass(frozen=True)
class _Trace:
    """Log area in each 4 ms that holds a sample, with the samples that it was made from."""

    time_ms: Floats
    level: Floats
    seen: Samples
    scale: PxPerDegree

    def without(self, stretches: list[tuple[float, float]]) -> "_Trace":
        if not stretches:
            return self
        kept = ~within(self.time_ms, stretches)
        return _Trace(self.time_ms[kept], self.level[kept], self.seen, self.scale)

    def gaze(self, cells: slice) -> tuple[Floats, Floats]:
        """In degrees, at the start of each of these cells."""
        index = self.seen.time_ms.searchsorted(self.time_ms[cells])
        return self.seen.x[index] / self.scale.x, self.seen.y[index] / self.scale.y

    def sideways_allowance(self, first: int, last: int) -> float:
        """How much of a change in area here could come from the eye turning sideways.

        Movement up and down is left out, because a falling lid also pulls measured gaze down.
        """
        x, _ = self.gaze(slice(max(first - _LAG, 0), last + _LAG + 1))
        return _allowance(float(x.max() - x.min()))


def find_pupil_faults(
    seen: Samples, blinks: list[tuple[float, float]], scale: PxPerDegree, settings: CleaningSettings
) -> PupilFaults:
    """`seen` are samples of which none is missing."""
    cells, (area,) = binned(seen.time_ms, seen.pupil_area, width_ms=CELL_MS)
    if len(cells) <= 4 * _LAG:
        return PupilFaults([], [])
    trace = _Trace(cells.astype(np.float64) * CELL_MS, np.log(area), seen, scale)
    change = trace.level[_LAG:] - trace.level[:-_LAG]
    # The SD that noise alone gives to a change. Taking differences again removes the pupil's own movement.
    noise = 1.4826 * quantile(np.abs(change[_LAG:] - change[:-_LAG]), 0.5) / math.sqrt(3)

    def limit(percent: float) -> float:
        return max(math.log1p(percent / 100), settings.noise_multiple * noise)

    quick = runs(np.abs(change) > limit(settings.max_change_pct))
    fastest_rise = max(_FASTEST_WIDENING * CHANGE_MS, settings.noise_multiple * noise / 4)
    lifting = runs(change > fastest_rise) if quick else []
    passing = _quick_returns(trace, quick, lifting, limit(settings.min_fault_pct))
    # What is already rejected is taken out, or the real pupil beside a false peak would look like a dip.
    trace = trace.without([*blinks, *(with_margins(fault, settings) for fault in passing)])
    dips = _dips(trace, limit(settings.min_fault_pct), settings.max_dip_ms)
    lowered, rises = _slow_lids(trace, limit(settings.min_fault_pct), limit(settings.max_step_pct))
    trace = trace.without([with_margins(dip, settings) for dip in dips + lowered])
    droops, steps = _paired(_steps(trace, limit(settings.max_step_pct)))
    passing += dips + lowered + droops
    lasting = [rise for rise in rises if not any(_overlap(rise, other) for other in passing + steps)]
    return PupilFaults(passing, steps + lasting)


def _overlap(one: Change, other: Change) -> bool:
    return one.first_ms <= other.last_ms and other.first_ms <= one.last_ms


def with_margins(fault: Change, settings: CleaningSettings) -> tuple[float, float]:
    return fault.first_ms - settings.margin_ms, fault.last_ms + settings.margin_ms


def _allowance(degrees: float) -> float:
    return _FORESHORTENING_A_DEGREE * min(degrees, _WIDEST_GLANCE_DEG)


def _quick_returns(
    trace: _Trace, quick: list[tuple[int, int]], lifting: list[tuple[int, int]], least_size: float
) -> list[Change]:
    """Finds half-blinks and false pupils: the area changes quickly, and then turns back.

    At either end of the samples the turn may be out of sight, so there the quick change is enough.
    A lid lifts ever more slowly, so a burst lasts for as long as the area rises faster than a pupil can.
    """
    time_ms, level = trace.time_ms, trace.level
    bursts: list[list[int]] = []
    for first, end in quick:
        if bursts and time_ms[first] - time_ms[bursts[-1][1]] <= _SAME_EVENT_MS:
            bursts[-1][1] = end - 1 + _LAG
        else:
            bursts.append([first, end - 1 + _LAG])
    found = []
    for first, last in bursts:
        burst = level[first : last + 1]
        low, high = float(burst.min()), float(burst.max())
        fall, rise = min(burst[0], burst[-1]) - low, high - max(burst[0], burst[-1])
        if first < 2 * _LAG or last >= len(level) - 2 * _LAG:
            fall = high - low
        if max(fall, rise) > least_size + trace.sideways_allowance(first, last):
            last = next((end - 1 + _LAG for start, end in lifting if start <= last - _LAG < end), last)
            # A change is dated by its two ends, each of which may lie up to CHANGE_MS outside it.
            inner = sorted((time_ms[first + _LAG - 1], time_ms[last - _LAG + 1]))
            found.append(Change(inner[0], inner[1], -fall if fall >= rise else rise))
    return found


def _dips(trace: _Trace, least_size: float, longest_ms: float) -> list[Change]:
    """Finds dips in area that are deep and brief, even where the area changes too gently to count as quick.

    A dip's depth is how far the area lies below a copy of itself in which every brief dip is filled in.
    """
    if not len(trace.level):
        return []
    floor = -_closed(-trace.level, _SPIKE_MS // CELL_MS)
    depth = _closed(floor, round(longest_ms / CELL_MS)) - floor
    return [
        Change(trace.time_ms[first], trace.time_ms[end - 1], -deepest)
        for first, end in runs(depth > least_size / 2)
        if (deepest := float(depth[first:end].max())) > least_size + trace.sideways_allowance(first, end)
    ]


def _closed(values: Floats, width: int) -> Floats:
    """The values with every dip narrower than `width` filled in, which is a morphological closing."""
    padded: Floats = np.concatenate((np.full(width - 1, values[0]), values, np.full(width - 1, values[-1])))
    # scipy.ndimage has this, but importing it takes longer than scoring a whole session.
    for extreme in (np.maximum, np.minimum):
        covered = 1
        while covered < width:
            shift = min(covered, width - covered)
            padded = extreme(padded[shift:], padded[:-shift])
            covered += shift
    return padded


def _slow_lids(trace: _Trace, least_size: float, least_step: float) -> tuple[list[Change], list[Change]]:
    """Finds a lid that stays low for longer than a dip, by its lifting, which is faster than a pupil widens.

    The first list has each stretch from the lid's fall to the end of its rise. The second has the large
    rises with no fall in sight, which are steps.
    """
    time_ms, level, lag = trace.time_ms, trace.level, _LIFT_MS // CELL_MS
    rise = level[lag:] - level[:-lag]
    if not (rise > least_size).any():
        return [], []
    rise -= _FASTEST_WIDENING * (time_ms[lag:] - time_ms[:-lag] - _LIFT_MS)  # Where samples are missing.
    lowered, steps = [], []
    for first, end in runs(rise > _FASTEST_WIDENING * _LIFT_MS):
        last = end - 1 + lag
        low, high = (quantile(level[max(cell - _LAG, 0) : cell + _LAG], 0.5) for cell in (first, last))
        if min(rise[first:end].max(), high - low) <= least_size + trace.sideways_allowance(first, last):
            continue
        earliest = time_ms.searchsorted(time_ms[first] - _LONGEST_DROOP_MS)
        (was_open,) = (level[earliest:first] > high - (high - low) / 4).nonzero()
        lifted_ms = time_ms[last - lag // 2]
        if len(was_open):
            lowered.append(Change(time_ms[earliest + was_open[-1]], lifted_ms, low - high))
        elif high - low > least_step + _allowance(
            math.hypot(*map(np.ptp, trace.gaze(slice(first, last + 1))))
        ):
            steps.append(Change(time_ms[first + lag // 2], lifted_ms, high - low))
    return lowered, steps


def _steps(trace: _Trace, least_size: float) -> dict[Change, bool]:
    """Each sudden change, and whether a saccade explains it.

    Across missing samples, a change must also be more than a real pupil could make in that time.
    """
    time_ms, level, lag = trace.time_ms, trace.level, _STEP_MS // CELL_MS
    change = level[lag:] - level[:-lag]
    if not (np.abs(change) > least_size).any():
        return {}
    unseen_ms = np.maximum(time_ms[lag:] - time_ms[:-lag] - _STEP_MS, 0)
    allowed = np.maximum(least_size, unseen_ms * np.where(change > 0, _FASTEST_WIDENING, _FASTEST_SHRINKING))
    steps = {}
    for first, end in runs(np.abs(change) > allowed):
        last = end - 1 + lag
        before, after = slice(max(first - 2 * lag, 0), first + 1), slice(last, last + 2 * lag)
        earlier, later = ((level[cells], *trace.gaze(cells)) for cells in (before, after))
        size, across, down = (
            quantile(b, 0.5) - quantile(a, 0.5) for a, b in zip(earlier, later, strict=True)
        )
        if abs(size) > least_size:
            step = Change(time_ms[first], time_ms[last], size)
            steps[step] = abs(size) <= least_size + _allowance(math.hypot(across, down))
    return steps


def _paired(is_explained: dict[Change, bool]) -> tuple[list[Change], list[Change]]:
    """Sorts steps into passing faults and lasting steps, and leaves out those that a saccade explains.

    If the next step soon undoes a step, a drooping lid or a false pupil lay between the two.
    """
    droops, paired = [], set[Change]()
    for away, back in itertools.pairwise(is_explained):
        is_undone = abs(away.size + back.size) < abs(away.size) / 2
        if away not in paired and is_undone and back.first_ms - away.last_ms <= _LONGEST_DROOP_MS:
            paired |= {away, back}
            if not (is_explained[away] and is_explained[back]):
                droops.append(Change(away.first_ms, back.last_ms, away.size))
    return droops, [step for step, explained in is_explained.items() if not explained and step not in paired]
