"""What the participant types, as the system hands it to the window."""

import math
from collections.abc import Callable, Sequence

from experiment.rig.protocols import ENTER, Clock, KeyPress, Typing

_REACHES_WINDOW_WITHIN_S = 0.3


class WindowTyping(Typing):
    """Only the window gets accents, AltGr and input methods right on every system.

    It hears nothing without the focus, so a press that never reaches it is typed from the keyboard's own report.
    """

    def __init__(self, clock: Clock, take_in_events: Callable[[], object]) -> None:
        self._clock, self._take_in_events = clock, take_in_events
        self._typed = ""
        self._unheard: list[KeyPress] = []
        self._last_heard = -math.inf
        self._gives_text = False

    def hear(self, text: str = "") -> None:
        """Call this for each key and each text that the window gets.

        A key with no text may be an accent that waits for its letter. But on macOS, keys and text come from
        different views, so a window is believed only once it has given some text.
        """
        self._typed += text.replace("\n", ENTER)
        self._gives_text |= bool(text) and text.isprintable()
        if text or self._gives_text:
            self._last_heard = self._clock.now()

    def clear(self) -> None:
        self._take_in_events()
        self._typed, self._unheard = "", []

    def read(self, presses: Sequence[KeyPress]) -> str:
        overdue_before = self._clock.now() - _REACHES_WINDOW_WITHIN_S
        self._take_in_events()
        unheard = [
            press
            for press in (*self._unheard, *presses)
            if press.time > self._last_heard + _REACHES_WINDOW_WITHIN_S
        ]
        self._unheard = [press for press in unheard if press.time >= overdue_before]
        typed, self._typed = self._typed, ""
        return typed + super().read([press for press in unheard if press.time < overdue_before])
