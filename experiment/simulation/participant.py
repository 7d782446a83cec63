"""A simulated participant: sees each screen, learns, moves their eyes and presses keys."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.models.learner import Learner
from analysis.scoring.gaze import policy_uncertainty
from experiment.config import Config
from experiment.rig.protocols import Clock, KeyPress
from experiment.simulation.eyes import Eyes
from experiment.simulation.traits import Traits
from stimuli.elements import Screen
from stimuli.layout import Layout
from stimuli.screens import STAKE_BOX_X, STAKE_BOX_Y

_SACCADE_LATENCY_S = 0.19
_LEARNING_RATE = 0.6
_CLEAR_OF_MIDPOINT = 0.05  # In bar widths. Nearer than this, an outcome looks like breaking even.
_OUTCOMES_TO_SETTLE = 4
_LEFT_BY_WAVERING = 0.15  # Of the expected return's distance from the midpoint.
_USUAL_DOUBT = 0.3


@dataclass
class _Impression:
    """What a partner's outcomes have shown. Returns are positions along the bar."""

    expected: float = 0.5
    side: int = 0
    run: int = 0  # Outcomes in a row that fell clearly on `side`.

    @property
    def is_settled(self) -> bool:
        return self.run >= _OUTCOMES_TO_SETTLE

    @property
    def is_news(self) -> bool:
        """The last outcome was one of the first on its side."""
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
        self._traits, self._protocol, self._clock, self._layout, self._random = (
            traits,
            config.protocol,
            clock,
            layout,
            random,
        )
        one_pixel_deg, _ = config.rig.screen.degrees(1, 1, window_px=(layout.width_px, layout.height_px))
        self.eyes = Eyes(random.spawn(1)[0], px_per_degree=1 / one_pixel_deg, start=layout.centre)
        self._learner = Learner(traits.model, traits.parameters, link=config.scoring.models.gamma_link)
        self._impressions: defaultdict[str, _Impression] = defaultdict(_Impression)
        self._fixations = np.array([0.5])  # Of the last prediction, along the bar.
        self._partner, self._stake = "", 0
        self._press: KeyPress | None = None

    def poll(self) -> Sequence[KeyPress]:
        if self._press is None or self._press.time > self._clock.now():
            return ()
        press, self._press = self._press, None
        return (press,)

    def see(self, screen: Screen, onset: float) -> None:
        self._press = None
        match screen.name:
            case "drift_fixation" | "pairing" | "missed" | "baseline":
                self._look(onset + _SACCADE_LATENCY_S, 0, 0)
            case "ready":
                self._press = KeyPress("space", onset + self._duration(0.8))
            case "paired":
                self._look(onset + _SACCADE_LATENCY_S, 0, -230)
            case "choice":
                self._partner, self._stake = screen.shows["partner"], 0
                self._choose(onset)
            case "prediction":
                self._stake = screen.shows["stake"]
                self._predict(onset)
            case "feedback":
                self._learn(onset, screen.shows["returned"])
            case "drift_failed":  # The operator's part: recalibrate, or go on if that is not helping.
                self._press = KeyPress("c" if self._random.random() < 0.9 else "g", onset + 1)

    def _choose(self, onset: float) -> None:
        if self._random.random() < self._traits.miss_rate:
            return
        is_high = self._random.random() < self._learner.p_high(self._partner)
        keys, pressed = self._protocol.keys, onset + 0.3 + self._duration(0.7)
        self._look(pressed - 0.25, STAKE_BOX_X if is_high else -STAKE_BOX_X, STAKE_BOX_Y)
        self._press = KeyPress(keys.high_stake if is_high else keys.low_stake, pressed)

    def _predict(self, onset: float) -> None:
        """Fixations scatter around the expected return or, in a wavering look, closer to the midpoint."""
        impression, bar = self._impressions[self._partner], self._protocol.layout
        fits = (self._stake == self._protocol.game.high_stake_dollars) == (impression.expected > 0.5)
        centre, spread = impression.expected, self._traits.gaze_spread
        if self._random.random() < self._chance_of_wavering(impression, stake_fits=fits):
            centre = 0.5 + _LEFT_BY_WAVERING * (centre - 0.5)
        elif impression.is_settled and fits:
            spread += self._traits.effects.scans_if_settled
        restlessness = self._random.lognormal(0, 0.5)
        self._fixations = self._random.normal(
            centre, spread * restlessness, 3 + self._random.poisson(2)
        ).clip(0, 1)
        time = onset + _SACCADE_LATENCY_S
        for position in self._fixations:
            self._look(
                time, (position - 0.5) * bar.bar_width_px, self._random.normal(0, bar.bar_height_px / 10)
            )
            time += 0.08 + self._duration(0.26)
        self._press = KeyPress("space", time)

    def _chance_of_wavering(self, impression: _Impression, *, stake_fits: bool) -> float:
        effects = self._traits.effects
        doubt = 1 - abs(2 * self._learner.p_high(self._partner) - 1)
        return (
            effects.wavers_if_unsettled * (not impression.is_settled)
            + effects.wavers_if_loss_expected * (impression.expected < 0.5)
            + effects.wavers_if_stake_conflicts * (not stake_fits)
            + effects.wavers_with_choice_doubt * (doubt - _USUAL_DOUBT)
        )

    def _learn(self, onset: float, returned: float) -> None:
        peak = self._random.normal(self._traits.pupil_peak, 0.03)
        if self._stake:
            self._learner.observe(self._partner, investment=self._stake, returned=returned)
            impression = self._impressions[self._partner]
            impression.update(returned / (2 * self._stake))
            peak += self._arousal(impression, is_loss=returned < self._stake)
        self._look(onset + _SACCADE_LATENCY_S, 200, 0)
        self.eyes.dilate(1000 * onset + 200, peak)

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

    def _look(self, time_s: float, x: float, y: float) -> None:
        """At a point of the design, give or take a few pixels."""
        dx, dy = self._random.normal(0, 4, 2)
        self.eyes.look_at(1000 * time_s, self._layout.to_pixels(x + dx, y + dy))

    def _duration(self, median_s: float) -> float:
        return median_s * math.exp(self._random.normal(0, 0.4))
