"""Draws parameter recovery and the model confusion matrix."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from analysis.models.definitions import MAIN_MODEL, MODELS

if TYPE_CHECKING:
    from analysis.models.recovery import Recovery

LABELS = {
    "zeta": "ζ, inverse temperature",
    "psi": "ψ, bias",
    "gamma0_pos": "γ0, gains",
    "gamma0_neg": "γ0, losses",
    "gamma1_pos": "γ1, gains",
    "gamma1_neg": "γ1, losses",
    "phi": "φ, threshold",
}
_ESTIMATES = {"posterior": "posterior means with 90% intervals", "ml": "maximum likelihood"}
_MATRICES = {"best_share": "Share of people fitted best", "protected_exceedance": "Protected exceedance"}
_INK = "#1f5f8b"


def recovery_figure(recovery: "Recovery") -> Figure:
    """DBRL-2's recovered parameters against the true ones and, if several models were simulated, the confusion."""
    simulated = list(recovery.summary["model"].unique())
    model = MAIN_MODEL if MAIN_MODEL in simulated else simulated[0]
    if len(simulated) == 1:
        figure = Figure(figsize=(9, 6), layout="constrained")
        _draw_parameters(figure, recovery, model)
        return figure
    figure = Figure(figsize=(9, 9.6), layout="constrained")
    above, below = figure.subfigures(2, 1, height_ratios=[6, 3.6], squeeze=False).flat
    _draw_parameters(above, recovery, model)
    below.suptitle("Model confusion in simulated cohorts")
    for axes, column in zip(below.subplots(1, 2), _MATRICES, strict=True):
        _draw_confusion(axes, recovery, column, simulated)
    return figure


def _draw_parameters(figure: Figure | SubFigure, recovery: "Recovery", model: str) -> None:
    summary = recovery.summary[recovery.summary["model"] == model].set_index("parameter")
    pairs = recovery.parameters[recovery.parameters["model"] == model]
    people = summary["participants"].iloc[0]
    figure.suptitle(f"{model} recovered from {people} simulated people ({_ESTIMATES[recovery.method]})")
    for index, (name, bounds) in enumerate(MODELS[model].bounds.items()):
        axes = figure.add_subplot(2, (len(summary) + 1) // 2, index + 1)
        own, r = pairs[pairs["parameter"] == name], summary.at[name, "r"]
        axes.plot(bounds, bounds, color="0.5", linestyle="--", linewidth=1)
        axes.vlines(own["true"], own["low"], own["high"], color=_INK, alpha=0.15, linewidth=1)
        axes.scatter(own["true"], own["recovered"], s=14, color=_INK, alpha=0.8, linewidths=0)
        axes.set_title(LABELS[name] + (f" (r = {r:.2f})" if np.isfinite(r) else ""), fontsize=10)
        axes.set(xlabel="True", ylabel="Recovered")
        axes.spines[["top", "right"]].set_visible(False)


def _draw_confusion(axes: Axes, recovery: "Recovery", column: str, simulated: list[str]) -> None:
    table = recovery.confusion.pivot(index="true_model", columns="fitted_model", values=column)
    values = table.loc[simulated, list(MODELS)].to_numpy()
    axes.imshow(values, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, place), value in np.ndenumerate(values):
        text = f"{value:.2f}" if np.isfinite(value) else "–"
        axes.text(place, row, text, ha="center", va="center", color="white" if value > 0.6 else "black")
    axes.set_xticks(range(len(MODELS)), list(MODELS))
    axes.set_yticks(range(len(simulated)), simulated)
    axes.set_title(_MATRICES[column], fontsize=10)
    axes.set(xlabel="Fitted model", ylabel="True model")
