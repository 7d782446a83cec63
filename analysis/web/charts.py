"""Charts as plain data. `assets/charts.js` draws them in the browser, with Chart.js."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

# These colours suit colour-blind readers. The partners' are those of their discs, darkened for white paper.
INK, GREY, BLUE, GREEN = "#22303c", "#8793a0", "#0072b2", "#009e73"
AMBER, RED, PURPLE = "#e69f00", "#d55e00", "#a8489a"
PARTNER_COLOURS = (BLUE, "#b8a000", RED, PURPLE)

Points = Sequence[tuple[float, float | None]]


@dataclass(frozen=True)
class Line:
    """A point whose y is None breaks the line. Lines with a label are in the legend, once for each label."""

    points: Points
    colour: str
    label: str = ""
    style: Literal["line", "dashed", "dots", "line_and_dots", "crosses"] = "line"
    width: float = 2
    faint: bool = False


@dataclass(frozen=True)
class Guide:
    """A dashed line across the chart, such as a limit."""

    y: float
    label: str = ""


@dataclass(frozen=True)
class Band:
    """A shaded stretch of the x axis. Its label is in the legend."""

    start: float
    end: float
    colour: str
    label: str = ""


@dataclass(frozen=True)
class Divider:
    """An upright line where something begins, with its name above the chart."""

    x: float
    label: str


@dataclass(frozen=True)
class Chart:
    """The axes span `x_span` and `y_span`, and grow to hold the data unless `fixed` names them.

    The title tells a page's charts apart, so no two may share one. Charts with `dividers` are made to stand
    above each other: their guides are named in the margin, and only one with an `x_label` numbers its x axis.
    """

    title: str
    x_label: str
    lines: Sequence[Line]
    x_span: tuple[float, float]
    y_span: tuple[float, float]
    guides: Sequence[Guide] = ()
    bands: Sequence[Band] = ()
    dividers: Sequence[Divider] = ()
    fixed: Literal["", "x", "y", "xy"] = ""
    y_grows_down: bool = False

    def as_json(self) -> str:
        return json.dumps(self, default=vars, allow_nan=False, separators=(",", ":"))
