"""What a tracker file holds, in one form for ASC and EDF."""

import itertools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from analysis.errors import UserError
from analysis.eyelink.validations import accuracies
from analysis.recording import Eye, Floats, Message, Recording, Samples

EYES: tuple[Eye, Eye] = ("left", "right")
MAX_RATE_HZ = 10_000


class Signals(NamedTuple):
    """One eye's gaze in pixels and pupil size, as recorded.

    Where the eye was lost, gaze is NaN and the pupil is 0.
    """

    x: Floats
    y: Floats
    pupil: Floats


@dataclass(frozen=True)
class Block:
    """The samples from one start of recording to the next stop."""

    time_ms: Floats
    eyes: dict[Eye, Signals]
    rate_hz: float
    pupil_is_diameter: bool
    is_screen_gaze: bool

    def eye_for(self, wanted: Eye) -> Eye:
        """Return the wanted eye if it was tracked, and otherwise the eye that was."""
        return wanted if wanted in self.eyes else next(iter(self.eyes))

    def samples(self, eye: Eye) -> Samples:
        x, y, pupil = self.eyes[self.eye_for(eye)]
        return Samples(self.time_ms, x, y, pupil**2 if self.pupil_is_diameter else pupil, self.rate_hz)


@dataclass(frozen=True)
class TrackerFile:
    """The contents of an ASC or an EDF.

    `starts` counts how often recording began. `blocks` has only those recordings that hold samples.
    """

    path: Path
    format: Literal["ASC", "EDF"]
    messages: list[Message]
    blocks: list[Block]
    starts: int
    cut_off: bool
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for block in self.blocks:
            if not 1 <= block.rate_hz <= MAX_RATE_HZ:
                raise damaged(self.path, f"it gives a sample rate of {block.rate_hz:g} Hz")
            if len(backwards := np.flatnonzero(np.diff(block.time_ms) < 0)):
                raise damaged(self.path, f"time runs backwards after {block.time_ms[backwards[0]]:.0f} ms")

    def recording(self, eye: Eye) -> Recording:
        if not all(block.is_screen_gaze for block in self.blocks):
            raise UserError(
                f"{self.path} holds head-referenced or raw positions, not gaze on the screen. "
                "Use an EDF that recorded GAZE, or convert it again with gaze as the sample type."
            )
        for earlier, later in itertools.pairwise(self.blocks):
            if later.time_ms[0] < earlier.time_ms[-1]:
                raise UserError(
                    f"The clock in {self.path} goes back at {earlier.time_ms[-1]:.0f} ms, as if two files "
                    "were joined. Use the original files."
                )
        held = accuracies(self.messages, [(float(one.time_ms[0]), one.eye_for(eye)) for one in self.blocks])
        return Recording(self.messages, [block.samples(eye) for block in self.blocks], accuracies=list(held))


def message_text(raw: bytes) -> str:
    """Decode a message. The tracker keeps whatever bytes it was sent, so they may not be valid UTF-8."""
    return raw.decode("utf-8", errors="replace").rstrip()


def damaged(path: Path, fault: str) -> UserError:
    return UserError(
        f"{path} is damaged: {fault}. Use another copy: fetch the EDF from the Host PC or the backup, "
        "and convert it again if you need an ASC."
    )
