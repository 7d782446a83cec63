"""Prepares a partner's picture, so that it gives as much light as a drawn avatar. Light changes the pupil."""

import io

import numpy as np
from PIL import Image, ImageOps

from stimuli import palette
from stimuli.elements import AVATAR_PX, Avatar
from stimuli.layout import DESIGN_HEIGHT_PX, DESIGN_WIDTH_PX, Layout
from stimuli.painter import paint

_TOLERANCE = 0.01


def portrait(picture: Image.Image, grey: int) -> bytes | None:
    """Give the picture's middle square as a PNG, matched in luminance. Gives None if too much of it is black."""
    upright = ImageOps.exif_transpose(picture)
    if upright.mode.startswith("I"):  # Pillow would clip 16-bit greys to white.
        upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
    square = ImageOps.fit(upright.convert("RGBA"), (AVATAR_PX, AVATAR_PX), Image.Resampling.LANCZOS)
    image = Image.alpha_composite(Image.new("RGBA", square.size, (grey,) * 3), square).convert("RGB")
    drawn = paint(Avatar(0, 0, AVATAR_PX, palette.BLUE), Layout(DESIGN_WIDTH_PX, DESIGN_HEIGHT_PX)).image
    disc = drawn.getchannel("A").point(lambda alpha: 255 * (alpha == 255))
    target = mean_luminance(drawn, disc)
    low, high = -1.0, 1.0
    for _ in range(14):
        matched = _brightened(image, step := (low + high) / 2)
        error = mean_luminance(matched, disc) / target - 1
        low, high = (step, high) if error < 0 else (low, step)
    if abs(error) > _TOLERANCE:
        return None
    matched.save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def mean_luminance(image: Image.Image, mask: Image.Image) -> float:
    counts = np.reshape(image.convert("RGB").histogram(mask), (3, 256))
    pure = [[(level, 0, 0), (0, level, 0), (0, 0, level)] for level in range(256)]
    light = np.array([[palette.luminance(colour) for colour in colours] for colours in pure]).T
    return float((counts * light).sum() / counts[0].sum())


def _brightened(image: Image.Image, step: float) -> Image.Image:
    """From -1 to 0 the picture is dimmed. From 0 to 1 its middle tones are lifted, so that nothing is clipped."""
    levels = np.arange(256) / 255
    curve = levels * (1 + step) if step < 0 else levels ** (1 - 0.9 * step)
    return image.point(np.round(255 * curve).astype(int).tolist() * 3)
