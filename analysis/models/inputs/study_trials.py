"""A study's trials, as the table that the models read."""

import pandas as pd

from analysis.errors import UserError
from analysis.models.inputs.trust_trials import PLAY_COLUMNS
from analysis.settings import resolve_game
from analysis.study import Study
from analysis.task.game import Game


def trials_by_game(study: Study) -> dict[Game, pd.DataFrame]:
    """Give the trials of each game that was played, for `read_trust_trials`. A UserError says if there are none."""
    players: dict[Game, list[str]] = {}
    for person in study.people:
        if person.trials:
            players.setdefault(resolve_game(person.config or {}), []).append(person.row["participant"])
    if not players:
        raise UserError("The study has no trials yet. Fit it once a session has some.")
    people = study.participants[["participant", "participant_excluded", "anxiety_group"]]
    trials = study.trials[PLAY_COLUMNS].merge(people, on="participant", how="left")
    trials.index = trials["trial"].astype(str) + " of participant " + trials["participant"]  # For messages.
    return {game: trials[trials["participant"].isin(names)] for game, names in players.items()}
