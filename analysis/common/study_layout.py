"""The names of a study's files, and how to recognise a session's folder and the study that it lies in."""

import contextlib
from pathlib import Path

HEADER_NAME = "session.json"

LOG_NAME = "events.jsonl"

FOLDER_PREFIX = "session-"

CONFIG_NAME = "config.yaml"

PLAN_NAME = "analysis.yaml"

MODELS_FOLDER = "models"  # Where a study keeps the files of its lab's own learning models.

MAX_DEPTH = 4  # How many folders below its study a session is looked for.


def is_session(folder: Path) -> bool:
    """Tell whether a folder is a session's.

    One that has lost its header still counts, so that the loss is reported and its data are backed up.
    """
    try:
        if (folder / HEADER_NAME).is_file() or any(folder.glob("samples-[0-9][0-9].arrows")):
            return True
        has_log = (folder / LOG_NAME).is_file()
        return has_log and (folder.name.startswith(FOLDER_PREFIX) or any(folder.glob("samples-*.arrows")))
    except PermissionError:  # A drive's system folders cannot be read either.
        return folder.name.startswith(FOLDER_PREFIX)


def home_of(path: Path) -> Path:
    """Return the folder whose config applies to `path`.

    For a session or a file in one, that is the study. For any other file it is the file's folder, and for any
    other folder it is that folder.
    """
    folder = path.resolve().parent if path.is_file() else path.resolve()
    return study_of(folder) if is_session(folder) else folder


def study_of(session: Path) -> Path:
    """Return a session's study folder. That is its parent, unless the parent is only a subfolder of a study."""
    parent, *above = session.resolve().parents[:MAX_DEPTH]
    with contextlib.suppress(OSError):  # We may not be allowed to read the folders above.
        for folder in () if (parent / CONFIG_NAME).is_file() else above:
            if (folder / CONFIG_NAME).is_file() and (folder / "texts.yaml").is_file():
                return folder
    return parent
