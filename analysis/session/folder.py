"""A session folder, and the state that its log implies."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from analysis.common.study_layout import LOG_NAME, is_session
from analysis.errors import UserError, some
from analysis.recording import Message, Recording
from analysis.session import events as log
from analysis.session.cross_checks import conflict_with, require_same_session
from analysis.session.faults import Fault, UnreadableSession
from analysis.session.finding import Found, find_sessions
from analysis.session.header import Header, read_header
from analysis.session.log_file import LogDamage, LogEnd, read_log
from analysis.session.logged_parts import first_lost_part, logged_parts
from analysis.session.withdrawals import Withdrawal, other_files, standing, traces_above, traces_in_files

if TYPE_CHECKING:
    from analysis.session.samples import PartSamples

SomeEvent = TypeVar("SomeEvent", bound=log.BaseEvent)


@dataclass(frozen=True)
class Session:
    """One participant's session, as `open_session` reads it from its folder.

    A session has one or more parts. A new part begins at each resume, and whenever the tracker is reconnected.

    Attributes:
        folder: The session's folder.
        header: What was fixed before the first trial, with the participant's current ID.
        events: The log's intact events, in order. `all` and `last` pick out those of one class.
        log_end: How many lines the log has had, and which of them were marks.
        unsealed: How many of the first events were written in format 1, and so have no checksum.
        damage: Each place where lines of the log are damaged or missing.
        traces: Signs of a withdrawal in files other than the log.
        conflicts: Copies of the log that hold events which the log itself lacks.
    """

    folder: Path
    header: Header
    events: list[log.Event]
    log_end: LogEnd | None = None
    unsealed: int = 0
    damage: list[LogDamage] = field(default_factory=list)
    traces: list[Withdrawal] = field(default_factory=list)
    conflicts: list[Fault] = field(default_factory=list)

    def all(self, kind: type[SomeEvent]) -> list[SomeEvent]:
        """Every event of one class from `analysis.session.events`, in the order in which they happened."""
        return [event for event in self.events if type(event) is kind]

    def last(self, kind: type[SomeEvent]) -> SomeEvent | None:
        """The latest event of one class, or None if there is none."""
        return next((event for event in reversed(self.events) if type(event) is kind), None)

    @property
    def protocol(self) -> dict[str, Any]:
        """The settings, texts and screens that the participant met, even if trustgaze was upgraded midway."""
        screens = max((part.screens_version for part in self.all(log.PartStarted)), default=0)
        is_mixed = screens > self.header.screens_version
        return self.header.protocol | ({"resumed_with_screens_version": screens} if is_mixed else {})

    @property
    def protocol_fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(self.protocol, sort_keys=True).encode()).hexdigest()[:8]

    @property
    def trials_played(self) -> int:
        """How many trials were played as far as their outcome. A resumed session goes on with the next."""
        outcome, scored = self.last(log.Outcome), self.last(log.Scored)
        return max(outcome.trial if outcome else 0, scored.row.get("trial", 0) if scored else 0)

    @property
    def finished(self) -> bool:
        """Whether every trial of the schedule was played."""
        return self.trials_played >= len(self.header.schedule)

    @property
    def closed(self) -> bool:
        """Whether the session came to its end, so that nothing is left to resume."""
        return any(event.stage == "closed" for event in self.all(log.Ended))

    @property
    def declined(self) -> bool:
        """Whether the person said no on the consent page. Such a session holds no answers and no trials."""
        return any(not answer.agreed for answer in self.all(log.ConsentAnswered))

    @property
    def status(self) -> str:
        """`included`, `excluded` or `withdrawn`. A participant who may have withdrawn counts as withdrawn."""
        if self.withdrawals:
            return "withdrawn"
        return mark.status if (mark := self.last(log.Marked)) and mark.status == "excluded" else "included"

    @property
    def withdrawals(self) -> list[Withdrawal]:
        """Every trace of a withdrawal that has not been undone."""
        return standing(self.folder / LOG_NAME, self.events, self.damage, self.traces)

    @property
    def doubt(self) -> Withdrawal | None:
        """A sign that the participant may have withdrawn, or None if they surely did or surely did not."""
        traces = self.withdrawals
        return traces[0] if traces and not any(trace.is_certain for trace in traces) else None

    @property
    def ids(self) -> set[str]:
        """Every ID that the participant has had."""
        return {self.header.participant, *(event.previous for event in self.all(log.Renamed))}

    @property
    def log_faults(self) -> list[Fault]:
        """What is wrong with the log. The samples are checked only when they are read."""
        path = self.folder / LOG_NAME
        damaged = tuple(place.line for place in self.damage if place.kind == "damaged_lines")
        gaps = [place for place in self.damage if place.kind == "missing_lines"]
        faults = [Fault(path, "damaged_lines", damaged)] if damaged else []
        if gaps:
            count = str(sum(gap.count for gap in gaps))
            faults.append(Fault(path, "missing_lines", tuple(gap.line for gap in gaps), count))
        logged = {f"samples-{part.part:02d}.arrows" for part in self.all(log.PartStarted)}
        if unknown := sorted({file.name for file in self.folder.glob("samples-[0-9][0-9].arrows")} - logged):
            faults.append(Fault(self.folder, "disagrees", detail=f"{some(unknown)}, which the log lacks"))
        return faults + self.conflicts

    @property
    def questionnaires(self) -> dict[str, log.QuestionnaireDone]:
        """The latest result of each questionnaire, by its name."""
        return {done.questionnaire: done for done in self.all(log.QuestionnaireDone)}

    @property
    def edfs(self) -> dict[str, Path | None]:
        """Each part's EDF by its name on the Host PC: the local copy, or None if there is no whole one."""
        given_up = {event.edf_name for event in self.all(log.EdfGivenUp)}
        whole = {
            event.edf_name: path
            for event in self.all(log.EdfFetched)
            if (path := self.folder / event.file).is_file() and path.stat().st_size >= event.size
        }
        return {
            part.edf_name: whole.get(part.edf_name)
            for part in self.all(log.PartStarted)
            if part.edf_name and part.edf_name not in given_up
        }

    @property
    def lost_edfs(self) -> dict[str, Fault]:
        """The EDFs that were once fetched whole, and are now gone or cut short."""
        lost = {}
        for event in self.all(log.EdfFetched):
            if event.edf_name in self.missing_edfs and (path := self.folder / event.file).is_file():
                sizes = f"{path.stat().st_size:,} of its {event.size:,} bytes"
                lost[event.edf_name] = Fault(path, "cut_short", detail=sizes)
            elif event.edf_name in self.missing_edfs:
                lost[event.edf_name] = Fault(path, "missing")
        return lost

    @property
    def missing_edfs(self) -> list[str]:
        return [name for name, path in self.edfs.items() if path is None]

    def changed_edf(self, name: str) -> Fault | None:
        """A fault if the EDF no longer has the checksum that was logged when it was fetched."""
        digest = {event.edf_name: event.sha256 for event in self.all(log.EdfFetched)}.get(name)
        path = self.edfs.get(name)
        is_changed = digest and path and hashlib.sha256(path.read_bytes()).hexdigest() != digest
        return Fault(path, "damaged") if path and is_changed else None

    def parts(self) -> list[tuple[log.PartStarted, list[Message], int]]:
        """Each part with its messages, and the number of its samples that are known to be on disk."""
        return [(one.started, one.messages, one.samples) for one in logged_parts(self.events, self.damage)]

    def intact_samples(self) -> Iterator["PartSamples"]:
        """Each part's recording, without any batch of samples that is damaged."""
        from analysis.session.samples import read_samples  # pyarrow is slow to import.

        for part in logged_parts(self.events, self.damage):
            yield read_samples(self.folder, part, self.header.session_id)

    def faults(self) -> list[Fault]:
        """What is wrong with the log and the samples. This reads all the samples."""
        return [*self.log_faults, *(fault for part in self.intact_samples() for fault in part.faults)]

    def recordings(self) -> Iterator[Recording]:
        """Each part's messages and raw samples. Raises `UserError` if any of them are damaged or lost."""
        if self.damage:
            raise UnreadableSession(self.log_faults[0])
        for part in self.intact_samples():
            if part.faults:
                raise UnreadableSession(part.faults[0])
            yield part.recording


