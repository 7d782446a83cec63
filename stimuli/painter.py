"""Paints elements into pictures, so that they look the same, pixel for pixel, on every system."""

import io
import math
from typing import NamedTuple

from PIL import Image, ImageChops, ImageDraw

from stimuli.elements import Box, Element, Text
from stimuli.layout import Layout
from stimuli.palette import Colour
from stimuli.typesetting import typeset

_OVERSAMPLING = 4
_BASELINE_BELOW_MIDDLE = 0.346  # Of the font's size.
_SILHOUETTE = (52, 54, 62)


class Sprite(NamedTuple):
    image: Image.Image
    left: int
    top: int


def paint(element: Element, layout: Layout, font_file: str = "") -> Sprite:
    """Paint one element, and say where it goes.

    `font_file` is the lab's own font. The built-in one draws whatever that lacks.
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
    elif isinstance(element.fill, bytes):
        _portrait(element.fill, image, bounds)
    else:
        _avatar(element.fill, image, bounds)
    return Sprite(image.reduce(_OVERSAMPLING), left, top)


def _portrait(png: bytes, image: Image.Image, bounds: tuple[int, int, int, int]) -> None:
    left, top, right, bottom = bounds
    disc = Image.new("L", image.size)
    ImageDraw.Draw(disc).ellipse(bounds, 255)
    # Whole pixels are repeated, so that reducing the image gives back the picture that was matched.
    picture = Image.open(io.BytesIO(png)).resize(
        (right - left + 1, bottom - top + 1), Image.Resampling.NEAREST
    )
    image.paste(picture, (left, top))
    image.putalpha(disc)


def _avatar(colour: Colour, image: Image.Image, bounds: tuple[int, int, int, int]) -> None:
    """One head and shoulders on a coloured disc: the partners differ in hue alone."""
    left, top, right, _ = bounds

    def part(*shares: float) -> list[float]:
        return [
            origin + share * (right - left) for origin, share in zip((left, top) * 2, shares, strict=True)
        ]

    draw = ImageDraw.Draw(image)
    draw.ellipse(bounds, colour)
    disc = image.getchannel("A")
    draw.ellipse(part(0.335, 0.2, 0.665, 0.55), _SILHOUETTE)
    draw.ellipse(part(0.19, 0.6, 0.81, 1.25), _SILHOUETTE)
    draw.ellipse(bounds, outline=colour, width=round(0.04 * (right - left)))
    image.putalpha(ImageChops.darker(image.getchannel("A"), disc))


def _text(text: Text, layout: Layout, font_file: str) -> Sprite:
    block = typeset(text, font_file, layout.scale)
    size, is_centred = block.size_px, text.align == "center"
    # Sized by advance and not by ink, so that the line stays put when its digits change.
    width = math.ceil(block.width_px if is_centred or not text.box else text.box[0] * layout.scale) + 4
    height = len(block.lines) * block.line_height_px
    placed = []
    for index, line in enumerate(block.lines):
        spare = width - size * line.width
        start = round(spare / 2 if is_centred else spare - 2 if line.is_right_to_left else 2)
        baseline = (index + 0.5) * block.line_height_px + _BASELINE_BELOW_MIDDLE * size
        for glyph in line.glyphs:
            x, quarters = divmod(round(4 * (start + size * glyph.x)), 4)
            ink = glyph.font.ink(glyph.number, size, quarters / 4)
            placed.append((ink.coverage, x + ink.left, round(baseline + size * glyph.y) + ink.top))
    # The marks of some scripts reach out of their line.
    left, top = min([0, *(x for _, x, _ in placed)]), min([0, *(y for _, _, y in placed)])
    right = max([width, *(x + picture.width for picture, x, _ in placed)])
    bottom = max([height, *(y + picture.height for picture, _, y in placed)])
    coverage = Image.new("L", (right - left, bottom - top))
    for picture, x, y in placed:
        coverage.paste(255, (x - left, y - top), picture)
    image = Image.new("RGBA", coverage.size, text.colour)
    image.putalpha(coverage)
    x_px, y_px = layout.to_pixels(text.x, text.y)
    return Sprite(image, round(x_px - width / 2) + left, round(y_px - height / 2) + top)
