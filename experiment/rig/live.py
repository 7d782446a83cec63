"""The real window, keyboard and pointer, through PsychoPy. Import it with `experiment.rig.opening`."""

import contextlib
import gc
import statistics
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import pyglet
from psychopy import clock as psychopy_clock
from psychopy import event, logging
from psychopy.hardware import keyboard

from analysis.errors import UserError
from experiment.config import Config
from experiment.rig.protocols import Clock, KeyPress
from experiment.rig.refresh import next_refresh
from experiment.rig.signals import is_interrupted, raise_if_interrupted
from stimuli.elements import Screen
from stimuli.layout import DESIGN_HEIGHT_PX, DESIGN_WIDTH_PX, Layout, Point
from stimuli.palette import ink_on
from stimuli.renderer import Renderer

logging.console.setLevel(logging.ERROR)  # Lower levels echo key presses, and so the username.

_POINTER_ROW_OFFSET = int(sys.platform == "linux")  # There pyglet counts rows from one lower.
_WINDOW_SHARE = 0.85  # Of the screen, leaving room for the title bar and the dock.


class LiveKeyboard:
    def __init__(self, clock: Clock) -> None:
        try:
            self._keyboard = keyboard.Keyboard(backend="ptb")
        except OSError:
            self._keyboard = None
        if self._keyboard is None or self._keyboard.getBackend() != "ptb":
            raise UserError(
                "The keyboard cannot be read with exact time stamps (PsychoPy's ptb backend did not load). "
                "On Linux, install libjack-jackd2-0 and libasound2. On macOS, allow the terminal under "
                "Privacy & Security > Input Monitoring."
            )
        # On Windows and macOS, one click on the monitor's page would otherwise silence every key.
        self._keyboard.device.muteOutsidePsychopy = False
        self._clock = clock
        self._last_down: dict[str, float] = {}

    def poll(self) -> Sequence[KeyPress]:
        raise_if_interrupted()
        # The first call misses keys that are up again already; the second repeats those that it gave.
        keys = self._keyboard.getKeys(waitRelease=False) + self._keyboard.getKeys(waitRelease=True)
        if not keys:
            return ()
        to_local = self._clock.now() - psychopy_clock.getTime() + logging.defaultClock.getLastResetTime()
        presses = []
        for key in sorted(keys, key=lambda key: key.tDown):
            if key.tDown > self._last_down.get(key.name, -1):
                self._last_down[key.name] = key.tDown
                presses.append(KeyPress(key.name.removeprefix("num_"), key.tDown + to_local))
        return presses


class LiveDisplay(Renderer):
    """The renderer, with flips timed. Where they do not wait for a refresh, it paces them itself."""

    def __init__(self, config: Config, clock: Clock, *, windowed: bool) -> None:
        look, screen = config.protocol.layout, config.rig.screen
        monitors = pyglet.canvas.get_display().get_screens()
        if screen.number >= len(monitors):
            raise UserError(
                f"rig.screen.number is {screen.number}, but the monitors here are 0 to {len(monitors) - 1}. "
                "Switch the participant's monitor on, or correct the config."
            )
        monitor = monitors[screen.number]
        scale = Layout(int(monitor.width * _WINDOW_SHARE), int(monitor.height * _WINDOW_SHARE)).scale
        super().__init__(
            monitor=screen.number,
            window_px=(int(DESIGN_WIDTH_PX * scale), int(DESIGN_HEIGHT_PX * scale)) if windowed else None,
            grey=look.background_grey,
            dot_px=look.dot_diameter_px,
            font_file=look.font_file,
        )
        self._clock = clock
        self._grey = look.background_grey
        self._mouse = event.Mouse(visible=False, win=self.window)
        self.window.flip()  # Only after a flip does the pointer go where it is put.
        self._mouse.setPos((0, 0))  # It reads as a corner until it first moves.
        self._last_flip = clock.now()
        self.vsync = not self.draws_in_software
        self.frame_s = 1 / screen.refresh_hz
        if self.vsync:
            measured = statistics.median(self.frame_intervals(40))
            # A flip that waits for the refresh hides a little extra work; one that does not, adds it.
            loaded = statistics.median(self.frame_intervals(20, work_s=measured / 3))
            self.vsync = measured > 0.0015 and loaded < measured * 1.15
            self.frame_s = measured if self.vsync else self.frame_s
        gc.collect()
        gc.freeze()  # Or a full collection could cost three frames.

    def prepare(self, *screens: Screen) -> None:
        super().prepare(*screens)
        gc.collect()  # Pictures that fell out of use are freed now, and not in a timed phase.

    def flip(self) -> float:
        self.window.flip()
        shown = self._clock.now()
        if not self.vsync:
            shown = next_refresh(self._last_flip, shown, self.frame_s)
            self._clock.wait_until(shown)
        self._last_flip = shown
        return shown

    def frame_intervals(self, frames: int, *, work_s: float = 0) -> list[float]:
        intervals = []
        last = self.flip()
        for _ in range(frames):
            self._clock.wait_until(last + work_s)
            intervals.append((shown := self.flip()) - last)
            last = shown
        return intervals

    def pointer(self) -> Point | None:
        """Where the mouse is, in the tracker's pixels; None while its right button is down."""
        is_blinking = self._mouse.getPressed()[2]  # This also takes in the window's pending events.
        x, y = self.layout.from_window(*self._mouse.getPos())
        return None if is_blinking else (x, y - _POINTER_ROW_OFFSET)

    def show_pointer(self) -> None:
        self.window.mouseVisible = True

    @contextlib.contextmanager
    def calibration_screens(self, tracker: Any) -> Iterator[Any]:
        """SR Research's camera and target screens, on the task's own grey."""
        from EyeLinkCoreGraphicsPsychoPy import EyeLinkCoreGraphicsPsychoPy

        window = self.window

        class Screens(EyeLinkCoreGraphicsPsychoPy):  # type: ignore[misc]
            def setup_cal_display(self) -> None:
                super().setup_cal_display()
                window.flip()  # Or the task's last screen would stay up in place of the list of keys.

            def get_input_key(self) -> Any:
                if is_interrupted():
                    tracker.exitCalibration()
                return super().get_input_key()

        screens = Screens(tracker, window, disableAudio=True)
        ink = [level / 127.5 - 1 for level in ink_on(self._grey)]
        screens.setCalibrationColors(ink, [self._grey / 127.5 - 1] * 3)
        try:
            yield screens
        finally:
            screens.exit_cal_display()  # After a fault, their text would be drawn over every later screen.

    def close(self) -> None:
        with contextlib.suppress(Exception):  # The window may be gone already; the data come first.
            super().close()
