"""Marks a session, or gives it another ID. Both are events in its log."""

import contextlib
import itertools
import secrets
from pathlib import Path
from typing import Literal

from analysis.common.output import remove_unfinished
from analysis.common.study_layout import FOLDER_PREFIX, LOG_NAME, home_of, is_session
from analysis.errors import UserError
from analysis.quality.page import quality_page
from analysis.session.duplicate_ids import loosely, without_twins
from analysis.session.events import Marked, Renamed
from analysis.session.finding import find_sessions, session_id_of
from analysis.session.folder import current_header, open_session
from analysis.session.log_file import session_named_in
from analysis.session.withdrawals import WITHDRAWALS_FOLDER, record_name
from experiment.lab.backup_receipt import last_backup_of
from experiment.lab.closing import QUALITY_NAME
from experiment.storage.durable import sync_file
from experiment.storage.journal import open_journal
from experiment.storage.participant_ids import folder_for, holder_of, remember_used, require_valid


def session_named(name: str, study: Path) -> Path:
    """The session of the participant with this ID, whatever its folder is called, or else the folder."""
    participants = {folder: _participant_in(folder) for folder in find_sessions(study).folders}
    wanted = loosely(name)
    if matches := {folder: known for folder, known in participants.items() if loosely(known) == wanted}:
        return without_twins(matches)[wanted]
    if is_session(Path(name)):
        return Path(name)
    raise UserError(
        f"{name} is neither a session folder nor an ID in {study.resolve()}. See `trustgaze status`."
    )


def mark_session(
    folder: Path, status: Literal["excluded", "withdrawn", "included"], reason: str
) -> tuple[str, list[str]]:
    """Mark a session. Gives the participant's ID, and any notices for the operator."""
    participant, notices = (
        _withdraw(folder, reason) if status == "withdrawn" else _mark(folder, status, reason)
    )
    if (page := folder / QUALITY_NAME).is_file():
        try:
            page.write_text(quality_page(open_session(folder)), encoding="utf-8")
        except (UserError, OSError) as error:
            notices.append(f"The mark holds, but {page} could not be changed to show it: {error}")
    return participant, notices


def _mark(folder: Path, status: Literal["excluded", "included"], reason: str) -> tuple[str, list[str]]:
    with open_journal(folder, find_sessions(folder).copies[folder]) as journal:
        session = journal.session
        if status == "excluded" and session.withdrawals:
            raise UserError(
                f"{session.header.participant} has withdrawn, or may have, and marking them excluded would put "
                "their data back in the exports. If that is meant, mark them included first."
            )
        tokens = {trace.token for trace in session.withdrawals if trace.source != "damage"}
        journal.record(Marked(status=status, reason=reason, undoes=tuple(sorted(tokens))))
    return session.header.participant, [str(fault) for fault in session.log_faults]


def rename_session(folder: Path, participant: str, reason: str) -> tuple[str, Path]:
    """Give a session another ID, and rename its folder if possible. Gives the earlier ID and the folder."""
    require_valid(participant)
    study, place = home_of(folder), folder.resolve()
    if holder := holder_of(study, participant, apart_from=place):
        raise UserError(f"{holder} already has the ID {participant}. Nothing was changed. Give another ID.")
    with open_journal(folder) as journal:
        previous = journal.session.header.participant
        if previous == participant:
            raise UserError(f"{folder} already has the ID {participant}. Nothing was changed.")
        journal.record(Renamed(previous=previous, participant=participant, reason=reason))
    remember_used(study, participant)
    with contextlib.suppress(OSError):  # The log decides, so a folder that is held open may keep its name.
        return previous, place.rename(folder_for(place.parent, participant))
    return previous, folder


def _withdraw(folder: Path, reason: str) -> tuple[str, list[str]]:
    """Write the withdrawal's own files before the log, so that it holds even if the log is damaged or in use."""
    token, study = secrets.token_hex(6), home_of(folder)
    names = [record_name(session_id, token) for session_id in _possible_session_ids(folder, study)]
    _write_record(folder / names[0])
    notices = []
    places = [study / WITHDRAWALS_FOLDER, *filter(None, [last_backup_of(folder)])]
    for place, name in itertools.product(places, names):
        try:
            _write_record(place / name)
        except OSError as error:
            notices.append(f"The withdrawal could not be stored in {place} too ({error.strerror}).")
    try:
        with open_journal(folder) as journal:
            journal.record(Marked(status="withdrawn", reason=reason, token=token))
        notices += map(str, journal.session.log_faults)
    except (UserError, OSError) as error:
        notices.append(
            f"The withdrawal holds, as {names[0]} records it. Its reason could not be logged: {error}"
        )
    for place in (study, *study.glob("[!.]*/")):
        with contextlib.suppress(OSError):
            remove_unfinished(place)
    return _participant_in(folder), notices


def _possible_session_ids(folder: Path, study: Path) -> list[str]:
    """The header and the log name different sessions if one is damaged, or was copied from another session."""
    named = {session_id_of(folder), session_named_in(folder / LOG_NAME) or session_id_of(folder)}
    others = {session_id_of(other) for other in find_sessions(study).folders if not other.samefile(folder)}
    return sorted(named - others or named)


def _write_record(path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        f"{path.stem}\nThis session's participant withdrew their data. Never delete this file. "
        "`trustgaze mark ID included` undoes a withdrawal.\n",
        encoding="utf-8",
    )
    sync_file(path)


def _participant_in(folder: Path) -> str:
    """The participant's ID. It is taken from the folder's name only if the files cannot be read."""
    try:
        return current_header(folder).participant
    except (UserError, OSError):
        return folder.resolve().name.removeprefix(FOLDER_PREFIX)
