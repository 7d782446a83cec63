"""One person's trials, in the form that the learning rule reads."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.game import Game
from analysis.models import rule
from analysis.models.definitions import Link, is_logit
from analysis.recording import Floats


@dataclass(frozen=True)
class Choices:
    """The arrays run partner by partner; `rows` gives each entry's position in the person's table."""

    rows: NDArray[np.intp]
    opens: rule.Flags
    outcomes: rule.Signs
    stakes: rule.Signs  # 1 for the high stake, -1 for the low one, 0 if missed.
    logit: bool

    @classmethod
    def of(cls, trials: pd.DataFrame, *, game: Game, link: Link) -> Self:
        """`trials` are one person's, checked and in order."""
        partners = pd.factorize(trials["partner"])[0]
        rows = np.argsort(partners, kind="stable")
        investment, returned = (trials[name].to_numpy(float)[rows] for name in ("investment", "returned"))
        stakes = np.select([investment == game.high_stake_dollars, investment > 0], [1, -1])
        opens = np.diff(partners[rows], prepend=-1) != 0
        return cls(
            rows, opens, rule.outcome_signs(investment, returned), stakes.astype(np.int8), is_logit(link)
        )

    def nll(self, points: Floats) -> Floats:
        """The negative log likelihood of each row of parameters."""
        no_costs = np.zeros(len(self.rows))
        return rule.total_cost(points, self.opens, self.outcomes, self.stakes, no_costs, self.logit)

    def trace(self, point: Floats) -> Floats:
        """Rows of p(high stake), H and ΔH, in the order of the person's table."""
        return rule.trace(point, self.opens, self.outcomes, self.logit)[:, np.argsort(self.rows)]

    def fingerprint(self) -> int:
        """Stands for everything that the likelihood depends on."""
        content = self.opens.tobytes() + self.outcomes.tobytes() + self.stakes.tobytes() + bytes([self.logit])
        return int.from_bytes(hashlib.sha256(content).digest())
