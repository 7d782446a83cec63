"""What gaze and pupil scoring share: dropout, blink margins, binning and runs."""

import numpy as np
from numpy.typing import NDArray

from analysis.messages import Window
from analysis.recording import Floats, Mask, Samples
from analysis.settings import SampleSettings

# Faults and saccades are looked for at 250 Hz, an EyeLink's lowest rate, so that one rule serves every rate.
CELL_MS = 4
# A change is measured over this time, which is about the length of the shortest saccade.
CHANGE_MS = 20


def shortfall(count: int, window: Window, rate_hz: float) -> float:
    """The share of the window's expected samples that `count` falls short by."""
    expected = (window.end_ms - window.start_ms) * rate_hz / 1000
    return max(0.0, 1 - count / expected) if expected > 0 else 1.0


def blinks(time_ms: Floats, missing: Mask, settings: SampleSettings) -> list[tuple[float, float]]:
    """The first and last time of each run of missing samples, with its margins."""
    before, after = settings.blink_margin_before_ms, settings.blink_margin_after_ms
    return [(time_ms[first] - before, time_ms[end - 1] + after) for first, end in runs(missing)]


def reliable(samples: Samples, window: Window, settings: SampleSettings) -> Samples:
    """The window's samples that are clear of every missing one, inside the window or outside it."""
    before, after = settings.blink_margin_before_ms, settings.blink_margin_after_ms
    nearby = samples.between(window.start_ms - after, window.end_ms + before + 1)
    return without(samples.between(*window), blinks(nearby.time_ms, nearby.missing, settings))


def without(samples: Samples, stretches: list[tuple[float, float]]) -> Samples:
    """Each stretch is given by its first and last time, and includes both."""
    if not stretches:
        return samples
    kept = ~within(samples.time_ms, stretches)
    return samples if kept.all() else samples[kept]


def within(time_ms: Floats, stretches: list[tuple[float, float]]) -> Mask:
    inside = np.zeros(len(time_ms), bool)
    for first, last in stretches:
        inside[time_ms.searchsorted(first) : time_ms.searchsorted(last, "right")] = True
    return inside


def runs(mask: Mask) -> list[tuple[int, int]]:
    """Each unbroken run of True, as its first index and the index after its last."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def quantile(values: Floats, share: float) -> float:
    """The value that this share of the values lie below. It is ten times quicker than numpy's quantile."""
    rank = int(share * len(values))
    return float(np.partition(values, rank)[rank])


def binned(time_ms: Floats, *series: Floats, width_ms: float) -> tuple[NDArray[np.int64], list[Floats]]:
    """The bins that hold a sample, counted from time 0, and each series' mean in them."""
    bins = np.floor(time_ms / width_ms).astype(np.int64)
    if not len(bins):
        return bins, list(series)
    is_edge = np.ones(len(bins) + 1, bool)
    is_edge[1:-1] = bins[1:] != bins[:-1]
    edges = is_edge.nonzero()[0]
    starts, counts = edges[:-1], edges[1:] - edges[:-1]
    return bins[starts], [np.add.reduceat(values, starts) / counts for values in series]
