"""One picture of one session: what each partner paid, and the choices, uncertainty and pupil that followed."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from analysis.common.money import Money
from analysis.task.game import Game
from analysis.web.charts import PARTNER_COLOURS

_MEASURES = {
    "investment": "Stake ({currency})",
    "h_gaze": "H (bits)",
    "eu_gaze": "EU (bar widths)",
    "pupil_area_change_pct": "Pupil area (%)",
}


def draw_session(trials: pd.DataFrame, game: Game, money: Money, path: Path) -> None:
    """`trials` are one participant's rows of the export."""
    figure = Figure(figsize=(12, 9), layout="constrained")
    sources = ", ".join(trials["gaze_source"].unique())
    figure.suptitle(
        f"Participant {trials['participant'].iloc[0]} ({sources} gaze). Adjust periods are shaded."
    )
    grid = figure.subplots(
        1 + len(_MEASURES), len(game.partners), sharex=True, sharey="row", height_ratios=[2, 0.8, 1, 1, 1]
    )
    for column, partner, colour in zip(grid.T, game.partners, PARTNER_COLOURS, strict=False):
        own = trials[trials["partner"] == partner]
        rounds, rates = own["partner_round"].astype(int), column[0]
        predicted = own["predicted_return"] / (game.multiplier * own["investment"])
        rates.set_title(f"{partner}: starts {' '.join(own['trajectory'].unique())}")
        rates.axhline(100 * game.break_even, color="grey", linestyle=":", label="Break-even")
        rates.plot(rounds, 100 * own["return_rate"], color=colour, linewidth=2, label="Returned")
        rates.plot(rounds, 100 * predicted, "o", color="#22303c", markersize=3.5, label="Predicted by gaze")
        answered = own.assign(investment=own["investment"].where(own["missed"] == 0))
        for axes, measure in zip(column[1:], _MEASURES, strict=True):
            axes.plot(
                rounds,
                answered[measure],
                "o" if measure == "investment" else "o-",
                color=colour,
                ms=3.5,
                lw=1,
            )
        for axes in column:
            axes.spines[["top", "right"]].set_visible(False)
            for adjusting in rounds[own["policy_period"] == "adjust"]:
                axes.axvspan(adjusting - 0.5, adjusting + 0.5, color="#eeeeee", linewidth=0, zorder=0)
        column[-1].set_xlabel("Round with the partner")
    for axes, label in zip(grid[:, 0], ["Return rate (%)", *_MEASURES.values()], strict=True):
        axes.set_ylabel(label.format(currency=money.symbol))
    grid[1, 0].set(yticks=[game.low_stake_dollars, game.high_stake_dollars], ymargin=0.25)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=110)
