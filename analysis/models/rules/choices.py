"""One person's trials, in the form that a learning rule reads."""

import functools
import hashlib
from dataclasses import dataclass, field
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

FACTS = ("investment", "returned", "net", "chose_high")  # What a lab's model may ask to know of a trial.


@dataclass(frozen=True)
class Choices:
    """Each array has an entry for each trial. One partner's trials all come before the next partner's.

    Attributes:
        rows: The trial's position in the person's table.
        opens: True on the first trial with each partner, where learning starts afresh.
        outcomes: 1 for a net gain, -1 for a net loss, and 0 where nothing is learned.
        stakes: 1 for the high stake, -1 for the low one, and 0 for a missed trial.
        link: Whether the decay γ is linear or goes through a logit.
        dollars: A row of the amounts invested, and a row of those returned. The built-in rule needs neither.
    """

    rows: NDArray[np.intp]
    opens: Flags
    outcomes: Signs
    stakes: Signs
    link: Link
    dollars: Floats = field(default_factory=lambda: np.empty((2, 0)))

    def __post_init__(self) -> None:
        require_one_of("link", self.link, get_args(Link))

    @classmethod
    def of(cls, trials: "pd.DataFrame", *, game: Game, link: Link) -> Self:
        """Convert one person's trials, which must be checked and in order."""
        partners = trials["partner"].factorize()[0]
        rows = np.argsort(partners, kind="stable")
        investment, returned = (trials[name].to_numpy(float)[rows] for name in ("investment", "returned"))
        stakes = stake_signs(investment, game.high_stake_dollars)
        opens = np.diff(partners[rows], prepend=-1) != 0
        outcomes, dollars = outcome_signs(investment, returned), np.array([investment, returned])
        return cls(rows, opens, outcomes, stakes, link, dollars)

    @functools.cached_property
    def facts(self) -> Floats:
        """A row for each trial, with a column for each of `FACTS`."""
        return np.ascontiguousarray(np.column_stack([*self.dollars, _net(*self.dollars), self.stakes > 0]))

    def fingerprint(self) -> int:
        """Give a number that changes with anything that the built-in rule's likelihood depends on."""
        arrays = self.opens.tobytes() + self.outcomes.tobytes() + self.stakes.tobytes()
        return int.from_bytes(hashlib.sha256(arrays + bytes([self.link == "logit"])).digest())


def stake_signs(investment: Floats, high_stake: float | Floats) -> Signs:
    """Turn dollars into 1 for the high stake, -1 for the low one, and 0 for a missed trial."""
    return np.where(investment == high_stake, 1, -np.sign(investment)).astype(np.int8)


def outcome_signs(investment: Floats | float, returned: Floats | float) -> Signs:
    """Turn dollars into 1 for a net gain, -1 for a net loss, and 0 for a missed trial or breaking even."""
    return np.where(np.equal(investment, 0), 0, np.sign(_net(investment, returned))).astype(np.int8)


def _net(investment: Floats | float, returned: Floats | float) -> Floats:
    return np.asarray(np.round(np.subtract(returned, investment), 6))  # Rounding removes binary error.
