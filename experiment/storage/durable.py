"""Files that survive a crash, a power cut and a full disk."""

import os
import sys
from pathlib import Path


class AppendOnlyFile:
    """A file that only grows. Bytes that a full disk refuses stay in memory, and the next flush writes them."""

    closed = False  # pyarrow asks.

    def __init__(self, path: Path) -> None:
        self._file = path.open("ab", buffering=0)
        self._pending = bytearray()
        self._is_synced = True
        sync_folder(path.parent)

    def write(self, data: bytes) -> int:
        self._pending += data
        return len(data)

    def flush(self, *, sync: bool = False) -> None:
        while self._pending:
            self._is_synced = False
            del self._pending[: self._file.write(bytes(self._pending))]
        if sync and not self._is_synced:
            _sync(self._file.fileno())
            self._is_synced = True

    def close(self) -> None:
        self._file.close()


def sync_file(path: Path) -> None:
    with path.open("r+b") as file:
        _sync(file.fileno())
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """A new file's name is safe only once its folder is synced. Windows sees to that itself."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError:
            pass  # Network drives cannot sync a folder.
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # There fsync stops at the drive's cache.
        import contextlib
        import fcntl

        with contextlib.suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
