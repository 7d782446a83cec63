"""The prediction and its uncertainty, from gaze along the bar."""

import math

import numpy as np

from analysis.messages import Rectangle, Window
from analysis.recording import Floats, Samples
from analysis.scoring.measure import Measure
from analysis.scoring.signal import binned, dropout, reliable
from analysis.settings import Scoring


def score_gaze(
    samples: Samples,
    window: Window,
    *,
    bar: Rectangle,
    offset: tuple[float, float],
    drift_failed: bool,
    settings: Scoring,
) -> Measure:
    """The trace is the position along the bar (0 to 1), by ms from the prediction's onset."""
    lost = dropout(samples, window)

    def excluded(reason: str) -> Measure:
        return Measure({"gaze_dropout": lost, "gaze_exclusion": reason})

    if drift_failed:
        return excluded("drift_failed")
    if lost > settings.samples.max_dropout:
        return excluded("dropout")

    rules = settings.gaze
    good = reliable(samples, window, settings.samples)
    elapsed_ms = good.time_ms - window.start_ms
    fine, (x, y) = binned(elapsed_ms, good.x + offset[0], good.y + offset[1], width_ms=rules.downsample_ms)
    margin = rules.bar_margin_px
    on_bar = (x >= bar.left - margin) & (x <= bar.right + margin)
    on_bar &= (y >= bar.top - margin) & (y <= bar.bottom + margin)
    starts_ms = fine[on_bar].astype(np.float64) * rules.downsample_ms
    bins, (x,) = binned(starts_ms, x[on_bar], width_ms=rules.bin_ms)
    if len(bins) < rules.min_bins:
        return excluded("too_few_bins")

    time_ms = (bins * rules.bin_ms).astype(np.float64)
    position = np.clip((x - bar.left) / (bar.right - bar.left), 0, 1)
    late = position[time_ms >= rules.trim_ms]
    has_late = len(late) >= rules.min_trimmed_bins
    return Measure(
        {
            "gaze_dropout": lost,
            "gaze_on_bar": float(on_bar.mean()),
            "gaze_bins": len(position),
            "gaze_start": float(position[0]),
            "p_gain": _share_above_midpoint(position),
            "h_gaze": policy_uncertainty(position),
            "eu_gaze": float(position.std()),
            "h_gaze_trimmed": policy_uncertainty(late) if has_late else None,
            "eu_gaze_trimmed": float(late.std()) if has_late else None,
        },
        time_ms,
        position,
    )


def policy_uncertainty(position: Floats) -> float:
    """H: the entropy, in bits, of which half of the bar gaze is on."""
    gain = _share_above_midpoint(position)
    return -sum(share * math.log2(share) for share in (gain, 1 - gain)) if 0 < gain < 1 else 0.0


def _share_above_midpoint(position: Floats) -> float:
    return float((position > 0.5).mean())
