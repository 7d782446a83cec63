"""Arousal, from the pupil's change between baseline and feedback."""

import math

import numpy as np

from analysis.messages import Window
from analysis.recording import Samples
from analysis.scoring.measure import Measure
from analysis.scoring.signal import binned, dropout, reliable
from analysis.settings import Scoring


def score_pupil(samples: Samples, window: Window, *, feedback_ms: float, settings: Scoring) -> Measure:
    """`window` runs from the baseline's onset to the feedback's end.

    The trace is the change in area (%), by ms from the feedback's onset, with its gaps filled.
    """
    lost = dropout(samples, window)

    def excluded(reason: str) -> Measure:
        return Measure({"pupil_dropout": lost, "pupil_exclusion": reason})

    if lost > settings.samples.max_dropout:
        return excluded("dropout")

    rules = settings.pupil
    good = reliable(samples, window, settings.samples)
    present, (means,) = binned(good.time_ms - feedback_ms, good.pupil_area, width_ms=rules.bin_ms)
    if not len(present) or present[0] >= 0:
        return excluded("no_baseline")
    feedback_bins = max(1, math.ceil((window.end_ms - feedback_ms) / rules.bin_ms))
    reliable_share = int(np.count_nonzero(present >= 0)) / feedback_bins
    if reliable_share < rules.min_reliable_share:
        return excluded("unreliable")

    bins = np.arange(present[0], present[-1] + 1)
    area = np.interp(bins, present, means)
    baseline = float(area[0])
    late_baseline = area[(bins < 0) & (bins >= -math.ceil(rules.late_baseline_ms / rules.bin_ms))].mean()
    response = area[bins >= 0]
    return Measure(
        {
            "pupil_dropout": lost,
            "pupil_reliable": reliable_share,
            "pupil_baseline": baseline,
            "pupil_area_change_pct": 100 * float(response.mean() / baseline - 1),
            "pupil_diameter_change_pct": 100 * float(np.sqrt(response / baseline).mean() - 1),
            "pupil_area_change_pct_late_baseline": 100 * float(response.mean() / late_baseline - 1),
        },
        (bins * rules.bin_ms).astype(np.float64),
        100 * (area / baseline - 1),
    )
