"""Reads an EDF, the tracker's own file, through SR Research's library."""

import importlib.util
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
from analysis.messages import TRIAL_START
from analysis.recording import Floats, Message

MAGIC = b"SR_RESEARCH"
TIME_LIMIT_S, TIME_LIMIT_S_PER_MB = 60, 5

_HAS_GAZE, _HALF_MS = 0x0400, 0x0002
_MISSING, _NO_POSITION_FROM = -32768, 1e7
_WARNING = re.compile("warning|missing", re.IGNORECASE)
_FORMATS = {"time": "u4", "pa": "2f4", "gx": "2f4", "gy": "2f4", "flags": "u2"}


def read_edf(path: Path) -> TrackerFile:
    # The library gets a copy under a plain name: it cannot open every path, and must not touch the original.
    with tempfile.TemporaryDirectory(prefix="trustgaze-") as name:
        folder = Path(name)
        content = path.read_bytes()
        (folder / edf_worker.INPUT).write_bytes(content)
        done = _run_worker(path, folder)
        if (
            torn := done.returncode == edf_worker.COULD_NOT_OPEN
        ):  # The library refuses a cut-off file outright.
            _run_worker(path, folder, edf_worker.MEND)
            done = _run_worker(path, folder)
        remarks = message_text(done.stdout).splitlines()
        if done.returncode or any(re.search("error|exception", remark, re.I) for remark in remarks):
            raise damaged(path, "SR Research's library cannot read it")
        items = json.loads((folder / "items.json").read_bytes())
        layout: Any = {field: (form, items["offsets"][field]) for field, form in _FORMATS.items()}
        samples: NDArray[np.void] = np.fromfile(folder / "samples.bin", np.dtype(layout))

    messages = [Message(float(time), message_text(bytes.fromhex(text))) for time, text in items["messages"]]
    starts = _starts(items["marks"])
    unstopped = bool(items["marks"]) and bool(items["marks"][-1]["state"])
    _require_nothing_unread(path, content[: -edf_worker.LONGEST_ITEM if torn else None], messages)
    if unstopped and not torn:  # Zeros ended the file early, and may have taken the end of its last item.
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


def require_edf_library() -> None:
    """Raise a UserError unless SR Research's library for EDFs loads on this computer."""
    with tempfile.TemporaryDirectory(prefix="trustgaze-") as name:
        (empty := Path(name) / edf_worker.INPUT).touch()
        _run_worker(empty, empty.parent)


def _run_worker(path: Path, folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    spec = importlib.util.find_spec("eyelinkio")
    package = Path(spec.origin).parent if spec and spec.origin else "eyelinkio"
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-S", edf_worker.__file__, package, *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=TIME_LIMIT_S + TIME_LIMIT_S_PER_MB * path.stat().st_size / 1e6,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise damaged(path, "SR Research's library never finishes reading it") from None
    if done.returncode == edf_worker.NO_LIBRARY:
        raise UserError(
            f"SR Research's EDF library does not load on this computer ({message_text(done.stdout).strip()}). "
            "On Windows it needs Microsoft's Visual C++ 2008 Redistributable (x64). Install that, or "
            "reinstall trustgaze, or convert the EDF to ASC with SR Research's edf2asc."
        )
    return done


def _require_nothing_unread(path: Path, content: bytes, messages: list[Message]) -> None:
    """Refuse a file that was read only in part. The library silently takes a stretch of zeros for the file's end."""
    read = sum(message.text.count(TRIAL_START) for message in messages)
    if (unread := content.partition(b"ENDP:")[2].count(TRIAL_START.encode()) - read) > 0:
        raise damaged(path, f"SR Research's library stops part-way, with {unread} trial(s) unread")


def _starts(marks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """List one start for each recording, although the file may announce its samples and its events separately."""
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
    # The eyes are those that the recording's start names: samples that fill a gap wrongly claim both.
    eyes = {eye: _signals(samples, index) for index, eye in enumerate(EYES) if start["eye"] & 1 << index}
    if not eyes:
        raise damaged(path, f"the samples from {start['time']} ms are of neither eye")
    time_ms = samples["time"] + 0.5 * (flags & _HALF_MS > 0)
    return Block(
        time_ms, eyes, start["sample_rate"], start["pupil_type"] == 1, bool((flags & _HAS_GAZE).any())
    )


def _signals(samples: NDArray[np.void], index: int) -> Signals:
    x, y = _position(samples["gx"][:, index]), _position(samples["gy"][:, index])
    pupil = np.fmax(samples["pa"][:, index], 0, dtype=np.float64)
    pupil[np.isnan(x)] = 0  # Within a blink the library blanks only gaze, and the converter the pupil too.
    return Signals(x, y, pupil)


def _position(values: NDArray[np.float32]) -> Floats:
    position = values.astype(np.float64)
    position[(values == _MISSING) | (np.abs(values) >= _NO_POSITION_FROM)] = np.nan
    return position
