"""The hidden file in a session's folder that says where it was last backed up, and how much of it."""

import contextlib
import json
from pathlib import Path

from analysis.common.study_layout import is_session
from analysis.session.finding import session_id_of
from analysis.session.log_file import LOG_END_NAME
from experiment.lab.closing import QUALITY_NAME, SCORES_NAME
from experiment.storage.journal import timestamp

RECEIPT_NAME = ".backed-up.json"
DERIVED_FILES = (SCORES_NAME, QUALITY_NAME, LOG_END_NAME)  # Written anew whenever the log grows.


def is_backed_up(folder: Path) -> bool:
    """Raw data only ever grow, so their sizes tell whether the last backup still covers them."""
    return _receipt(folder).get("sizes") == file_sizes(folder)


def last_backup_of(folder: Path) -> Path | None:
    """The session's copy in its last backup, if that disk is connected."""
    with contextlib.suppress(OSError, KeyError):
        copy = Path(str(_receipt(folder)["to"]))
        if is_session(copy) and session_id_of(copy) == session_id_of(folder):
            return copy
    return None


def write_receipt(folder: Path, target: Path, *, sizes: dict[str, int] | None) -> None:
    """`sizes` is None until the copy in `target` has been verified."""
    receipt = {"at": timestamp(), "to": str(target), "sizes": sizes}
    with contextlib.suppress(OSError):  # The study may be read-only.
        (folder / RECEIPT_NAME).write_text(json.dumps(receipt), encoding="utf-8")


def file_sizes(folder: Path) -> dict[str, int]:
    """The size of each file in a session's folder, apart from hidden and derived ones."""
    names = {path: path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        name.as_posix(): path.stat().st_size
        for path, name in names.items()
        if str(name) not in DERIVED_FILES and not any(part.startswith(".") for part in name.parts)
    }


def _receipt(folder: Path) -> dict[str, object]:
    try:
        return dict(json.loads((folder / RECEIPT_NAME).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
