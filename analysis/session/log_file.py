"""events.jsonl: one event a line. Each line is sealed with its session, its number and a checksum."""

import codecs
import collections
import contextlib
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import Field, TypeAdapter, ValidationError

from analysis.common.documents import Strict
from analysis.common.study_layout import LOG_NAME
from analysis.errors import require_file
from analysis.session import events as log
from analysis.session.faults import Fault, UnreadableSession
from analysis.session.header import Header

MAX_LOG_MB = 200
LOG_END_NAME = "log-end.json"

_EVENT: TypeAdapter[log.Event] = TypeAdapter(Annotated[log.Event, Field(discriminator="event")])
_KINDS = {kind.model_fields["event"].default.encode() for kind in get_args(log.Event)}
_SEAL_START = b',"seal":"'
_SEAL = re.compile(rb',"seal":"(\S+) ([0-9]{1,9}) ([0-9a-f]{8})"}')
_WITHDRAWAL = re.compile(rb'"status":"w')
_MARK_KEYS = {name.encode() for name in (*log.Marked.model_fields, "seal")}
_NEVER_REPEATED = (log.PartStarted, log.Recorded, log.Outcome, log.Scored)


class Line(NamedTuple):
    """One line of a log. `event` is None if it is damaged. Format 1 has no seals, so no `session` or `number`."""

    text: bytes
    event: log.Event | None
    session: str | None = None
    number: int = 0


@dataclass(frozen=True)
class LogDamage:
    """A line that cannot be read, or `count` lines that are gone, just before `events[position]`.

    `line` counts the file's lines from 1. `was` is the kind of event that was lost, if that can be told.
    """

    kind: Literal["damaged_lines", "missing_lines"]
    position: int
    line: int
    could_be_mark: bool
    was: str | None = None
    count: int = 1


class LogEnd(Strict):
    """log-end.json: how many lines the log had when it was last closed, and which of them were marks."""

    session_id: str
    lines: int = 0
    marks: tuple[int, ...] = ()


@dataclass
class Log:
    """A log's intact events, and its damage. The first `unsealed` events were written in format 1."""

    end: LogEnd
    events: list[log.Event] = field(default_factory=list)
    damage: list[LogDamage] = field(default_factory=list)
    unsealed: int = 0


def sealed(record: Strict, session_id: str, number: int) -> bytes:
    """The record as a line of JSON. The seal ends with the CRC-32 of all that comes before that."""
    start = record.model_dump_json().encode()[:-1] + _SEAL_START + f"{session_id} {number} ".encode()
    return start + b'%08x"}\n' % zlib.crc32(start)


def read_lines(path: Path) -> list[Line]:
    """Read a log's lines. Other line ends, or a byte-order mark from an editor, do no harm."""
    require_file(path, max_mb=MAX_LOG_MB)
    return [_line(text.strip()) for text in path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines()]


