"""A session folder, and the state that its log implies."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from analysis.common.study_layout import HEADER_NAME, LOG_NAME, is_session
from analysis.errors import UserError, some
from analysis.recording import Message, Recording
from analysis.session import events as log
from analysis.session.faults import Fault, UnreadableSession
from analysis.session.finding import Found, find_sessions
from analysis.session.header import Header, read_header
from analysis.session.log_file import Line, Log, LogDamage, LogEnd, read_log
from analysis.session.logged_parts import first_lost_part, logged_parts
from analysis.session.withdrawals import Withdrawal, other_files, standing, traces_above, traces_in_files

if TYPE_CHECKING:
    from analysis.session.samples import PartSamples

SomeEvent = TypeVar("SomeEvent", bound=log.BaseEvent)


@dataclass(frozen=True)
class Session:
    """`events` are those that are intact, and `damage` says where others are lost.

    `header` has the participant's current ID. `unsealed` counts the first events, which have no checksum.
    `traces` are signs of a withdrawal outside the log, and `conflicts` are copies that hold more than it.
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
        return [event for event in self.events if type(event) is kind]

    def last(self, kind: type[SomeEvent]) -> SomeEvent | None:
        return next((event for event in reversed(self.events) if type(event) is kind), None)

    @property
    def protocol(self) -> dict[str, Any]:
        """All that shaped what the participant went through, an upgrade before a resume included."""
        screens = max((part.screens_version for part in self.all(log.PartStarted)), default=0)
        is_mixed = screens > self.header.screens_version
        return self.header.protocol | ({"resumed_with_screens_version": screens} if is_mixed else {})

    @property
    def protocol_fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(self.protocol, sort_keys=True).encode()).hexdigest()[:8]

    @property
    def trials_played(self) -> int:
        """Trials whose outcome counts as shown."""
        outcome, scored = self.last(log.Outcome), self.last(log.Scored)
        return max(outcome.trial if outcome else 0, scored.row.get("trial", 0) if scored else 0)

    @property
    def finished(self) -> bool:
        return self.trials_played >= len(self.header.schedule)

    @property
    def closed(self) -> bool:
        return any(event.stage == "closed" for event in self.all(log.Ended))

    @property
    def status(self) -> str:
        """Included, excluded or withdrawn. A session counts as withdrawn while that is in doubt, too."""
        if self.withdrawals:
            return "withdrawn"
        return mark.status if (mark := self.last(log.Marked)) and mark.status == "excluded" else "included"

    @property
    def withdrawals(self) -> list[Withdrawal]:
        """Every trace of a withdrawal that has not been undone."""
        return standing(self.folder / LOG_NAME, self.events, self.damage, self.traces)

    @property
    def doubt(self) -> Withdrawal | None:
        """The trace that keeps the participant out, where none proves that they withdrew."""
        traces = self.withdrawals
        return traces[0] if traces and not any(trace.is_certain for trace in traces) else None

    @property
    def ids(self) -> set[str]:
        """Every ID that the participant has had."""
        return {self.header.participant, *(event.previous for event in self.all(log.Renamed))}

    @property
    def log_faults(self) -> list[Fault]:
        path = self.folder / LOG_NAME
        damaged = tuple(place.line for place in self.damage if place.kind == "damaged_lines")
        gaps = [place for place in self.damage if place.kind == "missing_lines"]
        faults = [Fault(path, "damaged_lines", damaged)] if damaged else []
        if gaps:
            count = str(sum(gap.count for gap in gaps))
            faults.append(Fault(path, "missing_lines", tuple(gap.line for gap in gaps), count))
        logged = {f"samples-{part.part:02d}.arrows" for part in self.all(log.PartStarted)}
        if unknown := sorted({file.name for file in self.folder.glob("samples-[0-9][0-9].arrows")} - logged):
            faults.append(
                Fault(self.folder, "disagrees", detail=f"{some(unknown)}, which the log does not name")
            )
        return faults + self.conflicts

    @property
    def questionnaires(self) -> dict[str, log.QuestionnaireDone]:
        """The latest result of each."""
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
        """Of the missing EDFs, those that were once fetched whole."""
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
        """Reads the whole file, to hold it against the checksum that was logged when it was fetched."""
        digest = {event.edf_name: event.sha256 for event in self.all(log.EdfFetched)}.get(name)
        if (
            digest
            and (path := self.edfs.get(name))
            and hashlib.sha256(path.read_bytes()).hexdigest() != digest
        ):
            return Fault(path, "damaged")
        return None

    def parts(self) -> list[tuple[log.PartStarted, list[Message], int]]:
        """Each part with its messages, and the number of its samples that are known to be on disk."""
        return [
            (part.started, part.messages, part.samples) for part in logged_parts(self.events, self.damage)
        ]

    def intact_samples(self) -> Iterator["PartSamples"]:
        """Each part's recording, without any batch of samples that is damaged."""
        from analysis.session.samples import read_samples  # pyarrow is slow to import.

        for part in logged_parts(self.events, self.damage):
            yield read_samples(self.folder, part, self.header.session_id)

    def recordings(self) -> Iterator[Recording]:
        """Each part's recording. If any of it is lost, this raises `UserError`."""
        if self.damage:
            raise UnreadableSession(self.log_faults[0])
        for part in self.intact_samples():
            if part.faults:
                raise UnreadableSession(part.faults[0])
            yield part.recording


