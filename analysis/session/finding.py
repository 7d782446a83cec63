"""Finds a study's sessions, in its subfolders too, and tells them from copies."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from analysis.common.study_layout import FOLDER_PREFIX, HEADER_NAME, LOG_NAME, MAX_DEPTH, is_session, study_of
from analysis.errors import some
from analysis.session.log_file import session_named_in

VISIT_INFIX = "+visit"  # As in session-001+visit2. No ID can have a plus sign.
BACKUP_MARKER = ".trustgaze-backup"


@dataclass
class Found:
    """The sessions that were found under `path`.

    `folders` are those that count, and `copies` gives the other folders of each of them. `in_backups` are
    sessions that were found only in a backup that lies inside the study.
    """

    path: Path
    folders: list[Path] = field(default_factory=list)
    copies: dict[Path, list[Path]] = field(default_factory=dict)
    in_backups: list[Path] = field(default_factory=list)

    @property
    def notices(self) -> list[str]:
        if self.folders == [self.path]:
            return []
        copies = {copy for group in self.copies.values() for copy in group}
        lists = {
            "Included from subfolders": [folder for folder in self.folders if folder.parent != self.path],
            "Passed over, as they are copies": sorted(copies - set(self.folders)),
            "Left out, as they lie in a backup (to include them, move them out of its folder)": self.in_backups,
        }
        return [
            f"{words}: {some([folder.relative_to(self.path) for folder in folders])}."
            for words, folders in lists.items()
            if folders
        ]


def find_sessions(path: Path) -> Found:
    """Find the sessions in `path` and its subfolders, or the session that `path` itself is.

    Where a session has several copies, the one in the shallowest folder counts. If two are equally shallow,
    both are given, and `without_twins` refuses them.
    """
    if is_session(path):
        ours = session_id_of(path)
        others = (folder for folder in sessions_under(study_of(path)) if not folder.samefile(path))
        return Found(path, [path], {path: [folder for folder in others if session_id_of(folder) == ours]})
    groups = defaultdict(list)
    for folder in sessions_under(path):
        groups[session_id_of(folder)].append(folder)
    found = Found(path)
    for group in groups.values():
        live = [folder for folder in group if not _is_in_backup(folder, path)]
        nearest = [folder for folder in live if len(folder.parts) == min(len(one.parts) for one in live)]
        found.folders += nearest
        found.copies |= {folder: [copy for copy in group if copy != folder] for folder in nearest}
        found.in_backups += [] if live else group
    found.folders.sort()
    return found


def sessions_under(path: Path, depth: int = MAX_DEPTH) -> Iterator[Path]:
    """Every session folder, copies too. Hidden folders, where sync programs keep their own, are passed over."""
    folders: list[Path] = []
    with contextlib.suppress(OSError):
        folders = sorted(path.glob("[!.]*/"))
    for folder in folders:
        if is_found := is_session(folder):
            yield folder
        if depth > 1 and (is_found or not folder.is_symlink()):  # One may have been dragged into another.
            yield from sessions_under(folder, depth - 1)


def session_id_of(folder: Path) -> str:
    """The session's own ID, from its header or else from its log, so that a damaged session is still known."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        if (session_id := str(json.loads((folder / HEADER_NAME).read_bytes())["session_id"])).isalnum():
            return session_id
    with contextlib.suppress(OSError):
        if named := session_named_in(folder / LOG_NAME):
            return named
    return "unknown" + folder.name.encode().hex()[:100]


def named_in(folder: Path) -> tuple[str, int]:
    """Return the participant ID and the visit that a session's folder is named after."""
    participant, _, visit = folder.name.removeprefix(FOLDER_PREFIX).partition(VISIT_INFIX)
    return participant, int(visit) if visit.isdecimal() else 1


def visit_of(folder: Path) -> tuple[str | None, int]:
    """The ID that a person's visits share, and this visit's number. If the header is damaged, the ID is None."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        header = json.loads((folder / HEADER_NAME).read_bytes())
        assignment = header.get("assignment", {})
        if (person_id := str(assignment.get("first_session_id") or header["session_id"])).isalnum():
            return person_id, int(assignment.get("visit", 1))
    return None, named_in(folder)[1]


def _is_in_backup(folder: Path, top: Path) -> bool:
    return any((top / above / BACKUP_MARKER).exists() for above in folder.relative_to(top).parents[:-1])
