"""The prediction and its uncertainty, from gaze along the bar."""

import math

from analysis.messages import Window
from analysis.recording import Floats, Samples
from analysis.scoring.bar import ScoredArea, midpoint_crossings, share_above_midpoint
from analysis.scoring.cleaning import Cleaned
from analysis.scoring.measure import Measure
from analysis.scoring.saccades import count_fixations, first_look_ms, saccades_around
from analysis.scoring.signal import quantile
from analysis.settings import Scoring
from analysis.visual_angle import PxPerDegree

_MIDPOINT_DEG = 0.25  # An eye that rests on the midpoint wanders this far to either side, without crossing.
_FINAL_LOOK_MS = 100
_FINAL_LOOK_WITHIN_MS = 500  # People often blink as they press a key, so the look may end this much earlier.


def score_gaze(
    cleaned: Cleaned,
    window: Window,
    area: ScoredArea,
    scale: PxPerDegree,
    *,
    drift_failed: bool,
    settings: Scoring,
) -> Measure:
    """The trace is the position along the bar (0 to 1), by ms from the prediction's onset."""
    quality = {"gaze_dropout": cleaned.dropout(window), "gaze_rejected": cleaned.rejected(window)}

    def excluded(reason: str) -> Measure:
        return Measure(quality | {"gaze_exclusion": reason})

    if drift_failed:
        return excluded("drift_failed")
    if quality["gaze_dropout"] > settings.samples.max_dropout:
        return excluded("dropout")

    rules, (onset, end) = settings.gaze, window
    seen_ms = cleaned.seen.between(*window).time_ms
    shut_ms = seen_ms[0] - onset if len(seen_ms) else 0
    saccades = saccades_around(cleaned.kept, window, scale, first_within_ms=shut_ms + rules.first_saccade_ms)
    start = first_look_ms(
        saccades, window, within_ms=rules.first_saccade_ms, shut_ms=shut_ms, is_on_bar=area.holds
    )
    looks = cleaned.kept.between(start, end)
    time_ms, position, share_on_bar = area.trace(looks, onset, rules)
    if len(looks) and share_on_bar < rules.min_on_bar_share:
        return excluded("off_bar")
    # The wait for the first saccade counts towards the least number of bins, so a quick answer is scored.
    if not len(position) or len(position) + (start - onset) // rules.bin_ms < rules.min_bins:
        return excluded("too_few_bins")

    late = position[time_ms >= rules.trim_ms]
    has_late = len(late) >= rules.min_trimmed_bins
    dead_zone = _MIDPOINT_DEG * scale.x / (area.bar.right - area.bar.left)
    cells = {
        "gaze_scored_from_ms": start - onset,
        "gaze_on_bar": share_on_bar,
        "gaze_bins": len(position),
        "gaze_start": float(position[0]),
        "n_fixations": count_fixations(saccades, Window(start, end)),
        "n_midpoint_crossings": midpoint_crossings(position, dead_zone=dead_zone),
        "p_gain": share_above_midpoint(position),
        "h_gaze": policy_uncertainty(position),
        "eu_gaze": float(position.std()),
        "h_gaze_trimmed": policy_uncertainty(late) if has_late else None,
        "eu_gaze_trimmed": float(late.std()) if has_late else None,
    }
    return Measure(quality | cells, time_ms, position)


def final_position(kept: Samples, area: ScoredArea, *, from_ms: float, key_ms: float) -> float | None:
    """Where along the bar gaze rested when the key was pressed, or None if it was elsewhere or unseen."""
    recent = kept.between(max(from_ms, key_ms - _FINAL_LOOK_WITHIN_MS), key_ms)
    if not len(recent):
        return None
    look = recent.between(recent.time_ms[-1] - _FINAL_LOOK_MS, key_ms)
    x, y = quantile(look.x, 0.5), quantile(look.y, 0.5)
    return area.position(x) if area.holds(x, y) else None


def policy_uncertainty(position: Floats) -> float:
    """H: the entropy, in bits, of which half of the bar gaze is on."""
    gain = share_above_midpoint(position)
    return -sum(share * math.log2(share) for share in (gain, 1 - gain)) if 0 < gain < 1 else 0.0
