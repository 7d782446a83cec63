"""Has the tracker calibrated when that is due, and holds the offset that a calibration resets."""

from dataclasses import dataclass

from analysis.session.events import Calibrated
from experiment.journal import Journal
from experiment.operator import Operator
from experiment.rig.protocols import Rig
from experiment.stage import Stage
from stimuli.layout import Point


@dataclass
class Calibration:
    rig: Rig
    journal: Journal
    stage: Stage
    operator: Operator
    is_due: bool = True
    last_good_offset: Point = (0, 0)

    def run_if_due(self) -> None:
        """The drift check tests only the centre, so a bad or skipped calibration must not pass unasked."""
        while self.is_due:
            self.last_good_offset = (0, 0)
            outcome = self.rig.gaze.calibrate()
            self.stage.take_back()
            if outcome:
                self.journal.record(outcome)
                if not _is_sound(outcome) and self.operator.doubt_calibration(outcome) == "recalibrate":
                    continue
            self.is_due = False


def _is_sound(outcome: Calibrated) -> bool:
    """The tracker often gives no code after a success, and then only its message shows that there was one."""
    return outcome.result == "good" or (outcome.result == "not reported" and bool(outcome.message))
