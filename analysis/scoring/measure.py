"""What scoring one signal gives."""

from dataclasses import dataclass, field

import numpy as np

from analysis.common.column import Row
from analysis.recording import Floats


@dataclass(frozen=True)
class Measure:
    """A trial's cells, and the binned trace behind them, which is empty if the trial is excluded."""

    cells: Row
    time_ms: Floats = field(default_factory=lambda: np.empty(0))
    values: Floats = field(default_factory=lambda: np.empty(0))
