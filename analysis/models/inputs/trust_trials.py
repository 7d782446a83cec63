"""The trust game's trials, checked and in order, with who is compared in which group."""

import statistics
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from analysis.common.sheets import BLANKS
from analysis.errors import UserError, some
from analysis.models.inputs.checked_table import CheckedTable
from analysis.task.game import Game
from analysis.task.schedule import make_schedule

PLAY_COLUMNS = ["participant", "trial", "partner", "investment", "returned"]
_ENOUGH_HIGH_STAKES = 10


@dataclass(frozen=True)
class TrustTrials:
    """`people` is indexed by participant, with `participant_excluded` and `anxiety_group`."""

    trials: pd.DataFrame
    people: pd.DataFrame


def read_trust_trials(data: pd.DataFrame | Path | str, *, game: Game) -> TrustTrials:
    """Read and check a table of the game's trials, or its file. A UserError names the row of any fault."""
    table = CheckedTable.of(
        data,
        texts=["participant", "partner", "anxiety_group"],
        numbers=["trial", "investment", "returned", "participant_excluded"],
        optional=["anxiety_group", "participant_excluded"],
    )
    table.require_filled("partner")
    _check_money(table, game)
    table.require_one_spelling("partner", within="participant")
    trials = table.in_order(
        ["participant"], if_skipped="Add its row, with an investment of 0 if the trial was missed."
    )
    # Learning starts from the first trial, so a fit that lacks it would be wrong throughout.
    table.refuse(
        (trials["trial"] > 1) & ~trials["participant"].duplicated(),
        "participant {participant} starts at trial {trial:.0f}, so earlier trials are skipped. "
        "Add their rows, or number the trials from 1.",
    )
    return TrustTrials(trials[PLAY_COLUMNS].fillna({"returned": 0.0}).reset_index(drop=True), _people(table))


def stray_partners(played: TrustTrials) -> list[str]:
    """Give a notice of partners who were met only once. Any name is allowed, so a slip cannot be refused."""
    trials = played.trials
    met = trials.groupby(["participant", "partner"])["trial"].transform("size")
    strays = trials[(met == 1) & (met.groupby(trials["participant"]).transform("median") >= 5)]
    named = [
        f"'{row.partner}' (participant {row.participant}, trial {row.trial})" for row in strays.itertuples()
    ]
    text = f"Met only once, and fitted as a partner of their own: {some(named)}. Check the spelling."
    return [text] if named else []


def proportion_notices(played: TrustTrials, game: Game) -> list[str]:
    """Give a notice of people whose returns look like proportions. For one person, that can be chance."""
    by_person = played.trials.groupby("participant", sort=False)
    ceiling = _proportion_ceiling(game)
    people = [person for person, trials in by_person if _all_returns_under(ceiling, trials, game)]
    text = f"No high stake brought back over {ceiling:g} for {some(people)}."
    return [f"{text} Check that `returned` is in dollars, and not a proportion."] if people else []


def _proportion_ceiling(game: Game) -> float:
    """The most that a proportion could be. It is 0 if this game's partners return little more in dollars."""
    ceiling = min(game.multiplier, game.high_stake_dollars / 2)
    usual_rate = statistics.median(trial.mean_return_rate for trial in make_schedule(game, seed=0))
    return ceiling if usual_rate * game.multiplier * game.high_stake_dollars > 1.5 * ceiling else 0


def _all_returns_under(ceiling: float, trials: pd.DataFrame, game: Game) -> bool:
    returned = trials["returned"].to_numpy()[trials["investment"].to_numpy() == game.high_stake_dollars]
    return len(returned) >= _ENOUGH_HIGH_STAKES and 0 < returned.max() <= ceiling


def _check_money(table: CheckedTable, game: Game) -> None:
    investment, returned = table.frame["investment"], table.frame["returned"]
    stakes = (game.low_stake_dollars, game.high_stake_dollars)
    remedy = f"Give {stakes[0]} or {stakes[1]}, or 0 for a missed trial."
    table.refuse(investment.isna(), f"investment is empty. {remedy}")
    table.refuse(
        ~investment.isin([0, *stakes]),
        f"investment is {{investment:g}}, an unknown stake. {remedy} A --config file can set other stakes.",
    )
    table.refuse(returned.isna() & (investment > 0), "returned is empty. Give the dollars that came back.")
    table.refuse(
        (returned < 0) | (returned > investment * game.multiplier),
        f"returned is {{returned:g}} for an investment of {{investment:g}}, but a partner can return only "
        f"0 to {game.multiplier:g} times the stake. Give the dollars that came back, not cents or the net.",
    )
    if _all_returns_under(ceiling := _proportion_ceiling(game), table.frame, game):
        raise UserError(
            f"{table.source}: returned is never over {ceiling:g}, even for an investment of {stakes[1]}, so it "
            "seems to hold proportions. Give the dollars that came back."
        )


def _people(table: CheckedTable) -> pd.DataFrame:
    frame = table.frame
    flags = frame.get("participant_excluded", pd.Series(0.0, frame.index))
    table.refuse(
        flags.notna() & ~flags.isin([0, 1]), "participant_excluded is {participant_excluded:g}. Give 0 or 1."
    )
    groups = frame.get("anxiety_group", pd.Series("", frame.index)).str.lower()
    table.refuse(
        ~groups.isin(["high", "low", *BLANKS]),
        "anxiety_group is '{anxiety_group}'. Give high or low, or leave it empty.",
    )
    return pd.DataFrame(
        {
            "participant_excluded": table.by_participant("participant_excluded", flags).fillna(0).astype(int),
            "anxiety_group": table.by_participant("anxiety_group", groups.mask(groups.isin(BLANKS))),
        }
    )
