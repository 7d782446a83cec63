"""The power of one test at any number of participants, in closed form.

A new study is taken to be like the pilot, only larger or smaller. The variance of the estimate then shrinks in
proportion to the number of participants, and its t follows a noncentral t distribution.
"""

import bisect
import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from analysis.common.column import Row
from analysis.recording import Floats
from analysis.report.mixed import Spread
from analysis.report.results import ALPHA, MIN_PARTICIPANTS

MAX_PARTICIPANTS = 100_000
CONFIDENCE = 0.95
_TAILS = np.array([(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
_QUANTILES = (np.arange(200) + 0.5) / 200
_CERTAIN = 200  # A noncentrality beyond which power is 1 with any degrees of freedom.


class Strength(NamedTuple):
    """An effect in units of the pilot's standard error, with the ends of its confidence interval."""

    best: float
    low: float
    high: float


@dataclass(frozen=True)
class PilotFit:
    """What a pilot says of one test. Of its `included` participants, `people` have rows in the test.

    `spent` is how many degrees of freedom the model's coefficients use up, at any size of study.
    """

    estimate: float
    se: float
    df: float
    people: int
    included: int
    spent: float
    spreads: Sequence[Spread] = ()

    @classmethod
    def of(cls, result: Row, *, coefficients: int, included: int, spreads: Sequence[Spread] = ()) -> Self:
        people, df = result["n_participants"], result["df"]
        spent = min(max(people - df, 1), coefficients)
        return cls(result["estimate"], result["se"], df, people, included, spent, spreads)

    def stated(self, size: float) -> Strength:
        """A stated size is certain, so only the pilot's variances are in doubt."""
        best = abs(size) / self.se
        return Strength(best, *best * self._se_ratios(_TAILS))

    def share_of_observed(self, share: float) -> Strength:
        """Both the effect and the variances are in doubt. This is the exact interval for a t's noncentrality."""
        t = abs(self.estimate) / self.se
        centres = t * self._se_ratios(_QUANTILES)

        def end(tail: float) -> float:
            return float(
                optimize.brentq(lambda x: special.ndtr(x - centres).mean() - tail, -10, centres[-1] + 10)
            )

        return Strength(share * t, *(share * max(end(tail), 0) for tail in _TAILS))

    def power(self, strength: float, participants: ArrayLike) -> Floats:
        """Give the chance of a two-sided p < .05. It is missing where the test could not be fitted."""
        growth = np.asarray(participants) / self.included
        df = (self.df + self.spent) * growth - self.spent
        df = np.where((df > 0.999) & (self.people * growth > MIN_PARTICIPANTS - 1e-9), df, np.nan)
        critical, shift = special.stdtrit(df, 1 - ALPHA / 2), np.minimum(strength * np.sqrt(growth), _CERTAIN)
        # The estimate has that much further to go. With no effect, the test keeps its nominal 5%.
        shift = shift - np.minimum(shift, critical) * np.minimum(self._se_inflation(growth), 0.5)
        # SciPy gives no number for a tail that is too thin to matter.
        below, above = (np.nan_to_num(special.nctdtr(df, shift, side * critical)) for side in (-1, 1))
        return np.where(np.isnan(df), np.nan, 1 - above + below)

    def needed(self, strength: float, power: float) -> int | None:
        """Give the fewest participants that reach `power`, or None if even `MAX_PARTICIPANTS` do not."""
        chance = functools.partial(self.power, strength)
        fewest = bisect.bisect(range(MAX_PARTICIPANTS + 1), False, key=lambda n: bool(chance(n) >= power))
        return fewest if fewest <= MAX_PARTICIPANTS else None

    def _se_inflation(self, growth: Floats) -> Floats:
        """Give the share by which a fit overstates the standard error, on average.

        A variance between participants that is near 0 can be overestimated, but cannot be underestimated.
        """
        df, added = np.maximum(self.people * growth - self.spent, 1), 0.0
        for ratio, weight in self.spreads:
            added += weight * (special.chdtr(df, df / ratio) - ratio * special.chdtr(df + 2, df / ratio))
        return np.asarray(np.sqrt(1 + added) - 1)

    def _se_ratios(self, quantiles: Floats) -> Floats:
        """Give quantiles of the pilot's standard error over the true one. Only people inform that, not rows."""
        df = max(min(self.df, self.people - self.spent), 1)
        return np.asarray(np.sqrt(special.chdtri(df, 1 - quantiles) / df))
