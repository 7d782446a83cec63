"""Finds gaze that jumps away and back faster than an eye can."""

import math

import numpy as np

from analysis.recording import Samples
from analysis.scoring.signal import CELL_MS, quantile
from analysis.settings import CleaningSettings
from analysis.visual_angle import PxPerDegree


def find_gaze_jumps(
    seen: Samples, scale: PxPerDegree, settings: CleaningSettings
) -> list[tuple[float, float]]:
    """The first and last time of each jump. `seen` are samples of which none is missing.

    A real eye takes time to speed up, and rests before it looks back. A tracker's fault does neither: gaze
    is at least half of the way out within 4 ms of being still, and is back within `max_jump_ms`.
    """
    time_ms, x, y = seen.time_ms, seen.x, seen.y
    squared_steps = ((x[1:] - x[:-1]) / scale.x) ** 2 + ((y[1:] - y[:-1]) / scale.y) ** 2
    if not (squared_steps > settings.min_jump_deg**2).any():
        return []
    least = max(settings.min_jump_deg, settings.noise_multiple * math.sqrt(quantile(squared_steps, 0.5)))
    jumps, back = [], 0
    for start in (squared_steps > least**2).nonzero()[0].tolist():
        is_from_rest = start == back or squared_steps[start - 1] < squared_steps[start] / 4
        if start < back or not is_from_rest:
            continue
        ahead = slice(start + 1, time_ms.searchsorted(time_ms[start + 1] + settings.max_jump_ms))
        away = np.hypot((x[ahead] - x[start]) / scale.x, (y[ahead] - y[start]) / scale.y)
        returns = (away < away[:1] / 2).nonzero()[0]
        if not len(returns):
            continue
        away = away[: returns[0]]
        if away[: math.ceil(CELL_MS * seen.rate_hz / 1000)].max() >= away.max() / 2:
            back = start + 1 + len(away)
            jumps.append((time_ms[start + 1], time_ms[back - 1]))
    return jumps
