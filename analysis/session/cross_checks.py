"""Compares a session's log with its header, and with other copies of the log."""

import re
from pathlib import Path

from analysis.common.study_layout import HEADER_NAME
from analysis.errors import some
from analysis.session import events as log
from analysis.session.faults import Fault, UnreadableSession
from analysis.session.header import Header
from analysis.session.log_file import Line, Log


def require_same_session(folder: Path, header: Header, found: Log) -> None:
    """Refuse a log of format 1 whose messages name another session, participant or kind than the header does."""
    recorded = [event for event in found.events[: found.unsealed] if isinstance(event, log.Recorded)]
    text = "\n".join(message.text for event in recorded[:6] for message in event.messages)
    # These patterns are looser than those in analysis.messages, since the words may be damaged.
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


def conflict_with(path: Path, lines: list[Line], found: Log, header: Header) -> Fault | None:
    """A fault if the file at `path` holds events that the session's own log lacks.

    Withdrawals are not counted here, because withdrawals.py deals with them. Nor is a mark that is older than
    the log's last mark.
    """
    events = [line.event for line in lines if line.event and line.session in (None, header.session_id)]
    known = {event.model_dump_json() for event in found.events} if events else set()
    marked_at = max((event.at for event in found.events if isinstance(event, log.Marked)), default="")
    kinds = {
        event.event: None
        for event in events
        if event.model_dump_json() not in known
        if not (isinstance(event, log.Marked) and (event.status == "withdrawn" or event.at < marked_at))
    }
    return Fault(path, "conflict_copy", detail=some(list(kinds))) if kinds else None
