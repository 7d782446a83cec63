"""A trial's behavioural cells: those that were sent, and those that follow from them."""

import functools
import math

from analysis.common.column import Column, Row
from analysis.errors import UserError
from analysis.messages import TrialMessages
from analysis.scoring.columns import BEHAVIOUR_COLUMNS
from analysis.task.game import Game


def behaviour_cells(trial: TrialMessages, game: Game) -> Row:
    cells: Row = {
        column.name: _parse(column, text, trial.number)
        for column in BEHAVIOUR_COLUMNS
        if (text := trial.variables.get(column.name))
    }
    cells = {"drift_failed": 0} | _labels(cells, game) | cells
    cells["trial"] = trial.number
    if trial.drift_offset:
        cells["drift_dx_px"], cells["drift_dy_px"] = trial.drift_offset

    stake = cells.get("investment")
    if stake is None:
        return cells
    cells["missed"] = int(stake == 0)
    if stake == 0:
        cells["returned"] = 0.0
    if "returned" in cells:
        cells["net"] = round(cells["returned"] - stake, 2)
    if stake in (game.low_stake_dollars, game.high_stake_dollars) and cells.get("valence") in (
        "gain",
        "loss",
    ):
        cells["optimal_choice"] = int((stake == game.high_stake_dollars) == (cells["valence"] == "gain"))
    return cells


def _labels(sent: Row, game: Game) -> Row:
    """The configured trajectory's labels, taken only where the sent mean rate shows that it was played."""
    labels: Row = {}
    if "partner_round" in sent:
        labels["block"] = (sent["partner_round"] - 1) // game.rounds_per_block + 1
    if "mean_return_rate" in sent:
        labels["valence"] = game.valence(sent["mean_return_rate"])
        planned = _rounds(game).get((sent.get("trajectory"), sent.get("partner_round")))
        if planned and math.isclose(planned["mean_return_rate"], sent["mean_return_rate"], abs_tol=1e-6):
            labels |= planned
    return labels


@functools.lru_cache(maxsize=8)
def _rounds(game: Game) -> dict[tuple[object, object], Row]:
    return {
        (name, planned.partner_round): planned.model_dump()
        for name in game.played_trajectories
        for planned in game.rounds_of(name)
    }


def _parse(column: Column, text: str, trial: int) -> str | float:
    if column.kind == "text":
        return text
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) < 1e12 or (column.kind == "integer" and not number.is_integer()):
        raise UserError(
            f"Trial {trial} gives {column.name} as '{text[:40]}', which is not a valid {column.kind}. "
            "The file is damaged, or is not of this task: use another copy."
        )
    return int(number) if column.kind == "integer" else number
