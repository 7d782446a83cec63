"""Sends each phase's marker to the EEG amplifier, and logs whether it left."""

from dataclasses import dataclass

from analysis.messages import marker_message
from analysis.session.events import MarkerPortChanged, MarkerSent
from experiment.rig.protocols import Rig
from experiment.task.recorder import Recorder


@dataclass
class EventMarkers:
    rig: Rig
    recorder: Recorder
    _logged_fault: str = ""

    def mark(self, phase: str, onset: float) -> None:
        """Call this straight after the flip that showed the phase."""
        if not (code := self.rig.markers.codes.get(phase)):
            return
        has_left, now = self.rig.markers.send(code), self.rig.clock.now()
        if has_left:
            self.recorder.message(marker_message(code), at=now)
        self.recorder.note_in_passing(
            MarkerSent(
                trial=self.recorder.open_trial,
                phase=phase,
                code=code,
                onset_ms=self.recorder.time_ms(onset),
                delay_ms=round(1000 * (now - onset), 3) if has_left else None,
            )
        )
        self._log_any_change()

    def open_port(self) -> None:
        """Open the port, or try it again after a fault. Call this only between trials, since it is slow."""
        self.rig.markers.open()
        self._log_any_change()

    def _log_any_change(self) -> None:
        if bool(fault := self.rig.markers.fault) != bool(self._logged_fault):
            self._logged_fault = fault
            self.recorder.note_in_passing(MarkerPortChanged(fault=fault))
