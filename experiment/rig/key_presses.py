"""Turns the keys that PsychoPy reports into presses on the rig's clock, each given once."""

from collections.abc import Sequence
from typing import Any

from experiment.rig.protocols import KeyPress

_REPORTED_WITHIN_S = 0.25


class PressReader:
    """PsychoPy reports a key when it goes down, and again, as the same object, when it comes up.

    Its stamps can be on the computer's wall clock, which may be stepped, so they cannot tell old from new.
    """

    def __init__(self, now: float) -> None:
        self._held: list[Any] = []
        self._last_read = now

    def read(
        self, down: Sequence[Any], released: Sequence[Any], *, now: float, to_local: float
    ) -> list[KeyPress]:
        """`to_local` is what to add to a key's stamp to put it on the rig's clock."""
        earliest, self._last_read = self._last_read - _REPORTED_WITHIN_S, now
        held = {id(key) for key in self._held}
        self._held = [key for key in (*self._held, *down) if all(key is not other for other in released)]
        presses = []
        for key in (*down, *released):
            if id(key) not in held:
                held.add(id(key))  # One that came up between the two reports is in both.
                time = key.tDown + to_local
                # A stamp from outside this interval was made before a step of the clock.
                is_possible = earliest <= time <= now + _REPORTED_WITHIN_S
                presses.append(KeyPress(key.name.removeprefix("num_"), time if is_possible else now))
        return sorted(presses, key=lambda press: press.time)
