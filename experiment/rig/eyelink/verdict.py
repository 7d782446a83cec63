"""What came of one visit to the tracker's set-up screens."""

from typing import Any

from analysis.session.events import Calibrated
from analysis.session.validations import accuracy_in
from experiment.design.config import TrackerSettings

_ERROR_BEEP, _GOOD_BEEP, _TARGET_BEEP = -1, 0, 1
_BAD_CODES = {1: "poor", -1: "failed", 27: "aborted"}


class SetUpWatcher:
    """Follows the beeps, since pylink uses up the result code, and repeats its last message for ever."""

    def __init__(self, tracker: Any, limits: TrackerSettings) -> None:
        self._tracker, self._limits = tracker, limits
        self._last_message = self._message()
        self._last_beep: int | None = None
        self._outcomes: list[Calibrated] = []

    def hear(self, beep: int) -> None:
        # The message may come a moment after its beep, so it is read only when the next round begins.
        is_new_round = beep == _TARGET_BEEP and self._message() != self._last_message
        if is_new_round or self._last_beep in (_GOOD_BEEP, _ERROR_BEEP):
            self._conclude()
        if beep in (_GOOD_BEEP, _ERROR_BEEP, _TARGET_BEEP):
            self._last_beep = beep

    def outcomes(self) -> list[Calibrated]:
        """One for each calibration or validation, in order. The last is what the session goes on with."""
        try:
            code = self._tracker.getCalibrationResult()
        except RuntimeError:  # This is how pylink gives the code for "aborted".
            code = 27
        self._conclude(_BAD_CODES.get(code))
        return self._outcomes

    def _conclude(self, bad_result: str | None = None) -> None:
        beep, message = self._last_beep, self._message()
        fresh = message if message != self._last_message else ""
        self._last_beep, self._last_message = None, message
        found = accuracy_in(fresh)
        mean, largest = found or (None, None)
        if bad_result:
            result = bad_result
        elif beep == _ERROR_BEEP:
            result = "poor" if found else "failed"
        elif mean is not None and largest is not None:
            is_within = mean <= self._limits.max_mean_error_deg and largest <= self._limits.max_error_deg
            result = "good" if is_within else "poor"
        elif "validation" in fresh.lower():
            result = "not understood"
        elif beep == _GOOD_BEEP or fresh:
            result = "not validated"
        else:
            result = "aborted" if beep == _TARGET_BEEP else "skipped"
        self._outcomes.append(
            Calibrated(result=result, message=fresh, mean_error_deg=mean, max_error_deg=largest)
        )

    def _message(self) -> str:
        return str(self._tracker.getCalibrationMessage() or "").strip()
