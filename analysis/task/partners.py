"""A game's partners, and the courses that their return rates can follow."""

import unicodedata
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, field_validator, model_serializer, model_validator

from analysis.common.documents import Strict

MIN_PARTNERS, MAX_PARTNERS = 2, 4
MAX_NAME_LENGTH = 16
TRAJECTORIES = ("trustworthy", "neutral", "untrustworthy")  # The paper's.
_ALSO_IN_NAMES = (
    " _-.'\u2019\u00b7\u30fb\u200c\u200d"  # The last two are part of spelling in Persian and Hindi.
)


def _checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    is_plain = all(unicodedata.category(one)[0] in "LMN" or one in _ALSO_IN_NAMES for one in name)
    if not (name[:1].isalpha() and is_plain and len(name) <= MAX_NAME_LENGTH):
        raise ValueError(
            f"'{name[:40]}' cannot be a name. Begin with a letter, and use up to {MAX_NAME_LENGTH} letters "
            "of any script, digits, spaces and - _ . '"
        )
    return name


# The name of a partner, a trajectory or a condition.
Name = Annotated[str, AfterValidator(_checked_name)]


class Partner(Strict):
    """One partner. In a config, a name alone stands for a partner with nothing else set."""

    name: Name
    trajectory: Name | None = None  # None if the partner gets one at random.
    colour: str | None = None
    picture: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @field_validator("colour", "picture")
    @classmethod
    def _is_filled(cls, value: str | None) -> str | None:
        if value == "":
            raise ValueError(
                'is empty. Fill it in or remove it. A colour such as "#cc3366" needs its quotes.'
            )
        return value

    @model_serializer
    def _as_in_a_config(self) -> str | dict[str, str]:
        given = {key: value for key, value in self if value is not None}
        return given if len(given) > 1 else self.name


class Trajectories(Strict):
    """The mean return rate in each round, in %, by the trajectory's name. A study can add its own."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[Name, tuple[float, ...]] = Field(init=False)

    trustworthy: tuple[float, ...]
    neutral: tuple[float, ...]
    untrustworthy: tuple[float, ...]
