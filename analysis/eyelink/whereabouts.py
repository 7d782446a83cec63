"""Finds the session that a tracker file belongs to, so that a withdrawal or exclusion holds for it too."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from analysis.errors import UserError
from analysis.session.folder import open_session, session_folders
from analysis.session.header import HEADER_NAME, read_header

LEVELS_UP = 3


class Home(NamedTuple):
    session_id: str
    status: str


class Whereabouts:
    """Knows the sessions of any study that the files lie in, up to `LEVELS_UP` folders above them."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._folders: dict[str, list[Path]] = {}
        for above in {folder for path in paths for folder in path.resolve().parents[:LEVELS_UP]}:
            with contextlib.suppress(OSError):  # Folders above may be anyone's.
                for folder in session_folders(above):
                    with contextlib.suppress(UserError, OSError):
                        self._folders.setdefault(read_header(folder).session_id, []).append(folder)

    def session_holding(self, path: Path) -> Home | None:
        above = path.resolve().parents[:LEVELS_UP]
        return next((_home(folder) for folder in above if (folder / HEADER_NAME).is_file()), None)

    def session_with(self, session_id: str) -> Home | None:
        """Of several copies of the session, the one with the strictest status."""
        homes = map(_home, self._folders.get(session_id, []))
        return max(
            homes, key=lambda home: (home.status == "withdrawn", home.status == "excluded"), default=None
        )


def _home(folder: Path) -> Home:
    try:
        session = open_session(folder)
    except UserError as error:
        raise UserError(
            f"{error} Until then its tracker files are left out, as the log would say if the participant withdrew. "
            "To score them all the same, copy them out of the study."
        ) from None
    return Home(session.header.session_id, session.status)
