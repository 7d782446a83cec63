"""Draws parameter recovery and the model confusion matrix, and writes them with their tables."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from analysis.common.output import output_folder
from analysis.common.tables import write_csv
from analysis.models.definitions import MAIN_MODEL, MODELS
from analysis.models.recovery import Recovery, agreement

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


def write_recovery(recovery: Recovery, folder: Path | str) -> None:
    """Write recovery.csv, recovery-parameters.csv, confusion.csv and recovery.png.

    Args:
        recovery: The result of `recover` or `recover_fits`.
        folder: Where to write. It is made if need be.

    Raises:
        UserError: If the folder is inside a session, or a file there is open elsewhere or is another command's.
    """
    provenance = {
        "data": "simulated",
        "method": recovery.method,
        "seed": recovery.seed,
        "models": recovery.settings.model_dump(),
        "game": recovery.game.model_dump(),
    }
    with output_folder(Path(folder), command="recovery", provenance=provenance) as scratch:
        write_csv(recovery.summary, scratch / "recovery.csv")
        write_csv(recovery.parameters, scratch / "recovery-parameters.csv")
        write_csv(recovery.confusion, scratch / "confusion.csv")
        recovery_figure(recovery).savefig(scratch / "recovery.png", dpi=150)


def recovery_figure(recovery: Recovery) -> Figure:
    """Draw DBRL-2's recovered parameters against the true ones.

    Args:
        recovery: The result of `recover` or `recover_fits`. If it has no DBRL-2, its first model is drawn.

    Returns:
        A matplotlib figure. If several models were simulated, it also has their confusion matrices.
    """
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


def draw_recovery(axes: Axes, pairs: pd.DataFrame, model: str, *, colour: str, true_label: str) -> None:
    """Plot one parameter's recovered values against its true ones, with their intervals.

    Args:
        axes: Where to draw.
        pairs: That parameter's rows of `Recovery.parameters`.
        model: The name of the model, whose bounds give the diagonal.
        colour: The colour of the points.
        true_label: The label of the x axis.
    """
    name, r = pairs["parameter"].iloc[0], agreement(pairs)["r"]
    bounds = MODELS[model].bounds[name]
    axes.plot(bounds, bounds, color="0.5", linestyle="dotted", linewidth=1)
    axes.vlines(pairs["true"], pairs["low"], pairs["high"], color=colour, alpha=0.12, linewidth=0.8)
    axes.plot(pairs["true"], pairs["recovered"], "o", color=colour, markersize=3.5, mew=0, alpha=0.6)
    title = LABELS.get(name, name) + (f" (r = {r:.2f})" if np.isfinite(r) else "")
    axes.set(title=title, xlabel=true_label, ylabel="Recovered")
    axes.spines[["top", "right"]].set_visible(False)


def _draw_parameters(figure: Figure | SubFigure, recovery: Recovery, model: str) -> None:
    pairs = recovery.parameters[recovery.parameters["model"] == model]
    people, by_name = pairs["participant"].nunique(), pairs.groupby("parameter", sort=False)
    figure.suptitle(f"{model} recovered from {people} simulated people ({_ESTIMATES[recovery.method]})")
    for place, (_, own) in enumerate(by_name, start=1):
        axes = figure.add_subplot(2, (len(by_name) + 1) // 2, place)
        draw_recovery(axes, own, model, colour=_INK, true_label="True")
        axes.title.set_fontsize(10)


def _draw_confusion(axes: Axes, recovery: Recovery, column: str, simulated: list[str]) -> None:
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
