"""One person's trials, in the form that a learning rule reads."""

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from analysis.errors import require_one_of
from analysis.recording import Floats
from analysis.task.game import Game

if TYPE_CHECKING:
    import pandas as pd

Link = Literal["linear", "logit"]
Signs = NDArray[np.int8]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Choices:
    """Each array has an entry for each trial. One partner's trials all come before the next partner's.

    Attributes:
        rows: The trial's position in the person's table.
        opens: True on the first trial with each partner, where learning starts afresh.
        outcomes: 1 for a net gain, -1 for a net loss, and 0 where nothing is learned.
        stakes: 1 for the high stake, -1 for the low one, and 0 for a missed trial.
        link: Whether the decay γ is linear or goes through a logit.
    """

    rows: NDArray[np.intp]
    opens: Flags
    outcomes: Signs
    stakes: Signs
    link: Link

    def __post_init__(self) -> None:
        require_one_of("link", self.link, get_args(Link))

    @classmethod
    def of(cls, trials: "pd.DataFrame", *, game: Game, link: Link) -> Self:
        """Convert one person's trials, which must be checked and in order."""
        partners = trials["partner"].factorize()[0]
        rows = np.argsort(partners, kind="stable")
        investment, returned = (trials[name].to_numpy(float)[rows] for name in ("investment", "returned"))
        stakes = np.select([investment == game.high_stake_dollars, investment > 0], [1, -1])
        opens = np.diff(partners[rows], prepend=-1) != 0
        return cls(rows, opens, outcome_signs(investment, returned), stakes.astype(np.int8), link)

    def fingerprint(self) -> int:
        """Give a number that changes with anything that the likelihood depends on."""
        arrays = self.opens.tobytes() + self.outcomes.tobytes() + self.stakes.tobytes()
        return int.from_bytes(hashlib.sha256(arrays + bytes([self.link == "logit"])).digest())


def outcome_signs(investment: Floats | float, returned: Floats | float) -> Signs:
    """Turn dollars into 1 for a net gain, -1 for a net loss, and 0 for a missed trial or breaking even."""
    net = np.round(np.subtract(returned, investment), 6)  # Rounding removes binary error.
    return np.where(np.equal(investment, 0), 0, np.sign(net)).astype(np.int8)
