"""Simulated eyes, with the noise, saccades and blinks of real EyeLink 1000 recordings."""

import bisect
import math
from collections.abc import Callable

import numpy as np

from analysis.recording import Floats, Samples
from experiment.simulation.habits import NO_HABITS, Habits
from experiment.simulation.half_blinks import HalfBlinks
from experiment.simulation.streams import Streams
from stimuli.layout import Point

RATE_HZ = 1000
MEDIAN_DISTANCE_IN_SDS = math.sqrt(2 * math.log(2))  # Of an error that is normal both across and down.
_NOISE_SAMPLES = 2**17  # The noise is one long loop: far cheaper than drawing it afresh.
_NOISE_LAG_1 = 0.99
_WANDER_IN_DRIFT_TEST = 1.11  # The SD of the slow noise's change from a drift correction to its test.
_SACCADE_MS_BY_DEGREES = ((0, 1.5, 3.5, 7.5, 15, 30), (12, 20, 32, 48, 64, 95))
_SACCADE_PROFILE = ((0, 0), (0.25, 0.12), (0.75, 0.88), (1, 1))  # Share of the time, share of the way.
_LID_CLOSING = ((-40, -10, -2, 0), (0, 0.25, 0.61, 0.7))  # Share of the pupil hidden, by ms from the blink.
_LID_OPENING = ((0, 2, 20, 60, 120), (0.6, 0.52, 0.16, 0.03, 0))
_LID_PULLS_GAZE_DEG = 15  # Downwards, if it hid the whole pupil.
_RESPONSE_PEAK_MS = 1100
_RESPONSE_LASTS_MS = 7000


