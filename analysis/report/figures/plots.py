"""The three common kinds of panel. Each shows every participant, behind the group's mean and its 95% interval."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator
from scipy import special

from analysis.report.figures.style import EVERYONE, LEVELS, OTHER_LOOKS, SeriesStyle

MIN_FOR_INTERVAL = 3
_SLOPE_BINS = 5
_MARKED_UP_TO = 10


def dots(axes: Axes, rows: pd.DataFrame, x: str, y: str, hue: str) -> None:
    """Plot `y` at each level of `x`."""
    looks = levels_of(rows, x)
    levels = [level for level in looks if (rows[x] == level).any()]
    groups = list(series(rows, hue))
    width, random = 0.8 / (1 if hue == x else len(groups)), np.random.default_rng(0)
    for index, (look, own) in enumerate(groups):
        people = _by_person(own, x, y).reindex(columns=levels)
        places = np.arange(len(levels)) + (0 if hue == x else (index - (len(groups) - 1) / 2) * width)
        jitter = min(width, 0.5) * random.uniform(-0.42, -0.02, people.shape)
        scatter(axes, (places + jitter).ravel(), people.to_numpy().ravel(), look)
        mean_marks(axes, places + 0.15 * min(width, 0.5), people, look._replace(line="none"))
    axes.set_xticks(range(len(levels)), [looks[level].label for level in levels])
    axes.set_xlim(-0.55, len(levels) - 0.45)


def course(axes: Axes, rows: pd.DataFrame, x: str, y: str, hue: str) -> None:
    """Plot `y` as a line along `x`, which has the same values for everyone."""
    for look, own in series(rows, hue):
        people = _by_person(own, x, y)
        along = people.columns.to_numpy(float)
        _thin_lines(axes, [np.column_stack([along, person]) for person in people.to_numpy()], look)
        mean, margin = interval(people)
        of_the_data = axes.dataLim.frozen()  # A small group's wide band must not flatten every line.
        axes.fill_between(along, mean - margin, mean + margin, color=look.colour, alpha=0.25, linewidth=0)
        axes.dataLim.set(of_the_data)
        marker = look.marker if len(along) <= _MARKED_UP_TO else None
        axes.plot(along, mean, marker=marker, ms=4, **_mean_line(look))
    if pd.api.types.is_integer_dtype(rows[x]):
        axes.xaxis.set_major_locator(MaxNLocator(10, steps=[1, 2, 5, 10], integer=True))


def slopes(axes: Axes, rows: pd.DataFrame, x: str, y: str, hue: str) -> None:
    """Plot each participant's own regression of `y` on `x`, behind the means in bins of `x`."""
    least = rows[x].min()
    above = rows[x][rows[x] > least]
    if 0 < len(above) < len(rows) * (1 - 1 / _SLOPE_BINS):  # H is often exactly 0: that gets its own bin.
        edges = [least, *above.quantile(np.arange(1, _SLOPE_BINS - 1) / (_SLOPE_BINS - 1))]
    else:
        edges = list(rows[x].quantile(np.arange(1, _SLOPE_BINS) / _SLOPE_BINS))
    for look, own in series(rows.assign(bin=np.searchsorted(edges, rows[x])), hue):
        lines = [_own_line(person[x], person[y]) for _, person in own.groupby("participant")]
        _thin_lines(axes, lines, look)
        mean_marks(axes, own.groupby("bin")[x].mean().to_numpy(), _by_person(own, "bin", y), look)


def series(rows: pd.DataFrame, hue: str) -> Iterator[tuple[SeriesStyle, pd.DataFrame]]:
    """Split the rows by their level of `hue`. A level with no rows is skipped."""
    if not hue:
        yield EVERYONE, rows
    for level, look in levels_of(rows, hue).items():
        if len(own := rows[rows[hue] == level]):
            yield look, own


def levels_of(rows: pd.DataFrame, column: str) -> dict[Any, SeriesStyle]:
    """Give a column's levels with their looks. A category that has no looks of its own is labelled by its levels."""
    if column == "trajectory" and not set(rows[column]) <= set(LEVELS[column]):  # A study has added its own.
        rows = rows.astype({column: "category"})
    elif column in LEVELS or not isinstance(rows.dtypes.get(column), pd.CategoricalDtype):
        return LEVELS.get(column, {})
    levels = rows[column].cat.categories
    return {level: look._replace(label=level) for level, look in zip(levels, itertools.cycle(OTHER_LOOKS))}


def interval(people: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's mean, and half the width of its 95% interval if enough participants have a value."""
    counts = people.count().to_numpy()
    quantile = special.stdtrit(np.where(counts >= MIN_FOR_INTERVAL, counts - 1, np.nan), 0.975)
    return people.mean().to_numpy(), quantile * people.sem().to_numpy()


def scatter(axes: Axes, x: np.ndarray, y: np.ndarray, look: SeriesStyle) -> None:
    size, alpha = (3.5, 0.55) if len(x) < 60 else (2.6, 0.4)
    axes.plot(x, y, ls="none", marker=look.marker, ms=size, mew=0, alpha=alpha, color=look.colour)


def mean_marks(axes: Axes, places: np.ndarray, people: pd.DataFrame, look: SeriesStyle) -> None:
    mean, margin = interval(people)
    ends = mean - margin, mean + margin
    axes.vlines(places, *ends, color=look.colour, lw=1.4, zorder=3)
    # In a large study the interval is no taller than the mark, and only its caps show.
    axes.plot(np.tile(places, 2), np.concatenate(ends), "_", color=look.colour, ms=10, mew=1, zorder=3)
    axes.plot(places, mean, marker=look.marker, ms=5.5, mec="white", mew=0.6, zorder=4, **_mean_line(look))


def _mean_line(look: SeriesStyle) -> dict[str, Any]:
    return {"color": look.colour, "ls": look.line, "lw": 2, "label": look.label}


def _by_person(rows: pd.DataFrame, x: str, y: str) -> pd.DataFrame:
    return rows.groupby(["participant", x])[y].mean().astype(float).unstack()


def _own_line(x: pd.Series, y: pd.Series) -> np.ndarray:
    """Return the ends of one participant's line.

    It spans the middle 90% of `x`, so outliers do not stretch the axes.
    """
    along, values = x.to_numpy(float), y.to_numpy(float)
    centred, ends = along - along.mean(), np.quantile(along, [0.05, 0.95])
    slope = centred @ values / (centred @ centred) if centred.any() else 0
    return np.column_stack([ends, values.mean() + slope * (ends - along.mean())])


def _thin_lines(axes: Axes, lines: list[np.ndarray], look: SeriesStyle) -> None:
    alpha = float(np.clip(0.6 / np.sqrt(len(lines)), 0.02, 0.3))
    axes.add_collection(LineCollection(lines, colors=look.colour, linewidths=0.6, alpha=alpha, zorder=1))
    axes.autoscale_view()
