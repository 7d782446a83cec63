"""Marks a session, or gives it another ID. Both are events in its log."""

import contextlib
import itertools
import secrets
from pathlib import Path
from typing import Literal

from analysis.common.output import remove_unfinished
from analysis.common.study_layout import LOG_NAME, home_of
from analysis.errors import UserError
from analysis.quality.page import quality_page
from analysis.session.events import Marked, Renamed
from analysis.session.finding import find_sessions, session_id_of, visit_of
from analysis.session.folder import open_session
from analysis.session.log_file import session_named_in
from analysis.session.withdrawals import WITHDRAWALS_FOLDER, record_name
from experiment.lab.backup_receipt import last_backup_of
from experiment.lab.closing import QUALITY_NAME
from experiment.lab.people import every_visit, participant_in
from experiment.storage.durable import sync_file
from experiment.storage.journal import open_journal
from experiment.storage.participant_ids import folder_for, holder_of, remember_used, require_valid


def mark_session(
    folder: Path,
    status: Literal["excluded", "withdrawn", "included"],
    reason: str,
    *,
    all_visits: bool = False,
) -> tuple[str, list[str]]:
    """Mark a session, or all of its person's visits. Gives the participant's ID, and any notices for the operator.

    A withdrawal is always of every visit, and so is undoing one.
    """
    visits = every_visit(folder)
    if status == "withdrawn":
        token = secrets.token_hex(6)
        notices = [notice for visit in visits for notice in _withdraw(visit, reason, token)]
    else:
        notices = _mark(visits if all_visits else [folder], visits, status, reason)
    for visit in visits:
        if (page := visit / QUALITY_NAME).is_file():
            try:
                page.write_text(quality_page(open_session(visit)), encoding="utf-8")
            except (UserError, OSError) as error:
                notices.append(f"The mark holds, but {page} could not be changed to show it: {error}")
    return participant_in(folder), notices


def _mark(
    chosen: list[Path], visits: list[Path], status: Literal["excluded", "included"], reason: str
) -> list[str]:
    traces, notices = [], []
    for visit in visits:
        with contextlib.suppress(UserError, OSError):  # If it is to be marked, its fault is reported below.
            traces += open_session(visit, find_sessions(visit).copies[visit]).withdrawals
    if status == "excluded" and traces:
        raise UserError(
            f"{participant_in(chosen[0])} has withdrawn, or may have, and marking them excluded would put "
            "their data back in the exports. If that is meant, mark them included first."
        )
    tokens = tuple(sorted({trace.token for trace in traces if trace.source != "damage"}))
    for visit in visits if traces else chosen:
        with open_journal(visit, find_sessions(visit).copies[visit]) as journal:
            journal.record(Marked(status=status, reason=reason, undoes=tokens))
        notices += [str(fault) for fault in journal.session.log_faults]
    return notices


def rename_session(folder: Path, participant: str, reason: str) -> tuple[str, list[Path]]:
    """Give all of a person's visits another ID, and rename their folders if possible.

    Gives the earlier ID and the folders.
    """
    require_valid(participant)
    study, visits = home_of(folder), [visit.resolve() for visit in every_visit(folder)]
    if holder := holder_of(study, participant, apart_from=visits):
        raise UserError(f"{holder} already has the ID {participant}. Nothing was changed. Give another ID.")
    with contextlib.ExitStack() as stack:  # All are opened first, so that none is renamed if one is in use.
        journals = [stack.enter_context(open_journal(visit)) for visit in visits]
        if not (due := [one for one in journals if one.session.header.participant != participant]):
            raise UserError(f"{folder} already has the ID {participant}. Nothing was changed.")
        for journal in due:
            previous = journal.session.header.participant
            journal.record(Renamed(previous=previous, participant=participant, reason=reason))
    remember_used(study, participant)
    for index, place in enumerate(visits):
        with contextlib.suppress(
            OSError
        ):  # The log decides, so a folder that is held open may keep its name.
            visits[index] = place.rename(folder_for(place.parent, participant, visit_of(place)[1]))
    return previous, visits


def _withdraw(folder: Path, reason: str, token: str) -> list[str]:
    """Write the withdrawal's own files before the log, so that it holds even if the log is damaged or in use."""
    study = home_of(folder)
    names = [record_name(session_id, token) for session_id in _possible_session_ids(folder, study)]
    _write_record(folder / names[0])
    notices = []
    places = [study / WITHDRAWALS_FOLDER, *filter(None, [last_backup_of(folder)])]
    # The first visit's name covers the visits that are not here, such as one on another rig.
    shared = [
        (places[0], record_name(person, token))
        for person, visit in [visit_of(folder)]
        if person and visit > 1
    ]
    for place, name in [*itertools.product(places, names), *shared]:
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
    return notices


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
