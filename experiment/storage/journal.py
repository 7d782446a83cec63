"""Writes a session folder. No data in it are ever rewritten."""

import contextlib
import datetime
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import filelock
import pyarrow as pa

from analysis.common.output import scratch_folder
from analysis.common.study_layout import HEADER_NAME, LOG_NAME
from analysis.errors import UserError
from analysis.recording import Message, Samples
from analysis.session import events as log
from analysis.session.folder import Session, open_session
from analysis.session.header import Header, header_text
from analysis.session.log_file import LOG_END_NAME, LogEnd, read_lines, sealed
from analysis.session.samples import as_batch, samples_path, schema_of
from experiment.interruptions import Interruption
from experiment.storage.durable import AppendOnlyFile, sync_file, sync_folder
from experiment.storage.participant_ids import folder_for, remember_used, require_free
from experiment.storage.presence import PresenceFile

LOCK_NAME = ".lock"


class CannotSave(Interruption):
    """The disk refused a write. What it refused is still held, and `Journal.save` tries again."""

    def __init__(self, cause: OSError) -> None:
        super().__init__(cause.strerror or str(cause))
        self.cause = cause


class _SamplesFile(AppendOnlyFile):
    """Keeps the place and the checksum of what has been written since the last batch."""

    def __init__(self, path: Path, started: log.PartStarted) -> None:
        super().__init__(path)
        self._started = started
        self._start, self._size, self._checksum = path.stat().st_size, 0, 0

    def write(self, data: bytes) -> int:
        self._size += len(data)
        self._checksum = zlib.crc32(data, self._checksum)
        return super().write(data)

    def end_batch(self) -> log.StoredBatch:
        part, rate_hz = self._started.part, self._started.rate_hz
        batch = log.StoredBatch(
            part=part, rate_hz=rate_hz, start=self._start, size=self._size, checksum=self._checksum
        )
        self._start, self._size, self._checksum = self._start + self._size, 0, 0
        return batch


class Journal:
    """Appends events and samples to a session's files.

    `session` is kept up to date, and includes events that are not yet saved. `listener` is called with each
    new event.
    """

    def __init__(self, session: Session) -> None:
        self.session = session
        self.presence = PresenceFile(session.folder)
        self.listener: Callable[[log.Event], None] = lambda event: None
        path = session.folder / LOG_NAME
        is_open_ended = path.read_bytes()[-1:] not in (b"", b"\n", b"\r")
        end = session.log_end or LogEnd(session_id=session.header.session_id)
        self._lines = self._saved_lines = self._lines_at_start = end.lines
        self._marks = list(end.marks)
        self._log = AppendOnlyFile(path)
        self._samples: _SamplesFile | None = None
        self._sample_writer: Any = None
        self._sample_count = 0
        if is_open_ended:
            self._log.write(b"\n")
            lines = read_lines(path)
            if not lines[-1].event and all(place.line != len(lines) for place in session.damage):
                self.add(log.TornLine())

    def add(self, event: log.Event) -> None:
        """Queue an event for the next `save`."""
        event = event.model_copy(update={"at": timestamp()})
        self.session.events.append(event)
        self._lines += 1
        if isinstance(event, log.Marked):
            self._marks.append(self._lines)
        self._log.write(sealed(event, self.session.header.session_id, self._lines))
        self.listener(event)

    def record(self, event: log.Event) -> None:
        self.add(event)
        self.save()

    def save(self, *, sync: bool = True) -> None:
        """Write what is queued. Samples go first, so that the log never counts one that is not on disk."""
        try:
            if self._samples:
                self._samples.flush(sync=sync)
            self._log.flush(sync=sync)
        except OSError as error:
            raise CannotSave(error) from None
        if sync:
            self._saved_lines = self._lines

    def start_part(self, started: log.PartStarted) -> None:
        self.save()
        if self._samples:
            self._samples.close()
            self._samples = None
        self.record(started)  # Before its file, so that a crash between them cannot leave a file to reuse.
        self._samples = _SamplesFile(samples_path(self.session.folder, started.part), started)
        options = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", 1), use_threads=False)
        schema = schema_of(self.session.header.session_id, started.part)
        self._sample_writer = pa.ipc.new_stream(self._samples, schema, options=options)
        self._sample_count = 0

    def add_recording(self, samples: Samples, messages: Sequence[Message]) -> None:
        batch = None
        if len(samples) and self._samples:
            self._sample_writer.write_batch(as_batch(samples))
            self._sample_count += len(samples)
            batch = self._samples.end_batch()
        self.add(log.Recorded(messages=list(messages), samples=self._sample_count, batch=batch))

    def close(self) -> None:
        self.presence.end()
        self._log.close()
        if self._samples:
            self._samples.close()
        if self._saved_lines > self._lines_at_start:
            with contextlib.suppress(OSError):  # The log stands without it.
                self._write_end()

    def _write_end(self) -> None:
        folder, session_id = self.session.folder, self.session.header.session_id
        end = LogEnd(session_id=session_id, lines=self._saved_lines, marks=tuple(self._marks))
        draft = folder / f".{LOG_END_NAME}"
        draft.write_bytes(sealed(end, session_id, 0))
        draft.replace(folder / LOG_END_NAME)


def timestamp() -> str:
    return datetime.datetime.now().astimezone().isoformat(timespec="seconds")


def create_session(study: Path, header: Header) -> Path:
    """Make a new session's folder. It appears whole or not at all, and never replaces another."""
    require_free(study, header.participant, header.assignment.visit)
    with scratch_folder(study) as draft:
        (draft / HEADER_NAME).write_text(header_text(header), encoding="utf-8")
        (draft / LOG_NAME).touch()
        sync_file(draft / HEADER_NAME)
        folder = draft.rename(folder_for(study, header.participant, header.assignment.visit))
    if header.kind == "lab" and header.assignment.visit == 1:
        remember_used(study, header.participant)
    sync_folder(study)
    return folder


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other trustgaze programs out of a session. The system releases the lock if this program dies."""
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
def open_journal(folder: Path, copies: Sequence[Path] = ()) -> Iterator[Journal]:
    with locked(folder), contextlib.closing(Journal(open_session(folder, copies))) as journal:
        try:
            yield journal
        except CannotSave as failure:
            raise failure.cause from None
