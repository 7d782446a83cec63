"""Opens a tracker file by what it holds, whatever its name."""

import re
from pathlib import Path

from analysis.errors import UserError, require_file
from analysis.eyelink.asc import read_asc
from analysis.eyelink.contents import TrackerFile
from analysis.eyelink.edf import MAGIC, read_edf
from analysis.recording import Recording
from analysis.settings import Eye

MAX_ASC_MB = 1000
MAX_EDF_MB = 500
SUFFIXES = (".asc", ".edf")

_ASC_LINE = re.compile(rb"^(\*\* |(MSG|START)[ \t]+[0-9]|[0-9.]+(\t *-?[0-9.]+){3})", re.MULTILINE)


def read_recording(path: Path, *, eye: Eye) -> Recording:
    """An ASC's or EDF's samples and messages. `eye` chooses only where both were tracked."""
    return read_file(path).recording(eye)


def tracker_files(path: Path) -> list[Path]:
    """`path` if it is a file, or else the ASCs and EDFs in it and in its folders, hidden ones apart."""
    if path.is_file():
        return [path]
    return sorted(
        file
        for file in (*path.glob("*"), *path.glob("[!.]*/*"))
        if file.suffix.lower() in SUFFIXES and not file.name.startswith(".") and not file.is_dir()
    )


def read_file(path: Path) -> TrackerFile:
    require_file(path, max_mb=MAX_ASC_MB)
    with path.open("rb") as file:
        head = file.read(1 << 16)
    if not head.strip():
        raise UserError(f"{path} is empty. Fetch it again from the Host PC or the backup.")
    if head.startswith(MAGIC):
        require_file(path, max_mb=MAX_EDF_MB)
        return read_edf(path)
    if _ASC_LINE.search(head) and b"\n" in head:
        return read_asc(path)
    raise UserError(f"{path} is not an EyeLink file{_what_it_is(head)}. Give the tracker's EDF, or its ASC.")


def _what_it_is(head: bytes) -> str:
    if head.startswith(b"0       "):
        return ": it is in the European Data Format, which shares the name EDF"
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return " as the converter writes it: it was saved again as UTF-16"
    if head.startswith(b"** ") and b"\r" in head:
        return " as the converter writes it: its lines end in a carriage return alone"
    return ""
