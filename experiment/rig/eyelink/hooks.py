"""The functions that pylink calls when it wants to draw, beep or look at the keys.

pylink looks at the keys during a calibration, but also during a file transfer and an abort. The process
dies if no object is there to answer, or if an exception escapes from it. So one object is put in place
for the whole life of a link, and it passes the calls on only while the calibration screens are up.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from experiment.rig.signals import is_interrupted

# Each hook, and what it answers while no screens are up.
_IDLE_ANSWERS: dict[str, Any] = {
    "get_input_key": [],
    "get_mouse_state": ((0, 0), 0),
    "setup_image_display": 1,
    **dict.fromkeys(
        (
            *("setup_cal_display", "clear_cal_display", "exit_cal_display", "record_abort_hide"),
            *("draw_cal_target", "erase_cal_target", "play_beep", "alert_printf"),
            *("image_title", "draw_image_line", "set_image_palette", "exit_image_display"),
            *("__updateimgsize__", "draw_line", "draw_lozenge"),  # These are for the camera's cross hairs.
        )
    ),
}


class Hooks:
    """Answers pylink's calls. `fault` holds the exception that the calibration screens raised, if they raised one."""

    def __init__(self, pylink: Any) -> None:
        self.fault: BaseException | None = None
        self._screens: Any = None
        self._on_beep: Callable[[int], None] | None = None
        self._leave: Callable[[], None] | None = None
        display = pylink.EyeLinkCustomDisplay()
        for name in _IDLE_ANSWERS:
            setattr(display, name, functools.partial(self._call, name))
        pylink.closeGraphics()  # An earlier link's hooks make way here, and nowhere else.
        pylink.openGraphicsEx(display)

    @contextlib.contextmanager
    def showing(
        self, screens: Any, *, on_beep: Callable[[int], None], leave: Callable[[], None]
    ) -> Iterator[None]:
        """Pass every call on to `screens`. `leave` ends the set-up, after Ctrl-C or a fault."""
        self._screens, self._on_beep, self._leave, self.fault = screens, on_beep, leave, None
        try:
            yield
        finally:
            self._screens = self._on_beep = self._leave = None

    def _call(self, name: str, *arguments: Any) -> Any:
        try:
            if name == "play_beep" and self._on_beep:
                self._on_beep(*arguments)
            if name == "get_input_key" and self._leave and (self.fault or is_interrupted()):
                self._leave()
            elif self._screens and not self.fault:
                return getattr(self._screens, name)(*arguments)
        except BaseException as error:  # PsychoPy's own errors are not Exceptions.
            self.fault = self.fault or error
        return _IDLE_ANSWERS[name]
