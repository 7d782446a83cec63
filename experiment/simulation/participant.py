"""A simulated participant: sees each screen, learns, moves their eyes and presses keys."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.models.learner import Learner
from analysis.scoring.gaze import policy_uncertainty
from experiment.design.config import Config
from experiment.rig.protocols import Clock, KeyPress
from experiment.simulation.eyes import Eyes
from experiment.simulation.looking import Looking, bar_of
from experiment.simulation.optics import Optics
from experiment.simulation.streams import Streams
from experiment.simulation.traits import Traits
from stimuli.elements import Screen
from stimuli.layout import Layout

_LEARNING_RATE = 0.6
_CLEAR_OF_MIDPOINT = 0.05  # In bar widths. Nearer than this, an outcome looks like breaking even.
_OUTCOMES_TO_SETTLE = 4
_LEFT_BY_WAVERING = 0.15  # Of the expected return's distance from the midpoint.
_USUAL_DOUBT = 0.3
_POINTS_PER_PEAK = 60  # Over 3 s of feedback, a response that peaks at 1% of the area scores 0.6 points.


@dataclass
class _Impression:
    """What a partner's outcomes have shown. Returns are positions along the bar."""

    expected: float = 0.5
    side: int = 0  # 1 after a clear gain, -1 after a clear loss, and 0 near break-even.
    run: int = 0  # Outcomes in a row that fell clearly on `side`.

    @property
    def is_settled(self) -> bool:
        return self.run >= _OUTCOMES_TO_SETTLE

    @property
    def is_news(self) -> bool:
        """Whether the partner has only just begun to return gains, or only just begun to return losses."""
        return 0 < self.run <= _OUTCOMES_TO_SETTLE

    def update(self, outcome: float) -> None:
        side = 0 if abs(outcome - 0.5) <= _CLEAR_OF_MIDPOINT else 1 if outcome > 0.5 else -1
        self.run = abs(side) + (self.run if side == self.side else 0)
        self.side = side
        self.expected += _LEARNING_RATE * (outcome - self.expected)


