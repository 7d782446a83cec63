"""One trial, phase by phase."""

from dataclasses import dataclass

from analysis.common.money import Money
from analysis.messages import (
    CURRENCY_VARIABLE,
    OUTCOME_WIDTH_VARIABLE,
    USUAL_OUTCOME_WIDTH_PX,
    Rectangle,
    bar_messages,
)
from analysis.task.schedule import ScheduledTrial
from experiment.design.config import Protocol
from experiment.design.keys import PAUSE_KEY
from experiment.rig.protocols import Rig
from experiment.task.drift import DriftCorrection, DriftResult
from experiment.task.recorder import Recorder
from experiment.task.stage import ESCAPE, Stage
from stimuli.elements import Text
from stimuli.screens import TrialScreens
from stimuli.typesetting import typeset

SEARCH_SHARE = 2 / 3  # Of the pairing; the chosen partner shows for the rest.
_RECORD_AFTER_END_S = 0.1


@dataclass
class TrialPlayer:
    rig: Rig
    stage: Stage
    recorder: Recorder
    drift: DriftCorrection
    protocol: Protocol
    participant: str

    def play(self, planned: ScheduledTrial, screens: TrialScreens, *, status: str) -> None:
        stage, timing, game = self.stage, self.protocol.timing, self.protocol.game
        stakes = dict(zip(screens.keys, screens.stakes, strict=True))
        partner = planned.partner
        self._prepare(planned, screens)

        with self.recorder.trial(planned.trial, status=status):
            self._describe(planned, screens)
            drift = self._correct_drift(planned, screens, DriftResult())
            ready = stage.phase(
                screens.ready(), keys=(self.protocol.keys.confirm,), stops_for=(ESCAPE, PAUSE_KEY)
            )
            if (ready.rt_s or 0) > timing.long_rest_s:
                drift = self._correct_drift(planned, screens, drift)

            search = stage.phase(screens.searching(), seconds=planned.pairing_s * SEARCH_SHARE)
            stage.phase(screens.paired(partner), until=search.onset + planned.pairing_s, announce=False)

            choice = stage.phase(screens.choice(partner), seconds=timing.choice_deadline_s, keys=stakes)
            stake = stakes.get(choice.key or "", 0)
            returned_cents = game.returned_cents(stake, planned.return_rate)

            if stake:
                prediction_rt_s = self._predict(screens, stake, drift)
            else:
                prediction_rt_s = None
                stage.phase(screens.missed(), seconds=timing.missed_s)

            self.recorder.variables(
                {
                    "investment": stake,
                    "returned": f"{returned_cents / 100:.2f}",
                    "choice_rt_s": choice.rt_s and round(choice.rt_s, 4),
                    "prediction_rt_s": prediction_rt_s and round(prediction_rt_s, 4),
                }
            )
            with stage.between_phases():
                self.recorder.commit(stake_cents=100 * stake, returned_cents=returned_cents)

            # This outcome is shown only once, so even Escape waits for it.
            stage.phase(screens.baseline(partner, stake), seconds=timing.baseline_s, stops_for=())
            stage.phase(
                screens.feedback(partner, stake, returned_cents), seconds=timing.feedback_s, stops_for=()
            )
            end = stage.phase(screens.blank(), seconds=_RECORD_AFTER_END_S, stops_for=())
            self.rig.clock.wait_until(end.onset + _RECORD_AFTER_END_S)

    def _correct_drift(
        self, planned: ScheduledTrial, screens: TrialScreens, earlier: DriftResult
    ) -> DriftResult:
        if not self.rig.gaze.tracks_eyes:
            return earlier
        drift = self.drift.run(screens, planned.trial, earlier_attempts=earlier.attempts)
        self.recorder.variables(
            {
                "drift_error_px": "" if drift.error_px is None else drift.error_px,
                "drift_attempts": drift.attempts,
                "drift_failed": int(drift.failed),
            }
        )
        return drift

    def _predict(self, screens: TrialScreens, stake: int, drift: DriftResult) -> float | None:
        if not self.rig.gaze.tracks_eyes:
            return None
        return self.stage.phase(
            screens.prediction(stake), keys=(self.protocol.keys.confirm,), dot_offset=drift.offset
        ).rt_s

    def _prepare(self, planned: ScheduledTrial, screens: TrialScreens) -> None:
        """Build every screen that the trial could need, whatever is chosen, so that none is built while it is
        timed.
        """
        partner, game = planned.partner, self.protocol.game
        outcomes = {stake: game.returned_cents(stake, planned.return_rate) for stake in (0, *screens.stakes)}
        self.stage.prepare(
            screens.cross("drift_fixation"),
            screens.ready(),
            screens.searching(),
            screens.paired(partner),
            screens.choice(partner),
            screens.missed(),
            *map(screens.prediction, screens.stakes),
            *(screens.baseline(partner, stake) for stake in outcomes),
            *(screens.feedback(partner, stake, cents) for stake, cents in outcomes.items()),
        )

    def _unusual_variables(self, partner: str, screens: TrialScreens) -> dict[str, object]:
        """The scorer must know if the outcome's line is wider than usual, or it would take reading for looking away."""
        (line,) = screens.baseline(partner, screens.stakes[1]).find("outcome")
        assert isinstance(line, Text)
        width = round(typeset(line, self.protocol.layout.font_file, self.rig.display.layout.scale).width_px)
        variables: dict[str, object] = (
            {OUTCOME_WIDTH_VARIABLE: width} if width > USUAL_OUTCOME_WIDTH_PX else {}
        )
        currency = self.protocol.currency
        return variables | ({} if currency == Money.currency else {CURRENCY_VARIABLE: currency})

    def _describe(self, planned: ScheduledTrial, screens: TrialScreens) -> None:
        """The messages that are known before the trial begins; those with !V are for Data Viewer."""
        bar = Rectangle(*self.rig.display.layout.edges(0, 0, *screens.bar_size))
        for text in bar_messages(bar, screens.look.grey):
            self.recorder.message(text)
        self.recorder.variables(
            {"participant": self.participant, "gaze_source": self.rig.gaze.name}
            | planned.model_dump(exclude={"trial", "pairing_s"})
            | self._unusual_variables(planned.partner, screens)
        )
