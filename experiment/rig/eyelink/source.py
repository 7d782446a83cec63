"""The EyeLink as a gaze source."""

import contextlib
import math
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis.recording import Samples
from analysis.session.events import Calibrated
from experiment.design.config import RigSettings
from experiment.interruptions import Interruption, LinkLost, TrackerStopped
from experiment.rig.checks import Check, failures
from experiment.rig.eyelink.clock import TrackerClock
from experiment.rig.eyelink.driver import Link
from experiment.rig.eyelink.settings import configure, read_back
from experiment.rig.eyelink.transfer import new_edf_name
from experiment.rig.eyelink.verdict import SetUpWatcher
from experiment.rig.protocols import MAX_CLOCK_ERROR_MS, CalibrationScreens, Clock, GazeSource, no_screens
from stimuli.layout import Point

MAX_MESSAGE_LENGTH = 119
_RECORDING_STARTS_S = 0.1
_SAMPLES_TO_CHECK = 10
_SILENCE_S = 1.0
_PROBES = 3
_MAX_ROUND_TRIP_MS = 10
_BETWEEN_MESSAGES_S = 0.0005  # The tracker loses messages that come faster than 20 in 10 ms.
_HALF_MS_FLAG = 0x0002  # At 2000 Hz, on the second of two samples with one stamp.
_EYES = {0: "left", 1: "right", 2: "both"}
_STOP_REASONS = {
    1: "The Host PC asked to repeat the trial.",
    2: "The Host PC asked to skip the trial.",
    3: "The Host PC aborted the recording.",
}


