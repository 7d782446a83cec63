"""samples-NN.arrows: a part's raw samples, as an Arrow stream that is only ever appended to."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from analysis.errors import UserError
from analysis.recording import Samples

SCHEMA = pa.schema([(name, pa.float64()) for name in ("time_ms", "x_px", "y_px", "pupil_area")])


def samples_path(folder: Path, part: int) -> Path:
    return folder / f"samples-{part:02d}.arrows"


def as_batch(samples: Samples) -> pa.RecordBatch:
    """From bare buffers: handed arrays, pyarrow would import pandas, in the middle of the first trial."""
    buffers = (pa.py_buffer(np.ascontiguousarray(column, np.float64)) for column in samples.columns)
    columns = [pa.Array.from_buffers(pa.float64(), len(samples), [None, buffer]) for buffer in buffers]
    return pa.RecordBatch.from_arrays(columns, schema=SCHEMA)


def read_samples(path: Path, *, rate_hz: float, synced: int) -> list[Samples]:
    """Every whole batch. A crash may tear the last, but never the `synced` samples that the log counts."""
    batches = []
    try:
        with path.open("rb") as file:
            for batch in pa.ipc.open_stream(file, options=pa.ipc.IpcReadOptions(use_threads=False)):
                time, x, y, pupil = (np.asarray(batch.column(name)) for name in SCHEMA.names)
                batches.append(Samples(time, x, y, pupil, rate_hz))
    except PermissionError:
        raise
    except (pa.ArrowException, OSError, KeyError):
        pass
    if (found := sum(map(len, batches))) < synced:
        raise UserError(f"{path} should hold {synced} samples but gives {found}. Restore it from the backup.")
    return batches
