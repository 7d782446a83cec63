"""Every trace that a withdrawal can leave, so that losing one file never puts a person back in the data."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from analysis.common.study_layout import LOG_NAME, MAX_DEPTH
from analysis.session import events as log
from analysis.session.log_file import MAX_LOG_MB, Line, LogDamage, read_lines
from analysis.session.presence import PRESENCE_NAME

WITHDRAWALS_FOLDER = "withdrawals"

_RECORD = re.compile(r"withdrawn-(\w+)-([0-9a-f]{12})")
_NEVER_A_LOG = (".arrows", ".edf", ".asc", ".unverified", ".csv", ".html", ".mp4", ".png", ".jpg")


@dataclass(frozen=True)
class Withdrawal:
    """One trace of a withdrawal. `token` is the same for every trace of one withdrawal."""

    token: str
    source: Literal["log", "record", "copy", "damage"]
    path: Path

    @property
    def is_certain(self) -> bool:
        return self.source in ("log", "record")


def record_name(session_id: str, token: str) -> str:
    """The name of a withdrawal's own file. It holds all that is needed, in case the file's text is damaged."""
    return f"withdrawn-{session_id}-{token}.txt"


def token_of(mark: log.Marked) -> str:
    return mark.token or _digest(f"{mark.at} {mark.reason}".encode())


def other_files(folder: Path, copies: Sequence[Path]) -> dict[Path, list[Line]]:
    """The lines of any file that could be a copy of the log, whatever a sync program has called it."""
    return {
        path: read_lines(path)
        for place in (folder, *copies)
        for path in sorted(place.iterdir())
        if path != folder / LOG_NAME
        and path.suffix.lower() not in _NEVER_A_LOG
        and not (path.suffix == ".json" and path.name.startswith(("session", "log-end", ".backed-up")))
        and not path.name.startswith((".lock", PRESENCE_NAME, ".log-end", ".DS_Store", "._"))
        and path.is_file()
        and path.stat().st_size <= MAX_LOG_MB * 1e6
    }


def traces_in_files(files: dict[Path, list[Line]], session_id: str) -> Iterator[Withdrawal]:
    for path, lines in files.items():
        if record := _RECORD.search(path.name) or (lines and _RECORD.search(_text(lines[0].text))):
            yield Withdrawal(record[2], "record" if record[1] == session_id else "copy", path)
        for line in lines:
            if isinstance(line.event, log.Marked) and line.event.status == "withdrawn":
                yield Withdrawal(token_of(line.event), "copy", path)
            elif not line.event and b'"withdrawn"' in line.text:
                token = re.search(r'"token":"([0-9a-f]{12})"', _text(line.text))
                yield Withdrawal(token[1] if token else _digest(line.text), "copy", path)


def traces_above(path: Path, session_id: str) -> Iterator[Withdrawal]:
    """The withdrawals in the study's `withdrawals` folder, which remain if a session is deleted or restored."""
    for above in path.resolve().parents[:MAX_DEPTH]:
        folder = above / WITHDRAWALS_FOLDER
        # Unlike Path.is_dir, this gives False for a folder above the study that we may not enter.
        for file in folder.glob("*") if Path(folder).is_dir() else ():
            record = _RECORD.search(file.name) or (file.is_file() and _RECORD.search(_start_of(file)))
            if record and record[1] == session_id:
                yield Withdrawal(record[2], "record", file)


def standing(
    path: Path, events: Sequence[log.Event], damage: Sequence[LogDamage], traces: Iterable[Withdrawal]
) -> list[Withdrawal]:
    """The traces, in the log at `path` and outside it, that no later mark has undone."""
    marks = [event for event in events if isinstance(event, log.Marked)]
    undone = {token for mark in marks for token in mark.undoes}
    # A withdrawal of format 1 has no token, and any later mark replaces it.
    undone |= {token_of(mark) for mark in marks[:-1] if not mark.token}
    if marks and marks[-1].status == "withdrawn":
        undone.discard(token_of(marks[-1]))
    own = [Withdrawal(token_of(mark), "log", path) for mark in marks if mark.status == "withdrawn"]
    doubts = [
        Withdrawal(_digest(b"%d" % place.position), "damage", path)
        for place in damage
        if place.could_be_mark
        and not any(isinstance(event, log.Outcome | log.Marked) for event in events[place.position :])
    ]
    return [trace for trace in (*own, *traces) if trace.token not in undone] + doubts


def explain_doubt(withdrawal: Withdrawal, folder: Path) -> str:
    cause = (
        f"A damaged or missing line at the end of {withdrawal.path} could have been a withdrawal"
        if withdrawal.source == "damage"
        else f"{withdrawal.path} holds a withdrawal that the session's log lacks"
    )
    return (
        f"{folder.name} is left out, as the participant may have withdrawn. {cause}. Find out, and then run "
        f'`trustgaze mark "{folder}" withdrawn --reason TEXT`, or the same with `included`.'
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _text(content: bytes) -> str:
    return content.decode(errors="replace")


def _start_of(path: Path) -> str:
    with path.open("rb") as file:
        return _text(file.read(200))
