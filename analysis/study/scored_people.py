"""The records of a scored participant, whichever files they came from, and of those who are left out."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from analysis.common.column import Row
from analysis.common.documents import Document
from analysis.common.parallel import in_parallel
from analysis.errors import UserError, some
from analysis.recording import Eye, Recording
from analysis.scoring.trial import ScoredTrial, TrialNotice
from analysis.session.events import PartStarted
from analysis.task.assignment import Cell, visit_label

MAX_OPEN_SESSIONS = 3  # Each holds its raw samples in memory, however many cores there are.

Item = TypeVar("Item")
Result = TypeVar("Result")


class Part(NamedTuple):
    """The raw data of one part of a session, which is a stretch that was timed by one tracker clock.

    `eyes` names the tracked eye in each block of samples. `screen` has the keys of rig.screen in a config.
    """

    recording: Recording
    eyes: Sequence[Eye]
    screen: Mapping[str, Any]


class Comparison(NamedTuple):
    """How a session's EDFs compare with the samples that came over the link, the cable from the tracker.

    `trials` has a row for each trial, and `cells` has a row for each score that differs.
    """

    parts_from_edf: frozenset[int]  # The parts in which every trial was scored from the EDF.
    trials: list[Row]
    cells: list[Row]
    notices: list[str]
    problems: list[str]

    @property
    def trials_from_edf(self) -> list[int]:
        return [row["trial"] for row in self.trials if row["scored_from"] == "edf"]


@dataclass(frozen=True)
class Person:
    """One participant's row of the participants table, and their scored trials. Each visit has its own.

    `read_parts` reads their raw samples again, because a whole study's samples would not fit in memory.
    Someone who was scored from tracker files alone has `files`, and the two IDs that those name.
    `scores_key` names the file in which their scores may be saved, and is empty if they may not.
    """

    row: Row
    trials: list[ScoredTrial]
    notices: Sequence[TrialNotice | str]
    folder: Path | None = None
    config: Document | None = None
    read_parts: Callable[[], list[Part]] = list
    problems: list[str] = field(default_factory=list)
    comparison: Comparison | None = None
    files: Sequence[Path] = ()
    session_id: str = ""
    person_id: str = ""
    started_parts: Sequence[PartStarted] = ()
    scores_key: str = ""

    @property
    def label(self) -> str:
        """The ID, with the visit if it is not the first: 001, or 001 (visit 2)."""
        return visit_label(self.row["participant"], self.row["visit"])

    def worded_notices(self, kind: type = object) -> list[str]:
        """Turn the notices, or only those of one type, into sentences that name the participant."""
        return [f"{self.label}: {one}." for one in self.notices if isinstance(one, kind)]


@dataclass(frozen=True)
class Withdrawn:
    """Stands for someone who withdrew their data. Their ID is not passed on, only a code that their visits share."""

    person_id: str
    cell: Cell | None = field(default=None, compare=False)
    is_lab: bool = field(default=True, compare=False)


@dataclass(frozen=True)
class Omissions:
    """Collects what is left out while a study is loaded: as sentences for the user, and as counts by reason."""

    notices: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    withdrawn_cells: Counter[Cell] = field(default_factory=Counter)

    def add_unreadable(self, error: object) -> None:
        self.problems.append(str(error))
        self.counts["unreadable"] += 1

    def without_pilots(self, kinds: Mapping[Item, tuple[str, str | None]]) -> list[Item]:
        """Leave out the sessions that are not lab sessions, unless there are no others.

        `kinds` gives each session's participant and kind. A session of unknown kind is kept.
        """
        others = {key: f"{name} ({kind})" for key, (name, kind) in kinds.items() if kind not in ("lab", None)}
        if len(others) in (0, len(kinds)):
            return list(kinds)
        names = some(list(others.values()))
        self.notices.append(f"Left out, as they are not lab sessions: {names}. --include-pilots keeps them.")
        self.counts["not_lab"] += len(others)
        return [key for key in kinds if key not in others]

    def people_among(self, results: Sequence[Person | Withdrawn | UserError]) -> list[Person]:
        """Return the people who were scored, and record why the others were not."""
        for result in results:
            if isinstance(result, Person):
                self.problems.extend(result.problems)
            elif not isinstance(result, Withdrawn):
                self.add_unreadable(result)
        gone = {result for result in results if isinstance(result, Withdrawn)}
        has_lab = any(isinstance(one, Person) and one.row["session_kind"] == "lab" for one in results)
        self.withdrawn_cells.update(one.cell for one in gone if one.cell and (one.is_lab or not has_lab))
        if trial_runs := sum(not one.is_lab for one in gone):
            self.counts["withdrawn_not_lab"] += trial_runs
        if withdrawn := len(gone):
            self.counts["withdrawn"] += withdrawn
            self.notices.append(f"Left out: {withdrawn} participant(s) who withdrew their data.")
        return [result for result in results if isinstance(result, Person)]


def few_at_a_time(work: Callable[[Item], Result], items: Sequence[Item], *, label: str) -> list[Result]:
    """Run `work` on several sessions at once. Threads are enough, as most of the work is done outside Python."""
    return in_parallel(work, items, label=label, using="threads", max_workers=MAX_OPEN_SESSIONS)
