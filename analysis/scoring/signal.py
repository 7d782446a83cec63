"""What gaze and pupil scoring share: dropout, blink margins and binning."""

import numpy as np
from numpy.typing import NDArray

from analysis.messages import Window
from analysis.recording import Floats, Samples
from analysis.settings import SampleSettings


def shortfall(count: int, window: Window, rate_hz: float) -> float:
    """The share of the window's expected samples that `count` falls short by."""
    expected = (window.end_ms - window.start_ms) * rate_hz / 1000
    return max(0.0, 1 - count / expected) if expected > 0 else 1.0


def dropout(samples: Samples, window: Window) -> float:
    """Samples that never arrived count as well as those with no eye in them."""
    return shortfall(int(np.count_nonzero(~samples.between(*window).missing)), window, samples.rate_hz)


def reliable(samples: Samples, window: Window, settings: SampleSettings) -> Samples:
    """The window's samples that are clear of every missing one, inside the window or outside it."""
    before, after = settings.blink_margin_before_ms, settings.blink_margin_after_ms
    nearby = samples.between(window.start_ms - after, window.end_ms + before + 1)
    missing_ms = nearby.time_ms[nearby.missing]
    inside = samples.between(*window)
    if not len(missing_ms):
        return inside
    first = np.searchsorted(missing_ms, inside.time_ms - after, side="left")
    last = np.searchsorted(missing_ms, inside.time_ms + before, side="right")
    return inside[first == last]


def binned(time_ms: Floats, *series: Floats, width_ms: float) -> tuple[NDArray[np.int64], list[Floats]]:
    """The bins that hold a sample, counted from time 0, and each series' mean in them."""
    bins = np.floor(time_ms / width_ms).astype(np.int64)
    if not len(bins):
        return bins, list(series)
    starts = np.flatnonzero(np.diff(bins, prepend=bins[0] - 1))
    counts = np.diff(starts, append=len(bins))
    return bins[starts], [np.add.reduceat(values, starts) / counts for values in series]
