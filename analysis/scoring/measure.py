"""What scoring one signal gives."""

from dataclasses import dataclass, field

import numpy as np

from analysis.common.column import Row
from analysis.recording import Floats, Mask


@dataclass(frozen=True)
class Measure:
    """A trial's cells, and the binned trace behind them, which is empty if the trial is excluded.

    `filled` marks the pupil's bins that held no good sample. Gaze is never filled in, and leaves it empty.
    """

    cells: Row
    time_ms: Floats = field(default_factory=lambda: np.empty(0))
    values: Floats = field(default_factory=lambda: np.empty(0))
    filled: Mask = field(default_factory=lambda: np.empty(0, bool))
