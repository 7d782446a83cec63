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
from psychopy.hardware.exceptions import DeviceNotConnectedError, ManagedDeviceError

from analysis.errors import UserError
from experiment.design.config import Config
from experiment.rig import windows
from experiment.rig.key_presses import MISNAMED_KEYS, PressReader
from experiment.rig.protocols import ENTER, ERASE, Clock, Focus, KeyPress
from experiment.rig.refresh import next_refresh
from experiment.rig.signals import raise_if_interrupted
from experiment.rig.typing import WindowTyping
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
            # Without psychtoolbox, PsychoPy still calls its backend ptb, and then hears nothing.
            self._keyboard = keyboard.Keyboard(backend="ptb") if keyboard.havePTB else None
        except (OSError, ManagedDeviceError, DeviceNotConnectedError):
            self._keyboard = None
        if self._keyboard is None or self._keyboard.getBackend() != "ptb":
            raise UserError(
                "The keyboard cannot be read with exact time stamps (PsychoPy's ptb backend did not load). "
                "On Linux, install libjack-jackd2-0 and libasound2. On macOS, allow the terminal under "
                "Privacy & Security > Input Monitoring. On Windows, install Microsoft's latest Visual C++ "
                "Redistributable (x64)."
            )
        _hear_keys_without_focus(self._keyboard)
        self._clock = clock
        self._presses = PressReader(keyboard.keyNames | MISNAMED_KEYS.get(sys.platform, {}), clock.now())

    def poll(self) -> Sequence[KeyPress]:
        raise_if_interrupted()
        events = list(self._events())
        now = self._clock.now()
        return self._presses.read(events, now=now, to_local=now - psychopy_clock.getTime())

    def _events(self) -> Iterator[Any]:
        """Read psychtoolbox's queues directly, because PsychoPy drops the character that each key types."""
        assert self._keyboard
        for device in self._keyboard.device._devs.values():
            while device.flush(flush_type=keyboard._ptb_flush_type):
                yield device.queue_get_event()[0]


def _typing_in(window: Any, clock: Clock) -> WindowTyping:
    typing, erases = WindowTyping(clock, window.dispatch_events), pyglet.window.key.MOTION_BACKSPACE
    if sys.platform == "linux":
        from pyglet.libs.x11 import xlib

        # pyglet composes accents only on its outer window, so its inner one must let the keys pass.
        not_keys = window._default_event_mask & ~(xlib.KeyPressMask | xlib.KeyReleaseMask)
        xlib.XSelectInput(window._x_display, window._view, not_keys)
    # On macOS, pyglet gives no text for the number pad's Enter key.
    silent = {pyglet.window.key.NUM_ENTER: ENTER} if sys.platform == "darwin" else {}
    window.push_handlers(
        on_key_press=lambda symbol, _: typing.hear(silent.get(symbol, "")),
        on_text=lambda text: typing.hear(text),
        on_text_motion=lambda motion: typing.hear(ERASE if motion == erases else ""),
        on_text_motion_select=lambda motion: typing.hear(ERASE if motion == erases else ""),
    )
    return typing


def _hear_keys_without_focus(keys: Any) -> None:
    """Keep the keys working without the focus.

    On Windows and macOS, a click on another window would otherwise silence them.
    """
    keys.device.muteOutsidePsychopy = False


class WindowFocus(Focus):
    """Follows the window's focus.

    Without it, a full-screen window goes through the desktop's compositor, which adds a delay.
    """

    def __init__(self, window: Any) -> None:
        self._window = window
        window.push_handlers(self)
        self.take()

    def on_activate(self) -> None:
        self.is_ours = True

    def on_deactivate(self) -> None:
        self.is_ours = False

    def take(self) -> None:
        with windows.allowed_to_take_focus():
            self._window.activate()


class LiveDisplay(Renderer):
    """The renderer, with each flip timed. If flips do not wait for the monitor, it paces them by the clock."""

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
        # Someone who pilots in a window means to use other windows too.
        self.focus = Focus() if windowed else WindowFocus(self.window.winHandle)
        self.typing = _typing_in(self.window.winHandle, clock)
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

        screens = Screens(tracker, window, disableAudio=True)
        _hear_keys_without_focus(screens._kb)  # Making their keyboard resets ours, which is the same device.
        # The task reads the release of the key that left the last set-up, so PsychoPy would take it to be still down.
        screens._kb.device.responses.clear()
        screens._kb.device._keysStillDown.clear()
        ink = [level / 127.5 - 1 for level in ink_on(self._grey)]
        screens.setCalibrationColors(ink, [self._grey / 127.5 - 1] * 3)
        try:
            yield screens
        finally:
            screens.exit_cal_display()  # After a fault, their text would be drawn over every later screen.

    def close(self) -> None:
        with contextlib.suppress(Exception):  # The window may be gone already; the data come first.
            super().close()
