"""Arousal, from the pupil's change between baseline and feedback."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.messages import Rectangle, Window
from analysis.recording import Floats, Samples
from analysis.scoring.cleaning import Cleaned
from analysis.scoring.measure import Measure
from analysis.scoring.signal import binned, shortfall
from analysis.settings import PupilSettings, Scoring
from analysis.visual_angle import PxPerDegree

_OUTCOME_HEIGHT_PX = 40


class Outcome(NamedTuple):
    """The onsets of the baseline and the feedback, and the feedback's end."""

    baseline_ms: float
    feedback_ms: float
    end_ms: float

    @property
    def window(self) -> Window:
        return Window(self.baseline_ms, self.end_ms)


class PupilBins(NamedTuple):
    """The bins that hold a sample, counted from the feedback's onset, and how many the feedback has in all."""

    present: NDArray[np.int64]
    area: Floats
    feedback_bins: int

    @classmethod
    def of(cls, samples: Samples, outcome: Outcome, rules: PupilSettings) -> "PupilBins":
        good = samples.between(*outcome.window)
        present, (area,) = binned(good.time_ms - outcome.feedback_ms, good.pupil_area, width_ms=rules.bin_ms)
        return cls(present, area, max(1, math.ceil((outcome.end_ms - outcome.feedback_ms) / rules.bin_ms)))

    @property
    def reliable_share(self) -> float:
        return int(np.count_nonzero(self.present >= 0)) / self.feedback_bins


def score_pupil(
    cleaned: Cleaned, outcome: Outcome, text: Rectangle | None, scale: PxPerDegree, *, settings: Scoring
) -> Measure:
    """`text` is where raw gaze lies when it is on the outcome, or None if gaze is not to be checked.

    The trace is the change in area (%), by ms from the feedback's onset, with its gaps filled.
    """
    window, rules = outcome.window, settings.pupil
    quality = {"pupil_dropout": cleaned.dropout(window), "pupil_rejected": cleaned.rejected(window)}

    def excluded(reason: str) -> Measure:
        return Measure(quality | {"pupil_exclusion": reason})

    if quality["pupil_dropout"] > settings.samples.max_dropout:
        return excluded("dropout")
    found = PupilBins.of(cleaned.kept, outcome, rules)
    baseline_from_ms = max(outcome.baseline_ms, outcome.feedback_ms - rules.baseline_ms)
    baseline_window = Window(baseline_from_ms, outcome.feedback_ms)
    lacking = shortfall(cleaned.kept.count(*baseline_window), baseline_window, cleaned.kept.rate_hz)
    if 1 - lacking < rules.min_baseline_share:
        return excluded("no_baseline")
    if found.reliable_share < rules.min_reliable_share:
        return excluded("unreliable")
    for compared in (baseline_window, Window(outcome.feedback_ms, outcome.end_ms)):
        if text and _share_away(cleaned.kept.between(*compared), text, scale, rules.max_gaze_away_deg) > 0.5:
            return excluded("looked_away")
    if any(step.last_ms > baseline_from_ms and step.first_ms < outcome.end_ms for step in cleaned.steps):
        return excluded("area_step")

    before = math.ceil((outcome.feedback_ms - outcome.baseline_ms) / rules.bin_ms)
    bins = np.arange(-before, found.feedback_bins)
    area = np.interp(bins, found.present, found.area)
    baseline, late_baseline = (
        float(area[:before][-math.ceil(last_ms / rules.bin_ms) :].mean())
        for last_ms in (rules.baseline_ms, rules.late_baseline_ms)
    )
    response = float(area[before:].mean())
    cells = {
        "pupil_reliable": found.reliable_share,
        "pupil_baseline": baseline,
        "pupil_area_change_pct": 100 * (response / baseline - 1),
        "pupil_diameter_change_pct": 100 * float(np.sqrt(area[before:] / baseline).mean() - 1),
        "pupil_area_change_pct_late_baseline": 100 * (response / late_baseline - 1),
    }
    filled = np.isin(bins, found.present, invert=True, kind="table")
    return Measure(quality | cells, bins * float(rules.bin_ms), 100 * (area / baseline - 1), filled)


def outcome_text(bar: Rectangle, offset: tuple[float, float], width: float) -> Rectangle:
    """The outcome's line of text, in the coordinates of raw gaze. It has the same centre as the bar."""
    x, y = (bar.left + bar.right) / 2 - offset[0], (bar.top + bar.bottom) / 2 - offset[1]
    height = _OUTCOME_HEIGHT_PX
    return Rectangle(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def _share_away(samples: Samples, text: Rectangle, scale: PxPerDegree, degrees: float) -> float:
    across = np.maximum(np.maximum(text.left - samples.x, samples.x - text.right), 0) / scale.x
    down = np.maximum(np.maximum(text.top - samples.y, samples.y - text.bottom), 0) / scale.y
    return int(np.count_nonzero(across**2 + down**2 > degrees**2)) / len(samples)
