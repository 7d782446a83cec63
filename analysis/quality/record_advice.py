"""Advice that follows from a session's files and marks, whether or not it is running."""

from collections.abc import Iterator

from analysis.errors import quoted
from analysis.quality.advice import Advice
from analysis.quality.trial_advice import equipment_advice
from analysis.scoring.participant import participant_row
from analysis.scoring.reasons import reason_words
from analysis.session import events as log
from analysis.session.folder import Session
from analysis.session.withdrawals import explain_doubt
from analysis.settings import resolve_game, resolve_scoring


def record_advice(session: Session, *, is_running: bool) -> Iterator[Advice]:
    mark = session.last(log.Marked)
    reason = f"The reason given was: {mark.reason}" if mark and mark.status == session.status else ""
    if doubt := session.doubt:
        action = f"Tell the study's owner. {explain_doubt(doubt, session.folder)}"
        yield Advice("may_have_withdrawn", "urgent", "This participant may have withdrawn.", action)
    elif session.status == "withdrawn":
        action = "To end the session, press Escape, E and then Y." if is_running else reason
        yield Advice(
            "withdrawn", "urgent", "This participant has withdrawn. Their data must not be used.", action
        )
    elif session.status == "excluded":
        yield Advice("excluded", "warning", "This session is marked as excluded.", reason)
    elif session.declined:
        yield Advice("declined", "note", "This person did not give their consent, so nothing was recorded.")
    elif session.closed and (reasons := _exclusion(session)):
        yield Advice(
            "excluded",
            "warning",
            f"This participant will be excluded, because {reason_words(reasons)}.",
            "Tell the study's owner.",
        )

    if faults := session.log_faults:
        now = (
            "Let the session go on, and tell the study's owner afterwards."
            if is_running
            else "Tell the study's owner."
        )
        yield Advice("damaged", "urgent", "The session's log is damaged.", " ".join([now, *map(str, faults)]))
    if session.closed and session.status != "withdrawn":
        yield from equipment_advice(session)
    if session.missing_edfs and not is_running and session.status != "withdrawn":
        yield Advice(
            "edf_missing",
            "warning",
            f"The tracker's own file is still on the Host PC: {', '.join(session.missing_edfs)}.",
            "Leave the Host PC on, and "
            + ("run:" if session.closed else "if you do not resume the session, run:"),
            f"trustgaze fetch-edf {quoted(session.folder.resolve())}",
        )


def _exclusion(session: Session) -> str | None:
    """Going by the scores and the settings of the day. Only a lab session is ever analysed."""
    if session.header.kind != "lab":
        return None
    config, rows = session.header.config, [event.row for event in session.all(log.Scored)]
    settings = resolve_scoring(config).participants
    row = participant_row({"finished": session.finished}, rows, game=resolve_game(config), settings=settings)
    reasons: str | None = row["exclusion_reason"]
    return reasons
