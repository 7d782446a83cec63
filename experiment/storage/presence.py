"""Tells the monitor that the task is running, and what it is waiting for."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from analysis.session.presence import PRESENCE_NAME, Presence, Waiting

# The file has a fixed size and is overwritten in place, so that it can still be written when the disk is full.
_SIZE_BYTES = 4096


class PresenceFile:
    """Does nothing until `begin` is called. It never raises, because the session does not depend on it."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / PRESENCE_NAME
        self._file: BinaryIO | None = None
        self._since = 0.0
        self._size = _SIZE_BYTES
        self._waiting: Waiting | None = None

    def begin(self) -> None:
        self._since = time.time()
        with contextlib.suppress(OSError):
            self._file = self._file or self._path.open("wb", buffering=0)
        self.show(None)

    def show(self, waiting: Waiting | None) -> None:
        self._waiting = waiting
        self._write(Presence(process_id=os.getpid(), since=self._since, waiting=waiting).model_dump_json())

    @contextlib.contextmanager
    def waiting_at(self, waiting: Waiting) -> Iterator[None]:
        """Show a wait for the length of the block, unless an outer block already describes it."""
        outer = self._waiting
        self.show(outer or waiting)
        try:
            yield
        finally:
            self.show(outer)

    def end(self) -> None:
        if self._file:
            self._write("")  # Windows cannot delete the file while the monitor is reading it.
            with contextlib.suppress(OSError):
                self._file.close()
                self._path.unlink()
            self._file = None

    def _write(self, text: str) -> None:
        if self._file:
            with contextlib.suppress(OSError):
                self._file.seek(0)
                self._size = max(self._size, self._file.write(text.encode().ljust(self._size)))
