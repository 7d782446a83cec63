"""One participant's scored data, whichever files they came from."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from analysis.common.column import Row
from analysis.common.documents import Document
from analysis.common.parallel import in_parallel
from analysis.errors import UserError, some
from analysis.recording import Eye, Recording
from analysis.scoring.trial import ScoredTrial
from analysis.settings import Scoring

MAX_OPEN_SESSIONS = 3  # Each holds its raw samples in memory, however many cores there are.

Item = TypeVar("Item")
Result = TypeVar("Result")


class Part(NamedTuple):
    """The raw data of one tracker clock. `eyes` gives each block's, and `screen` is a config's rig.screen."""

    recording: Recording
    eyes: Sequence[Eye]
    screen: Mapping[str, Any]


class Comparison(NamedTuple):
    """A session's EDFs against its link: a row for each trial, and one for each cell that differs."""

    parts_from_edf: frozenset[int]  # Those whose every trial was.
    trials: list[Row]
    cells: list[Row]
    notices: list[str]
    problems: list[str]

    @property
    def trials_from_edf(self) -> list[int]:
        return [row["trial"] for row in self.trials if row["scored_from"] == "edf"]


@dataclass(frozen=True)
class Person:
    """`read_parts` reads the raw samples again, since a study's worth would not fit in memory."""

    row: Row
    trials: list[ScoredTrial]
    notices: list[str]
    folder: Path | None = None
    config: Document | None = None
    read_parts: Callable[[], list[Part]] = list
    problems: list[str] = field(default_factory=list)
    comparison: Comparison | None = None


class Withdrawn:
    """Someone who withdrew their data. Not even their ID is passed on."""


@dataclass(frozen=True)
class ScoredPeople:
    people: list[Person]
    scoring: Scoring
    notices: list[str]
    problems: list[str]

    @classmethod
    def of(
        cls,
        results: Iterable[Person | Withdrawn | UserError],
        *,
        scoring: Scoring,
        notices: list[str],
        problems: list[str],
    ) -> Self:
        cohort, withdrawn = cls([], scoring, list(notices), list(problems)), 0
        for result in results:
            if isinstance(result, Person):
                cohort.people.append(result)
                cohort.problems.extend(result.problems)
            elif isinstance(result, Withdrawn):
                withdrawn += 1
            else:
                cohort.problems.append(str(result))
        if withdrawn:
            cohort.notices.append(f"Left out: {withdrawn} participant(s) who withdrew their data.")
        return cohort


def kept_apart(
    kinds: Mapping[Item, tuple[str, str | None]], include_pilots: bool, notices: list[str]
) -> list[Item]:
    """Of sessions given with their participant and kind, those to export. One of no known kind may be a lab's."""
    others = {key: f"{name} ({kind})" for key, (name, kind) in kinds.items() if kind not in ("lab", None)}
    if include_pilots or len(others) in (0, len(kinds)):
        return list(kinds)
    notices.append(
        f"Left out, as they are not lab sessions: {some(list(others.values()))}. --include-pilots keeps them."
    )
    return [key for key in kinds if key not in others]


def few_at_a_time(work: Callable[[Item], Result], items: Sequence[Item], *, label: str) -> list[Result]:
    """For work on a whole session's samples. Threads will do, as most of it is done outside Python."""
    room = threading.Semaphore(MAX_OPEN_SESSIONS)

    def wait_then_work(item: Item) -> Result:
        with room:
            return work(item)

    return in_parallel(wait_then_work, items, label=label, using="threads")
