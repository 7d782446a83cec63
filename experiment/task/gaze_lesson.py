"""Asks for a few named amounts by gaze, to see that the participant can answer with their eyes."""

from dataclasses import dataclass

from analysis.messages import PRACTICE, Rectangle
from analysis.scoring.bar import ScoredArea, with_labels
from analysis.scoring.gaze import final_position
from analysis.scoring.signal import reliable
from analysis.session.events import GazeLessonTried
from experiment.design.config import Config
from experiment.task.drift import DriftCorrection
from experiment.task.recorder import Recorder
from experiment.task.stage import Stage
from stimuli.layout import Layout, Point
from stimuli.screens import TrialScreens
from stimuli.wording import GazeLesson, filled


@dataclass
class GazeLessonPlayer:
    stage: Stage
    recorder: Recorder
    drift: DriftCorrection
    layout: Layout
    config: Config
    words: GazeLesson

    def play(self, screens: TrialScreens) -> GazeLessonTried:
        """One try: a drift correction, and then each amount in turn."""
        settings, bar_dollars = self.config.protocol.practice, 2 * screens.stakes[1]
        asked = [round(bar_dollars * share / 100, 2) for share in settings.gaze_lesson_pct]
        with self.recorder.trial(PRACTICE, status="Gaze lesson"):
            offset = self.drift.run(screens, PRACTICE).offset
            positions = [self._ask(screens, amount, offset) for amount in asked]
        errors = [
            abs(100 * position - share)
            for position, share in zip(positions, settings.gaze_lesson_pct, strict=True)
            if position is not None
        ]
        return GazeLessonTried(
            currency=self.config.protocol.currency,
            asked_dollars=asked,
            looked_dollars=[
                None if position is None else round(bar_dollars * position, 2) for position in positions
            ],
            error_pct=round(max(errors), 1) if errors else None,
            passed=len(errors) == len(asked) and max(errors) <= settings.gaze_lesson_max_error_pct,
        )

    def _ask(self, screens: TrialScreens, amount: float, offset: Point) -> float | None:
        """Where along the bar gaze rested at the key press."""
        request = filled(self.words.request, amount=screens.money.brief(amount))
        screen = screens.gaze_lesson(request, self.words.hint, amount)
        self.stage.prepare(screen)
        shown = self.stage.phase(screen, keys=(self.config.protocol.keys.confirm,), dot_offset=offset)
        samples, window = self.recorder.samples_since(shown.onset)
        scoring, bar = self.config.scoring, Rectangle(*self.layout.edges(0, 0, *screens.bar_size))
        area = ScoredArea(bar, with_labels(bar, labels_in_bar=True), offset, scoring.gaze.bar_margin_px)
        good = reliable(samples, window, scoring.samples)
        return final_position(good, area, from_ms=window.start_ms, key_ms=window.end_ms)
