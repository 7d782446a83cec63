"""Turns an ASC's sample lines into arrays. Any columns after those of the eyes are ignored."""

import re

import numpy as np
import pyarrow as pa
from pyarrow import csv

from analysis.eyelink.contents import Signals
from analysis.recording import Floats

# The converter writes decimal commas under some locales, and its -miss option replaces the dot that
# stands for a missing value with a word or a number.
_MISSING = (".", "NaN", "nan", "NAN", "NA", "na", "N/A", "n/a", "NULL", "null")
_TIME = rb"[0-9]{1,12}(?:[.,][0-9]{1,9})?"
_VALUE = rb"[ \t]+(-?[0-9]{1,12}(?:[.,][0-9]{1,30})?|%b)(?!\S)" % "|".join(map(re.escape, _MISSING)).encode()
SAMPLE_START = re.compile(_TIME + _VALUE * 3)

_PADDED_MISSING = [" " * padding + mark for mark in _MISSING for padding in range(8)]
_NO_POSITION_FROM = 1e7  # The tracker's own mark for no gaze is 1e8.


class BadSampleError(Exception):
    def __init__(self, line: bytes) -> None:
        self.line = line


def parse_samples(text: bytes, *, eyes: int, rate_hz: float) -> tuple[Floats, list[Signals]]:
    """Return the samples' times in ms, and each eye's gaze and pupil."""
    try:
        time_ms, *values = _columns(text, 1 + 3 * eyes)
    except (pa.ArrowException, ValueError):
        time_ms, *values = _columns(_tidied(text, eyes), 1 + 3 * eyes)
    signals = list(map(_signals, values[::3], values[1::3], values[2::3]))
    return _spread_half_ms(time_ms) if rate_hz > 1000 else time_ms, signals


def is_whole_sample(line: bytes, *, like: bytes) -> bool:
    """Tell whether a sample line is complete.

    Columns have fixed widths, so a line that is as long as the one before, with as many columns, has lost
    nothing.
    """
    like = like.rstrip()
    return bool(SAMPLE_START.match(like)) and (
        len(line.split()) == len(like.split()) and len(line.split()[-1]) >= len(like.split()[-1])
    )


def _columns(text: bytes, count: int) -> list[Floats]:
    names = [f"f{index}" for index in range(count)]
    table = csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(autogenerate_column_names=True, use_threads=False),
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(
            include_columns=names,
            column_types=dict.fromkeys(names, pa.float64()),
            null_values=_PADDED_MISSING,
        ),
    )
    columns = [_floats(column) for column in table.columns]
    if not (columns[0] < 1e12).all() or any((np.abs(column) >= 1e12).any() for column in columns[1:]):
        raise ValueError
    return columns


def _floats(column: pa.ChunkedArray) -> Floats:
    """Read the numbers straight from Arrow's buffers, because its `to_numpy` imports pandas, which is slow."""
    array = column.combine_chunks()
    validity, values = array.buffers()
    floats = np.frombuffer(values, np.float64, len(array)).copy()
    if array.null_count:
        floats[np.unpackbits(np.frombuffer(validity, np.uint8), count=len(array), bitorder="little") == 0] = (
            np.nan
        )
    return floats


def _tidied(text: bytes, eyes: int) -> bytes:
    """Tidy lines that have uneven columns, extra spaces or decimal commas.

    This is slow, but it can name a bad line.
    """
    sample = re.compile(rb"[ \t]*(" + _TIME + b")" + _VALUE * 3 * eyes)
    lines = []
    for line in text.split(b"\n"):
        if match := sample.match(line):
            lines.append(b"\t".join(match.groups()))
        elif line.strip():
            raise BadSampleError(line)
    return b"\n".join(lines).replace(b",", b".") + b"\n"


def _signals(x: Floats, y: Floats, pupil: Floats) -> Signals:
    """Gather one eye's gaze and pupil.

    Some files write a number for missing gaze. It can be recognised because x and y both equal it where there
    is no pupil.
    """
    has_pupil = pupil > 0
    alike = np.flatnonzero(x == y)
    missing = alike[np.isin(x[alike], x[alike[~has_pupil[alike]]])]
    x[missing] = y[missing] = np.nan
    return Signals(_position(x), _position(y), np.where(has_pupil, pupil, 0))


def _position(values: Floats) -> Floats:
    values[np.abs(values) >= _NO_POSITION_FROM] = np.nan
    return values


def _spread_half_ms(time_ms: Floats) -> Floats:
    """Give each sample a time of its own. At 2000 Hz the converter normally gives two samples the same whole ms."""
    if (time_ms % 1).any():
        return time_ms
    before = np.diff(time_ms, prepend=-np.inf)
    after = np.diff(time_ms, append=np.inf)
    # A lone stamp that opens a stretch is the second of its pair.
    return np.where((before == 0) | ((before > 1) & (after == 1)), time_ms + 0.5, time_ms)
