"""What the participant types, as the system hands it to the window."""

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
        self._last_heard = clock.now()

    def hear(self, text: str = "") -> None:
        """Call this for each key and each text that the window gets."""
        self._typed += text.replace("\n", ENTER)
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
