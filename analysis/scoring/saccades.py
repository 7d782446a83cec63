"""Finds a prediction's saccades, where its first look at the bar begins, and how many fixations it has."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from analysis.messages import Window
from analysis.recording import Samples
from analysis.scoring.signal import CELL_MS, CHANGE_MS, binned, quantile, runs
from analysis.visual_angle import PxPerDegree

_LAG = CHANGE_MS // CELL_MS
_MOVING_DEG = 0.2  # In CHANGE_MS, which is 10 degrees a second.
_MOVING_NOISE_MULTIPLE = 6  # Of the lower quartile of all movement, which for pure noise is 4.5 SD.
_SMALLEST_DEG = 0.3
_CLEAR_DEG = 1  # A smaller one may be a microsaccade, made while the eye still waits.
_QUICKEST_REACTION_MS = 80  # A saccade that leaves sooner was planned before the bar was seen.
_LONGEST_FLIGHT_MS = 100
_LOOK_BACK_MS = 300
_LOOK_AHEAD_MS = 1500


class Saccade(NamedTuple):
    leaves_ms: float
    lands_ms: float
    degrees: float
    lands_at: tuple[float, float]


def saccades_around(
    kept: Samples, window: Window, scale: PxPerDegree, *, first_within_ms: float
) -> list[Saccade]:
    """The saccades of a prediction, with those just before and after it."""
    onset, end = window
    until = max(min(onset + first_within_ms, end) + _LOOK_AHEAD_MS, end + _LONGEST_FLIGHT_MS)
    return find_saccades(kept.between(onset - _LOOK_BACK_MS, until), scale, from_ms=onset)


def count_fixations(saccades: list[Saccade], window: Window) -> int:
    """One more than the clear saccades that both leave and land within the window."""
    start, end = window
    return 1 + sum(
        one.degrees >= _CLEAR_DEG and start <= one.leaves_ms and start < one.lands_ms < end
        for one in saccades
    )


def first_look_ms(
    saccades: list[Saccade],
    window: Window,
    *,
    within_ms: float,
    shut_ms: float,
    is_on_bar: Callable[[float, float], bool],
) -> float:
    """When the first saccade to the bar lands, if it leaves `within_ms` of the onset. Otherwise, the onset.

    If a blink hid the bar for its first `shut_ms`, the saccade may leave that much later. A saccade that
    is still in flight at the key press lands after the window's end.
    """
    onset, end = window
    if not within_ms:
        return onset
    latest = min(onset + shut_ms + within_ms, end)
    early = [
        saccade
        for saccade in saccades
        if saccade.leaves_ms <= latest and onset < saccade.lands_ms < end + _LONGEST_FLIGHT_MS
    ]

    def doubts(saccade: Saccade) -> tuple[bool, bool, bool, bool]:
        """The reasons to think that this is not the first look, with the weightiest first."""
        too_soon = saccade.leaves_ms < onset + _QUICKEST_REACTION_MS
        return (
            not is_on_bar(*saccade.lands_at),
            saccade.degrees < _CLEAR_DEG,
            saccade.lands_ms >= end,
            too_soon,
        )

    return min(early, key=doubts).lands_ms if early else onset


def find_saccades(kept: Samples, scale: PxPerDegree, *, from_ms: float) -> list[Saccade]:
    """The saccades that end within these samples. One that a blink hides is dated from the blink's start."""
    cells, (x, y) = binned(kept.time_ms - from_ms, kept.x, kept.y, width_ms=CELL_MS)
    if len(cells) <= _LAG:
        return []
    time_ms = from_ms + cells * CELL_MS
    moved = np.hypot((x[_LAG:] - x[:-_LAG]) / scale.x, (y[_LAG:] - y[:-_LAG]) / scale.y)
    least = max(_MOVING_DEG, _MOVING_NOISE_MULTIPLE * quantile(moved, 0.25))
    saccades = []
    for first, end in runs(moved > least):
        last = end - 1 + _LAG
        degrees = math.hypot((x[last] - x[first]) / scale.x, (y[last] - y[first]) / scale.y)
        if end < len(moved) and degrees >= max(_SMALLEST_DEG, least):
            leaves, lands = sorted((time_ms[first + _LAG - 1], time_ms[end]))
            saccades.append(Saccade(float(leaves), float(lands), degrees, (x[last], y[last])))
    return saccades
