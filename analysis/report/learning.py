"""The learning models' part in the report: fits, values for each trial, simulated choices and recovery."""

import contextlib
import json
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from analysis.game import Game
from analysis.models.caching import code_fingerprint
from analysis.models.cohort import TRIAL_COLUMNS
from analysis.models.definitions import MAIN_MODEL, PARAMETERS, Method
from analysis.models.fitting import Fits, compare_fits, fit_trials
from analysis.models.recovery import MIN_PEOPLE, recover_fits
from analysis.models.simulation import simulate_choices
from analysis.settings import ModelSettings, trustgaze_version

CACHE_NAME = ".trustgaze-report-cache"
METHOD: Method = "posterior"
_VALUES = ["model_h", "kl", "simulated_investment"]


def _no_rows(*columns: str) -> pd.DataFrame:
    return pd.DataFrame(columns=columns, dtype=float).astype({columns[0]: "str"})


@dataclass(frozen=True)
class Learning:
    """`fits` and `comparison` are as `trustgaze fit` writes them. With nobody to fit, all are empty."""

    fits: pd.DataFrame = field(
        default_factory=lambda: _no_rows("participant", "model", "anxiety_group", *PARAMETERS)
    )
    trials: pd.DataFrame = field(default_factory=lambda: _no_rows("participant", "trial", *_VALUES))
    comparison: pd.DataFrame = field(default_factory=pd.DataFrame)
    recovery: pd.DataFrame = field(default_factory=pd.DataFrame)
    notices: list[str] = field(default_factory=list)

    @property
    def parameters(self) -> pd.DataFrame:
        return self.fits[self.fits["model"] == MAIN_MODEL].set_index("participant")[list(PARAMETERS)]


def fit_learning(
    played: Mapping[Game, pd.DataFrame],
    settings: ModelSettings,
    *,
    cache: Path | None = None,
    recover: bool = True,
) -> Learning:
    """`played` has the trials of each game. Pooled protocols can differ in stakes and in ideal learner."""
    games = [
        fit_trials(
            trials[[*TRIAL_COLUMNS, "anxiety_group"]],
            method=METHOD,
            game=game,
            settings=settings,
            cache=cache,
        )
        for game, trials in played.items()
        if len(trials)
    ]
    if not games:
        return Learning()
    fits = pd.concat([game.fits for game in games], ignore_index=True)
    recovered = [
        recover_fits(game, cache=cache).parameters
        for game in games
        if recover and game.parameters()["compared"].sum() >= MIN_PEOPLE
    ]
    return Learning(
        fits,
        pd.concat(map(_trial_values, games), ignore_index=True),
        compare_fits(fits, METHOD),
        pd.concat(recovered, ignore_index=True) if recovered else pd.DataFrame(),
        [notice for game in games for notice in game.notices],
    )


def open_cache(out: Path, participants: Collection[str]) -> Path:
    """The folder of saved fits, emptied if someone has left the study or the program has changed.

    A saved fit is named by its data and settings, so it is never stale; but a withdrawn person's must go.
    """
    folder = out / CACHE_NAME
    roster, program = folder / "roster.json", f"{trustgaze_version()} {code_fingerprint()}"
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        saved = json.loads(roster.read_bytes())
        if saved["program"] == program and set(saved["participants"]) <= set(participants):
            return _enrol(roster, program, participants)
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return _enrol(roster, program, participants)


def _enrol(roster: Path, program: str, participants: Collection[str]) -> Path:
    roster.write_text(json.dumps({"program": program, "participants": list(participants)}), encoding="utf-8")
    return roster.parent


def _trial_values(fits: Fits) -> pd.DataFrame:
    values = fits.trials.assign(
        model_h=fits.trials["h"], simulated_investment=simulate_choices(fits, seed=fits.seed)["investment"]
    )
    return values[["participant", "trial", *_VALUES]]
