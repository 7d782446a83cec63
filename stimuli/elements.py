"""A screen as plain data, in the design's coordinates."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from stimuli.palette import Colour

AVATAR_PX = 180

# What an element is to someone who looks at the screen. Decoration has none.
Role = Literal["", "cross", "button", "partner", "message", "stake", "bar", "label", "outcome"]


@dataclass(frozen=True)
class Text:
    """Centred on (x, y). With a `box`, it wraps to that width, and shrinks if it would be too tall.

    `digits` are the places in the text that may change while nothing else moves. `right_to_left` is the direction
    of a paragraph whose own letters do not settle it. Text that runs that way is aligned right in place of left.
    """

    text: str
    x: float
    y: float
    size: float
    colour: Colour
    face: Literal["regular", "bold", "fixed"] = "regular"
    box: tuple[float, float] | None = None
    align: Literal["center", "left"] = "center"
    role: Role = ""
    digits: tuple[int, ...] = ()
    right_to_left: bool = False


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    fill: Colour
    outline: Colour | None = None
    radius: float = 0
    role: Role = ""


@dataclass(frozen=True)
class Avatar:
    x: float
    y: float
    diameter: float
    fill: Colour | bytes  # The colour behind a silhouette, or a picture as a PNG.
    role: Role = "partner"


Element = Text | Box | Avatar


def scaled(element: Element, scale: float, *, down: float) -> Element:
    """The element as it is in a copy of its screen at this scale, centred `down` from the middle."""
    x, y = scale * element.x, scale * element.y + down
    match element:
        case Text():
            box = element.box and (scale * element.box[0], scale * element.box[1])
            return replace(element, x=x, y=y, size=scale * element.size, box=box)
        case Box():
            width, height = scale * element.width, scale * element.height
            return replace(element, x=x, y=y, width=width, height=height, radius=scale * element.radius)
    return replace(element, x=x, y=y, diameter=scale * element.diameter)


@dataclass(frozen=True)
class Screen:
    """A whole screen. `shows` restates what can be read off it, for the simulated participant."""

    name: str
    elements: tuple[Element, ...]
    shows: Mapping[str, Any] = field(default_factory=dict)

    def find(self, role: Role) -> list[Element]:
        """The elements that have this role, from left to right."""
        return sorted((element for element in self.elements if element.role == role), key=lambda one: one.x)
