"""Two folders for one participant, as a stray copy leaves. A mark or an import would reach only one."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from analysis.errors import UserError, some
from analysis.session.header import LOG_NAME, read_header


def loosely(participant: str) -> str:
    """What IDs have in common that a spreadsheet, or a Windows disk, would take for the same."""
    number = re.fullmatch(r"0*([0-9]+)(\.0)?", participant)
    return number[1] if number else participant.casefold()


def by_participant(folders: Iterable[Path]) -> dict[str, Path]:
    """The readable sessions, by their loose ID."""
    named = {}
    for folder in folders:
        with contextlib.suppress(UserError, OSError):
            named[folder] = read_header(folder).participant
    return without_twins(named)


def without_twins(participants: dict[Path, str]) -> dict[str, Path]:
    found = defaultdict(list)
    for folder, participant in participants.items():
        found[loosely(participant)].append(folder)
    for twins in found.values():
        if len(twins) > 1:
            fullest = max(twins, key=lambda folder: (folder / LOG_NAME).stat().st_size)
            raise UserError(
                f"{some([folder.name for folder in twins])} in {fullest.parent} are all participant "
                f"{participants[fullest]}. Move all but one away. If they are copies, keep {fullest.name}, "
                "which has the longest log."
            )
    return {key: folder for key, (folder,) in found.items()}
