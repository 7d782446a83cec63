"""The study in one table."""

from collections import Counter
from pathlib import Path

from analysis.common.money import money_of
from analysis.errors import UserError
from analysis.scoring.participant import participant_row, session_facts
from analysis.scoring.reasons import reason_words
from analysis.session import events as log
from analysis.session.duplicate_ids import without_twins
from analysis.session.folder import Session, open_session, require_found
from analysis.session.visits import by_person, holds_place
from analysis.session.withdrawals import explain_doubt
from analysis.settings import find_config, read_changes, resolve_game, resolve_scoring
from experiment.lab.backup_receipt import is_backed_up
from experiment.lab.later_visits import owed_debriefs

HEADINGS = ("ID", "Kind", "Trials", "State", "Excluded", "EDF", "Backup", "Bonus")


def status_rows(path: Path, config: Path | None) -> tuple[list[tuple[str, ...]], list[str], list[str]]:
    """Gives a row for each session, then notices, then problems. The rows use the scores made during the session."""
    changes = read_changes(find_config(path), config).keys
    rows, exclusions = [], []
    problems: list[str] = []
    participants, sessions = {}, []
    found = require_found(path)
    for folder in found.folders:
        try:
            session = open_session(folder, found.copies[folder])
            faults = [] if session.withdrawals else session.faults()
            why = _why_excluded(session, changes)
            rows.append(_row(session, is_excluded=bool(why), is_damaged=bool(faults)))
            exclusions += [why] if why else []
            problems += [explain_doubt(session.doubt, folder)] if session.doubt else map(str, faults)
            participants[folder] = session.header.participant
            sessions.append(session)
        except (UserError, OSError) as error:
            rows.append((folder.name, "", "", "UNREADABLE", "", "", "", ""))
            problems.append(str(error))
    try:
        without_twins(participants)
    except UserError as error:
        problems.append(str(error))
    notices = [*found.notices, *exclusions]
    if owed := owed_debriefs(sessions):
        notices.append(
            f"Not yet debriefed: {', '.join(owed)}. For anyone who will not come back, run `trustgaze debrief ID`."
        )
    return rows, notices + _balance(sessions), problems


def _balance(sessions: list[Session]) -> list[str]:
    """Only totals are given, so that the table does not tell the operator anyone's condition."""
    dealt = [visits for visits in by_person(sessions) if visits[0].header.assignment.place]
    dealt = [visits for visits in dealt if visits[0].header.kind == "lab"] or dealt
    held = Counter(visits[0].header.assignment.cell for visits in dealt if holds_place(visits))
    counts = "; ".join(f"{cell}: {count}" for cell, count in sorted(held.items()))
    return [f"People who are not marked excluded or withdrawn: {counts}."] if held else []


def _why_excluded(session: Session, changes: dict[str, object]) -> str:
    """A sentence, as it would not fit in the table. It is empty if the session's row says all there is to say."""
    if session.declined or session.status == "withdrawn":
        return ""
    header = session.header
    person = participant_row(
        session_facts(session),
        [scored.row for scored in session.all(log.Scored)],
        game=resolve_game(header.config),
        settings=resolve_scoring(header.config, changes).participants,
    )
    reasons = person["exclusion_reason"]
    return f"{header.label} is excluded, because {reason_words(reasons)}." if reasons else ""


def _row(session: Session, *, is_excluded: bool, is_damaged: bool) -> tuple[str, ...]:
    header, edfs, bonus = session.header, session.edfs, session.last(log.BonusDrawn)
    excluded = "withdrawn" if session.status == "withdrawn" else "yes" if is_excluded else ""
    state = ("finished" if session.finished else "ended early") if session.closed else "UNFINISHED"
    if session.declined:
        state, excluded = "no consent", ""
    if session.doubt:
        excluded = "MAY HAVE WITHDRAWN"
    elif (mark := session.last(log.Marked)) and mark.status == session.status != "included":
        excluded += f": {mark.reason}"
    return (
        header.label,
        header.kind,
        f"{session.trials_played}/{len(header.schedule)}",
        "DAMAGED" if is_damaged else state,
        excluded,
        ("MISSING" if session.missing_edfs else "here") if edfs else "",
        "done" if is_backed_up(session.folder) and not session.lost_edfs else "NOT YET",
        money_of(header.config).exact(bonus.cents / 100) if bonus else "",
    )