def read_log(folder: Path, header: Header) -> Log:
    """Every intact event in the order in which it was written, and each place where something is lost."""
    path = folder / LOG_NAME
    if not path.exists():
        raise UnreadableSession(Fault(path, "missing"))
    end = _read_end(folder, header.session_id)  # First, as a running session's log may grow meanwhile.
    lines = read_lines(path)
    sessions = {line.session for line in lines if line.event}
    if sessions and sessions.isdisjoint({header.session_id, *([None] if header.format_version == 1 else [])}):
        raise UnreadableSession(Fault(path, "foreign"))

    found = Log(end)
    ordered = list(_in_order(lines, header))
    marks, last, unreadable, place = set(end.marks), 0, 0, 0
    is_closed = False

    def note_gap(up_to: int) -> None:
        if (count := up_to - last - unreadable) > 0:
            could_be_mark = up_to > end.lines or any(last < number <= up_to for number in end.marks)
            found.damage.append(
                LogDamage("missing_lines", len(found.events), place, could_be_mark, count=count)
            )

    for index, (line_place, line) in enumerate(ordered):
        if line.event is None:
            following = ordered[index + 1][1].event if index + 1 < len(ordered) else None
            is_last = line_place == len(lines) and not path.read_bytes().endswith((b"\n", b"\r"))
            could_be_mark, was = _what_it_was(line.text)
            # If the log was cut short, log-end.json tells whether a mark was among the lost lines.
            if is_last and last < end.lines:
                could_be_mark = max(end.marks, default=0) > last
            was_passed_over = isinstance(following, log.TornLine) and not (is_closed and could_be_mark)
            is_torn = is_last and not is_closed and last >= end.lines and not _SEAL.search(line.text)
            # A crash excuses a half-written line, but never one that still shows a withdrawal.
            if _WITHDRAWAL.search(line.text) or not (was_passed_over or is_torn):
                found.damage.append(
                    LogDamage("damaged_lines", len(found.events), line_place, could_be_mark, was)
                )
                unreadable += 1
        else:
            note_gap(line.number - 1)
            last, unreadable = line.number, 0
            found.events.append(line.event)
            found.unsealed += not line.session
            is_closed |= isinstance(line.event, log.Ended) and line.event.stage == "closed"
            if line.number and isinstance(line.event, log.Marked):
                marks.add(line.number)
        place = line_place
    note_gap(end.lines)
    found.end = LogEnd(session_id=end.session_id, lines=max(last, end.lines), marks=tuple(sorted(marks)))
    return found


def session_named_in(path: Path) -> str | None:
    """The session that most of a log's lines belong to."""
    names = re.findall(rb'(?:"SESSION |"seal":")(\w+) ', path.read_bytes()) if path.is_file() else []
    return next((name.decode() for name, _ in collections.Counter(names).most_common(1)), None)


def _unsealed(text: bytes) -> tuple[bytes, str | None, int]:
    """Split a line into its JSON, its session and its number. A wrong seal is left on, so that parsing fails."""
    seal = _SEAL.fullmatch(text, max(text.rfind(_SEAL_START), 0))
    if seal and zlib.crc32(text[: seal.start(3)]) == int(seal[3], 16):
        return text[: seal.start()] + b"}", seal[1].decode(), int(seal[2])
    return text, None, 0


def _line(text: bytes) -> Line:
    record, session, number = _unsealed(text)
    try:
        return Line(text, _EVENT.validate_json(record), session, number)
    except ValidationError:
        return Line(text, None)


def _in_order(lines: list[Line], header: Header) -> Iterator[tuple[int, Line]]:
    """Each line with its place in the file. Lines that were doubled or moved are put right."""
    keyed, seen, number = [], set(), 0
    for place, line in enumerate(lines, start=1):
        is_unique = line.session or isinstance(line.event, _NEVER_REPEATED)
        if not line.text or (is_unique and line.text in seen):
            continue
        seen.add(line.text)
        is_ours = line.session == header.session_id
        is_old = not line.session and header.format_version == 1 and not number
        number = line.number if is_ours else number
        keyed.append((number, place, line if is_ours or is_old else Line(line.text, None)))
    return ((place, line) for _, place, line in sorted(keyed, key=lambda entry: entry[:2]))


def _what_it_was(text: bytes) -> tuple[bool, str | None]:
    """Whether a damaged line could hold a mark, and which kind of event it was, if that can be told."""
    if re.search(rb'marked|withdrawn|"status"|[^ -~]{16}', text):
        return True, None
    kinds = [kind for kind in re.findall(rb'"event":"(\w+)"', text) if kind in _KINDS]
    other_keys = set(re.findall(rb'"(\w+)":', text)) - _MARK_KEYS
    return not kinds and len(other_keys) < 2, kinds[0].decode() if len(kinds) == 1 else None


def _read_end(folder: Path, session_id: str) -> LogEnd:
    """Read log-end.json. The log can be read without it, so one that is missing or damaged is ignored."""
    with contextlib.suppress(OSError, ValidationError):
        record, session, _ = _unsealed((folder / LOG_END_NAME).read_bytes().strip())
        if session == session_id:
            return LogEnd.model_validate_json(record)
    return LogEnd(session_id=session_id)
