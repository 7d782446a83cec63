"""Lays a figure's panels out under its heading, legend and stamp, and saves it as SVG."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from analysis.report.figures.captions import key_to_marks
from analysis.report.figures.style import AXIS_LABELS, GREY, SETTINGS, SHADE
from analysis.report.subsets import subset

Plot = Callable[[Axes, pd.DataFrame, str, str, str], None]

# Inches. Fixed margins draw several times faster than a layout engine.
_WIDTH, _NARROW_WIDTH, _PANEL_HEIGHT = 8.6, 6.2, 2.3
_LEFT, _RIGHT, _TOP, _BOTTOM, _ACROSS, _DOWN = 0.75, 0.15, 0.95, 0.55, 0.8, 0.85
_MOST_ACROSS = 3


@dataclass(frozen=True)
class Panel:
    """`plot` draws `y` against `x` from the rows of `table` that meet `where`, in the colours of `hue`.

    `shade` is a label and the condition of the values of `x` to shade. `level` is the column, or the value,
    at which a dotted line is drawn across. `caption` joins the figure's own if this panel is drawn.
    """

    plot: Plot
    table: str
    x: str
    y: str
    hue: str = ""
    where: str = ""
    title: str = ""
    shade: tuple[str, str] | None = None
    level: str | float | None = None
    caption: str = ""
    labels: tuple[str, str] | None = None  # Of the two axes, if they are not in `AXIS_LABELS`.

    def rows(self, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        if (rows := tables[self.table]).empty:
            return rows
        return subset(rows, self.where).dropna(subset=[self.x, self.y, *([self.hue] if self.hue else [])])


@dataclass(frozen=True)
class FigurePlan:
    """One figure. `id` is the paper's name for it, if it has one, and names its file.

    `caption` must hold whichever panels are drawn. With fewer than `min_people`, the figure would mean nothing.
    """

    id: str
    title: str
    caption: str
    panels: Sequence[Panel]
    min_people: int = 1

    @property
    def heading(self) -> str:
        return self.title if self.id.islower() else f"Figure {self.id}. {self.title}"


class DrawnFigure(NamedTuple):
    svg: str
    caption: str


def draw(chart: FigurePlan, tables: Mapping[str, pd.DataFrame], *, stamp: str) -> DrawnFigure | None:
    """Draw a figure as SVG text. Panels with no data are left out, and if none has any the result is None."""
    panels = [(panel, rows) for panel in chart.panels if len(rows := panel.rows(tables))]
    if not any(rows["participant"].nunique() >= chart.min_people for _, rows in panels):
        return None
    with matplotlib.rc_context(matplotlib.rcParamsDefault | SETTINGS):
        figure, grid = _lay_out(len(panels))
        for axes, (panel, rows) in zip(grid, panels, strict=True):
            _draw_panel(axes, panel, rows)
        _align_scales(grid, [panel for panel, _ in panels])
        _head(figure, chart, stamp, [panel.shade[0] for panel, _ in panels if panel.shade])
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    key = key_to_marks([(panel.plot, panel.hue, rows) for panel, rows in panels])
    sentences = [chart.caption, *dict.fromkeys(panel.caption for panel, _ in panels), key]
    return DrawnFigure(svg.getvalue(), " ".join(filter(None, sentences)))


def _lay_out(count: int) -> tuple[Figure, list[Axes]]:
    down = -(-count // _MOST_ACROSS)
    across = -(-count // down)
    width = _WIDTH if across > 1 else _NARROW_WIDTH
    height = _TOP + down * _PANEL_HEIGHT + (down - 1) * _DOWN + _BOTTOM
    panel_width = (width - _LEFT - _RIGHT - (across - 1) * _ACROSS) / across
    figure = Figure(figsize=(width, height))
    return figure, [
        figure.add_axes(
            (
                (_LEFT + column * (panel_width + _ACROSS)) / width,
                (_BOTTOM + (down - 1 - row) * (_PANEL_HEIGHT + _DOWN)) / height,
                panel_width / width,
                _PANEL_HEIGHT / height,
            )
        )
        for row, column in (divmod(index, across) for index in range(count))
    ]


def _draw_panel(axes: Axes, panel: Panel, rows: pd.DataFrame) -> None:
    axes.set(title=panel.title, xlabel=AXIS_LABELS.get(panel.x), ylabel=AXIS_LABELS.get(panel.y))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    panel.plot(axes, rows, panel.x, panel.y, panel.hue)
    if panel.labels:
        axes.set(xlabel=panel.labels[0], ylabel=panel.labels[1])
    if panel.shade:
        for place in subset(rows, panel.shade[1])[panel.x].unique():
            axes.axvspan(place - 0.5, place + 0.5, color=SHADE, linewidth=0.3, zorder=0)
    if panel.level is not None:
        for level in rows[panel.level].unique() if isinstance(panel.level, str) else [panel.level]:
            axes.axhline(level, color=GREY, linewidth=0.8, linestyle="dotted", zorder=0.5)


def _align_scales(grid: list[Axes], panels: list[Panel]) -> None:
    """Panels that show the same thing for different rows get the same scale."""
    kinds = [
        (panel.plot, panel.y) if panel.labels or panel.y in AXIS_LABELS else index
        for index, panel in enumerate(panels)
    ]
    for kind in kinds:
        alike = [axes for axes, other in zip(grid, kinds, strict=True) if other == kind]
        lows, highs = zip(*(axes.get_ylim() for axes in alike), strict=True)
        for axes in alike:
            axes.set_ylim(min(lows), max(highs))


def _head(figure: Figure, chart: FigurePlan, stamp: str, shades: list[str]) -> None:
    width, height = figure.get_size_inches()
    figure.text(0.1 / width, 1 - 0.22 / height, chart.heading, fontsize=10.5, weight="bold")
    if stamp:
        style = {"color": "#8A3B00", "weight": "bold", "fontsize": 7.5}
        figure.text(1 - _RIGHT / width, 1 - 0.39 / height, stamp, style, ha="right")
    keys = {str(line.get_label()): line for axes in reversed(figure.axes) for line in axes.lines}
    named = {label: line for label, line in keys.items() if not label.startswith("_")}
    if entries := named | {label: Patch(color=SHADE) for label in shades}:
        figure.legend(
            entries.values(),
            entries.keys(),
            loc="upper left",
            bbox_to_anchor=((_LEFT - 0.1) / width, 1 - 0.37 / height),
            ncols=len(entries),
            frameon=False,
            handlelength=2.6,
        )


def inline(name: str, svg: str) -> str:
    """Prepare an SVG file to be part of the page. Its IDs get a prefix, so as not to clash with another figure's."""
    svg = re.sub(r' xmlns(:\w+)?="[^"]*"', "", svg[svg.index("<svg") :])
    svg = re.sub(r"<style.*?</style>", "", svg, flags=re.DOTALL)
    return re.sub(r'( id="|url\(#|href="#)', rf"\1figure-{name}-", svg)
