"""Reads an EDF, the tracker's own file, through SR Research's library."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.errors import UserError
from analysis.eyelink import edf_worker
from analysis.eyelink.contents import EYES, Block, Signals, TrackerFile, damaged, message_text
from analysis.recording import Floats, Message

MAGIC = b"SR_RESEARCH"
TIME_LIMIT_S, TIME_LIMIT_S_PER_MB = 60, 5

_END_OF_FILE = bytes(1 << 17)  # Zeros complete the longest record there can be, and then end the file.
_EYE_FLAGS = (0x8000, 0x4000)
_HAS_GAZE, _HALF_MS = 0x0400, 0x0002
_MISSING, _NO_POSITION_FROM = -32768, 1e7
_WARNING = re.compile("warning|missing", re.IGNORECASE)
_FORMATS = {"time": "u4", "pa": "2f4", "gx": "2f4", "gy": "2f4", "flags": "u2"}


def read_edf(path: Path) -> TrackerFile:
    # The library gets a copy under a plain name: it cannot open every path, and must not touch the original.
    with tempfile.TemporaryDirectory(prefix="trustgaze-") as name:
        folder = Path(name)
        content = path.read_bytes()
        done = _run_worker(path, folder, content)
        if torn := done.returncode == edf_worker.COULD_NOT_OPEN:  # It refuses the whole of a cut-off file.
            done = _run_worker(path, folder, content + _END_OF_FILE)
        remarks = message_text(done.stdout).splitlines()
        if done.returncode == edf_worker.NO_LIBRARY:
            raise UserError(
                f"SR Research's EDF library does not load on this computer ({' '.join(remarks)}). "
                f"Reinstall trustgaze, or convert {path.name} to ASC with SR Research's edf2asc."
            )
        if done.returncode or any(re.search("error|exception", remark, re.I) for remark in remarks):
            raise damaged(path, "SR Research's library cannot read it")
        items = json.loads((folder / "items.json").read_bytes())
        layout: Any = {field: (form, items["offsets"][field]) for field, form in _FORMATS.items()}
        samples: NDArray[np.void] = np.fromfile(folder / "samples.bin", np.dtype(layout))

    messages = [Message(float(time), message_text(bytes.fromhex(text))) for time, text in items["messages"]]
    starts = _starts(items["marks"])
    unstopped = bool(items["marks"]) and bool(items["marks"][-1]["state"])
    _require_nothing_unread(path, content, messages)
    if torn or unstopped:  # The last item may end in zeros that the tracker did not write.
        if items["last_kind"] == edf_worker.SAMPLE:
            samples = samples[:-1]
        elif items["last_kind"] == edf_worker.MESSAGE:
            messages.pop()
    edges = [*(start["sample"] for start in starts), len(samples)]
    if edges[0]:
        raise damaged(path, "it has samples before any recording starts")
    blocks = [
        _block(path, start, samples[first:last])
        for start, first, last in zip(starts, edges, edges[1:], strict=False)
        if last > first
    ]
    warnings = [
        f"SR Research's library says: {remark.strip()}" for remark in remarks if _WARNING.search(remark)
    ]
    return TrackerFile(path, "EDF", messages, blocks, len(starts), torn or unstopped, warnings[:3])


def _run_worker(path: Path, folder: Path, content: bytes) -> subprocess.CompletedProcess[bytes]:
    (folder / "in.edf").write_bytes(content)
    try:
        return subprocess.run(
            [sys.executable, "-P", edf_worker.__file__],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=TIME_LIMIT_S + TIME_LIMIT_S_PER_MB * len(content) / 1e6,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise damaged(path, "SR Research's library never finishes reading it") from None


def _require_nothing_unread(path: Path, content: bytes, messages: list[Message]) -> None:
    """The library takes a stretch of zeros for the end of the file, and says nothing."""
    read = sum(message.text.count("TRIALID") for message in messages)
    if (unread := content.partition(b"ENDP:")[2].count(b"TRIALID") - read) > 0:
        raise damaged(path, f"SR Research's library stops part-way, with {unread} trial(s) unread")


def _starts(marks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One for each recording, although its samples and its events may be announced apart."""
    starts: list[dict[str, Any]] = []
    for before, mark in zip([None, *marks], marks, strict=False):
        if not mark["state"]:
            continue
        if not (before and before["state"] and before["sample"] == mark["sample"]):
            starts.append(mark)
        elif mark["sflags"]:
            starts[-1] = mark
    return starts


def _block(path: Path, start: dict[str, Any], samples: NDArray[np.void]) -> Block:
    flags = samples["flags"]
    eyes = {
        eye: Signals(
            _position(samples["gx"][:, index]),
            _position(samples["gy"][:, index]),
            np.fmax(samples["pa"][:, index], 0, dtype=np.float64),
        )
        for index, eye in enumerate(EYES)
        if (flags & _EYE_FLAGS[index]).any()
    }
    if not eyes:
        raise damaged(path, f"the samples from {start['time']} ms are of neither eye")
    time_ms = samples["time"] + 0.5 * (flags & _HALF_MS > 0)
    return Block(time_ms, eyes, start["sample_rate"], start["pupil_type"] == 1, bool(flags[0] & _HAS_GAZE))


def _position(values: NDArray[np.float32]) -> Floats:
    position = values.astype(np.float64)
    position[(values == _MISSING) | (np.abs(values) >= _NO_POSITION_FROM)] = np.nan
    return position