class Eyes:
    """Told where to look and when to dilate as the task runs. The samples are computed later, on request."""

    def __init__(
        self,
        random: np.random.Generator,
        *,
        px_per_degree: float,
        start: Point,
        habits: Habits = NO_HABITS,
        seen_share: Callable[[Floats, Floats], Floats] | None = None,
    ) -> None:
        """`seen_share` gives the share of the pupil's area that the camera sees, by where gaze is."""
        self._streams = Streams(random)
        self.px_per_degree = px_per_degree
        self._seen_share = seen_share
        self.noise_deg = random.uniform(0.03, 0.06)
        self.blinks_per_minute = math.exp(random.uniform(math.log(2), math.log(15)))
        self.pupil_area = random.uniform(1200, 4500)
        noise_px = self.noise_deg * px_per_degree
        self._noise = [noise_px * _correlated_noise(random, _NOISE_LAG_1) for _ in range(2)]
        self._pupil_noise = 0.001 * _correlated_noise(random, 0.9) + 0.02 * _slow_noise(random)
        wander_deg = habits.error_at_cross_deg / MEDIAN_DISTANCE_IN_SDS / _WANDER_IN_DRIFT_TEST
        self._wander = [wander_deg * px_per_degree * _slow_noise(self._streams["wander"]) for _ in range(2)]
        self._half_blinks = HalfBlinks(self._streams["half-blinks"], habits.half_blinks_per_minute)
        self._path: list[tuple[float, float, float]] = [(0, *start)]
        self._blinks: list[tuple[float, float, float]] = []
        self._responses: list[tuple[float, float]] = []
        self.drift = np.zeros(2)

    def look_at(self, time_ms: float, target: Point) -> None:
        """A saccade that leaves at `time_ms`, in place of anything planned from then on."""
        here = self._position(time_ms)
        del self._path[bisect.bisect_left(self._path, (time_ms,)) :]
        duration = float(np.interp(math.dist(here, target) / self.px_per_degree, *_SACCADE_MS_BY_DEGREES))
        self._path += [
            (
                time_ms + when * duration,
                here[0] + way * (target[0] - here[0]),
                here[1] + way * (target[1] - here[1]),
            )
            for when, way in _SACCADE_PROFILE
        ]

    def dilate(self, time_ms: float, peak: float) -> None:
        """The pupil's area swells by the fraction `peak`, and settles again."""
        self._responses.append((time_ms, peak))

    def step_drift(self, sd_px: float) -> None:
        self.drift = self.drift + self._streams["drift"].normal(0, sd_px, 2)

    def gaze(self, time_ms: float) -> Point | None:
        """Raw gaze at one moment, without its fast noise."""
        if any(start <= time_ms < end for start, end, _ in self._blinks_until(time_ms)):
            return None
        x, y = self._position(time_ms)
        loop = int(time_ms) & (_NOISE_SAMPLES - 1)
        return x + self.drift[0] + self._wander[0][loop], y + self.drift[1] + self._wander[1][loop]

    def samples(self, start_ms: int, end_ms: int) -> Samples:
        """The samples of this time, rounded as in an ASC file. Afterwards, no earlier time can be asked for."""
        time_ms = np.arange(start_ms, end_ms, dtype=np.float64)
        loop = np.arange(start_ms, end_ms) & (_NOISE_SAMPLES - 1)
        when, *path = np.array(self._path).T
        x, y = (
            np.interp(time_ms, when, along) + drift + wander[loop] + noise[loop]
            for along, drift, wander, noise in zip(path, self.drift, self._wander, self._noise, strict=True)
        )
        pupil = 1 + self._pupil_noise[loop]
        for onset, peak in self._responses:
            since = np.maximum(time_ms - onset, 0) / _RESPONSE_PEAK_MS
            pupil += peak * since**2 * np.exp(2 * (1 - since))
        if self._seen_share:
            pupil *= np.interp(time_ms, when, self._seen_share(*path))
        for near, hidden in self._half_blinks.hidden(time_ms):
            y[near] += hidden * _LID_PULLS_GAZE_DEG * self.px_per_degree
            pupil[near] *= 1 - hidden
        for start, end, sideways_deg in self._blinks_until(end_ms):
            near = slice(*np.searchsorted(time_ms, (start + _LID_CLOSING[0][0], end + _LID_OPENING[0][-1])))
            t = time_ms[near]
            hidden = np.where(
                t < start, np.interp(t - start, *_LID_CLOSING), np.interp(t - end, *_LID_OPENING)
            )
            shut = np.where((t >= start) & (t < end), np.nan, 0)
            x[near] += hidden * sideways_deg * self.px_per_degree + shut
            y[near] += hidden * _LID_PULLS_GAZE_DEG * self.px_per_degree + shut
            pupil[near] *= np.where(np.isnan(shut), 0, 1 - hidden)
        self._forget(end_ms)
        return Samples(time_ms, x.round(1), y.round(1), (self.pupil_area * pupil).round(), RATE_HZ)

    def _position(self, time_ms: float) -> Point:
        index = bisect.bisect_left(self._path, (time_ms,))
        if index in (0, len(self._path)):
            return self._path[-1 if index else 0][1:]
        (start, x0, y0), (end, x1, y1) = self._path[index - 1 : index + 1]
        way = (time_ms - start) / (end - start)
        return x0 + way * (x1 - x0), y0 + way * (y1 - y0)

    def _blinks_until(self, time_ms: float) -> list[tuple[float, float, float]]:
        while not self._blinks or self._blinks[-1][0] < time_ms + 100:
            random = self._streams["blinks"]
            last_end = self._blinks[-1][1] if self._blinks else time_ms
            start = last_end + 300 + random.exponential(60_000 / self.blinks_per_minute)
            spread = random.normal()
            length = min(120 * math.exp(spread * (1.44 if spread > 0 else 0.62)), 2500)
            self._blinks.append((start, start + length, random.uniform(-3, 3)))
        return self._blinks

    def _forget(self, before_ms: float) -> None:
        del self._path[: max(bisect.bisect_left(self._path, (before_ms,)) - 1, 0)]
        self._blinks = [blink for blink in self._blinks if blink[1] + _LID_OPENING[0][-1] > before_ms]
        self._responses = [entry for entry in self._responses if entry[0] + _RESPONSE_LASTS_MS > before_ms]


def _correlated_noise(random: np.random.Generator, lag_1: float) -> Floats:
    turns = np.exp(-2j * np.pi * np.fft.rfftfreq(_NOISE_SAMPLES))
    return _shaped_noise(random, np.abs(1 / (1 - lag_1 * turns)))


def _slow_noise(random: np.random.Generator) -> Floats:
    """Noise under about 0.3 Hz, for the slow wandering of a resting pupil or of steady gaze."""
    hertz = np.fft.rfftfreq(_NOISE_SAMPLES, 1 / RATE_HZ)
    return _shaped_noise(random, np.exp(-((hertz / 0.3) ** 2)))


def _shaped_noise(random: np.random.Generator, gain: Floats) -> Floats:
    noise = np.fft.irfft(np.fft.rfft(random.standard_normal(_NOISE_SAMPLES)) * gain)
    standardised: Floats = (noise - noise.mean()) / noise.std()
    return standardised
