"""Half-blinks: the lid covers part of the pupil and lifts again, and no sample goes missing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analysis.recording import Floats

_DEPTH = (0.2, 0.8)
_LENGTH_MS = (100, 300)
_DEEPEST_AT = 0.35  # Of the length: a lid falls faster than it lifts.


class _HalfBlink(NamedTuple):
    start_ms: float
    end_ms: float
    depth: float


class HalfBlinks:
    def __init__(self, random: np.random.Generator, per_minute: float) -> None:
        self._random, self._per_minute = random, per_minute
        self._next: _HalfBlink | None = None

    def hidden(self, time_ms: Floats) -> Iterator[tuple[slice, Floats]]:
        """Each one's samples, and the share of the pupil that it hides. Time only moves on between calls."""
        if not self._per_minute or not len(time_ms):
            return
        self._next = self._next or self._draw(after_ms=time_ms[0])
        while self._next.start_ms <= time_ms[-1]:
            start, end, depth = self._next
            near = slice(*np.searchsorted(time_ms, (start, end)))
            fallen = np.interp((time_ms[near] - start) / (end - start), (0, _DEEPEST_AT, 1), (0, 1, 0))
            yield near, depth * np.sin(np.pi / 2 * fallen) ** 2
            if end > time_ms[-1]:
                return
            self._next = self._draw(after_ms=end)

    def _draw(self, after_ms: float) -> _HalfBlink:
        start = after_ms + self._random.exponential(60_000 / self._per_minute)
        return _HalfBlink(start, start + self._random.uniform(*_LENGTH_MS), self._random.uniform(*_DEPTH))
