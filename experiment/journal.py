"""Writes a session folder. Nothing in it is ever rewritten."""

import contextlib
import datetime
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import filelock
import pyarrow as pa

from analysis.errors import UserError
from analysis.output import scratch_folder
from analysis.recording import Message, Samples
from analysis.session import events as log
from analysis.session.folder import Session, open_session
from analysis.session.header import HEADER_NAME, LOG_NAME, Header
from analysis.session.samples import SCHEMA, as_batch, samples_path
from experiment.durable import AppendOnlyFile, sync_file, sync_folder
from experiment.lab.identity import folder_for, remember_used, require_free
from experiment.rig.protocols import Interruption

LOCK_NAME = ".lock"


class CannotSave(Interruption):
    """The disk refused a write. What it refused is still held, and `Journal.save` tries again."""

    def __init__(self, cause: OSError) -> None:
        super().__init__(cause.strerror or str(cause))
        self.cause = cause


class Journal:
    """`session` always shows the state that the log implies, records not yet saved included.

    `listener` is told of each new event.
    """

    def __init__(self, session: Session) -> None:
        self.session = session
        self.listener: Callable[[log.Event], None] = lambda event: None
        path = session.folder / LOG_NAME
        is_torn = path.read_bytes()[-1:] not in (b"", b"\n")
        self._log = AppendOnlyFile(path)
        self._samples: AppendOnlyFile | None = None
        self._sample_writer: Any = None
        self._sample_count = 0
        if is_torn:
            self._log.write(b"\n")
            self.add(log.TornLine())

    def add(self, event: log.Event) -> None:
        """Queue an event for the next `save`."""
        event = event.model_copy(update={"at": timestamp()})
        self.session.events.append(event)
        self._log.write(event.model_dump_json().encode() + b"\n")
        self.listener(event)

    def record(self, event: log.Event) -> None:
        self.add(event)
        self.save()

    def save(self, *, sync: bool = True) -> None:
        """Samples go first, so the log never counts one that is not on disk."""
        try:
            if self._samples:
                self._samples.flush(sync=sync)
            self._log.flush(sync=sync)
        except OSError as error:
            raise CannotSave(error) from None

    def start_part(self, started: log.PartStarted) -> None:
        self.save()
        if self._samples:
            self._samples.close()
            self._samples = None
        self.record(started)  # Before its file, so that a crash between them cannot leave a file to reuse.
        self._samples = AppendOnlyFile(samples_path(self.session.folder, started.part))
        options = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", 1), use_threads=False)
        self._sample_writer = pa.ipc.new_stream(self._samples, SCHEMA, options=options)
        self._sample_count = 0

    def add_recording(self, samples: Samples, messages: Sequence[Message]) -> None:
        if len(samples):
            self._sample_writer.write_batch(as_batch(samples))
            self._sample_count += len(samples)
        self.add(log.Recorded(messages=list(messages), samples=self._sample_count))

    def close(self) -> None:
        self._log.close()
        if self._samples:
            self._samples.close()


def timestamp() -> str:
    return datetime.datetime.now().astimezone().isoformat(timespec="seconds")


def create_session(study: Path, header: Header) -> Path:
    """The folder appears whole or not at all, and never in place of another."""
    require_free(study, header.participant)
    with scratch_folder(study) as draft:
        (draft / HEADER_NAME).write_text(header.model_dump_json(indent=1), encoding="utf-8")
        (draft / LOG_NAME).touch()
        sync_file(draft / HEADER_NAME)
        folder = draft.rename(folder_for(study, header.participant))
    if header.kind == "lab":
        remember_used(study, header.participant)
    sync_folder(study)
    return folder


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system lets go of this lock when its program dies, so none is ever stale."""
    lock = filelock.FileLock(folder / LOCK_NAME, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise UserError(
            f"Another trustgaze is using {folder}. Nothing was changed. Let it finish, or close it, and try again."
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    with locked(folder), contextlib.closing(Journal(open_session(folder))) as journal:
        try:
            yield journal
        except CannotSave as failure:
            raise failure.cause from None
