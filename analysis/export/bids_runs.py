"""Divides a session's samples into BIDS runs. Each run has one clock, one eye and evenly spaced rows."""

import bisect
import gzip
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from analysis.messages import TrialMessages, read_attempts
from analysis.recording import Eye, Floats, Samples
from analysis.study.scored_people import Part

MAX_GAP_MS = 60_000  # A longer pause begins a new run, rather than being filled with empty rows.


@dataclass
class Run:
    """One BIDS run.

    If it has no blocks of samples, it is a stretch of trials that were played with no gaze source.
    """

    eye: Eye | None
    screen: Mapping[str, Any]
    start_ms: float
    blocks: list[Samples] = field(default_factory=list)
    attempts: list[TrialMessages] = field(default_factory=list)


def runs_of(part: Part) -> list[Run]:
    runs: list[Run] = []
    for block, eye in _stretches(part):
        last = runs[-1].blocks[-1] if runs else None
        if not (
            last
            and (runs[-1].eye, last.rate_hz) == (eye, block.rate_hz)
            and 0 <= block.time_ms[0] - last.time_ms[-1] <= MAX_GAP_MS
        ):
            runs.append(Run(eye, part.screen, float(block.time_ms[0])))
        runs[-1].blocks.append(block)
    attempts = [attempt for attempt in read_attempts(part.recording.messages) if attempt.phases]
    if attempts and not runs:
        runs.append(Run(None, part.screen, attempts[0].opened_ms))
    starts = [run.start_ms for run in runs]
    for attempt in attempts:  # One that spans a long pause goes with the run that holds its outcome.
        runs[max(bisect.bisect_right(starts, attempt.phases[-1][1]) - 1, 0)].attempts.append(attempt)
    return runs


def write_physio(run: Run, path: Path) -> None:
    """Write a run's samples. Other programs may time a row by its number, so each gap is filled with rows of n/a."""
    period_ms = 1000 / run.blocks[0].rate_hz
    options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none", batch_size=1 << 16)
    written = 0
    with path.open("wb") as raw, gzip.GzipFile("", "wb", 1, raw, mtime=0) as file:
        for block in run.blocks:
            steps = np.arange(len(block))
            due = np.floor((block.time_ms - run.start_ms) / period_ms + 0.5).astype(np.int64) - written
            rows = np.maximum.accumulate(np.maximum(due - steps, 0)) + steps  # No two share a row.
            time_ms = run.start_ms + (written + np.arange(rows[-1] + 1)) * period_ms
            time_ms[rows] = block.time_ms
            pupil = np.where(block.pupil_area > 0, block.pupil_area, np.nan)
            signals = [_texts(values, rows) for values in (block.x, block.y, pupil)]
            stamps = time_ms if (time_ms % 1).any() else time_ms.astype(np.int64)
            text = pa.BufferOutputStream()
            csv.write_csv(pa.table([stamps, *signals], names=list("txyp")), text, options)
            file.write(text.getvalue())
            written += len(time_ms)


def _texts(values: Floats, rows: np.ndarray[Any, Any]) -> pa.Array:
    """Turn numbers into text at the tracker's own single precision. Values repeat, so each is converted only once."""
    column = np.full(rows[-1] + 1, np.nan, np.float32)
    column[rows] = values
    coded = pa.array(column, from_pandas=True).dictionary_encode(null_encoding="encode")
    return coded.dictionary.cast(pa.string()).fill_null("n/a").take(coded.indices)


def _stretches(part: Part) -> Iterator[tuple[Samples, Eye]]:
    for block, eye in zip(part.recording.blocks, part.eyes, strict=True):
        edges = [0, *(np.flatnonzero(np.diff(block.time_ms) > MAX_GAP_MS) + 1), len(block)]
        yield from ((block[first:last], eye) for first, last in itertools.pairwise(edges) if last > first)
