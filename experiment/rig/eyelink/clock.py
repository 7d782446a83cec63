"""The tracker's clock, as seen from the local one."""

import math
from typing import Any

from experiment.rig.protocols import Clock

_READINGS = 30
_BETWEEN_READINGS_S = 0.00004  # Together they span one tick of the tracker's clock.
_EXCHANGES = 3
_REPLY_WITHIN_S = 0.05
_LAST_SAFE_FRACTION = 0.6


class TrackerClock:
    """Keeps the offset between the local clock and the tracker's.

    The tracker's time is read in whole ms, between two readings of the local clock, which puts bounds on the
    offset. The offset is moved only as far as those bounds demand, so a reading on every frame follows any
    drift.
    """

    def __init__(self, local: Clock) -> None:
        self._local = local
        self._offset_ms = 0.0
        self.disagreement_ms = 0.0
        self.round_trip_ms: float | None = None

    def time_ms(self, local_s: float) -> float:
        return 1000 * local_s + self._offset_ms

    def synchronise(self, tracker: Any) -> None:
        self._offset_ms = -math.inf
        for _ in range(_READINGS):
            self.read(tracker)
            self._local.wait_until(self._local.now() + _BETWEEN_READINGS_S)
        self.disagreement_ms = 0.0

    def read(self, tracker: Any) -> int:
        before = 1000 * self._local.now()
        reading: int = math.floor(tracker.trackerTime())
        after = 1000 * self._local.now()
        offset = min(max(self._offset_ms, reading - after), reading + 1 - before)
        self.disagreement_ms = max(self.disagreement_ms, abs(offset - self._offset_ms))
        self._offset_ms = offset
        return reading

    def verify(self, tracker: Any) -> None:
        """Ask the Host PC itself for the time, because pylink's trackerTime is only an estimate."""
        trips, errors = [], []
        for _ in range(_EXCHANGES):
            before = self._local.now()
            tracker.requestTime()
            while not (reply := tracker.readTime()) and self._local.now() < before + _REPLY_WITHIN_S:
                self._local.wait_until(self._local.now() + _BETWEEN_READINGS_S)
            if reply:
                earliest, latest = self.time_ms(before), self.time_ms(self._local.now())
                trips.append(latest - earliest)
                errors.append(max(earliest - (reply + 1), reply - latest, 0))
        # The best of several, since one late packet says nothing about the clocks.
        self.round_trip_ms = min(trips, default=None)
        self.disagreement_ms = max(self.disagreement_ms, min(errors, default=0))

    def next_stamp(self, tracker: Any) -> int:
        """Give the stamp that a message sent now will get.

        If the current ms is nearly over, wait for the next one.
        """
        now = self._local.now()
        if (fraction := self.time_ms(now) % 1) > _LAST_SAFE_FRACTION:
            self._local.wait_until(now + (1.1 - fraction) / 1000)
        return self.read(tracker)
