"""The learning models' part in the report: fits, values for each trial, simulated choices and recovery."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from analysis.models.definitions import MAIN_MODEL, MODELS, Method, Model, all_parameters
from analysis.models.fitting import Fits, compare_fits, fit_trials
from analysis.models.inputs.trust_trials import PLAY_COLUMNS
from analysis.models.recovery import MIN_PEOPLE, recover_fits
from analysis.models.simulation import simulate_choices
from analysis.models.trial_table import model_columns, model_values
from analysis.settings import ModelSettings
from analysis.task.game import Game

CACHE_NAME = ".trustgaze-report-cache"
METHOD: Method = "posterior"
TRIAL_KEYS = ["participant", "visit", "trial"]


def _no_rows(*columns: str) -> pd.DataFrame:
    return pd.DataFrame(columns=columns, dtype=float).astype({columns[0]: "str"})


def _no_trials(lab_models: Sequence[Model] = ()) -> pd.DataFrame:
    names = [column.name for column in model_columns(lab_models)]
    return _no_rows(*TRIAL_KEYS, *names, "kl", "simulated_investment")


@dataclass(frozen=True)
class Learning:
    """The results of the learning models. If there is nobody to fit, every table is empty.

    `fits` and `comparison` are the tables that `trustgaze fit` writes. `trials` has the models' columns of
    all-trials.csv, and two that only the report has: `simulated_investment`, and `kl`, which is `model_kl`.
    """

    fits: pd.DataFrame = field(
        default_factory=lambda: _no_rows("participant", "model", "anxiety_group", *all_parameters())
    )
    trials: pd.DataFrame = field(default_factory=_no_trials)
    comparison: pd.DataFrame = field(default_factory=pd.DataFrame)
    recovery: pd.DataFrame = field(default_factory=pd.DataFrame)
    notices: list[str] = field(default_factory=list)
    lab_models: Sequence[Model] = ()

    @property
    def parameters(self) -> pd.DataFrame:
        """Each person's parameters, averaged over their visits, so that a test counts the person once."""
        names = list(MODELS[MAIN_MODEL].parameters)
        return self.fits[self.fits["model"] == MAIN_MODEL].groupby("participant")[names].mean()


def fit_learning(
    played: Mapping[Game, pd.DataFrame],
    settings: ModelSettings,
    *,
    cache: Path | None = None,
    recover: bool = True,
    lab_models: Sequence[Model] = (),
    main_only: bool = False,
) -> Learning:
    """Fit the learning models to `played`, which has the trials of each game.

    Each game is fitted separately, because pooled protocols can differ in their stakes and their ideal
    learner. With `main_only`, only DBRL-2 is fitted, and its values are the same.
    """
    games = [
        fit_trials(
            trials[[*PLAY_COLUMNS, "visit", "anxiety_group"]],
            method=METHOD,
            game=game,
            settings=settings,
            cache=cache,
            lab_models=lab_models,
            main_only=main_only,
        )
        for game, trials in played.items()
        if len(trials)
    ]
    if not games:
        return Learning(trials=_no_trials(lab_models), lab_models=lab_models)
    fits = pd.concat([game.fits for game in games], ignore_index=True)
    recovered = [
        recover_fits(game, cache=cache, main_only=True).parameters
        for game in games
        if recover and game.parameters()["compared"].sum() >= MIN_PEOPLE
    ]
    return Learning(
        fits,
        pd.concat(map(_trial_values, games), ignore_index=True),
        compare_fits(fits, METHOD),
        pd.concat(recovered, ignore_index=True) if recovered else pd.DataFrame(),
        [notice for game in games for notice in game.notices],
        lab_models,
    )


def _trial_values(fits: Fits) -> pd.DataFrame:
    return model_values(fits.trials, fits.lab_models).assign(
        kl=fits.trials["kl"], simulated_investment=simulate_choices(fits, seed=fits.seed)["investment"]
    )
