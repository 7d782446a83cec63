"""Has the tracker calibrated when that is due, and holds the offset that a calibration resets."""

from dataclasses import dataclass

from experiment.rig.protocols import Rig
from experiment.storage.journal import Journal
from experiment.task.operator import Operator
from experiment.task.stage import Stage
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
            outcomes = self.rig.gaze.calibrate()
            self.stage.take_back()
            for outcome in outcomes:
                self.journal.record(outcome)
            is_doubtful = bool(outcomes) and outcomes[-1].result != "good"
            self.is_due = is_doubtful and self.operator.doubt_calibration(outcomes[-1]) == "recalibrate"
