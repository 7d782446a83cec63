"""Choices made by the learning models: on a fresh schedule, or on the trials that people played."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.game import Game
from analysis.models.cohort import TRIAL_COLUMNS
from analysis.models.definitions import Link
from analysis.models.fitting import Fits, require_seed
from analysis.models.learner import Learner
from analysis.schedule import make_schedule


def simulate_cohort(
    model: str,
    parameters: Mapping[str, Mapping[str, float]],
    *,
    game: Game,
    random: np.random.Generator,
    link: Link = "linear",
) -> pd.DataFrame:
    """Trials for `fit_trials`. Each participant in `parameters` plays a fresh schedule and misses nothing."""
    rows = []
    for participant, own in parameters.items():
        learner = Learner(model, own, link=link)
        for trial in make_schedule(game, seed=int(random.integers(2**32))):
            high = random.random() < learner.p_high(trial.partner)
            stake = game.high_stake_dollars if high else game.low_stake_dollars
            returned = game.returned_cents(stake, trial.return_rate) / 100
            learner.observe(trial.partner, investment=stake, returned=returned)
            rows.append((participant, trial.trial, trial.partner, stake, returned))
    return pd.DataFrame(rows, columns=TRIAL_COLUMNS)


def simulate_choices(fits: Fits, *, seed: int = 0) -> pd.DataFrame:
    """Each person's trials played again by their fitted DBRL-2, with its `investment` and `returned`.

    The partner pays the rate that the person saw, so gains and losses, and with them the chances of the high
    stake, are those of `fits.trials`. A missed trial stays missed.
    """
    require_seed(seed)
    trials, game = fits.cohort.trials, fits.game
    # Each person has their own stream, so that a newcomer changes nobody else's choices.
    draws = trials.groupby("participant")["trial"].transform(
        lambda own: np.random.default_rng([seed, *str(own.name).encode()]).random(len(own))
    )
    high = draws < fits.trials["p_high"]
    answered = trials["investment"] > 0
    stake = np.where(high, game.high_stake_dollars, game.low_stake_dollars) * answered
    returned = stake * (trials["returned"] / trials["investment"]).where(answered, 0)
    return trials.assign(investment=stake.astype(float), returned=returned)
