"""A study's trials, as the table that the models read."""

from collections.abc import Mapping

import pandas as pd

from analysis.common.documents import differences
from analysis.errors import UserError, some
from analysis.models.inputs.trust_trials import PLAY_COLUMNS
from analysis.settings import resolve_game
from analysis.study import Study
from analysis.study.visits import visit_labels
from analysis.task.game import Game


def trials_by_game(study: Study) -> dict[Game, pd.DataFrame]:
    """Give the trials of each game that was played, for `read_trust_trials`. A UserError says if there are none."""
    players: dict[Game, list[str]] = {}
    for person in study.people:
        if person.trials:
            players.setdefault(resolve_game(person.config or {}), []).append(person.label)
    if not players:
        raise UserError("The study has no trials yet. Fit it once a session has some.")
    people = study.participants[
        ["participant", "visit", "condition", "participant_excluded", "anxiety_group"]
    ]
    trials = study.trials[[*PLAY_COLUMNS, "visit"]].merge(people, on=["participant", "visit"], how="left")
    labels = pd.Series(visit_labels(trials))
    trials.index = trials["trial"].astype(str) + " of participant " + labels  # For messages.
    return {game: trials[labels.isin(names).to_numpy()] for game, names in players.items()}


def games_by_condition(played: Mapping[Game, pd.DataFrame]) -> dict[str, Game]:
    """Give each condition's game, from the result of `trials_by_game`. A UserError says if one has two."""
    games: dict[str, Game] = {}
    for game, trials in played.items():
        for name in trials["condition"].fillna("").unique():
            if (first := games.setdefault(name, game)) != game:
                one, other = (
                    own["participant"][own["condition"].fillna("") == name].iloc[0]
                    for own in (played[first], trials)
                )
                raise UserError(
                    f"{one} and {other} played different games "
                    f"({some(differences(first.model_dump(), game.model_dump()))}), "
                    "so no one ideal learner suits both. "
                    "Fit each game's sessions from a folder of its own, or use `report --pool-protocols`."
                )
    return games
