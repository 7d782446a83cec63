"""The trust game's trials, checked and in order, with who is compared in which group."""

import functools
import statistics
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from analysis.common.sheets import BLANKS
from analysis.errors import UserError, some
from analysis.models.inputs.checked_table import CheckedTable
from analysis.study.visits import visit_labels
from analysis.task.assignment import MAX_VISITS
from analysis.task.game import Game
from analysis.task.schedule import make_schedule

PLAY_COLUMNS = ["participant", "trial", "partner", "investment", "returned"]
_ENOUGH_HIGH_STAKES = 10


@dataclass(frozen=True)
class TrustTrials:
    """Each visit is fitted by itself, so here `participant` holds a visit's label: 001, or 001 (visit 2).

    `people` is indexed by it, with `participant_excluded` and `anxiety_group`. So is `ids`, with the real
    `participant` and `visit`. `games` has the game that each visit played.
    """

    trials: pd.DataFrame
    people: pd.DataFrame
    ids: pd.DataFrame
    games: dict[str, Game]


def with_ids(table: pd.DataFrame, ids: pd.DataFrame) -> pd.DataFrame:
    """Turn a table's labels back into participant IDs, and add the visit. `ids` is that of `TrustTrials`."""
    labels = table["participant"]
    return table.assign(participant=labels.map(ids["participant"]), visit=labels.map(ids["visit"]))


def read_trust_trials(
    data: pd.DataFrame | Path | str, *, game: Game, conditions: Mapping[str, Game] | None = None
) -> TrustTrials:
    """Read and check a table of the game's trials, or its file. A UserError names the row of any fault.

    `conditions` has the game for each name in the table's `condition` column. Any other row played `game`.
    """
    table = CheckedTable.of(
        data,
        texts=["participant", "partner", "anxiety_group", *(["condition"] if conditions else [])],
        numbers=["trial", "investment", "returned", "participant_excluded", "visit"],
        optional=["anxiety_group", "participant_excluded", "visit", "condition"],
    )
    table.require_filled("partner")
    ids = _label_visits(table)
    games = _games(table, game, conditions or {})
    for one in dict.fromkeys(games.values()):
        players = [label for label, own in games.items() if own == one]
        _check_money(replace(table, frame=table.frame[table.frame["participant"].isin(players)]), one)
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
    return TrustTrials(
        trials[PLAY_COLUMNS].fillna({"returned": 0.0}).reset_index(drop=True), _people(table), ids, games
    )


def _label_visits(table: CheckedTable) -> pd.DataFrame:
    """Put each visit's label in the table's `participant` column, and give the IDs and visits by label."""
    frame = table.frame
    visits = frame.get("visit", pd.Series(1.0, frame.index))
    table.refuse(
        ~visits.isin(range(1, MAX_VISITS + 1)),
        f"visit is {{visit:g}}. Give a whole number from 1 to {MAX_VISITS}.",
    )
    ids = frame[["participant"]].assign(visit=visits.astype(int))
    frame["participant"] = labels = visit_labels(ids)
    return ids.set_axis(labels).drop_duplicates()


def _games(table: CheckedTable, game: Game, conditions: Mapping[str, Game]) -> dict[str, Game]:
    names = table.frame.get("condition", pd.Series("", table.frame.index))
    table.refuse(
        ~names.isin([*conditions, *BLANKS]),
        lambda at: (
            f"condition is '{names[at]}', but the config's conditions are {some(list(conditions))}. Correct one."
        ),
    )
    return {
        str(label): conditions.get(name, game)
        for label, name in table.by_participant("condition", names).items()
    }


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


def proportion_notices(played: TrustTrials) -> list[str]:
    """Give a notice of people whose returns look like proportions. For one person, that can be chance."""
    suspects: dict[float, list[str]] = {}
    for person, trials in played.trials.groupby("participant", sort=False):
        game = played.games[str(person)]
        if _all_returns_under(ceiling := _proportion_ceiling(game), trials, game):
            suspects.setdefault(ceiling, []).append(str(person))
    return [
        f"No high stake brought back over {ceiling:g} for {some(people)}. "
        "Check that `returned` is in dollars, and not a proportion."
        for ceiling, people in suspects.items()
    ]


@functools.lru_cache(maxsize=16)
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
