"""Colours. Luminance is that of an sRGB monitor."""

Colour = tuple[int, int, int]

_WEIGHTS = (0.2126, 0.7152, 0.0722)
AVATAR_LUMINANCE = 0.45  # High enough for yellow not to look olive.

WHITE = (255, 255, 255)
BLACK = (16, 16, 18)
DOT_BLUE = (0, 70, 255)


def luminance(colour: Colour) -> float:
    return sum(weight * _linear(channel) for weight, channel in zip(_WEIGHTS, colour, strict=True))


def at_luminance(colour: Colour, target: float) -> Colour:
    """The colour darkened, or mixed with white, until it has this luminance."""
    given = luminance(colour)
    red, green, blue = (
        _encoded(light * target / given if given > target else 1 - (1 - light) * (1 - target) / (1 - given))
        for light in map(_linear, colour)
    )
    return red, green, blue


def ink_on(grey: int) -> Colour:
    """Choose dark ink wherever it can be read, because changing dark letters changes the screen's light least."""
    return BLACK if grey >= 100 else (200, 200, 200)


def near(grey: int, step: int) -> Colour:
    level = grey + step if 0 <= grey + step <= 255 else grey - step
    return level, level, level


def _linear(channel: int) -> float:
    value = channel / 255
    return value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4


def _encoded(light: float) -> int:
    return round(255 * (12.92 * light if light <= 0.0031308 else 1.055 * light ** (1 / 2.4) - 0.055))


BLUE, YELLOW, ORANGE, PURPLE, PRACTICE_GREEN = (
    at_luminance(colour, AVATAR_LUMINANCE)
    for colour in ((20, 140, 255), (255, 228, 0), (255, 140, 20), (230, 60, 255), (90, 200, 140))
)
PARTNER_COLOURS = {"blue": BLUE, "yellow": YELLOW, "orange": ORANGE, "purple": PURPLE}
