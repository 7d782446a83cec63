"""Writes a small subset of EDF that SR Research's library reads. For tests only: no tracker wrote these.

Gaze is stored in tenths of a pixel and pupil size in whole units, as the tracker stores them.
"""

import struct
from pathlib import Path

import numpy as np

from analysis.recording import Recording, Samples
from tests.files.asc_writer import in_file_order

PREAMBLE = (
    b"SR_RESEARCH_1000FILE\nDATE: Thu Jan  1 00:00:00 2026\nTYPE: EDF_FILE BINARY EVENT SAMPLE TAGGED\n"
    b"VERSION: EYELINK II 1\nSOURCE: EYELINK CL\nEYELINK II CL v4.56 Aug 18 2010\n"
    b"RECORDED BY a test: simulated data\nENDP:\n"
)
EYE_FLAGS = {"left": 0x8000, "right": 0x4000}
TIME_GAZE_PUPIL = 0x2501
HALF_MS = 0x0002
NO_GAZE = -32768
SAMPLE = np.dtype([("flags", ">u2"), ("time", ">u4"), ("x", ">i2"), ("y", ">i2"), ("pupil", ">u2")])


def write_edf(path, recording, *, eye="left"):
    """Each unbroken stretch becomes one recording. Messages are stamped in whole ms."""
    with Path(path).open("wb") as file:
        file.write(PREAMBLE)
        for kind, item in in_file_order(Recording(recording.messages, _without_seams(recording.blocks))):
            if kind == "message":
                text = item.text.encode() + b"\0"
                file.write(struct.pack(">HBIBH", 0x1800, 0x21, int(item.time_ms), 0x5E, len(text)))
                file.write(text + b"\0")
            elif kind == "start":
                file.write(_start(item, EYE_FLAGS[eye]))
            elif kind == "samples":
                file.write(_samples(item, EYE_FLAGS[eye]))
            else:
                for code in (0x12C0, 0x1000):
                    file.write(struct.pack(">HBIB", code, 0x41, int(item.time_ms[-1]) + 1, 0))
        file.write(b"\0\0")


def _without_seams(blocks):
    """The library garbles a recording that starts as the last one ends, which no tracker's can."""
    stretches = []
    for block in filter(len, blocks):
        if stretches and block.time_ms[0] - stretches[-1][-1].time_ms[-1] <= 1000 / block.rate_hz:
            stretches[-1].append(block)
        else:
            stretches.append([block])
    return [Samples.joined(stretch) for stretch in stretches]


def _start(block, eye_flag):
    if block.time_ms[0] <= block.rate_hz:
        raise ValueError(
            "The library crashes on a recording in the clock's first second or two. Start later."
        )
    stamp = struct.pack(">BIBHH", 0x21, int(block.time_ms[0]), 0x41, round(block.rate_hz), 0)
    scales = bytes.fromhex("30000a 51000a")
    mode = bytes.fromhex("4b01210000 560001 930001 b4")
    contents = struct.pack(">HB", eye_flag | TIME_GAZE_PUPIL & ~1, 0)
    samples = b"\x0f\x00" + stamp + scales + b"\x72\x00\x01" + mode + contents
    events = b"\x11\xc0" + stamp + struct.pack(">BH", 0x55, eye_flag ^ 0xF660) + scales + mode
    return samples + events + b"\xe6\xc0\x00"


def _samples(samples, eye_flag):
    records = np.empty(len(samples), SAMPLE)
    records["flags"] = eye_flag | TIME_GAZE_PUPIL | np.where(samples.time_ms % 1 >= 0.5, HALF_MS, 0)
    records["time"] = np.floor(samples.time_ms)
    for name, values in (("x", samples.x), ("y", samples.y)):
        records[name] = np.nan_to_num(np.clip(np.round(values * 10), -32000, 32000), nan=NO_GAZE)
    records["pupil"] = np.round(np.nan_to_num(samples.pupil_area))
    return records.tobytes()