class EyeLinkGaze(GazeSource):
    name = "eyelink"

    def __init__(
        self,
        link: Link,
        rig: RigSettings,
        clock: Clock,
        *,
        allow_mouse: bool,
        edf_name: str | None = None,
        calibration_screens: CalibrationScreens = no_screens,
    ) -> None:
        """With no `edf_name`, nothing is recorded on the Host PC. `allow_mouse` is for trying the rig."""
        self.rate_hz = rig.tracker.sample_rate_hz
        self.edf_name = edf_name
        self._link, self._rig, self._clock, self._calibration_screens = link, rig, clock, calibration_screens
        self._is_left = rig.tracker.eye == "left"
        self._tracker_clock = TrackerClock(clock)
        self._values = array("d")  # Four to a sample. Flat, since a long rest can gather millions.
        self._is_recording = False
        self._allow_mouse = allow_mouse
        self._may_have_changed = True  # The settings, once someone has been at the Host PC.
        self._last_sample_ms = math.inf
        self._last_heard_s = self._last_message_s = -math.inf
        self._unreported: LinkLost | None = None
        with link.tracker() as tracker:
            configure(tracker, rig, clock)
            self._tracker_clock.synchronise(tracker)

    def probe(self) -> list[Check]:
        """Record for a moment, to see what the tracker really sends."""
        settings = self._read_back()
        for _ in range(_PROBES):  # A fault in the clocks lasts, and a late packet does not.
            try:
                recording = self._begin_recording()
            finally:
                self.stop()
                self.take()
            if (clock := self._check_clock()).passed:
                break
        return [*settings, *recording, clock]

    def open_file(self) -> None:
        name = self.edf_name
        try:
            with self._link.tracker() as tracker:
                if code := tracker.openDataFile(name):
                    raise TrackerStopped(
                        f"The Host PC could not open {name} (code {code}). Its disk may be full."
                    )
        except TrackerStopped:
            self.edf_name = new_edf_name()  # The next try is another part, with a file of its own.
            raise

    def calibrate(self) -> Sequence[Calibrated]:
        hooks = self._link.hooks
        self._may_have_changed = True
        with self._link.tracker() as tracker:
            configure(tracker, self._rig, self._clock)
            watcher = SetUpWatcher(tracker, self._rig.tracker)
            with (
                self._calibration_screens(tracker) as screens,
                hooks.showing(screens, on_beep=watcher.hear, leave=tracker.exitCalibration),
            ):
                try:
                    tracker.doTrackerSetup()
                except RuntimeError as error:
                    with self._link.tracker():
                        tracker.exitCalibration()
                    hooks.fault = hooks.fault or error
        if hooks.fault:
            raise TrackerStopped(f"The calibration broke off ({hooks.fault}). Calibrate again.")
        with self._link.tracker() as tracker:
            outcomes = watcher.outcomes()
            tracker.setOfflineMode()
        return outcomes

    def start(self) -> None:
        if self._may_have_changed:
            _require(self._read_back())
            self._may_have_changed = False
        _require(self._begin_recording())

    def stop(self) -> None:
        if self._is_recording:
            self._is_recording = False
            with contextlib.suppress(Interruption), self._link.tracker() as tracker:
                self._collect(tracker)
                self._tracker_clock.verify(tracker)
                tracker.stopRecording()
                self._collect(tracker)

    def drain(self) -> None:
        if not self._is_recording:
            return
        if self._unreported:
            raise self._unreported
        with self._link.tracker() as tracker:
            self._collect(tracker)
            self._tracker_clock.read(tracker)
            state = tracker.isRecording()  # 0 means that it is.
        if state and self._link.is_open:
            self._may_have_changed = True
            raise TrackerStopped(_STOP_REASONS.get(state, "The Host PC reports an error."))
        if self._clock.now() - self._last_heard_s > _SILENCE_S:
            raise LinkLost(
                "The link is up, but no samples come over it. Check the cable, and that this computer's "
                "firewall lets Python through; then restart the tracker program on the Host PC."
            )

    def take(self) -> Samples:
        values, self._values = self._values, array("d")
        time_ms, x, y, pupil = np.frombuffer(values).reshape(-1, 4).T.copy()
        missing = self._link.pylink.MISSING_DATA
        no_gaze = (x == missing) | (y == missing)
        x[no_gaze] = y[no_gaze] = np.nan
        return Samples(time_ms, x, y, np.maximum(pupil, 0), self.rate_hz)

    def newest(self) -> Point | None:
        with contextlib.suppress(Interruption), self._link.tracker() as tracker:
            if sample := tracker.getNewestSample():
                _, x, y, pupil = self._row(sample)
                if pupil > 0 and self._link.pylink.MISSING_DATA not in (x, y):
                    return x, y
        return None

    def time_ms(self, local_s: float) -> float:
        return self._tracker_clock.time_ms(local_s)

    def send(self, text: str, time_ms: int | None = None) -> None:
        self._clock.wait_until(self._last_message_s + _BETWEEN_MESSAGES_S)
        try:
            with self._link.tracker() as tracker:
                delay = "" if time_ms is None else f"{self._tracker_clock.next_stamp(tracker) - time_ms} "
                tracker.sendMessage((delay + text)[:MAX_MESSAGE_LENGTH])
        except Interruption as error:
            # An EDF with a message missing must not pass for a whole one, so a new link and file are needed.
            self._unreported = LinkLost(str(error))
        self._last_message_s = self._clock.now()

    def show_status(self, text: str) -> None:
        with contextlib.suppress(Interruption), self._link.tracker() as tracker:
            tracker.sendCommand(f"record_status_message '{text}'")

    def clock_error(self) -> tuple[float, float | None]:
        clock = self._tracker_clock
        return round(clock.disagreement_ms, 3), clock.round_trip_ms and round(clock.round_trip_ms, 3)

    def _read_back(self) -> list[Check]:
        with self._link.tracker() as tracker:
            return read_back(tracker, self._rig, self._clock, allow_mouse=self._allow_mouse)

    def _check_clock(self) -> Check:
        error_ms, trip_ms = self.clock_error()
        found = f"the round trip takes {trip_ms} ms, and the clocks differ by {error_ms} ms"
        return Check(
            "Tracker's clock",
            None if trip_ms is None else trip_ms < _MAX_ROUND_TRIP_MS and error_ms <= MAX_CLOCK_ERROR_MS,
            "the Host PC did not give its time" if trip_ms is None else found,
            "Close other programs, connect the Host PC directly, and restart its tracker program.",
        )

    def _begin_recording(self) -> list[Check]:
        to_file, first = int(self.edf_name is not None), len(self._values)
        with self._link.tracker() as tracker:
            tracker.setOfflineMode()
            if code := tracker.startRecording(to_file, to_file, 1, 1):
                raise TrackerStopped(
                    f"The Host PC would not start recording (code {code}). Look at its screen."
                )
        self._is_recording, self._last_heard_s, self._last_sample_ms = True, self._clock.now(), math.inf
        while len(self._values) < first + 4 * _SAMPLES_TO_CHECK:
            self._clock.wait_until(self._clock.now() + _RECORDING_STARTS_S)
            self.drain()
        with self._link.tracker() as tracker:
            # Only now, since pylink's clock follows each single packet while the tracker is not recording.
            self._tracker_clock.synchronise(tracker)
            eye, wanted = _EYES.get(tracker.eyeAvailable(), "no"), self._rig.tracker.eye
        rate_hz = 1000 / max(float(np.median(np.diff(self._values[first::4]))), 1e-3)
        return [
            Check(
                "Eye",
                eye in (wanted, "both"),
                f"the {wanted} eye is wanted, and the tracker follows: {eye}",
                f"Choose the {wanted} eye in the Host PC's camera set-up, or change rig.tracker.eye.",
            ),
            Check(
                "Sample rate",
                math.isclose(rate_hz, self.rate_hz, rel_tol=0.05),
                f"{self.rate_hz:g} Hz is wanted, and samples come at {rate_hz:.0f} Hz",
                "Choose a mount that offers this rate on the Host PC, or change rig.tracker.sample_rate_hz.",
            ),
        ]

    def _collect(self, tracker: Any) -> None:
        """A lost-data event gives no count, so what was lost is counted from the gap that it leaves."""
        sample_type, step_ms, count = self._link.pylink.SAMPLE_TYPE, 1000 / self.rate_hz, len(self._values)
        while kind := tracker.getNextData():
            if kind == sample_type and (sample := tracker.getFloatData()):
                row = self._row(sample)
                if row[0] - self._last_sample_ms > 1.5 * step_ms:
                    self.lost_samples += round((row[0] - self._last_sample_ms) / step_ms) - 1
                self._last_sample_ms = row[0]
                self._values.extend(row)
        if len(self._values) > count:
            self._last_heard_s = self._clock.now()

    def _row(self, sample: Any) -> tuple[float, float, float, float]:
        time_ms = sample.getTime()
        if sample.getFlags() & _HALF_MS_FLAG:
            time_ms = math.floor(time_ms) + 0.5
        if (eye := sample.getLeftEye() if self._is_left else sample.getRightEye()) is None:
            return time_ms, math.nan, math.nan, 0
        x, y = eye.getGaze()
        return time_ms, x, y, eye.getPupilSize()


def _require(checks: list[Check]) -> None:
    if failed := failures(checks):
        raise TrackerStopped(failed)
