""".running: says that the task is running a session, and which screen it is waiting at.

The file is no part of the session's data. Reading it takes no lock, so it can never hold up the task.
"""

import contextlib
from pathlib import Path

from pydantic import ValidationError

from analysis.common.documents import Strict

PRESENCE_NAME = ".running"
# What the task can be waiting at, besides its own screens: the tracker's set-up, and the end of a session.
SET_UP, CLOSING = "set_up", "closing"
_READS = 3  # A read can meet a write that is half done.


class Waiting(Strict):
    """A screen that waits for a key. A menu also has its words, and the words for each of its keys."""

    screen: str
    title: str = ""
    text: str = ""
    keys: dict[str, str] | None = None


class Presence(Strict):
    """`since` is when the task took up the session, in seconds since 1970."""

    process_id: int
    since: float
    waiting: Waiting | None = None


def running_task(folder: Path) -> Presence | None:
    """What the task that is running this session is doing, or None if no task is running it."""
    for _ in range(_READS):
        try:
            presence = Presence.model_validate_json((folder / PRESENCE_NAME).read_bytes())
        except OSError:
            return None
        except ValidationError:
            continue
        return presence if _is_alive(presence) else None
    return None


def _is_alive(presence: Presence) -> bool:
    """A killed task leaves its file behind. A program that is later given the same ID began after `since`."""
    import psutil  # The task writes this file, and need not load psutil.

    with contextlib.suppress(psutil.Error, ValueError, OverflowError):
        process = psutil.Process(presence.process_id)
        return bool(process.create_time() <= presence.since and process.status() != psutil.STATUS_ZOMBIE)
    return False
