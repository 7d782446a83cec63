"""Finds the sessions of the person whom a command names."""

from pathlib import Path

from analysis.common.study_layout import home_of, is_session
from analysis.errors import UserError
from analysis.session.duplicate_ids import loosely, without_twins
from analysis.session.finding import find_sessions, named_in, session_id_of, visit_of
from analysis.session.folder import current_header, open_session


def sessions_named(name: str, study: Path, visit: int | None = None) -> list[Path]:
    """The visits, in order, of the participant with this ID, or else the folder of this name. `visit` picks one."""
    participants = {folder: participant_in(folder) for folder in find_sessions(study).folders}
    wanted = loosely(name)
    if matches := {folder: known for folder, known in participants.items() if loosely(known) == wanted}:
        folders = without_twins(matches)[wanted]
    elif is_session(Path(name)):
        folders = [Path(name)]
    else:
        raise UserError(
            " ".join(
                [
                    f"{name} is neither a session folder nor an ID in {study.resolve()}.",
                    *former_holders(name, study),
                    "See `trustgaze status`.",
                ]
            )
        )
    if not (chosen := [folder for folder in folders if visit in (None, visit_of(folder)[1])]):
        raise UserError(f"{name} has no visit {visit}. `trustgaze status` lists the visits.")
    return chosen


def every_visit(folder: Path) -> list[Path]:
    """This session and the same person's other visits, in order."""
    person, own = visit_of(folder)[0], session_id_of(folder)
    visits = [folder]
    for other in find_sessions(home_of(folder)).folders:
        theirs = visit_of(other)[0]
        # A damaged header cannot say whose it is, so the ID and the visit in the folder's name must do.
        is_same = (
            person == theirs
            if person and theirs
            else participant_in(other) == participant_in(folder) and visit_of(other)[1] != visit_of(folder)[1]
        )
        if is_same and session_id_of(other) != own:
            visits.append(other)
    return sorted(visits, key=lambda visit: visit_of(visit)[1])


def former_holders(name: str, study: Path) -> list[str]:
    """A sentence about each person who once had this ID, and was renamed."""
    renamed = set()
    for folder in find_sessions(study).folders:
        try:
            session = open_session(folder)
        except (UserError, OSError):
            continue
        if loosely(name) in {loosely(one) for one in session.ids} - {loosely(session.header.participant)}:
            renamed.add(session.header.participant)
    return [
        f"{now} had the ID {name} before being renamed, so their consent form may say {name}."
        for now in sorted(renamed)
    ]


def participant_in(folder: Path) -> str:
    """The participant's ID. It is taken from the folder's name only if the files cannot be read."""
    try:
        return current_header(folder).participant
    except (UserError, OSError):
        return named_in(folder.resolve())[0]
