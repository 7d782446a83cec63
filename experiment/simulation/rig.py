"""The rig that a simulated participant sits at."""

import math
from collections.abc import Sequence

from analysis.recording import Samples
from analysis.session.events import Calibrated
from experiment.rig.protocols import Clock, Display, GazeSource, Rig
from experiment.rig.refresh import next_refresh
from experiment.simulation.eyes import RATE_HZ, Eyes
from experiment.simulation.participant import SimulatedParticipant
from stimuli.elements import Screen
from stimuli.layout import Layout, Point

_DRIFT_PX_PER_TRIAL = 4


class VirtualDisplay:
    """Draws nothing, and flips on a perfect grid."""

    vsync = True

    def __init__(self, clock: Clock, layout: Layout, refresh_hz: float) -> None:
        self._clock = clock
        self.layout = layout
        self.frame_s = 1 / refresh_hz

    def prepare(self, *screens: Screen) -> None:
        return

    def load(self, screen: Screen) -> None:
        return

    def draw(self) -> None:
        return

    def draw_dot(self, x: float, y: float) -> None:
        return

    def flip(self) -> float:
        shown = next_refresh(0, self._clock.now(), self.frame_s)
        self._clock.wait_until(shown)
        return shown


class WatchedDisplay:
    """Any display, with the participant told of each new screen as it appears."""

    def __init__(self, display: Display, participant: SimulatedParticipant) -> None:
        self._display = display
        self._participant = participant
        self._unseen: Screen | None = None
        self.layout, self.frame_s, self.vsync = display.layout, display.frame_s, display.vsync

    def prepare(self, *screens: Screen) -> None:
        self._display.prepare(*screens)

    def load(self, screen: Screen) -> None:
        self._display.load(screen)
        self._unseen = screen

    def draw(self) -> None:
        self._display.draw()

    def draw_dot(self, x: float, y: float) -> None:
        self._display.draw_dot(x, y)

    def flip(self) -> float:
        shown = self._display.flip()
        if self._unseen:
            self._participant.see(self._unseen, shown)
            self._unseen = None
        return shown


class SimulatedGaze(GazeSource):
    name = "simulated"
    rate_hz: float = RATE_HZ

    def __init__(self, clock: Clock, eyes: Eyes) -> None:
        self._clock = clock
        self._eyes = eyes
        self._next_ms = 0
        self._stopped_ms: int | None = 0

    def calibrate(self) -> Sequence[Calibrated]:
        self._eyes.drift *= 0
        return ()

    def start(self) -> None:
        self._eyes.step_drift(_DRIFT_PX_PER_TRIAL)
        self._next_ms, self._stopped_ms = self._now_ms(), None

    def stop(self) -> None:
        self._stopped_ms = self._now_ms()

    def take(self) -> Samples:
        start_ms, self._next_ms = (
            self._next_ms,
            self._now_ms() if self._stopped_ms is None else self._stopped_ms,
        )
        return self._eyes.samples(start_ms, self._next_ms)

    def newest(self) -> Point | None:
        return self._eyes.gaze(self.time_ms(self._clock.now()))

    def _now_ms(self) -> int:
        return math.ceil(self.time_ms(self._clock.now()))


def seat(participant: SimulatedParticipant, clock: Clock, display: Display) -> Rig:
    return Rig(
        clock, WatchedDisplay(display, participant), participant, SimulatedGaze(clock, participant.eyes)
    )
