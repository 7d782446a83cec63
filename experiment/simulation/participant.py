"""A simulated participant: sees each screen, learns, moves their eyes and presses keys."""

import math
from collections.abc import Sequence

import numpy as np

from analysis.models.learner import Learner
from experiment.config import Config
from experiment.rig.protocols import Clock, KeyPress
from experiment.simulation.eyes import Eyes
from experiment.simulation.traits import Traits
from stimuli.elements import Screen
from stimuli.layout import Layout
from stimuli.screens import STAKE_BOX_X, STAKE_BOX_Y

_SACCADE_LATENCY_S = 0.19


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
        self._expected: dict[str, float] = {}  # By partner, as a position along the bar.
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
        """Fixations scatter around the expected return, more widely when the choice was less sure."""
        doubt = 1 - abs(2 * self._learner.p_high(self._partner) - 1)
        expected, bar = self._expected.get(self._partner, 0.5), self._protocol.layout
        time = onset + _SACCADE_LATENCY_S
        for _ in range(3 + self._random.poisson(2)):
            position = min(max(self._random.normal(expected, 0.04 + 0.08 * doubt), 0), 1)
            self._look(
                time, (position - 0.5) * bar.bar_width_px, self._random.normal(0, bar.bar_height_px / 10)
            )
            time += 0.08 + self._duration(0.26)
        self._press = KeyPress("space", time)

    def _learn(self, onset: float, returned: float) -> None:
        surprise = 0.0
        if self._stake:
            self._learner.observe(self._partner, investment=self._stake, returned=returned)
            expected = self._expected.get(self._partner, 0.5)
            surprise = returned / (2 * self._stake) - expected
            self._expected[self._partner] = expected + 0.6 * surprise
        self._look(onset + _SACCADE_LATENCY_S, 200, 0)
        self.eyes.dilate(1000 * onset + 200, self._random.normal(0.05 + 0.15 * abs(surprise), 0.02))

    def _look(self, time_s: float, x: float, y: float) -> None:
        """At a point of the design, give or take a few pixels."""
        dx, dy = self._random.normal(0, 4, 2)
        self.eyes.look_at(1000 * time_s, self._layout.to_pixels(x + dx, y + dy))

    def _duration(self, median_s: float) -> float:
        return median_s * math.exp(self._random.normal(0, 0.4))
