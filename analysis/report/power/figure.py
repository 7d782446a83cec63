"""Draws each test's power against the number of participants, with the band that the pilot leaves."""

import io
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.report.figures.style import BLUE, GREY, INK, SETTINGS, VERMILION
from analysis.report.power.forecast import GOALS, Assumption, Forecast

_ACROSS = 5
# Inches.
_WIDTH, _PANEL_HEIGHT, _LEFT, _TOP, _BOTTOM = 9.6, 1.55, 0.65, 1.25, 0.55


def power_figure(forecasts: Sequence[Forecast], sizes: Sequence[int], *, basis: str, stamp: str) -> str:
    """Draw a panel for each test that has a forecast, and return the SVG text."""
    drawn = {one.id: one.assumed for one in forecasts if one.assumed}
    across = min(_ACROSS, len(drawn))
    down = -(-len(drawn) // across)
    height = _TOP + down * _PANEL_HEIGHT + _BOTTOM
    with matplotlib.rc_context(matplotlib.rcParamsDefault | SETTINGS):
        figure = Figure(figsize=(_WIDTH, height))
        margins = {
            "left": _LEFT / _WIDTH,
            "right": 0.98,
            "top": 1 - _TOP / height,
            "bottom": _BOTTOM / height,
        }
        grid = figure.add_gridspec(down, across, wspace=0.12, hspace=0.3, **margins)
        for index, (id, assumed) in enumerate(drawn.items()):
            axes = figure.add_subplot(grid[divmod(index, across)])
            _draw_curve(axes, id, assumed, sizes)
            # Ticks take most of the time to draw, so only the outer panels have them.
            is_left, is_bottom = index % across == 0, index + across >= len(drawn)
            axes.yaxis.set(visible=is_left, ticks=[0, 50, 80, 100], label_text="Power (%)")
            axes.xaxis.set(
                visible=is_bottom, major_locator=MaxNLocator(4, integer=True), label_text="Participants"
            )
        key = (
            f"{basis}\nA band is the 95% interval that this pilot leaves. Dotted lines mark 80% and 90%, "
            "and dots the sizes asked for. Orange is a stated size."
        )
        figure.text(0.01, 1 - 0.25 / height, "Power at a two-sided .05", fontsize=11, weight="bold")
        figure.text(0.98, 1 - 0.25 / height, stamp, color="#8A3B00", weight="bold", ha="right")
        figure.text(0.01, 1 - 0.38 / height, key, va="top", color=INK, linespacing=1.5)
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return svg.getvalue()


def _draw_curve(axes: Axes, id: str, assumed: Assumption, sizes: Sequence[int]) -> None:
    pilot, colour, most = assumed.pilot, VERMILION if assumed.is_stated else BLUE, 1.15 * max(sizes)
    along = np.geomspace(3, most, 60)
    best, low, high = (100 * pilot.power(strength, along) for strength in assumed.strength)
    axes.set(xlim=(0, most), ylim=(0, 104), autoscale_on=False)
    axes.fill_between(along, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.hlines(GOALS, 0, most, color=GREY, linewidth=0.7, linestyle="dotted")
    axes.plot(along, best, color=colour, linewidth=1.6)
    axes.plot(sizes, 100 * pilot.power(assumed.strength.best, sizes), "o", color=colour, ms=3.5)
    needed = pilot.needed(assumed.strength.best, GOALS[0] / 100)
    axes.set_title(f"{id}: {GOALS[0]}% at {needed:,}" if needed else id, loc="left", fontsize=8.5, pad=3)
