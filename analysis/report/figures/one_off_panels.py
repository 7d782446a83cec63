"""Panels that only one or two figures have."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats

from analysis.models.definitions import MAIN_MODEL, MODELS
from analysis.models.recovery_figure import draw_recovery
from analysis.report.figures.plots import MIN_FOR_INTERVAL, mean_marks, scatter, series
from analysis.report.figures.style import INK, LEVELS

MOST_TRIALS_SHOWN = 1500


def trial_cloud(axes: Axes, rows: pd.DataFrame, x: str, y: str, hue: str) -> None:
    """Plot single trials, coloured by whether H or EU dominates in each."""
    shown = rows.sample(min(len(rows), MOST_TRIALS_SHOWN), random_state=0)
    for is_h, look in LEVELS["is_h"].items():
        own = shown[shown["delta"] * is_h > 0]
        scatter(axes, own[x].to_numpy(), own[y].to_numpy(), look)
        axes.plot([], [], look.marker, color=look.colour, ms=4, label=f"{look.label} dominates")


def regression(axes: Axes, rows: pd.DataFrame, x: str, y: str, hue: str) -> None:
    """Plot each participant's mean, and each group's line with its 95% band. It suits tables with few rows."""
    for look, own in series(rows, hue):
        along, values = own.groupby("participant")[[x, y]].mean().to_numpy().T
        scatter(axes, along, values, look)
        if len(along) < MIN_FOR_INTERVAL or not np.ptp(along):
            axes.lines[-1].set_label(look.label)
            continue
        line, grid = stats.linregress(along, values), np.linspace(along.min(), along.max(), 30)
        fitted = line.intercept + line.slope * grid
        error = line.stderr * np.sqrt(along.var() + (grid - along.mean()) ** 2)
        margin = stats.t.ppf(0.975, len(along) - 2) * error
        axes.fill_between(grid, fitted - margin, fitted + margin, color=look.colour, alpha=0.2, linewidth=0)
        axes.plot(grid, fitted, color=look.colour, ls=look.line, lw=2, label=look.label)
    axes.set_xlabel("EU while exploiting gains (bar widths)")


def evidence(axes: Axes, rows: pd.DataFrame, x: str, y: str, hue: str) -> None:
    """Plot each participant's log evidence for each model, relative to their mean over the models."""
    random = np.random.default_rng(0)
    models = list(dict.fromkeys([*MODELS, *rows[x]]))  # A lab's own come last.
    for look, own in series(rows, hue):
        people = own.pivot(index="participant", columns=x, values=y)[models]
        people, places = people.sub(people.mean(axis=1), axis=0), np.arange(len(models))
        jitter = random.uniform(-0.35, -0.02, people.shape)
        scatter(axes, (places + jitter).ravel(), people.to_numpy().ravel(), look)
        mean_marks(axes, places + 0.15, people, look._replace(line="none", label=""))
    axes.set_xticks(range(len(models)), models, fontsize=7.5)
    if len(models) > len(MODELS):
        axes.set_xticklabels(models, fontsize=7.5, rotation=35, ha="right", rotation_mode="anchor")


def recovery(axes: Axes, rows: pd.DataFrame, x: str, y: str, hue: str) -> None:
    draw_recovery(axes, rows, MAIN_MODEL, colour=INK, true_label="Fitted to the participant")
