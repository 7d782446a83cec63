"""A piece of advice for the operator: what is the matter, and what to do about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

# The most pressing comes first. A step is a normal part of a session, and a note needs nothing to be done.
Level = Literal["urgent", "warning", "step", "note"]


@dataclass(frozen=True)
class Advice:
    """`rule` names the rule that gave it. `command` is for the terminal, and `keys` are those of a waiting menu."""

    rule: str
    level: Level
    matter: str
    action: str = ""
    command: str = ""
    keys: Mapping[str, str] = field(default_factory=dict)

    @property
    def rank(self) -> int:
        return get_args(Level).index(self.level)
