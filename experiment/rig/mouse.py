"""The pointer as gaze, for pilots."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from analysis.recording import Samples
from analysis.session.events import Calibrated
from experiment.design.config import MouseSettings
from experiment.rig.protocols import Clock, GazeSource
from stimuli.layout import Point

_PUPIL_AREA = 2500
_PUPIL_WAVE_MS = 7000


class MouseGaze(GazeSource):
    """Turns the pointer into 1000 samples a second, by repeating each reading until the next.

    The pupil is a slow wave.
    """

    name = "mouse"

    def __init__(
        self, clock: Clock, pointer: Callable[[], Point | None], settings: MouseSettings, seed: int
    ) -> None:
        """`pointer` gives None while the right button, which stands for a blink, is down."""
        self._clock = clock
        self._pointer = pointer
        self._settings = settings
        self._random = np.random.default_rng(seed)
        self._drift = np.zeros(2)
        self._readings: list[tuple[float, float, float]] = []
        self._next_ms = 0
        self._recording = False

    def calibrate(self) -> Sequence[Calibrated]:
        self._drift = np.zeros(2)
        return ()

    def start(self) -> None:
        self._drift = self._drift + self._random.normal(0, self._settings.drift_px_per_trial, 2)
        self._recording = True
        self._readings = []
        self.drain()
        self._next_ms = math.ceil(self._readings[0][0])

    def stop(self) -> None:
        self.drain()
        self._recording = False

    def drain(self) -> None:
        if self._recording:
            x, y = self._drift + (self._pointer() or (math.nan, math.nan))
            self._readings.append((self.time_ms(self._clock.now()), x, y))

    def newest(self) -> Point | None:
        self.drain()
        x, y = self._readings[-1][1:] + self._random.normal(0, self._settings.noise_px, 2)
        return None if math.isnan(x) else (x, y)

    def take(self) -> Samples:
        if not self._readings:
            return Samples.empty(self.rate_hz)
        readings = np.array(self._readings)
        time_ms = np.arange(self._next_ms, readings[-1, 0], dtype=np.float64)
        held = readings[np.searchsorted(readings[:, 0], time_ms, side="right") - 1, 1:]
        x, y = (held + self._random.normal(0, self._settings.noise_px, held.shape)).T.round(1)
        pupil = _PUPIL_AREA * (1 + 0.02 * np.sin(2 * np.pi * time_ms / _PUPIL_WAVE_MS))
        self._next_ms += len(time_ms)
        del self._readings[:-1]
        return Samples(time_ms, x, y, np.where(np.isnan(x), 0, pupil.round()), self.rate_hz)
