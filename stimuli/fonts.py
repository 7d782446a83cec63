"""The fonts, and which of them draws each character.

HarfBuzz and FreeType come inside their Python packages, so no system needs a library of its own.
"""

import functools
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import freetype
import uharfbuzz
from PIL import Image

_BUILT_IN = {"regular": "DejaVuSans.ttf", "bold": "DejaVuSans-Bold.ttf", "fixed": "DejaVuSansMono.ttf"}
# Fixed-width letters suit these scripts. Zyyy holds what all scripts share, such as the digits.
_FIXED_WIDTH_SCRIPTS = ("Latn", "Grek", "Cyrl", "Zyyy")
_DRAWING = threading.Lock()  # FreeType draws every glyph of a font in the same place.


class UnreadableFont(OSError):
    pass


class Ink(NamedTuple):
    """A glyph's picture, and its top left corner from the pen's place on the baseline."""

    coverage: Image.Image
    left: int
    top: int


class Font:
    def __init__(self, path: Path) -> None:
        try:
            with path.open("rb") as file:  # FreeType cannot open every path on Windows by itself.
                self._outlines = freetype.Face(file)
            face = uharfbuzz.Face(path.read_bytes())
        except (OSError, freetype.FT_Exception) as error:
            raise UnreadableFont(str(error)) from None
        if not face.glyph_count or not self._outlines.is_scalable:
            raise UnreadableFont("it is not a TrueType or OpenType font")
        self.shaper, self.units_per_em = uharfbuzz.Font(face), face.upem

    def glyph_of(self, character: str) -> int:
        """The glyph's number in this font, or 0 if the font lacks the character."""
        return int(self.shaper.get_nominal_glyph(ord(character)) or 0)

    @functools.lru_cache(maxsize=8192)  # noqa: B019  A font lives as long as the program.
    def ink(self, glyph: int, size_px: int, shift_px: float) -> Ink:
        """Draw a glyph, moved right by a fraction of a pixel."""
        with _DRAWING:
            face = self._outlines
            face.set_pixel_sizes(0, size_px)
            face.set_transform(
                freetype.Matrix(1 << 16, 0, 0, 1 << 16), freetype.Vector(round(64 * shift_px), 0)
            )
            face.load_glyph(
                glyph, freetype.FT_LOAD_RENDER | freetype.FT_LOAD_TARGET_LIGHT | freetype.FT_LOAD_NO_BITMAP
            )
            slot, bitmap = face.glyph, face.glyph.bitmap
            coverage = Image.frombytes("L", (bitmap.pitch, bitmap.rows), bytes(bitmap.buffer))
            return Ink(coverage, slot.bitmap_left, -slot.bitmap_top)


@functools.lru_cache(maxsize=8192)
def font_for(character: str, script: str, face: str, font_file: str) -> Font:
    """The first font that has the character. The lab's own comes first, except in fixed-width text."""
    own = [_own_font(font_file)] if font_file else []
    proportional = [*own, _built_in("bold" if face == "bold" else "regular"), _built_in("regular")]
    is_fixed = face == "fixed" and script in _FIXED_WIDTH_SCRIPTS
    fonts = [_built_in("fixed"), *proportional] if is_fixed else proportional
    return next((font for font in fonts if font.glyph_of(character)), fonts[0])


@functools.cache
def _own_font(font_file: str) -> Font:
    return Font(Path(font_file))


@functools.cache
def _built_in(face: str) -> Font:
    package = find_spec("matplotlib")  # It has the fonts, and is too slow to import for them.
    assert package and package.origin
    return Font(Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / _BUILT_IN[face])
