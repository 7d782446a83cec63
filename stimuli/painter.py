"""Paints elements into pictures, so that they look the same, pixel for pixel, on every system."""

import functools
import math
from importlib.resources import files
from typing import NamedTuple

from PIL import Image, ImageChops, ImageDraw, ImageFont

from stimuli.elements import Avatar, Box, Element, Text
from stimuli.layout import Layout

_FACES = {"regular": "DejaVuSans.ttf", "bold": "DejaVuSans-Bold.ttf", "fixed": "DejaVuSansMono.ttf"}
_OVERSAMPLING = 4
_LINE_SPACING = 1.4
_SILHOUETTE = (52, 54, 62)


class Sprite(NamedTuple):
    image: Image.Image
    left: int
    top: int


def paint(element: Element, layout: Layout, font_file: str = "") -> Sprite:
    """Paint one element, and say where it goes.

    `font_file` replaces the built-in font, except for fixed-width text.
    """
    if isinstance(element, Text):
        return _text(element, layout, font_file)
    size = (element.width, element.height) if isinstance(element, Box) else (element.diameter,) * 2
    edges = layout.edges(element.x, element.y, *size)
    left, top = math.floor(edges[0]), math.floor(edges[1])
    canvas = ((math.ceil(edges[2]) - left) * _OVERSAMPLING, (math.ceil(edges[3]) - top) * _OVERSAMPLING)
    x0, y0, x1, y1 = (
        round((edge - origin) * _OVERSAMPLING) for edge, origin in zip(edges, (left, top) * 2, strict=True)
    )
    bounds = (x0, y0, max(x0, x1 - 1), max(y0, y1 - 1))
    image = Image.new("RGBA", canvas)
    if isinstance(element, Box):
        zoom = layout.scale * _OVERSAMPLING
        ImageDraw.Draw(image).rounded_rectangle(
            bounds, element.radius * zoom, element.fill, element.outline, round(2 * zoom)
        )
    else:
        _avatar(element, image, bounds)
    return Sprite(image.reduce(_OVERSAMPLING), left, top)


def _avatar(avatar: Avatar, image: Image.Image, bounds: tuple[int, int, int, int]) -> None:
    """One head and shoulders on a coloured disc: the partners differ in hue alone."""
    left, top, right, _ = bounds

    def part(*shares: float) -> list[float]:
        return [
            origin + share * (right - left) for origin, share in zip((left, top) * 2, shares, strict=True)
        ]

    draw = ImageDraw.Draw(image)
    draw.ellipse(bounds, avatar.colour)
    disc = image.getchannel("A")
    draw.ellipse(part(0.335, 0.2, 0.665, 0.55), _SILHOUETTE)
    draw.ellipse(part(0.19, 0.6, 0.81, 1.25), _SILHOUETTE)
    draw.ellipse(bounds, outline=avatar.colour, width=round(0.04 * (right - left)))
    image.putalpha(ImageChops.darker(image.getchannel("A"), disc))


def _text(text: Text, layout: Layout, font_file: str) -> Sprite:
    box_width, box_height = (side * layout.scale for side in text.box or (math.inf, math.inf))
    size = text.size * layout.scale
    while True:
        font = _font(text.face, max(round(size), 1), font_file)
        lines = _wrapped(text.text, font, box_width)
        line_height = math.ceil(size * _LINE_SPACING)
        if len(lines) * line_height <= box_height or size < 6:
            break
        size *= 0.93
    # Sized by advance and not by ink, so that fixed-width text stays put when its digits change.
    width = math.ceil(box_width if text.align == "left" else max(map(font.getlength, lines))) + 4
    coverage = Image.new("L", (width, len(lines) * line_height))
    for index, line in enumerate(lines):
        x = 2 if text.align == "left" else round((width - font.getlength(line)) / 2)
        ImageDraw.Draw(coverage).text((x, round((index + 0.5) * line_height)), line, 255, font, anchor="lm")
    image = Image.new("RGBA", coverage.size, text.colour)
    image.putalpha(coverage)
    x_px, y_px = layout.to_pixels(text.x, text.y)
    return Sprite(image, round(x_px - image.width / 2), round(y_px - image.height / 2))


def _wrapped(text: str, font: ImageFont.FreeTypeFont, width: float) -> list[str]:
    lines: list[str] = []
    for paragraph in text.strip("\n").split("\n"):
        line = ""
        for character in paragraph:
            line += character
            if len(line) > 1 and font.getlength(line.rstrip()) > width:
                head, space, tail = line.rpartition(" ")
                # A script without spaces breaks between any two characters.
                lines.append(head if space else line[:-1])
                line = tail if space else line[-1]
        lines.append(line)
    return lines


@functools.lru_cache(maxsize=64)
def _font(face: str, size: int, font_file: str) -> ImageFont.FreeTypeFont:
    bundled = files("matplotlib") / "mpl-data" / "fonts" / "ttf" / _FACES[face]
    return ImageFont.truetype(font_file if font_file and face != "fixed" else str(bundled), size)
