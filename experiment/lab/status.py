"""The study in one table."""

from pathlib import Path

from analysis.errors import UserError
from analysis.participants import participant_row, session_facts
from analysis.session import events as log
from analysis.session.folder import Session, open_session, require_sessions
from analysis.session.twins import without_twins
from analysis.settings import find_config, read_changes, resolve_game, resolve_scoring
from experiment.lab.backup import is_backed_up

HEADINGS = ("ID", "Kind", "Trials", "State", "Excluded", "EDF", "Backup", "Bonus")


def status_rows(path: Path, config: Path | None) -> tuple[list[tuple[str, ...]], list[str]]:
    """A row for each session, from the scores made online, and a message for each that cannot be read."""
    changes = read_changes(find_config(path), config).keys
    rows, problems = [], []
    participants = {}
    for folder in require_sessions(path):
        try:
            rows.append(_row(open_session(folder), changes))
            participants[folder] = rows[-1][0]
        except (UserError, OSError) as error:
            rows.append((folder.name, "", "", "UNREADABLE", "", "", "", ""))
            problems.append(str(error))
    try:
        without_twins(participants)
    except UserError as error:
        problems.append(str(error))
    return rows, problems


def _row(session: Session, changes: dict[str, object]) -> tuple[str, ...]:
    header, edfs, bonus = session.header, session.edfs, session.last(log.BonusDrawn)
    person = participant_row(
        session_facts(session),
        [scored.row for scored in session.all(log.Scored)],
        game=resolve_game(header.config),
        settings=resolve_scoring(header.config, changes).participants,
    )
    excluded = "withdrawn" if session.status == "withdrawn" else person["exclusion_reason"] or ""
    if (mark := session.last(log.Marked)) and mark.status != "included":
        excluded += f": {mark.reason}"
    return (
        header.participant,
        header.kind,
        f"{session.trials_played}/{len(header.schedule)}",
        ("finished" if session.finished else "ended early") if session.closed else "UNFINISHED",
        excluded,
        ("MISSING" if session.missing_edfs else "here") if edfs else "",
        "done" if is_backed_up(session.folder) else "NOT YET",
        f"${bonus.cents / 100:.2f}" if bonus else "",
    )
