"""Which condition, side and visit a session is."""

from typing import Literal, NamedTuple

from pydantic import Field

from analysis.common.column import Row
from analysis.common.documents import Strict

MAX_VISITS = 20

Side = Literal["left", "right"]


class Cell(NamedTuple):
    """What a person is dealt: a condition ("" in a study with none), and the side of the high stake."""

    condition: str = ""
    high_stake_side: Side = "right"

    def __str__(self) -> str:
        side = f"high stake on the {self.high_stake_side}"
        return f"{self.condition}, {side}" if self.condition else side


class Place(Strict):
    """A place in the order of dealing. `position` counts from 0 in `order`, which is the whole shuffled block."""

    block: int
    position: int
    order: tuple[Cell, ...]


class Assignment(Strict):
    """A session's part in its study's design.

    Attributes:
        place: Where the cell was dealt. None if there was nothing to deal, or for a later visit.
        first_session_id: The session ID of the person's first visit, if this is a later one.
        undone_withdrawals: The tokens of the person's withdrawals that were undone before this visit.
    """

    condition: str = ""
    high_stake_side: Side = "right"
    visit: int = Field(1, ge=1, le=MAX_VISITS)
    place: Place | None = None
    first_session_id: str | None = None
    undone_withdrawals: tuple[str, ...] = ()

    @property
    def cell(self) -> Cell:
        return Cell(self.condition, self.high_stake_side)

    @property
    def columns(self) -> Row:
        """The values that both exported tables have."""
        return {
            "visit": self.visit,
            "condition": self.condition or None,
            "high_stake_side": self.high_stake_side,
        }


def visit_label(participant: str, visit: int) -> str:
    """Name one visit for a reader: 001, or 001 (visit 2)."""
    return participant if visit == 1 else f"{participant} (visit {visit})"