def open_session(folder: Path | str, copies: Sequence[Path] = ()) -> Session:
    """Read a session's header and log, of any format so far. No file is changed, and no samples are read yet.

    Args:
        folder: The session's folder, which holds session.json.
        copies: Other folders that hold the same session. A withdrawal in any of them counts too.

    Returns:
        The session. Damaged lines of the log are left out, and `log_faults` names them. A withdrawn session
        opens like any other, so check `status` before you use its data.

    Raises:
        UserError: The header is missing, damaged or from a newer trustgaze, or the log is missing or belongs
            to another session.
    """
    header = read_header(folder := Path(folder))
    found = read_log(folder, header)
    require_same_session(folder, header, found)
    others = other_files(folder, copies)
    traces = [*traces_in_files(others, header.session_id), *traces_above(folder, header.session_id)]
    if first_visit := header.assignment.first_session_id:
        undone = header.assignment.undone_withdrawals
        traces += [trace for trace in traces_above(folder, first_visit) if trace.token not in undone]
    conflicts = [
        fault for path, lines in others.items() if (fault := conflict_with(path, lines, found, header))
    ]
    while lost := first_lost_part(found.events, header):
        position, started = lost
        found.events.insert(position, started)
        found.damage = [
            replace(one, position=one.position + (one.position > position)) for one in found.damage
        ]
        found.unsealed += position < found.unsealed
    if renamed := [event for event in found.events if isinstance(event, log.Renamed)]:
        current = {"participant": renamed[-1].participant}
        header = header.model_copy(update=current)
        for event in found.events:
            if isinstance(event, log.Scored):
                event.row.update(current)
    return Session(folder, header, found.events, found.end, found.unsealed, found.damage, traces, conflicts)


def current_header(folder: Path) -> Header:
    """The header with the participant's current ID. The log is parsed only if it may hold a change of ID."""
    path = folder / LOG_NAME
    is_renamed = path.is_file() and b'"event":"renamed"' in path.read_bytes()
    return open_session(folder).header if is_renamed else read_header(folder)


def has_declined(folder: Path) -> bool:
    """Whether the person said no on the consent page. The log is parsed only if it may say so."""
    path = folder / LOG_NAME
    return path.is_file() and b'"agreed":false' in path.read_bytes() and open_session(folder).declined


def session_folders(path: Path) -> list[Path]:
    """`path` if it is a session, or else the sessions directly inside it."""
    if is_session(path):
        return [path]
    return sorted(folder for folder in path.glob("[!.]*/") if is_session(folder))


def require_found(path: Path) -> Found:
    """Like `find_sessions`, but raises `UserError` if there is none."""
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path.")
    if not (found := find_sessions(path)).folders:
        raise UserError(
            f"{path} holds no session. Give a session folder, or the study folder that holds them."
        )
    return found


def require_sessions(path: Path) -> list[Path]:
    """`path` if it is a session, or else the sessions in it and in its subfolders."""
    return require_found(path).folders
