"""Finds the session that a tracker file belongs to.

If that session was withdrawn, excluded or renamed, the same then holds for the file.
"""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from analysis.common.study_layout import CONFIG_NAME, is_session
from analysis.errors import UserError
from analysis.session.finding import find_sessions, session_id_of, sessions_under
from analysis.session.folder import open_session, session_folders
from analysis.session.withdrawals import explain_doubt, traces_above

LEVELS_UP = 3


class Owner(NamedTuple):
    session_id: str
    status: str
    participant: str | None = None
    person_id: str | None = None


class NearbySessions:
    """Knows the sessions of any study that the files lie in, up to `LEVELS_UP` folders above them."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = {path.resolve().parent: path for path in paths}.values()
        self._folders: dict[str, set[Path]] = {}
        for above in {folder for path in paths for folder in path.resolve().parents[:LEVELS_UP]}:
            with contextlib.suppress(OSError):  # We may not be allowed to read the folders above.
                near = session_folders(above)
                for folder in [
                    *near,
                    *(sessions_under(above) if near or (above / CONFIG_NAME).exists() else ()),
                ]:
                    self._folders.setdefault(session_id_of(folder), set()).add(folder)

    def session_holding(self, path: Path) -> Owner | None:
        above = path.resolve().parents[:LEVELS_UP]
        return next(
            (_owner(folder, find_sessions(folder).copies[folder]) for folder in above if is_session(folder)),
            None,
        )

    def folders_of(self, path: Path, session_id: str) -> list[Path]:
        """The folders of a file's session: those with its ID, or else the one that the file lies in."""
        named = sorted(self._folders.get(session_id, ()), key=lambda folder: (len(folder.parts), folder))
        return named or [folder for folder in path.resolve().parents[:LEVELS_UP] if is_session(folder)][:1]

    def has_withdrawn(self, path: Path, session_id: str) -> bool:
        owners = self.session_holding(path), self.session_with(session_id) if session_id else None
        return any(owner and owner.status == "withdrawn" for owner in owners)

    def session_with(self, session_id: str) -> Owner | None:
        """A withdrawal holds even when the session's folder has been deleted."""
        if folders := sorted(
            self._folders.get(session_id, ()), key=lambda folder: (len(folder.parts), folder)
        ):
            owners = [
                _owner(one, [other for other in folders if other != one])
                for one in folders
                if len(one.parts) == len(folders[0].parts)
            ]
            return max(owners, key=lambda owner: (owner.status == "withdrawn", owner.status == "excluded"))
        is_withdrawn = any(any(traces_above(path, session_id)) for path in self._paths)
        return Owner(session_id, "withdrawn") if is_withdrawn else None


def _owner(folder: Path, copies: Sequence[Path]) -> Owner:
    try:
        session = open_session(folder, copies)
    except UserError as error:
        raise UserError(
            f"{error} Until then its tracker files are left out, as the log would say if the participant withdrew. "
            "To score them all the same, copy them out of the study."
        ) from None
    if session.doubt:
        raise UserError(explain_doubt(session.doubt, folder))
    return Owner(
        session.header.session_id, session.status, session.header.participant, session.header.person_id
    )
