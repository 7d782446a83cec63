"""Writes a recording as SR Research's converter would. For tests only."""

import math
from pathlib import Path

import numpy as np

PREAMBLE = (
    "** CONVERTED FROM TEST.EDF using edfapi 4.2.1 Linux on Thu Jan  1 00:00:00 2026\n"
    "** DATE: Thu Jan  1 00:00:00 2026\n** TYPE: EDF_FILE BINARY EVENT SAMPLE TAGGED\n"
    "** VERSION: EYELINK II 1\n** SOURCE: EYELINK CL\n** EYELINK II CL v4.56 Aug 18 2010\n"
    "** RECORDED BY a test: simulated data\n**\n\n"
)


def write_asc(path, recording, *, eye="left", decimals=1):
    """Each block becomes one recording. The converter itself writes one decimal."""
    with Path(path).open("w", encoding="utf-8", newline="\n") as file:
        file.write(PREAMBLE)
        for kind, item in in_file_order(recording):
            if kind == "message":
                file.write(f"MSG\t{item.time_ms:.15g} {item.text}\n")
            elif kind == "start":
                file.write(_start(item, eye.upper()))
            elif kind == "samples":
                file.writelines(_sample_lines(item, decimals))
            else:
                file.write(f"END\t{item.time_ms[-1] + 1:.15g} \tSAMPLES\tEVENTS\tRES\t  40.00\t  40.00\n")


def in_file_order(recording):
    """Each ("message", message), ("start", block), ("samples", run) and ("end", block), as time passes."""
    messages = list(reversed(recording.messages))
    for block in filter(len, recording.blocks):
        while messages and messages[-1].time_ms < block.time_ms[0]:
            yield "message", messages.pop()
        yield "start", block
        written = 0
        while messages and messages[-1].time_ms <= block.time_ms[-1]:
            due = max(written, int(np.searchsorted(block.time_ms, messages[-1].time_ms)))
            yield "samples", block[written:due]
            yield "message", messages.pop()
            written = due
        yield "samples", block[written:]
        yield "end", block
    for message in reversed(messages):
        yield "message", message


def _start(block, eye):
    layout = f"GAZE\t{eye}\tRATE\t{block.rate_hz:7.2f}\tTRACKING\tCR\tFILTER\t1\n"
    return (
        f"START\t{block.time_ms[0]:.15g} \t{eye}\tSAMPLES\tEVENTS\nPRESCALER\t1\nVPRESCALER\t1\nPUPIL\tAREA\n"
        f"EVENTS\t{layout}SAMPLES\t{layout}"
    )


def _sample_lines(samples, decimals):
    form = f"7.{decimals}f"
    for time, x, y, pupil in zip(*(column.tolist() for column in samples.columns), strict=True):
        gaze = "   .\t   ." if math.isnan(x + y) else f"{x:{form}}\t{y:{form}}"
        yield f"{time:.15g}\t{gaze}\t{pupil if pupil > 0 else 0:{form}}\t...\n"