class SimulatedParticipant:
    """Knows only what the screens have shown. It is also the rig's keyboard."""

    def __init__(
        self, traits: Traits, config: Config, clock: Clock, layout: Layout, random: np.random.Generator
    ) -> None:
        self._traits, self._protocol, self._clock, self._random = traits, config.protocol, clock, random
        self._streams = Streams(random)
        optics = Optics(config.rig.screen, layout, traits.habits.camera_cm)
        self.eyes = Eyes(
            self._streams["eyes"],
            px_per_degree=optics.px_per_degree,
            start=layout.centre,
            habits=traits.habits,
            seen_share=optics.seen_share,
        )
        self._looking = Looking(self.eyes, traits.habits, layout, self._streams)
        self._learner = Learner(traits.model, traits.parameters, link=config.scoring.models.gamma_link)
        self._impressions: defaultdict[str, _Impression] = defaultdict(_Impression)
        self._fixations = np.array([0.5])  # Of the last prediction, along the bar.
        self._partner, self._stake, self._outcomes = "", 0, 0
        self._press: KeyPress | None = None

    def poll(self) -> Sequence[KeyPress]:
        if self._press is None or self._press.time > self._clock.now():
            return ()
        press, self._press = self._press, None
        return (press,)

    def see(self, screen: Screen, onset: float) -> None:
        self._press = None
        match screen.name:
            case "drift_fixation" | "pairing" | "paired" | "missed" | "baseline":
                self._looking.at_new_screen(screen, onset)
            case "ready":
                self._looking.at_new_screen(screen, onset)
                self._press = KeyPress(self._protocol.keys.confirm, onset + self._duration(0.8))
            case "choice":
                self._partner, self._stake = screen.shows["partner"], 0
                self._choose(screen, onset)
            case "prediction":
                self._stake = screen.shows["stake"]
                self._predict(screen, onset)
            case "feedback":
                self._learn(screen, onset)
            case "gaze_lesson":
                position = screen.shows["asked"] / (2 * screen.shows["stake"])
                self._press = KeyPress(
                    self._protocol.keys.confirm, self._looking.along_bar(screen, onset, [position], [1.2])
                )
            case "drift_failed":  # The operator's part: recalibrate, or go on if that is not helping.
                self._press = KeyPress("c" if self._streams["operator"].random() < 0.9 else "g", onset + 1)

    def _choose(self, screen: Screen, onset: float) -> None:
        self._looking.at_new_screen(screen, onset)
        if self._random.random() < self._traits.miss_rate:
            return
        is_high = self._random.random() < self._learner.p_high(self._partner)
        keys, pressed = self._protocol.keys, onset + 0.3 + self._duration(0.7)
        self._looking.while_choosing(screen, pressed, is_high=is_high)
        self._press = KeyPress(keys.high_stake if is_high else keys.low_stake, pressed)

    def _predict(self, screen: Screen, onset: float) -> None:
        """Fixations scatter around the expected return or, in a wavering look, closer to the midpoint."""
        impression = self._impressions[self._partner]
        fits = (self._stake == self._protocol.game.high_stake_dollars) == (impression.expected > 0.5)
        centre = impression.expected + self._traits.habits.optimism_px / bar_of(screen).width
        spread = self._traits.gaze_spread
        if self._random.random() < self._chance_of_wavering(impression, stake_fits=fits):
            centre = 0.5 + _LEFT_BY_WAVERING * (centre - 0.5)
        elif impression.is_settled and fits:
            spread += self._traits.effects.scans_if_settled
        restlessness = self._random.lognormal(0, 0.5)
        self._fixations = self._random.normal(
            centre, spread * restlessness, 3 + self._random.poisson(2)
        ).clip(0, 1)
        rests_s = [0.08 + self._duration(0.26) for _ in self._fixations]
        done = self._looking.along_bar(screen, onset, self._fixations.tolist(), rests_s)
        self._press = KeyPress(self._protocol.keys.confirm, done)

    def _chance_of_wavering(self, impression: _Impression, *, stake_fits: bool) -> float:
        effects = self._traits.effects
        doubt = 1 - abs(2 * self._learner.p_high(self._partner) - 1)
        return (
            effects.wavers_if_unsettled * (not impression.is_settled)
            + effects.wavers_if_loss_expected * (impression.expected < 0.5)
            + effects.wavers_if_stake_conflicts * (not stake_fits)
            + effects.wavers_with_choice_doubt * (doubt - _USUAL_DOUBT)
        )

    def _learn(self, screen: Screen, onset: float) -> None:
        peak = self._random.normal(self._traits.pupil_peak, 0.03)
        if self._stake:
            returned = screen.shows["returned"]
            self._learner.observe(self._partner, investment=self._stake, returned=returned)
            impression = self._impressions[self._partner]
            impression.update(returned / (2 * self._stake))
            peak += self._arousal(impression, is_loss=returned < self._stake) + self._habitual_arousal()
            self._looking.at_amount(screen, onset)
        self._outcomes += 1
        self.eyes.dilate(1000 * onset + 200, peak)

    def _habitual_arousal(self) -> float:
        """What tiredness and the stake add to the pupil's response. Each adds as much as it takes away."""
        habits, game = self._traits.habits, self._protocol.game
        progress = min(self._outcomes / (game.rounds * len(game.partners)), 1)
        is_high = self._stake == game.high_stake_dollars
        points = habits.pupil_fade_points * (0.5 - progress) + habits.pupil_stake_points * (is_high - 0.5)
        return points / _POINTS_PER_PEAK

    def _arousal(self, impression: _Impression, *, is_loss: bool) -> float:
        effects = self._traits.effects
        was_wrong = (self._stake == self._protocol.game.high_stake_dollars) == is_loss
        wavering, scanning = policy_uncertainty(self._fixations), float(self._fixations.std())
        return (
            wavering * (effects.dilates_with_wavering + effects.dilates_with_wavering_if_wrong * was_wrong)
            + scanning * effects.dilates_with_scanning_if_right * (not was_wrong)
            + impression.is_news * (effects.dilates_at_change + effects.dilates_at_change_to_loss * is_loss)
            + effects.dilates_at_loss * is_loss
        )

    def _duration(self, median_s: float) -> float:
        return median_s * math.exp(self._random.normal(0, 0.4))
