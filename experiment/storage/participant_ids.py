"""Participant IDs, and the folders named after them."""

import contextlib
import re
from collections.abc import Collection
from pathlib import Path

from analysis.common.study_layout import FOLDER_PREFIX
from analysis.errors import UserError, quoted
from analysis.session.duplicate_ids import loosely
from analysis.session.finding import VISIT_INFIX, find_sessions, named_in, visit_of
from analysis.session.folder import current_header
from analysis.session.header import Kind
from analysis.session.visits import planned_visits

MAX_ID_LENGTH = 64
USED_IDS_NAME = ".used-ids"
_ID_PREFIXES = {"lab": "", "test": "test", "pilot": "pilot", "simulated": "sim"}
_READ_AS_MISSING = ("na", "nan", "null", "none")


def folder_for(study: Path, participant: str, visit: int = 1) -> Path:
    return study / (f"{FOLDER_PREFIX}{participant}" + (f"{VISIT_INFIX}{visit}" if visit > 1 else ""))


def require_valid(participant: str) -> None:
    is_plain = re.fullmatch(r"[A-Za-z0-9]([A-Za-z0-9_.-]*[A-Za-z0-9])?", participant)
    if not is_plain or len(participant) > MAX_ID_LENGTH or participant.lower() in _READ_AS_MISSING:
        raise UserError(
            f"'{participant[:80]}' cannot be a participant ID. Use up to {MAX_ID_LENGTH} plain letters and digits, "
            "with - _ or . only between them, such as 007 or P-12; and not NA, which reads as missing."
        )


def require_free(study: Path, participant: str, visit: int = 1) -> None:
    """Refuse an ID that is in use, or for a later visit, a visit that the participant has already made."""
    require_valid(participant)
    if visit > 1:
        if made := [folder for folder in _holders(study, participant) if visit_of(folder)[1] == visit]:
            raise UserError(
                f"Participant {participant} already has a visit {visit}, {made[0]}, which is never overwritten. "
                f"Check the ID, or go on with that one: trustgaze resume {quoted(made[0])}"
            )
    elif folder := holder_of(study, participant):
        raise UserError(
            f"Participant {participant} already has a session, {folder}, which is never overwritten. "
            f"{_about_coming_back(folder)}Give another ID, or go on with that one: trustgaze resume {quoted(folder)}"
        )


def _about_coming_back(folder: Path) -> str:
    with contextlib.suppress(UserError, OSError):
        if planned_visits(current_header(folder).config) > 1:
            return "If they have come back for a later visit, start again with --visit and its number. Otherwise: "
    return ""


def holder_of(study: Path, participant: str, *, apart_from: Collection[Path] = ()) -> Path | None:
    """The session that has this ID, or one that a spreadsheet would take for it."""
    return next(
        (folder for folder in _holders(study, participant) if folder.resolve() not in apart_from), None
    )


def _holders(study: Path, participant: str) -> list[Path]:
    return sorted(folder for name, folder in _taken(study) if name == loosely(participant))


def next_free_ids(study: Path, kind: Kind, *, digits: int, count: int = 1) -> list[str]:
    """The next IDs after the highest that was ever used, since a deleted session's ID is still on a consent form."""
    record = study / USED_IDS_NAME
    used = [name for name, _ in _taken(study)]
    used += record.read_text(encoding="utf-8", errors="replace").split() if record.exists() else ()
    prefix = _ID_PREFIXES[kind]
    numbers = [int(match[1]) for name in used if (match := re.fullmatch(prefix + "([0-9]+)", name))]
    first = max(numbers, default=0) + 1
    return [f"{prefix}{number:0{digits}d}" for number in range(first, first + count)]


def remember_used(study: Path, participant: str) -> None:
    with (study / USED_IDS_NAME).open("a", encoding="utf-8") as record:
        record.write(f"{participant}\n")


def _taken(study: Path) -> list[tuple[str, Path]]:
    """Each loose ID that a session has, or that a folder is named after."""
    taken = [(named_in(folder)[0], folder) for folder in study.glob(f"{FOLDER_PREFIX}*")]
    for folder in find_sessions(study).folders:
        with contextlib.suppress(UserError, OSError):
            taken.append((current_header(folder).participant, folder))
    return [(loosely(participant), folder) for participant, folder in taken]
