"""The keys that a study uses."""

from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from analysis.common.documents import Strict

PAUSE_KEY = "p"
RECALIBRATE_KEY = "c"  # At a break.
NAMED_KEYS = (
    *("space", "return", "tab", "left", "right", "up", "down", "home", "end", "pageup", "pagedown"),
    *("insert", "delete", "lshift", "rshift", "lctrl", "rctrl"),
)
_FUNCTION_KEYS = tuple(f"f{number}" for number in range(1, 13))


def _key(given: str) -> str:
    key = {"enter": "return", " ": "space"}.get(given.lower(), given.lower())
    if key == PAUSE_KEY:
        raise ValueError(f"cannot be {PAUSE_KEY}, which pauses. Choose another key.")
    if key not in NAMED_KEYS + _FUNCTION_KEYS and not (len(key) == 1 and key.isprintable()):
        raise ValueError(
            f"should be one character, such as f or 1, or one of {', '.join(NAMED_KEYS)} and f1 to f12, "
            f"but is {given[:40]!r}."
        )
    return key


Key = Annotated[str, AfterValidator(_key)]


class Keys(Strict):
    low_stake: Key
    high_stake: Key
    confirm: Key

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({self.low_stake, self.high_stake, self.confirm}) < 3:
            raise ValueError("low_stake, high_stake and confirm must differ from each other.")
        if self.confirm == RECALIBRATE_KEY:
            raise ValueError(f"confirm cannot be {RECALIBRATE_KEY}, which recalibrates at a break.")
        return self

    @property
    def answer(self) -> str:
        """The key that confirms a picked or typed answer. It cannot be one that could be part of the answer."""
        return "space" if len(self.confirm) == 1 else self.confirm
