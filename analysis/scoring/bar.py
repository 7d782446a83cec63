"""From gaze on the screen to positions along the bar, and the measures that rest on them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from analysis.messages import Rectangle
from analysis.recording import Floats, Samples
from analysis.scoring.signal import binned
from analysis.settings import GazeSettings

_LABEL_OVERHANG_PX = 40  # The first and last labels are centred on the bar's ends.
# Version 0.1.0 drew the labels 62 px lower than today's. Moving the edge as far allows both the same error.
_LABELS_BELOW_PX = 62


class BarTrace(NamedTuple):
    """Gaze along the bar (0 to 1) by ms from its onset, and the share of all gaze that was on the bar."""

    time_ms: Floats
    position: Floats
    share_on_bar: float


@dataclass(frozen=True)
class ScoredArea:
    """Gaze counts if, once `offset` is added, it is within `margin_px` of `edges`."""

    bar: Rectangle
    edges: Rectangle
    offset: tuple[float, float]
    margin_px: float

    def holds(self, raw_x: Any, raw_y: Any) -> Any:
        """For one point, or for arrays of them."""
        return self._holds(raw_x + self.offset[0], raw_y + self.offset[1])

    def position(self, raw_x: float) -> float:
        return float(self._position(raw_x + self.offset[0]))

    def trace(self, samples: Samples, onset_ms: float, rules: GazeSettings) -> BarTrace:
        corrected = samples.x + self.offset[0], samples.y + self.offset[1]
        fine, (x, y) = binned(samples.time_ms - onset_ms, *corrected, width_ms=rules.downsample_ms)
        on_bar = self._holds(x, y)
        bins, (x,) = binned(fine[on_bar] * float(rules.downsample_ms), x[on_bar], width_ms=rules.bin_ms)
        share = int(np.count_nonzero(on_bar)) / max(len(on_bar), 1)
        return BarTrace(bins.astype(np.float64) * rules.bin_ms, self._position(x), share)

    def _holds(self, x: Any, y: Any) -> Any:
        (left, top, right, bottom), margin = self.edges, self.margin_px
        return (x >= left - margin) & (x <= right + margin) & (y >= top - margin) & (y <= bottom + margin)

    def _position(self, x: Any) -> Any:
        return np.minimum(np.maximum((x - self.bar.left) / (self.bar.right - self.bar.left), 0), 1)


def with_labels(bar: Rectangle, *, labels_in_bar: bool) -> Rectangle:
    """The rectangle that holds the bar and its labels."""
    bottom = bar.bottom + (0 if labels_in_bar else _LABELS_BELOW_PX)
    return Rectangle(bar.left - _LABEL_OVERHANG_PX, bar.top, bar.right + _LABEL_OVERHANG_PX, bottom)


def midpoint_crossings(position: Floats, *, dead_zone: float) -> int:
    """How often gaze changed halves of the bar. Within `dead_zone` of the midpoint it is on neither half."""
    is_right = position[abs(position - 0.5) > dead_zone] > 0.5
    return int(np.count_nonzero(is_right[1:] != is_right[:-1]))


def share_above_midpoint(position: Floats) -> float:
    return int(np.count_nonzero(position > 0.5)) / len(position)
