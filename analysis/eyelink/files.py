"""Opens a tracker file. Its contents, and not its name, decide whether it is read as an ASC or as an EDF."""

import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from analysis.errors import UserError, require_file
from analysis.eyelink.asc import read_asc
from analysis.eyelink.contents import TrackerFile, damaged
from analysis.eyelink.edf import MAGIC, read_edf
from analysis.recording import Eye, Recording

MAX_ASC_MB = 1000
MAX_EDF_MB = 500
SUFFIXES = (".asc", ".asc.gz", ".edf")

_GZIP_MAGIC = b"\x1f\x8b"
_HEAD_BYTES = 1 << 16
_ASC_LINE = re.compile(rb"^(\*\* |(MSG|START)[ \t]+[0-9]|[0-9.]+(\t *-?[0-9.]+){3})", re.MULTILINE)


def read_recording(path: Path | str, *, eye: Eye) -> Recording:
    """Read the samples and messages of a tracker file.

    Args:
        path: An EDF, an ASC or a gzipped ASC.
        eye: "left" or "right". It matters only where both eyes were tracked.

    Returns:
        The recording. Times are in ms on the tracker's clock, gaze is in pixels from the screen's top left,
        and the pupil is an area in the tracker's own units.

    Raises:
        UserError: If the file is missing, damaged, too large or not an EyeLink's, or holds no gaze on the screen.
    """
    return read_file(Path(path)).recording(eye)


def find_tracker_files(path: Path) -> list[Path]:
    """List the ASCs and EDFs in a folder and its subfolders, except hidden ones.

    Given a file, list only that file.
    """
    if path.is_file():
        return [path]
    return sorted(
        file
        for file in (*path.glob("*"), *path.glob("[!.]*/*"))
        if file.name.lower().endswith(SUFFIXES) and not file.name.startswith(".") and not file.is_dir()
    )


def read_file(path: Path) -> TrackerFile:
    require_file(path, max_mb=MAX_ASC_MB)
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head.strip():
        raise UserError(f"{path} is empty. Fetch it again from the Host PC or the backup.")
    if head.startswith(MAGIC):
        require_file(path, max_mb=MAX_EDF_MB)
        return read_edf(path)
    if head.startswith(_GZIP_MAGIC):
        return read_asc(path, _unpacked(path))
    _require_asc(path, head)
    return read_asc(path, map(Path.read_bytes, [path]))  # Only the reader then holds the text.


def bare_name(path: Path) -> str:
    """Return the file's name without its ending. For P01.asc.gz that is P01."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def _unpacked(path: Path) -> Iterator[bytes]:
    try:
        with gzip.open(path) as file:
            piece = file.read(_HEAD_BYTES)
            if piece.startswith(MAGIC):
                raise UserError(f"{path} is a gzipped EDF. Unpack it first.")
            _require_asc(path, piece)
            while piece:
                if file.tell() > MAX_ASC_MB * 1e6:
                    raise UserError(
                        f"{path} unpacks to over the limit of {MAX_ASC_MB:g} MB. Check that it is the right file."
                    )
                yield piece
                piece = file.read(1 << 22)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise damaged(path, f"it cannot be unpacked ({error})") from None


def _require_asc(path: Path, head: bytes) -> None:
    if not (_ASC_LINE.search(head) and b"\n" in head):
        raise UserError(
            f"{path} is not an EyeLink file{_what_it_is(head)}. Give the tracker's EDF, or its ASC."
        )


def _what_it_is(head: bytes) -> str:
    if head.startswith(b"PK\x03\x04"):
        return ": it is a zip archive, which must be unpacked first"
    if head.startswith(b"0       "):
        return ": it is in the European Data Format, which shares the name EDF"
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return " as the converter writes it: it was saved again as UTF-16"
    if head.startswith(b"** ") and b"\r" in head:
        return " as the converter writes it: its lines end in a carriage return alone"
    return ""
