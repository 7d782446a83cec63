"""Opens the live rig late, since PsychoPy is slow to import and raises without a display."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from analysis.errors import UserError
from experiment.design.config import Config
from experiment.rig.protocols import Clock

if TYPE_CHECKING:
    from experiment.rig.live import LiveDisplay, LiveKeyboard


class NoDisplay(UserError):
    def __init__(self, cause: object) -> None:
        super().__init__(
            f"There is no display to open a window on ({cause}). Run this on the computer's own desktop, "
            "with its graphics driver installed. `trustgaze demo` and `trustgaze simulate` need no display."
        )


def require_display() -> None:
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise NoDisplay("DISPLAY is not set")
    try:
        import experiment.rig.live  # noqa: F401
    except Exception as error:  # pyglet has no common base for its many ways to fail.
        raise NoDisplay(error) from None


@contextlib.contextmanager
def open_window(
    config: Config, clock: Clock, *, windowed: bool = False
) -> Iterator[tuple["LiveDisplay", "LiveKeyboard"]]:
    require_display()
    from experiment.rig.live import LiveDisplay, LiveKeyboard

    keyboard = LiveKeyboard(clock)
    try:
        display = LiveDisplay(config, clock, windowed=windowed)
    except UserError:
        raise
    except Exception as error:
        raise NoDisplay(error) from None
    with contextlib.closing(display):
        yield display, keyboard
