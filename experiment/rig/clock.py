"""Real time, and time that passes only when waited for."""

import time
from collections.abc import Callable

_SPIN_S = 0.002  # A sleep can overshoot by about this much.


class RealClock:
    def __init__(self, now: Callable[[], float] = time.perf_counter) -> None:
        self._now = now

    def now(self) -> float:
        return self._now()

    def wait_until(self, time_s: float, /) -> None:
        if (remaining := time_s - self._now()) > _SPIN_S:
            time.sleep(remaining - _SPIN_S)
        while self._now() < time_s:
            pass


class VirtualClock:
    def __init__(self, start_s: float = 1000.0) -> None:
        self._time = start_s

    def now(self) -> float:
        return self._time

    def wait_until(self, time_s: float, /) -> None:
        if time_s > self._time:
            self._time = time_s