def open_session(folder: Path, copies: Sequence[Path] = ()) -> Session:
    """A withdrawal in any of `copies`, which are other folders of the same session, holds too."""
    header = read_header(folder)
    found = read_log(folder, header)
    _require_same_session(folder, header, found)
    others = other_files(folder, copies)
    traces = [*traces_in_files(others, header.session_id), *traces_above(folder, header.session_id)]
    conflicts = [fault for path, lines in others.items() if (fault := _conflict(path, lines, found, header))]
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


def _require_same_session(folder: Path, header: Header, found: Log) -> None:
    """Format 1 has no seals, but its messages name the session and the participant."""
    recorded = [event for event in found.events[: found.unsealed] if isinstance(event, log.Recorded)]
    text = "\n".join(message.text for event in recorded[:6] for message in event.messages)
    sessions = re.findall(r"^SESSION (\S+) (\S+) \S+ (\S+)$", text, re.MULTILINE)
    names = re.findall(r"^!V TRIAL_VAR participant (\S+)$", text, re.MULTILINE)
    is_named = header.participant in names
    if sessions and header.session_id not in (session_id for session_id, _, _ in sessions):
        # One wrong character is damage, and does not make it another session's log.
        if sum(map(str.__ne__, sessions[0][0], header.session_id)) > 2 or not is_named:
            raise UnreadableSession(Fault(folder, "disagrees", detail="whose session it is"))
    elif names and not is_named:
        raise UnreadableSession(Fault(folder / HEADER_NAME, "renamed_by_hand", detail=names[0]))
    elif (
        sessions and sessions[0][1] in ("lab", "test", "pilot", "simulated") and sessions[0][1] != header.kind
    ):
        raise UnreadableSession(Fault(folder / HEADER_NAME, "edited"))


def _conflict(path: Path, lines: list[Line], found: Log, header: Header) -> Fault | None:
    """Withdrawals are left to `standing`, as are marks that the log's own last mark has overtaken."""
    known = (
        {event.model_dump_json() for event in found.events} if any(line.event for line in lines) else set()
    )
    marked_at = max((event.at for event in found.events if isinstance(event, log.Marked)), default="")
    kinds = {
        event.event: None
        for event, session in ((line.event, line.session) for line in lines)
        if event and session in (None, header.session_id) and event.model_dump_json() not in known
        if not (isinstance(event, log.Marked) and (event.status == "withdrawn" or event.at < marked_at))
    }
    return Fault(path, "conflict_copy", detail=some(list(kinds))) if kinds else None


def session_folders(path: Path) -> list[Path]:
    """`path` if it is a session, or else the sessions directly inside it."""
    if is_session(path):
        return [path]
    return sorted(folder for folder in path.glob("[!.]*/") if is_session(folder))


def require_found(path: Path) -> Found:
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
