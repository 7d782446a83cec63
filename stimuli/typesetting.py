"""Turns a text into lines of glyphs, in any script and direction. Lengths are in ems unless they say pixels."""

import functools
import itertools
import math
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import uharfbuzz
from bidi import algorithm as bidi
from fontTools.unicodedata import script as script_of

from stimuli.elements import Text
from stimuli.fonts import Font, font_for

_LINE_SPACING = 1.4
_SHRINK_STEP = 0.93
_SMALLEST_PX = 6
# python-bidi drops or refuses these invisible characters, and each must keep its place for the shaper.
_INVISIBLE_CLASSES = ("BN", "B", "S", "LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI", "")
_TAKES_NEIGHBOURS_DIRECTION = "\N{COMBINING GRAVE ACCENT}"
_NEVER_BEGINS_A_LINE = "、。，．！？：；）」』"


class Glyph(NamedTuple):
    font: Font
    number: int  # 0 if no font has the character.
    place: int  # Of its first character, in the whole text.
    x: float
    y: float
    advance: float


class Line(NamedTuple):
    glyphs: tuple[Glyph, ...]
    width: float
    is_right_to_left: bool


class Block(NamedTuple):
    lines: list[Line]
    size_px: int
    line_height_px: int

    @property
    def width_px(self) -> float:
        return self.size_px * max(line.width for line in self.lines)


class _Letter(NamedTuple):
    character: str
    place: int
    level: int  # Odd where the text runs from right to left.
    script: str
    font: Font


@functools.lru_cache(maxsize=512)
def typeset(text: Text, font_file: str = "", scale: float = 1) -> Block:
    """Wrap the text to its box, and shrink it until it fits there.

    The characters at `text.digits` are laid out as zeros, so nothing else can move when they change.
    """
    box_width, box_height = (side * scale for side in text.box or (math.inf, math.inf))
    paragraphs, size = list(_paragraphs(text, font_file)), text.size * scale
    while True:
        size_px, line_height = max(round(size), 1), math.ceil(size * _LINE_SPACING)
        rows = [
            (row, is_right_to_left)
            for letters, advances, is_right_to_left in paragraphs
            for row in _wrapped(letters, advances, box_width / size_px)
        ]
        if len(rows) * line_height <= box_height or size < _SMALLEST_PX:
            return Block([_line(*row, text) for row in rows], size_px, line_height)
        size *= _SHRINK_STEP


def missing_characters(text: Text, font_file: str = "") -> str:
    """The characters that no font has, which would be drawn as boxes."""
    glyphs = (glyph for line in typeset(text, font_file).lines for glyph in line.glyphs)
    return "".join(dict.fromkeys(text.text[glyph.place] for glyph in glyphs if not glyph.number))


def runs_right_to_left(words: str, *, if_mixed: bool = False) -> bool:
    """Whether the words are in a script such as Hebrew. With both directions or neither, `if_mixed` decides."""
    classes = {unicodedata.bidirectional(character) for character in words if character.isalpha()}
    has_leftward, has_rightward = bool(classes & {"R", "AL"}), "L" in classes
    return if_mixed if has_leftward == has_rightward else has_leftward


def _paragraphs(text: Text, font_file: str) -> Iterator[tuple[list[_Letter], dict[int, float], bool]]:
    """Each paragraph's letters, the room that each takes by its place, and its direction."""
    laid_out = "".join("0" if place in text.digits else one for place, one in enumerate(text.text))
    start = len(laid_out) - len(laid_out.lstrip("\n"))
    for words in laid_out.strip("\n").replace("\t", " ").split("\n"):
        is_right_to_left = runs_right_to_left(words, if_mixed=text.right_to_left)
        letters: list[_Letter] = []
        for place, (character, level) in enumerate(
            zip(words, _levels(words, is_right_to_left), strict=True), start
        ):
            script = script_of(character)
            if letters and script == "Zinh":  # An accent or a joiner is shaped together with its letter.
                script, font = letters[-1].script, letters[-1].font
            else:
                font = font_for(character, script, text.face, font_file)
            if letters and script == "Zyyy" and font is letters[-1].font:
                script = letters[-1].script
            letters.append(_Letter(character, place, level, script, font))
        advances: dict[int, float] = {}
        for glyph in (glyph for run in _runs(letters) for glyph in _shaped(run)):
            advances[glyph.place] = advances.get(glyph.place, 0) + glyph.advance
        yield letters, advances, is_right_to_left
        start += len(words) + 1


