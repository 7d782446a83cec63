"""Runs the tracker's calibration when one is due, and keeps the last good drift offset, which a calibration
resets.
"""

from dataclasses import dataclass

from analysis.session.presence import SET_UP, Waiting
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
        """Calibrate until the result is good or the operator accepts it.

        The drift check tests only the centre, so it is no substitute.
        """
        while self.is_due:
            self.last_good_offset = (0, 0)
            with self.journal.presence.waiting_at(Waiting(screen=SET_UP)):
                outcomes = self.rig.gaze.calibrate()
            self.stage.take_back()
            for outcome in outcomes:
                self.journal.record(outcome)
            is_doubtful = bool(outcomes) and outcomes[-1].result != "good"
            self.is_due = is_doubtful and self.operator.doubt_calibration(outcomes[-1]) == "recalibrate"
