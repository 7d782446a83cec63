"""The screens around the trials: reading, answering, typing and the operator's menus."""

from collections.abc import Mapping, Sequence

from stimuli import palette
from stimuli.elements import Box, Element, Screen, Text, scaled
from stimuli.layout import DESIGN_HEIGHT_PX, DESIGN_WIDTH_PX
from stimuli.screens import Backdrop

_WIDTH = 960
_PICTURE_SCALE, _PICTURE_Y = 0.48, -135


def reading(look: Backdrop, name: str, title: str, body: str, hint: str) -> Screen:
    is_short = len(body) < 160 and "\n\n" not in body
    text = Text(body, 0, 20, 30, look.ink, box=(_WIDTH, 660), align="center" if is_short else "left")
    return look.screen(name, _title(look, title, -130 if is_short else -380), text, look.hint(hint))


def illustrated(look: Backdrop, name: str, title: str, body: str, hint: str, picture: Screen) -> Screen:
    """A page with a small copy of a real screen above its text."""
    frame = Box(0, 0, DESIGN_WIDTH_PX, DESIGN_HEIGHT_PX, palette.near(look.grey, 0), look.ink)
    copy = (scaled(element, _PICTURE_SCALE, down=_PICTURE_Y) for element in (frame, *picture.elements))
    text = Text(body, 0, 260, 27, look.ink, box=(1100, 275), align="left")
    return look.screen(name, _title(look, title, -425), *copy, text, look.hint(hint))


def rest(look: Backdrop, title: str, body: str, progress: str, share_done: float, hint: str) -> Screen:
    width = 600
    done = Box((share_done - 1) * width / 2, 230, share_done * width, 22, look.ink)
    meter = (
        Text(progress, 0, 180, 28, look.ink, box=(_WIDTH, 50)),
        Box(0, 230, width, 22, palette.near(look.grey, 16), look.ink),
        done,
    )
    text = Text(body, 0, 0, 30, look.ink, box=(_WIDTH, 280))
    return look.screen("break", _title(look, title, -190), text, *meter, look.hint(hint))


def question(
    look: Backdrop, name: str, title: str, text: str, options: Sequence[str], picked: str, hint: str
) -> Screen:
    """The options are numbered from 1, and `picked` is the number of the one that is lit."""
    rows = _rows(look, {str(number): option for number, option in enumerate(options, start=1)}, picked)
    return look.screen(name, _title(look, title), _lead(look, text), *rows, look.hint(hint))


def typing(
    look: Backdrop, name: str, title: str, text: str, typed: str, hint: str, fault: str = ""
) -> Screen:
    """A field for a few characters. `fault` says why the last entry was not taken."""
    field = Box(0, 0, 340, 84, palette.near(look.grey, 36), look.ink, radius=10)
    entry = Text(typed + "_", 0, 0, 44, look.ink, "fixed", box=(330, 84))
    remark = (Text(fault, 0, 110, 28, look.ink, "bold", box=(_WIDTH, 100), role="message"),) if fault else ()
    return look.screen(name, _title(look, title), _lead(look, text), field, entry, *remark, look.hint(hint))


def writing(
    look: Backdrop, name: str, title: str, text: str, typed: str, hint: str, fault: str = ""
) -> Screen:
    """A field for a few sentences."""
    field = Box(0, 110, _WIDTH + 40, 400, palette.near(look.grey, 36), look.ink, radius=10)
    entry = Text(typed + "_", 0, 110, 28, look.ink, box=(_WIDTH, 380), align="left")
    remark = (Text(fault, 0, 350, 28, look.ink, "bold", box=(_WIDTH, 70), role="message"),) if fault else ()
    return look.screen(name, _title(look, title), _lead(look, text), field, entry, *remark, look.hint(hint))


def menu(look: Backdrop, name: str, title: str, text: str, choices: Mapping[str, str], hint: str) -> Screen:
    rows = _rows(look, {key.upper(): label for key, label in choices.items()}, picked="")
    return look.screen(name, _title(look, title), _lead(look, text), *rows, look.hint(hint))


def _title(look: Backdrop, title: str, y: float = -380) -> Text:
    return Text(title, 0, y, 42, look.ink, "bold", box=(1150, 70))


def _lead(look: Backdrop, text: str) -> Text:
    return Text(text, 0, -220, 30, look.ink, box=(_WIDTH, 230))


def _rows(look: Backdrop, labels: Mapping[str, str], picked: str) -> list[Element]:
    step, side = min(84, 450 // len(labels)), -1 if look.right_to_left else 1
    elements: list[Element] = []
    for index, (key, label) in enumerate(labels.items()):
        y = -50 + index * step
        fill, ink = (palette.near(look.grey, 16), look.ink) if key != picked else ((205,) * 3, palette.BLACK)
        elements += [
            Box(0, y, 860, step - 12, fill, ink if key == picked else None, radius=10),
            Text(key, -385 * side, y, 28, ink, "bold"),
            Text(label, 35 * side, y, 28, ink, box=(750, step - 12), align="left"),
        ]
    return elements
