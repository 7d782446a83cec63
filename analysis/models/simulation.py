"""Choices made by the learning models: on a fresh schedule, or on the trials that people played."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.models.definitions import Model
from analysis.models.fitting import Fits, require_seed
from analysis.models.inputs.trust_trials import PLAY_COLUMNS
from analysis.models.learner import Learner
from analysis.models.rules.choices import Link
from analysis.task.game import Game
from analysis.task.schedule import make_schedule


def simulate_cohort(
    model: str | Model,
    parameters: Mapping[str, Mapping[str, float]],
    *,
    game: Game,
    random: np.random.Generator,
    link: Link = "linear",
) -> pd.DataFrame:
    """Simulate people who each play a fresh schedule and miss no trial.

    Args:
        model: The name of the model that makes the choices, or a model from `load_models`.
        parameters: For each participant's ID, their parameters by name.
        game: The game that they play.
        random: The source of random numbers.
        link: Whether the decay γ is "linear" or goes through a "logit".

    Returns:
        A table for `fit_trials`, with a row for each trial and the amounts in dollars.

    Raises:
        UserError: If the model or link is unknown, or a parameter is missing or outside its bounds.
    """
    rows = []
    for participant, own in parameters.items():
        learner = Learner(model, own, link=link, game=game)
        for trial in make_schedule(game, seed=int(random.integers(2**32))):
            high = random.random() < learner.p_high(trial.partner)
            stake = game.high_stake_dollars if high else game.low_stake_dollars
            returned = game.returned_cents(stake, trial.return_rate) / 100
            learner.observe(trial.partner, investment=stake, returned=returned)
            rows.append((participant, trial.trial, trial.partner, stake, returned))
    return pd.DataFrame(rows, columns=PLAY_COLUMNS)


def simulate_choices(fits: Fits, *, seed: int = 0) -> pd.DataFrame:
    """Let each person's fitted DBRL-2 play their trials again.

    The partner pays the rate that the person saw, so gains and losses, and with them the chances of the high
    stake, are those of `fits.trials`. A missed trial stays missed.

    Args:
        fits: The result of `fit_trials` or `fit_study`.
        seed: A whole number, 0 or more. The same seed gives the same choices.

    Returns:
        The trials that were fitted, with the model's `investment` and `returned` in dollars.

    Raises:
        UserError: If the seed is not valid.
    """
    require_seed(seed)
    trials, games = fits.played.trials, fits.played.games
    # Each person has their own stream, so that a newcomer changes nobody else's choices.
    draws = trials.groupby("participant")["trial"].transform(
        lambda own: np.random.default_rng([seed, *str(own.name).encode()]).random(len(own))
    )
    high = draws < fits.trials["p_high"]
    answered = trials["investment"] > 0
    stakes = np.array(
        [(games[one].high_stake_dollars, games[one].low_stake_dollars) for one in trials["participant"]]
    )
    stake = np.where(high, *stakes.T) * answered
    returned = stake * (trials["returned"] / trials["investment"]).where(answered, 0)
    return trials.assign(investment=stake.astype(float), returned=returned)
