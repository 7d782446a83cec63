"""All that a trial may ask of the world. Local times are seconds on the rig's one clock."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from analysis.errors import UserError
from analysis.recording import Samples
from analysis.session.events import Calibrated, EdfFetched
from analysis.session.folder import Session
from experiment.rig.checks import Check
from stimuli.elements import Screen
from stimuli.layout import Layout, Point

MAX_CLOCK_ERROR_MS = 1.0  # Between the local clock and a tracker's.
ENTER, ERASE = "\r", "\b"  # As they appear in typed text.

# Given a tracker's own link, this puts up its calibration screens for the length of a `with` block.
CalibrationScreens = Callable[[Any], AbstractContextManager[Any]]


class KeyPress(NamedTuple):
    """`character` is what the key types on this computer's layout, if that is known and it types anything."""

    name: str
    time: float
    character: str = ""

    def among(self, keys: Collection[str]) -> str | None:
        """Which of these keys it is, if any."""
        return next((key for key in (self.character.lower(), self.name) if key and key in keys), None)


class Clock(Protocol):
    def now(self) -> float: ...

    def wait_until(self, time_s: float, /) -> None: ...


class Keyboard(Protocol):
    def poll(self) -> Sequence[KeyPress]:
        """The presses since the last poll, oldest first."""


class Typing:
    """Where typed text comes from. This plain one, for a rig with no window, spells out the key presses."""

    def clear(self) -> None:
        """Forget what has been typed so far."""

    def read(self, presses: Sequence[KeyPress]) -> str:
        """The text typed since the last read, given the presses in that time."""
        named = {"space": " ", "return": ENTER, "backspace": ERASE}
        return "".join(
            press.character or named.get(press.name, press.name if len(press.name) == 1 else "")
            for press in presses
        )


class Display(Protocol):
    layout: Layout
    frame_s: float
    vsync: bool

    def prepare(self, *screens: Screen) -> None:
        """Do the slow work for these screens now, so that none falls in a timed phase."""

    def load(self, screen: Screen) -> None:
        """Make this the screen that `draw` draws."""

    def draw(self) -> None: ...

    def draw_dot(self, x: float, y: float) -> None: ...

    def flip(self) -> float:
        """Show what was drawn, at the next refresh, and give its time."""


class Focus:
    """Whether the task's window is the active one. This plain one, for a rig with no window, always is."""

    is_ours = True

    def take(self) -> None:
        """Make the task's window the active one."""


class Markers:
    """Where event markers for an EEG go. This plain one, for a rig with no EEG, has no marker for any phase."""

    codes: Mapping[str, int] = {}
    fault = ""  # Why markers cannot be sent, while they cannot.

    def open(self) -> None:
        """Get ready to send, unless that is done already."""

    def send(self, code: int) -> bool:
        """Send one marker at once, and tell whether it left."""
        return False

    def end_pulse(self) -> None:
        """Called on every later frame, for equipment that needs a zero after each marker."""


class GazeSource(Protocol):
    """Only `open_file`, `calibrate`, `start` and `drain` may raise an Interruption.

    The defaults suit a source with no tracker behind it: it shares the local clock and loses nothing.
    """

    name: str
    rate_hz: float = 1000
    tracks_eyes: bool = True
    edf_name: str | None = None
    lost_samples: int = 0

    def start(self) -> None:
        """Begin recording."""

    def stop(self) -> None: ...

    def take(self) -> Samples:
        """Hand over the samples that have not been taken yet."""

    def newest(self) -> Point | None:
        """The latest raw gaze, or None while it is missing."""

    def drain(self) -> None:
        """Collect what has arrived. Called on every frame."""
        return

    def open_file(self) -> None:
        """Open the tracker's own file, under `edf_name`."""
        return

    def calibrate(self) -> Sequence[Calibrated]:
        """Let the operator calibrate. Gives each calibration and validation that they ran, in order."""
        return ()

    def time_ms(self, local_s: float) -> float:
        """A local time on the samples' clock."""
        return 1000 * local_s

    def send(self, text: str, time_ms: int | None = None) -> None:
        """Put a message in the tracker's own file, dated back to `time_ms` if that is given."""
        return

    def show_status(self, text: str) -> None:
        return

    def clock_error(self) -> tuple[float, float | None] | None:
        """How far off `time_ms` was during the last recording, and the link's round trip, in ms."""
        return None


def no_screens(_link: Any) -> AbstractContextManager[None]:
    return nullcontext()


class Tracker(Protocol):
    """A lab's eye tracker, from connecting to fetching its last file.

    The defaults suit a tracker that needs no library and keeps no file of its own.
    """

    def gaze(self, calibration_screens: CalibrationScreens = no_screens) -> GazeSource:
        """Give the gaze source for a new part of a session."""

    def connect(self) -> object:
        """Open the link, unless it is open already. Raises `LinkLost` if the tracker does not answer."""
        return None

    def library_checks(self) -> list[Check]:
        """Check the software that this tracker needs, without connecting."""
        return []

    def checks(self) -> list[Check]:
        """Connect, and check that the tracker is ready for a session."""
        return []

    def close_file(self) -> None:
        """Have the tracker finish its own file, which can then be fetched now or later."""
        return

    def fetch(self, session: Session, name: str) -> EdfFetched:
        """Copy the file that a gaze source named as its `edf_name` into the session's folder."""
        raise UserError("This tracker keeps no file.")

    def close(self) -> None:
        return


class NoGaze(GazeSource):
    """The gaze source for the rest of a lab session, once the operator has given up on tracking.

    It gives no samples.
    """

    name = "none"
    tracks_eyes = False

    def start(self) -> None:
        return

    def stop(self) -> None:
        return

    def take(self) -> Samples:
        return Samples.empty(self.rate_hz)

    def newest(self) -> Point | None:
        return None


@dataclass
class Rig:
    """The equipment that a session runs on. `gaze` is replaced when a lost link is reopened or given up."""

    clock: Clock
    display: Display
    keyboard: Keyboard
    gaze: GazeSource
    focus: Focus = field(default_factory=Focus)
    markers: Markers = field(default_factory=Markers)
    typing: Typing = field(default_factory=Typing)
