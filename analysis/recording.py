"""The samples and messages that the scorer takes, whether they come from a session, an ASC or an EDF."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.visual_angle import PxPerDegree

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Eye = Literal["left", "right"]


class Message(NamedTuple):
    """A tracker message and its time stamp. If it was sent late, the delay is still at the front of its text."""

    time_ms: float
    text: str


class Accuracy(NamedTuple):
    """A validation's error in degrees: the mean over its targets, and the largest."""

    mean_deg: float
    max_deg: float


@dataclass(frozen=True)
class Samples:
    """One eye's samples in time order. Gaze is in pixels from the top left, NaN where there is none."""

    time_ms: Floats
    x: Floats
    y: Floats
    pupil_area: Floats
    rate_hz: float

    @classmethod
    def empty(cls, rate_hz: float) -> "Samples":
        nothing = np.empty(0)
        return cls(nothing, nothing, nothing, nothing, rate_hz)

    @classmethod
    def joined(cls, pieces: Sequence["Samples"]) -> "Samples":
        """Join one or more pieces end to end. The result has the last piece's sample rate."""
        if len(pieces) == 1:
            return pieces[0]
        time, x, y, pupil = map(np.concatenate, zip(*(piece.columns for piece in pieces), strict=True))
        return cls(time, x, y, pupil, pieces[-1].rate_hz)

    def __len__(self) -> int:
        return len(self.time_ms)

    def __getitem__(self, index: slice | Mask) -> "Samples":
        return Samples(
            self.time_ms[index], self.x[index], self.y[index], self.pupil_area[index], self.rate_hz
        )

    @property
    def columns(self) -> tuple[Floats, Floats, Floats, Floats]:
        return self.time_ms, self.x, self.y, self.pupil_area

    @property
    def missing(self) -> Mask:
        no_gaze: Mask = np.isnan(self.x + self.y)
        return no_gaze | ~(self.pupil_area > 0)

    def count(self, start_ms: float, end_ms: float) -> int:
        """Count the samples that `between` would return."""
        return max(0, int(self.time_ms.searchsorted(end_ms) - self.time_ms.searchsorted(start_ms)))

    def between(self, start_ms: float, end_ms: float) -> "Samples":
        """Return the samples in a window of time, given in ms. The window includes its start and excludes its end."""
        first, last = self.time_ms.searchsorted(start_ms), self.time_ms.searchsorted(end_ms)
        return self[first:last]


@dataclass(frozen=True)
class Recording:
    """The samples and messages that one tracker clock timed: one file, or one part of a session.

    `px_per_degree` is used for trials whose own messages do not give it. `accuracies` has the time at
    which each block began and the accuracy that held then, which only a tracker's own file knows.
    """

    messages: Sequence[Message]
    blocks: Sequence[Samples]
    px_per_degree: PxPerDegree | None = None
    accuracies: Sequence[tuple[float, Accuracy | None]] = ()

    def accuracy_at(self, time_ms: float) -> Accuracy | None:
        return next((accuracy for since, accuracy in reversed(self.accuracies) if since <= time_ms), None)

    def between(self, start_ms: float, end_ms: float) -> Samples:
        firsts_ms, lasts_ms, blocks = self._spans
        overlapping = ((firsts_ms < end_ms) & (lasts_ms >= start_ms)).nonzero()[0].tolist()
        pieces = [blocks[index].between(start_ms, end_ms) for index in overlapping]
        # With no samples, dropout is 1 at any rate.
        return Samples.joined(pieces) if pieces else Samples.empty(rate_hz=1000)

    @functools.cached_property
    def _spans(self) -> tuple[Floats, Floats, list[Samples]]:
        blocks = [block for block in self.blocks if len(block)]
        firsts_ms, lasts_ms = (np.array([block.time_ms[index] for block in blocks]) for index in (0, -1))
        return firsts_ms, lasts_ms, blocks
