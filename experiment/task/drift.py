"""The custom drift correction that opens every trial."""

import math
from dataclasses import dataclass

import numpy as np

from analysis.common.money import Money
from analysis.messages import drift_message
from analysis.scoring.signal import reliable, shortfall
from analysis.session.events import DriftAttempt
from experiment.design.config import Config
from experiment.design.texts import english_operator_words
from experiment.task.calibration import Calibration
from experiment.task.operator import DriftFault, Operator
from experiment.task.recorder import Recorder
from experiment.task.stage import Stage
from stimuli.layout import Point
from stimuli.screens import TrialScreens


@dataclass(frozen=True)
class DriftResult:
    """The offset that a trial will use, and how it was found. `error_px` is the error in the last test."""

    offset: Point = (0, 0)
    error_px: float | None = None
    attempts: int = 0
    failed: bool = False


@dataclass
class DriftCorrection:
    stage: Stage
    recorder: Recorder
    operator: Operator
    calibration: Calibration
    config: Config
    cross: Point

    def run(self, screens: TrialScreens, trial: int, *, earlier_attempts: int = 0) -> DriftResult:
        count = 0
        while True:
            attempt, fault = self._attempt(screens, trial)
            self.recorder.note(attempt)
            count += 1
            if not fault:
                self.calibration.last_good_offset = attempt.offset_px or (0, 0)
                break
            if count % self.config.protocol.drift.attempts_before_menu == 0:
                choice = self.operator.drift_failed(fault)
                if choice == "recalibrate":
                    self.calibration.is_due = True
                    with self.recorder.not_recording():
                        self.calibration.run_if_due()
                self.stage.take_back()
                if choice == "go_on":
                    break
        self.recorder.message(drift_message(*self.calibration.last_good_offset))
        return DriftResult(
            self.calibration.last_good_offset,
            attempt.error_px,
            earlier_attempts + count,
            bool(attempt.failure),
        )

    def _attempt(self, screens: TrialScreens, trial: int) -> tuple[DriftAttempt, DriftFault | None]:
        rules, timing = self.config.protocol.drift, self.config.protocol.timing

        fixation = self.stage.phase(screens.cross("drift_fixation"), seconds=timing.drift_fixation_s)
        gaze = self._median_gaze(fixation.onset + rules.skip_ms / 1000)
        if gaze is None:
            return _logged(trial, None, None, DriftFault("no_eye"))
        offset = (round(self.cross[0] - gaze[0], 2), round(self.cross[1] - gaze[1], 2))

        test = self.stage.phase(screens.cross("drift_test"), seconds=timing.drift_test_s, dot_offset=offset)
        gaze = self._median_gaze(test.onset)
        error = round(math.dist((gaze[0] + offset[0], gaze[1] + offset[1]), self.cross), 2) if gaze else None

        fault = None
        if error is None:
            fault = DriftFault("no_eye_in_test")
        elif math.hypot(*offset) > rules.max_offset_px:
            fault = DriftFault("far_from_cross", math.hypot(*offset), rules.max_offset_px)
        elif error > rules.max_error_px:
            fault = DriftFault("not_corrected", error, rules.max_error_px)
        return _logged(trial, offset, error, fault)

    def _median_gaze(self, since_s: float) -> Point | None:
        """Give the median of the reliable gaze since that time, or None if there is too little of it."""
        samples, window = self.recorder.samples_since(since_s)
        good = reliable(samples, window, self.config.scoring.samples)
        if 1 - shortfall(len(good), window, samples.rate_hz) < self.config.protocol.drift.min_reliable_share:
            return None
        return float(np.median(good.x)), float(np.median(good.y))


def _logged(
    trial: int, offset: Point | None, error: float | None, fault: DriftFault | None
) -> tuple[DriftAttempt, DriftFault | None]:
    """The log is in English, whatever the study's language."""
    failure = fault.worded(english_operator_words(), Money()) if fault else None
    return DriftAttempt(trial=trial, offset_px=offset, error_px=error, failure=failure), fault
