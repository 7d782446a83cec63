"""Turns the events that psychtoolbox reports into presses, named by the computer's keyboard layout."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

from experiment.rig.protocols import KeyPress

_REPORTED_WITHIN_S = 0.25
_OTHER_NAMES = {"enter": "return"}  # The number pad's key counts as the main one.
# The keys that PsychoPy's tables lack or name wrongly, by system and code.
MISNAMED_KEYS = {"win32": {161: "rshift"}, "darwin": {57: "capslock", 73: "insert", 228: "rctrl"}}


class PressReader:
    """`names` gives, by its code, each key's name on an American keyboard."""

    def __init__(self, names: Mapping[int, str], now: float) -> None:
        self._names = names
        self._last_read = now

    def read(self, events: Iterable[Mapping[str, Any]], *, now: float, to_local: float) -> list[KeyPress]:
        """`to_local` is what to add to a key's stamp to put it on the rig's clock."""
        earliest, self._last_read = self._last_read - _REPORTED_WITHIN_S, now
        presses = []
        for event in events:
            if event["Pressed"]:
                time = event["Time"] + to_local
                # The stamps can be on the wall clock. One from outside this interval was made before it was stepped.
                is_possible = earliest <= time <= now + _REPORTED_WITHIN_S
                character = _character(int(event["CookedKey"]))
                name = self._name(int(event["Keycode"]), character)
                presses.append(KeyPress(name, time if is_possible else now, character))
        return sorted(presses, key=lambda press: press.time)

    def _name(self, code: int, character: str) -> str:
        """A key is named by the letter or digit that it types, and otherwise by its place.

        So a French keyboard's digits need no Shift, and F and J can be pressed with a Hebrew or Russian layout.
        """
        if character.isascii() and character.isalnum():
            return character.lower()
        name = self._names.get(code, "unknown").removeprefix("num_")
        return _OTHER_NAMES.get(name, name)


def _character(code: int) -> str:
    """What the key types. psychtoolbox gives a byte in the system's code page on Windows, and Unicode elsewhere."""
    if code <= 0:
        return ""
    character = bytes([code & 0xFF]).decode("mbcs", "ignore") if sys.platform == "win32" else chr(code)
    return character if character.isprintable() else ""