def _levels(words: str, is_right_to_left: bool) -> list[int]:
    """Each character's level by Unicode's bidirectional algorithm."""
    if not is_right_to_left and {"R", "AL", "AN"}.isdisjoint(map(unicodedata.bidirectional, words)):
        return [0] * len(words)
    state = bidi.get_empty_storage()
    state["base_level"], state["base_dir"] = (1, "R") if is_right_to_left else (0, "L")
    visible = "".join(
        _TAKES_NEIGHBOURS_DIRECTION if unicodedata.bidirectional(one) in _INVISIBLE_CLASSES else one
        for one in words
    )
    bidi.get_embedding_levels(visible, state)
    bidi.explicit_embed_and_overrides(state, False)
    bidi.resolve_weak_types(state, False)
    bidi.resolve_neutral_types(state, False)
    bidi.resolve_implicit_levels(state, False)
    return [character["level"] for character in state["chars"]]


def _runs(letters: Sequence[_Letter]) -> list[tuple[_Letter, ...]]:
    return [
        tuple(run) for _, run in itertools.groupby(letters, lambda one: (one.level, one.script, one.font))
    ]


def _shaped(run: Sequence[_Letter]) -> Iterator[Glyph]:
    """The glyphs from left to right. `x` and `y` are how far each lies from the pen."""
    buffer, font = uharfbuzz.Buffer(), run[0].font
    buffer.add_codepoints([ord(letter.character) for letter in run])
    buffer.direction, buffer.language = "rtl" if run[0].level % 2 else "ltr", "und"
    buffer.guess_segment_properties()
    uharfbuzz.shape(font.shaper, buffer)
    for glyph, at in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        lengths = (length / font.units_per_em for length in (at.x_offset, -at.y_offset, at.x_advance))
        yield Glyph(font, glyph.codepoint, run[glyph.cluster].place, *lengths)


def _wrapped(letters: list[_Letter], advances: dict[int, float], width: float) -> Iterator[list[_Letter]]:
    """Break after a space or a Chinese or Japanese character, or else between any two letters."""
    start, last_break, used = 0, 0, 0.0
    for index, letter in enumerate(letters):
        if letter.place not in advances:  # It is part of the glyph before it.
            continue
        before = letters[index - 1].character if index else "a"
        is_wide = (
            unicodedata.east_asian_width(before) in "WF" and letter.character not in _NEVER_BEGINS_A_LINE
        )
        if before in " \N{ZERO WIDTH SPACE}" or is_wide:
            last_break = index
        used += advances[letter.place]
        if used > width and letter.character != " " and index > start:
            end = last_break if last_break > start else index
            yield letters[start : end - (letters[end - 1].character == " ")]
            start, used = end, sum(advances.get(one.place, 0) for one in letters[end : index + 1])
    yield letters[start:]


def _line(letters: list[_Letter], is_right_to_left: bool, text: Text) -> Line:
    runs = _runs(letters)
    for level in range(max((run[0].level for run in runs), default=0), 0, -1):
        stretches = itertools.groupby(runs, lambda run: run[0].level >= level)  # noqa: B023
        runs = [run for is_turned, some in stretches for run in list(some)[:: -1 if is_turned else 1]]
    glyphs, pen = [], 0.0
    for glyph in (glyph for run in runs for glyph in _shaped(run)):
        number = glyph.font.glyph_of(text.text[glyph.place]) if glyph.place in text.digits else glyph.number
        glyphs.append(glyph._replace(number=number, x=pen + glyph.x))
        pen += glyph.advance
    return Line(tuple(glyphs), pen, is_right_to_left)
