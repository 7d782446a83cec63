"""Draws parameter recovery and the model confusion matrix, and writes them with their tables."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from analysis.common.output import output_folder
from analysis.common.tables import write_csv
from analysis.models.definitions import MAIN_MODEL, Model, file_records, model_named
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

    Each lab's model that was simulated also gets a figure of its own, such as recovery-RW.png.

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
        "lab_models": file_records(recovery.models.values()),
        "game": recovery.game.model_dump(),
    }
    with output_folder(Path(folder), command="recovery", provenance=provenance) as scratch:
        write_csv(recovery.summary, scratch / "recovery.csv")
        write_csv(recovery.parameters, scratch / "recovery-parameters.csv")
        write_csv(recovery.confusion, scratch / "confusion.csv")
        recovery_figure(recovery).savefig(scratch / "recovery.png", dpi=150)
        for name in recovery.summary["model"].unique():
            if recovery.models[name].file:
                _parameters_figure(recovery, name).savefig(scratch / f"recovery-{name}.png", dpi=150)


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
        return _parameters_figure(recovery, model)
    figure = Figure(figsize=(9, 9.6), layout="constrained")
    above, below = figure.subfigures(2, 1, height_ratios=[6, 3.6], squeeze=False).flat
    _draw_parameters(above, recovery, model)
    below.suptitle("Model confusion in simulated cohorts")
    for axes, column in zip(below.subplots(1, 2), _MATRICES, strict=True):
        _draw_confusion(axes, recovery, column, simulated)
    return figure


def draw_recovery(
    axes: Axes, pairs: pd.DataFrame, model: str | Model, *, colour: str, true_label: str
) -> None:
    """Plot one parameter's recovered values against its true ones, with their intervals.

    Args:
        axes: Where to draw.
        pairs: That parameter's rows of `Recovery.parameters`.
        model: The model or its name. Its bounds give the diagonal.
        colour: The colour of the points.
        true_label: The label of the x axis.
    """
    name, r = pairs["parameter"].iloc[0], agreement(pairs)["r"]
    model = model_named(model)
    bounds = model.bounds[name]
    axes.plot(bounds, bounds, color="0.5", linestyle="dotted", linewidth=1)
    axes.vlines(pairs["true"], pairs["low"], pairs["high"], color=colour, alpha=0.12, linewidth=0.8)
    axes.plot(pairs["true"], pairs["recovered"], "o", color=colour, markersize=3.5, mew=0, alpha=0.6)
    title = (name if model.file else LABELS.get(name, name)) + (f" (r = {r:.2f})" if np.isfinite(r) else "")
    axes.set(title=title, xlabel=true_label, ylabel="Recovered")
    axes.spines[["top", "right"]].set_visible(False)


def _parameters_figure(recovery: Recovery, model: str) -> Figure:
    rows, _ = _grid(len(recovery.models[model].parameters))
    figure = Figure(figsize=(9, 0.4 + 2.8 * rows), layout="constrained")
    _draw_parameters(figure, recovery, model)
    return figure


def _grid(panels: int) -> tuple[int, int]:
    """The rows and columns, with at most four panels to a row."""
    rows = math.ceil(panels / 4)
    return rows, math.ceil(panels / rows)


def _draw_parameters(figure: Figure | SubFigure, recovery: Recovery, model: str) -> None:
    pairs = recovery.parameters[recovery.parameters["model"] == model]
    people, by_name = pairs["participant"].nunique(), pairs.groupby("parameter", sort=False)
    figure.suptitle(f"{model} recovered from {people} simulated people ({_ESTIMATES[recovery.method]})")
    for place, (_, own) in enumerate(by_name, start=1):
        axes = figure.add_subplot(*_grid(len(by_name)), place)
        draw_recovery(axes, own, recovery.models[model], colour=_INK, true_label="True")
        axes.title.set_fontsize(10)


def _draw_confusion(axes: Axes, recovery: Recovery, column: str, simulated: list[str]) -> None:
    table = recovery.confusion.pivot(index="true_model", columns="fitted_model", values=column)
    fitted = list(recovery.models)
    values = table.loc[simulated, fitted].to_numpy()
    axes.imshow(values, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, place), value in np.ndenumerate(values):
        text = f"{value:.2f}" if np.isfinite(value) else "–"
        axes.text(place, row, text, ha="center", va="center", color="white" if value > 0.6 else "black")
    axes.set_xticks(range(len(fitted)), fitted, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(simulated)), simulated)
    axes.set_title(_MATRICES[column], fontsize=10)
    axes.set(xlabel="Fitted model", ylabel="True model")
