"""Reads an ASC, the text that SR Research's converter makes of an EDF.

Python sees only the few lines that are not samples. The runs of samples between them go to Arrow's parser.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from analysis.errors import UserError
from analysis.eyelink.asc_samples import SAMPLE_START, BadSampleError, is_whole_sample, parse_samples
from analysis.eyelink.contents import EYES, Block, Signals, TrackerFile, damaged, message_text
from analysis.recording import Eye, Message

MAX_OTHER_LINES = 2_000_000

_OTHER_LINE = re.compile(rb"\n([^0-9\r\n][^\n]*)")
_MESSAGE = re.compile(rb"MSG[ \t]+([0-9]{1,12}(?:[.,][0-9]{1,9})?)(?:[ \t]+(.*)|\s*)", re.DOTALL)
_EVENT = re.compile(rb"([SE](FIX|SACC|BLINK)|INPUT|BUTTON|VPRESCALER|EVENTS)\s|\*\*|[#;/]")
_UNKNOWN_EVENT = re.compile(rb"[A-Z_]{3,}\s")
_RATE = re.compile(rb"\sRATE\s+([0-9]{1,9}(?:[.,][0-9]+)?)")


@dataclass
class _OpenBlock:
    eyes: list[Eye] = field(default_factory=list)
    rate_hz: float | None = None
    pupil_is_diameter: bool = False
    is_screen_gaze: bool = True
    prescaler: int = 1
    runs: list[tuple[int, int]] = field(default_factory=list)


def read_asc(path: Path, pieces: Iterable[bytes]) -> TrackerFile:
    """Read an ASC. `pieces` give the file's text in order, already unpacked if the file was gzipped."""
    return _Reader(path, pieces).read()


class _Reader:
    def __init__(self, path: Path, pieces: Iterable[bytes]) -> None:
        self.path = path
        self.content = b"".join([b"\n", *pieces])  # Every line then follows a line break.
        self.messages: list[tuple[float, list[bytes]]] = []
        self.blocks: list[Block] = []
        self.block: _OpenBlock | None = None
        self.starts = 0
        self.in_message = False

    def read(self) -> TrackerFile:
        end = self._end_of_whole_lines()
        position = 0
        for count, match in enumerate(_OTHER_LINE.finditer(self.content, 0, end)):
            if count > MAX_OTHER_LINES:
                raise UserError(
                    f"{self.path} is over the limit of {MAX_OTHER_LINES:,} lines that are not samples. "
                    "Check that it is the right file."
                )
            if match.start() > position:
                self._digit_lines(position, match.start())
            self._other_line(match[1].rstrip(b"\r"), match.start(1))
            position = match.end()
        self._digit_lines(position, end)
        cut_off = self.block is not None or end < len(self.content)
        self._close_block()
        messages = [Message(time, message_text(b"\n".join(lines))) for time, lines in self.messages]
        return TrackerFile(self.path, "ASC", messages, self.blocks, self.starts, cut_off)

    def _end_of_whole_lines(self) -> int:
        """Find where the whole lines end.

        A last line with no line break may have lost digits, so it counts only if it is plainly whole.
        """
        start = self.content.rfind(b"\n") + 1
        last = self.content[start:]
        before = self.content[self.content.rfind(b"\n", 0, start - 1) + 1 : start]
        whole = (
            not last.strip()
            or last.endswith(b"\r")
            or re.match(rb"END\s|MSG\s+\S+\s+TRIAL_RESULT\s+\S|(INPUT|BUTTON)\s", last)
            or is_whole_sample(last, like=before)
        )
        return len(self.content) if whole else start

    def _other_line(self, line: bytes, offset: int) -> None:
        continues, self.in_message = self.in_message, False
        if message := _MESSAGE.fullmatch(line):
            self.messages.append((_number(message[1]), [message[2] or b""]))
            self.in_message = True
            return
        if _EVENT.match(line):
            return
        match line.split():
            case []:
                pass
            case [b"MSG", *_]:
                raise self._fault(offset, "is a message with no valid time")
            case [b"START", stamp, *_] if stamp[:1].isdigit():
                self._close_block()
                self.block = _OpenBlock()
                self.starts += 1
            case [b"END", *rest] if not rest or rest[0][:1].isdigit():
                self._close_block()
            case [b"PUPIL", b"AREA" | b"DIAMETER" as measure] if self.block:
                self.block.pupil_is_diameter = measure == b"DIAMETER"
            case [b"PRESCALER", scale] if self.block:
                if not re.fullmatch(rb"[1-9][0-9]{0,5}", scale):
                    raise self._fault(offset, "has no valid prescaler")
                self.block.prescaler = int(scale)
            case [b"SAMPLES", *words] if self.block:
                if self.block.runs or not (rate := _RATE.search(line)):
                    raise self._fault(offset, "should give the sample rate, before the recording's samples")
                self.block.rate_hz = _number(rate[1])
                self.block.eyes = [eye for eye in EYES if eye.upper().encode() in words]
                self.block.is_screen_gaze = b"GAZE" in words
            case _ if SAMPLE_START.match(line.lstrip()) and self.block:
                self._samples(offset - 1, offset + len(line))
            case _ if continues:
                self.messages[-1][1].append(line)
                self.in_message = True
            case _ if self.block and not _UNKNOWN_EVENT.match(line):
                raise self._fault(offset, "is neither a sample, a message nor an event")

    def _digit_lines(self, start: int, end: int) -> None:
        """Take in lines that begin with a digit. They are samples, unless they continue a message.

        `start` is the position of a line break.
        """
        while start < end and not SAMPLE_START.match(self.content, start + 1):
            stop = self.content.find(b"\n", start + 1, end)
            stop = end if stop < 0 else stop
            if line := self.content[start + 1 : stop].rstrip(b"\r"):
                if not self.in_message:
                    break
                self.messages[-1][1].append(line)
            start = stop
        if start < end:
            self.in_message = False
            self._samples(start, end)

    def _samples(self, start: int, end: int) -> None:
        if not self.block or self.block.rate_hz is None or not self.block.eyes:
            raise UserError(
                f"{self.path}, line {self._line_number(start + 1)}: no START and SAMPLES lines say what "
                "these samples are. The file is samples-only or was edited. Convert the EDF again with "
                "samples and events, or use the EDF itself."
            )
        self.block.runs.append((start, end))

    def _close_block(self) -> None:
        block, self.block = self.block, None
        if not block or not block.runs or block.rate_hz is None:
            return
        view = memoryview(self.content)
        text = b"".join(view[start:end] for start, end in block.runs)
        try:
            time_ms, signals = parse_samples(text, eyes=len(block.eyes), rate_hz=block.rate_hz)
        except BadSampleError as error:
            offset = self.content.find(b"\n" + error.line, block.runs[0][0]) + 1
            raise self._fault(offset, "is not a whole sample") from None
        if block.prescaler != 1:
            signals = [Signals(x / block.prescaler, y / block.prescaler, pupil) for x, y, pupil in signals]
        eyes = dict(zip(block.eyes, signals, strict=True))
        self.blocks.append(Block(time_ms, eyes, block.rate_hz, block.pupil_is_diameter, block.is_screen_gaze))

    def _line_number(self, offset: int) -> int:
        return self.content.count(b"\n", 0, offset)

    def _fault(self, offset: int, problem: str) -> UserError:
        excerpt = message_text(self.content[offset : offset + 60].partition(b"\n")[0])
        return damaged(self.path, f"line {self._line_number(offset)} ('{excerpt}') {problem}")


def _number(text: bytes) -> float:
    return float(text.replace(b",", b"."))
