"""A participant's accuracy, precision and data loss, as Dunn et al. (2023) ask for them to be reported."""

import itertools
import math
import statistics
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from analysis.common.column import Row
from analysis.common.documents import merged, validated
from analysis.messages import TrialMessages, Window
from analysis.recording import Accuracy, Floats, Recording, Samples
from analysis.scoring.signal import reliable, shortfall
from analysis.settings import SampleSettings, shipped_config
from analysis.visual_angle import PxPerDegree

_MIN_USABLE_SHARE = 0.5  # A fixation with fewer usable samples than this gives no precision.
_PHASES_OF_DROPOUT = {"gaze_dropout": ("prediction",), "pupil_dropout": ("baseline", "feedback")}


class Precision(NamedTuple):
    """How much measured gaze varied during one fixation: from sample to sample, and around its mean."""

    rms_deg: float
    sd_deg: float


class TrialQuality(NamedTuple):
    """What one trial adds to its participant's figures. `lost_ms` of its `scored_ms` had no sample of the eye."""

    accuracy: Accuracy | None = None
    precisions: tuple[Precision, ...] = ()
    lost_ms: float = 0
    scored_ms: float = 0


class _Drift(BaseModel):
    skip_ms: float = Field(ge=0, allow_inf_nan=False)


def drift_skip_ms(config: Mapping[str, Any], *, source: object = "The config") -> float:
    """How much of the start of each drift fixation is ignored, while the eye finds the cross."""
    drift = merged(shipped_config(), config)["protocol"]["drift"]
    return validated(_Drift, drift, source=source, section="protocol.drift").skip_ms


def trial_quality(
    trial: TrialMessages,
    row: Row,
    recording: Recording,
    scale: PxPerDegree,
    *,
    skip_ms: float,
    settings: SampleSettings,
) -> TrialQuality:
    """`row` is the trial's scored row."""
    precisions = []
    for (phase, onset), (_, end) in itertools.pairwise(trial.phases):
        if phase == "drift_fixation":
            nearby = recording.between(onset, end + settings.blink_margin_before_ms + 1)
            precisions.append(precision(nearby, Window(onset + skip_ms, end), scale, settings))
    lost_ms = scored_ms = 0.0
    for column, phases in _PHASES_OF_DROPOUT.items():
        if row[column] is not None:
            length = sum(window.end_ms - window.start_ms for name in phases if (window := trial.window(name)))
            lost_ms, scored_ms = lost_ms + row[column] * length, scored_ms + length
    accuracy = recording.accuracy_at(trial.onset("baseline") or trial.opened_ms)
    return TrialQuality(accuracy, tuple(filter(None, precisions)), lost_ms, scored_ms)


def precision(
    samples: Samples, window: Window, scale: PxPerDegree, settings: SampleSettings
) -> Precision | None:
    """The precision of the unsmoothed samples in a window, without blinks. None if too few are left."""
    if not len(samples):
        return None
    # Most fixations have no blink, and this is the quickest way to see that.
    is_whole = samples.pupil_area.min() > 0 and not math.isnan(samples.x @ samples.y)
    good = samples.between(*window) if is_whole else reliable(samples, window, settings)
    if len(good) < 2 or 1 - shortfall(len(good), window, good.rate_hz) < _MIN_USABLE_SHARE:
        return None

    def root_mean_square(x: Floats, y: Floats) -> float:
        return math.sqrt((x @ x / scale.x**2 + y @ y / scale.y**2) / len(x))

    time_ms, x, y, _ = good.columns
    steps = x[1:] - x[:-1], y[1:] - y[:-1]
    period_ms = 1000 / good.rate_hz
    if time_ms[-1] - time_ms[0] > (len(good) - 0.5) * period_ms:
        # Two samples on either side of a blink or a gap are not neighbours.
        are_neighbours = time_ms[1:] - time_ms[:-1] <= max(1.5 * period_ms, 1)
        if not are_neighbours.any():
            return None
        steps = steps[0][are_neighbours], steps[1][are_neighbours]
    return Precision(root_mean_square(*steps), root_mean_square(x - x.sum() / len(x), y - y.sum() / len(y)))


def overall_accuracy(trials: Iterable[TrialQuality]) -> Accuracy | None:
    """The mean error over the trials whose validation is known, and the largest error in those validations."""
    if not (known := [trial.accuracy for trial in trials if trial.accuracy]):
        return None
    return Accuracy(statistics.mean(one.mean_deg for one in known), max(one.max_deg for one in known))


def quality_cells(trials: list[TrialQuality]) -> Row:
    """The participant's cells. A figure that nothing was measured for is left out."""
    cells: Row = {}
    if accuracy := overall_accuracy(trials):
        cells["validation_error_deg"], cells["validation_max_error_deg"] = accuracy
        cells["validated_share"] = sum(bool(trial.accuracy) for trial in trials) / len(trials)
    if precisions := [one for trial in trials for one in trial.precisions]:
        cells["precision_rms_deg"] = statistics.median(one.rms_deg for one in precisions)
        cells["precision_sd_deg"] = statistics.median(one.sd_deg for one in precisions)
    if scored_ms := sum(trial.scored_ms for trial in trials):
        cells["data_loss"] = sum(trial.lost_ms for trial in trials) / scored_ms
    return cells
