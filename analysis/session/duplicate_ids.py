"""Refuses two people with one participant ID, as a stray copy or a second rig can leave."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from analysis.common.study_layout import LOG_NAME
from analysis.errors import UserError, some
from analysis.session.finding import session_id_of, visit_of
from analysis.session.folder import current_header


def loosely(participant: str) -> str:
    """The form in which IDs are compared. 007, 7 and 7.0 are one ID to a spreadsheet, as are P1 and p1 to Windows."""
    number = re.fullmatch(r"0*([0-9]+)(\.0)?", participant)
    return number[1] if number else participant.casefold()


def by_participant(folders: Iterable[Path]) -> dict[str, list[Path]]:
    """The sessions that can be read, with each person's visits in order under their ID as `loosely` gives it."""
    named = {}
    for folder in folders:
        with contextlib.suppress(UserError, OSError):
            named[folder] = current_header(folder).participant
    return without_twins(named)


def without_twins(participants: dict[Path, str]) -> dict[str, list[Path]]:
    """Each person's visits, in order, under their loose ID.

    Raises `UserError` if two folders hold the same session or the same visit, or if IDs and people do not match.
    """
    for twins in _grouped({folder: session_id_of(folder) for folder in participants}).values():
        if len(twins) > 1:
            fullest = max(twins, key=_worth)
            raise UserError(
                f"{some(twins)} are copies of one session, that of participant {participants[fullest]}. "
                f"Move all but one out of the study, and keep {fullest.name}, whose log is the fullest."
            )
    visits = {folder: visit_of(folder) for folder in participants}
    people = {folder: person for folder, (person, _) in visits.items() if person}
    found = _grouped({folder: loosely(participant) for folder, participant in participants.items()})
    for twins in found.values():
        is_one_person = len({people[folder] for folder in twins if folder in people}) <= 1
        if is_one_person and len({visits[folder][1] for folder in twins}) == len(twins):
            continue
        remedy = (
            "They are the same visit of one person, so move all but one out of the study."
            if is_one_person and all(folder in people for folder in twins)
            else f'Give one of them another ID: trustgaze rename "{twins[-1]}" NEW_ID --reason TEXT'
        )
        raise UserError(
            f"{some(twins)} are different sessions, but all have the ID {participants[twins[0]]}. {remedy}"
        )
    for own in _grouped(people).values():
        if len({participants[folder] for folder in own}) > 1:
            raise UserError(
                f"{some(own)} are one person's visits, but have different IDs. "
                f'Give them all the right one: trustgaze rename "{own[0]}" RIGHT_ID --reason TEXT'
            )
    return {key: sorted(own, key=lambda folder: visits[folder][1]) for key, own in found.items()}


def _grouped(keys: dict[Path, str]) -> dict[str, list[Path]]:
    groups = defaultdict(list)
    for folder, key in keys.items():
        groups[key].append(folder)
    return groups


def _worth(folder: Path) -> tuple[bool, int]:
    """Rank copies of a session. One that holds a withdrawal comes first, and then the one with the longest log."""
    content = path.read_bytes() if (path := folder / LOG_NAME).exists() else b""
    return b'"withdrawn"' in content, len(content)
