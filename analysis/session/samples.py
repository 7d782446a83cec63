"""samples-NN.arrows: a part's raw samples, as an Arrow stream that is only ever appended to."""

import contextlib
import itertools
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from analysis.common.study_layout import LOG_NAME
from analysis.errors import UserError
from analysis.messages import trial_opened_by
from analysis.recording import Recording, Samples
from analysis.session.faults import Fault
from analysis.session.logged_parts import LoggedPart
from analysis.visual_angle import PxPerDegree

MAX_UNLOGGED_BATCHES = 2  # A trial has two, and a crash can fall between writing them and logging them.
_MESSAGE_START = b"\xff\xff\xff\xff"
_ONE_DAY_MS = 86_400_000

SCHEMA = pa.schema([(name, pa.float64()) for name in ("time_ms", "x_px", "y_px", "pupil_area")])
_SCHEMA_MESSAGE = SCHEMA.serialize().to_pybytes()
_NO_THREADS = pa.ipc.IpcReadOptions(use_threads=False)


def samples_path(folder: Path, part: int) -> Path:
    return folder / f"samples-{part:02d}.arrows"


def as_batch(samples: Samples) -> pa.RecordBatch:
    """The samples as an Arrow batch. Given arrays and not buffers, pyarrow would import pandas during a trial."""
    buffers = (pa.py_buffer(np.ascontiguousarray(column, np.float64)) for column in samples.columns)
    columns = [pa.Array.from_buffers(pa.float64(), len(samples), [None, buffer]) for buffer in buffers]
    return pa.RecordBatch.from_arrays(columns, schema=SCHEMA)


def schema_of(session_id: str, part: int) -> pa.Schema:
    return SCHEMA.with_metadata({"session_id": session_id, "part": str(part)})


class PartSamples(NamedTuple):
    """A part's intact samples. `lost_trials` are those that a damaged batch belongs to."""

    recording: Recording
    faults: list[Fault]
    lost_trials: set[int]


def read_samples(folder: Path, part: LoggedPart, session_id: str) -> PartSamples:
    """Read a part's samples, leaving out any batch that does not match what the log says of it."""
    path = samples_path(folder, part.started.part)
    content = path.read_bytes() if path.exists() else b""
    is_checked = any(event.batch for event in part.recorded)
    blocks, lost, unlogged = (_checked if is_checked else _counted)(content, part)
    faults = []
    if lost:
        is_foreign = _owner(content) not in (None, session_id)
        faults.append(Fault(path, "foreign" if is_foreign else "damaged" if path.exists() else "missing"))
    elif unlogged > MAX_UNLOGGED_BATCHES:
        faults.append(Fault(folder / LOG_NAME, "ends_early", detail=path.name))
    try:
        scale = part.started.px_per_degree
    except UserError:
        # Damage to the rig's record must not cost the samples, and the width's scale is stored twice.
        scale = PxPerDegree(part.started.screen.px_per_degree, part.started.screen.px_per_degree)
    lost_trials = _trials_of(part, lost) if lost else set()
    return PartSamples(Recording(part.messages, blocks, scale), faults, lost_trials)


def _trials_of(part: LoggedPart, lost: list[int]) -> set[int]:
    """The trials that the lost batches belong to. Of a trial that was repeated, only the last attempt counts."""
    trials: set[int] = set()
    number = 0
    for index, event in enumerate(part.recorded):
        for message in event.messages:
            if (opened := trial_opened_by(message.text)) is not None:
                trials.discard(number := opened)
        if number and index in lost:
            trials.add(number)
    return trials


def _checked(content: bytes, part: LoggedPart) -> tuple[list[Samples], list[int], int]:
    """Check each batch's checksum. Gives the intact ones, the indices of the lost ones, and how many are unlogged."""
    blocks, lost, end, rate_hz = [], [], 0, part.started.rate_hz
    for index, batch in enumerate(event.batch for event in part.recorded):
        if batch:
            end = batch.start + batch.size
            stored = memoryview(content)[batch.start : end]
            if zlib.crc32(stored) == batch.checksum:
                # The first batch is stored with the schema in front of it.
                *_, message = pa.ipc.MessageReader.open_stream(pa.py_buffer(stored))
                blocks.append(_samples(message, rate_hz))
            else:
                lost.append(index)
    return blocks, lost, sum(1 for _ in _readable(content[end:], rate_hz))


def _counted(content: bytes, part: LoggedPart) -> tuple[list[Samples], list[int], int]:
    """As `_checked`, for format 1, whose log gives only the number of samples and the times of the messages."""
    blocks = list(_readable(content, part.started.rate_hz))
    counts = [0, *(event.samples for event in part.recorded)]
    totals = [0, *itertools.accumulate(map(len, blocks))]
    if set(counts) <= set(totals):
        return blocks, [], len(blocks) - totals.index(counts[-1])
    lost = []
    for index, (before, after) in enumerate(itertools.pairwise(counts)):
        times = [message.time_ms for message in part.recorded[index].messages]
        near = (b for b in blocks if times and b.time_ms[0] <= max(times) and b.time_ms[-1] >= min(times))
        # Where a line of the log is lost, the count rises by several batches, and is still one of the totals.
        if after != before and after not in totals and after - before not in map(len, near):
            lost.append(index)
    return blocks, lost, 0


def _readable(content: bytes, rate_hz: float) -> Iterator[Samples]:
    """Every batch that can be read. After a damaged one, reading goes on at the next."""
    reader, start = pa.BufferReader(content), 0
    while (start := content.find(_MESSAGE_START, start)) >= 0:
        reader.seek(start)
        start += 1
        with contextlib.suppress(pa.ArrowException, OSError, EOFError):
            if (message := pa.ipc.read_message(reader)).type == "record batch":
                samples = _samples(message, rate_hz)
                time = samples.time_ms
                if len(time) and (time[1:] >= time[:-1]).all() and time[0] + _ONE_DAY_MS > time[-1]:
                    start = reader.tell()
                    yield samples


def _samples(message: pa.ipc.Message, rate_hz: float) -> Samples:
    """Read as a stream of one batch, since only a stream can be told to use no threads, which is quicker."""
    stream = _SCHEMA_MESSAGE + memoryview(message.serialize())
    batch = pa.ipc.open_stream(stream, options=_NO_THREADS).read_next_batch()
    batch.validate()
    time, x, y, pupil = (np.frombuffer(one.buffers()[1], np.float64, len(batch)) for one in batch.columns)
    return Samples(time, x, y, pupil, rate_hz)


def _owner(content: bytes) -> str | None:
    with contextlib.suppress(pa.ArrowException, OSError, KeyError, TypeError, ValueError):
        return str(pa.ipc.read_schema(pa.py_buffer(content)).metadata[b"session_id"].decode())
    return None
