"""A whole screen as a picture, with no window. It is painted by the same code as in a session."""

import base64
import functools
import io

from PIL import Image

from stimuli.elements import Element, Screen
from stimuli.layout import Layout
from stimuli.painter import paint


def screen_picture(screen: Screen, layout: Layout, grey: int, font_file: str = "") -> Image.Image:
    picture = Image.new("RGB", (layout.width_px, layout.height_px), (grey, grey, grey))
    for element in screen.elements:
        image, left, top = paint(element, layout, font_file)
        picture.paste(image, (left, top), image)
    return picture


def screen_svg(screen: Screen, layout: Layout, grey: int, font_file: str = "") -> str:
    """The screen as SVG elements, in the tracker's pixels. Its text is painted, so this needs no escaping."""
    ground = f'<rect width="{layout.width_px}" height="{layout.height_px}" fill="rgb({grey} {grey} {grey})"/>'
    return ground + "".join(_svg_image(element, layout, font_file) for element in screen.elements)


@functools.lru_cache(maxsize=256)
def _svg_image(element: Element, layout: Layout, font_file: str) -> str:
    image, left, top = paint(element, layout, font_file)
    image.save(file := io.BytesIO(), "PNG")
    address = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    return f'<image x="{left}" y="{top}" width="{image.width}" height="{image.height}" href="{address}"/>'
