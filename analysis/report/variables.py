"""The tables that the tests are fitted to, and how each predictor is coded.

A contrast is +0.5 on the side that it is named for and -0.5 on the other, so its estimate is a difference
of means and the other terms are averages over it. It is empty on trials that belong to neither side.
"""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.study.delta_epsilon import delta_epsilon, z_scored
from analysis.task.game import Game

MIN_TRIALS_FOR_SLOPES = 8
COVARIATES = ("time_on_bar_z", "midpoint_distance_z")
_PERSON = ["participant", "anxiety"]


@dataclass(frozen=True)
class Measures:
    """Which of the export's columns stand for H, EU and the pupil's response."""

    h: str = "h_gaze"
    eu: str = "eu_gaze"
    pupil: str = "pupil_area_change_pct"


def contrast(values: pd.Series, plus: object, minus: object) -> pd.Series:
    return values.map({plus: 0.5, minus: -0.5}).astype(float)


def subset(rows: pd.DataFrame, where: str) -> pd.DataFrame:
    """Select rows as `rows.query(where)` would. That method prepares every column, and so takes longer than a fit."""
    if not where:
        return rows
    return rows[np.asarray(rows[[name for name in rows.columns if name in where]].eval(where), bool)]


def code_design(trials: pd.DataFrame, game: Game) -> pd.DataFrame:
    """Add the predictors that follow from the game's design. Give all of its players' trials, missed ones too."""
    blocks = trials.groupby(["participant", "trajectory", "block"])["mean_return_rate"]
    rate, is_stable = blocks.transform("mean").round(9), trials["block_type"] == "stable"
    is_extreme = rate.isin([rate.min(), rate.max()]) & (trials["valence"] != "neutral")
    is_neutral = is_stable & (trials["valence"] == "neutral")
    predicted_rate = trials["predicted_return"] / (game.multiplier * trials["investment"])
    return trials.assign(
        anxiety=contrast(trials["anxiety_group"], "high", "low"),
        adjust=contrast(trials["policy_period"], "adjust", "exploit"),
        loss=contrast(trials["valence"], "loss", "gain"),
        optimal=contrast(trials["optimal_choice"], 1, 0),
        neutral=np.select([is_neutral, is_extreme], [0.5, -0.5], np.nan),
        reversal=_reversals(trials),
        break_even_pct=100 * game.break_even,
        predicted_rate=predicted_rate,
        midpoint_distance=(predicted_rate / (2 * game.break_even) - 0.5).abs(),
    )


@dataclass(frozen=True)
class Tables:
    """One attribute for each table that a test can name, worked out when first asked for.

    `answered` has the included participants' answered trials, and `parameters` their DBRL-2 fits.
    `covariates` join each participant's own regression in `slopes`.
    """

    answered: pd.DataFrame
    parameters: pd.DataFrame
    measures: Measures = dataclasses.field(default_factory=Measures)
    covariates: Sequence[str] = ()

    @functools.cached_property
    def trials(self) -> pd.DataFrame:
        answered = self.answered
        h, eu = answered[self.measures.h], answered[self.measures.eu]
        return answered.assign(
            h=h,
            eu=eu,
            h_z=z_scored(h),
            eu_z=z_scored(eu),
            delta=delta_epsilon(h, eu),
            pupil=answered[self.measures.pupil],
            predicted_z=z_scored(answered["predicted_rate"]),
            time_on_bar_z=z_scored(answered["gaze_bins"].astype(float)),
            midpoint_distance_z=z_scored(answered["midpoint_distance"]),
        )

    @functools.cached_property
    def stacked(self) -> pd.DataFrame:
        """A table with two rows for each trial: one for its z-scored H, and one for its z-scored EU."""
        trials = self.trials.dropna(subset="delta")
        about = [*_PERSON, "trial", "trajectory", "partner_round", "adjust", *COVARIATES]
        return _stack(trials, about, "z", "is_h", {"h_z": 0.5, "eu_z": -0.5})

    @functools.cached_property
    def slopes(self) -> pd.DataFrame:
        """Each participant's regression of the pupil on H and EU, for optimal and suboptimal choices."""
        predictors = ["h_z", "eu_z", *self.covariates]
        usable = self.trials.dropna(subset=["pupil", "optimal", *predictors])
        rows = []
        for key, trials in usable.groupby([*_PERSON, "optimal"], dropna=False):
            design = np.column_stack([np.ones(len(trials)), trials[predictors]])
            betas, _, rank, _ = np.linalg.lstsq(design, trials["pupil"].to_numpy(float), rcond=1e-8)
            if len(trials) >= MIN_TRIALS_FOR_SLOPES and rank == design.shape[1]:
                rows.append((*key, len(trials), betas[1], betas[2]))
        return pd.DataFrame(rows, columns=[*_PERSON, "optimal", "n_trials", "beta_h", "beta_eu"])

    @functools.cached_property
    def blocks(self) -> pd.DataFrame:
        """A table with a row for each block with each partner. A block that mixes gains and losses has no valence."""
        blocks = self.trials.groupby([*_PERSON, "trajectory", "block"], dropna=False)
        means = blocks[["h", "h_z", *COVARIATES]].mean()
        return means.assign(
            investment_sd=blocks["investment"].std(),
            loss=blocks["loss"].first().where(blocks["valence"].nunique() == 1),
        ).reset_index()

    @functools.cached_property
    def decay(self) -> pd.DataFrame:
        """A table with two rows for each participant: their γ0 for losses, and their γ0 for gains."""
        people = self.trials[_PERSON].drop_duplicates().join(self.parameters, on="participant")
        return _stack(people, _PERSON, "gamma0", "loss", {"gamma0_neg": 0.5, "gamma0_pos": -0.5})

    @functools.cached_property
    def reversals(self) -> pd.DataFrame:
        """A row for each turn from gains to losses: EU while exploiting the gains, and KL while adjusting."""
        trials, keys = self.trials.dropna(subset="reversal"), [*_PERSON, "trajectory", "reversal"]
        before = trials[trials["loss"] < 0].groupby(keys, dropna=False)[["eu", "eu_z", *COVARIATES]].mean()
        after = trials[trials["loss"] > 0].groupby(keys, dropna=False)[["kl"]].mean()
        return before.reset_index().merge(after.reset_index(), on=keys)


def _stack(
    rows: pd.DataFrame, about: list[str], value: str, code: str, codes: Mapping[str, float]
) -> pd.DataFrame:
    stacked = rows.melt(about, list(codes), code, value)
    return stacked.assign(**{code: stacked[code].map(codes).astype(float)})


def _reversals(trials: pd.DataFrame) -> pd.Series:
    """Number the reversals. Each is a gain exploit period together with the loss adjust period that follows it."""
    periods = trials[trials["policy_period"].isin(["adjust", "exploit"])]
    periods = periods.sort_values(["participant", "trajectory", "partner_round"])
    partner = [periods["participant"], periods["trajectory"]]
    kind = periods["valence"] + " " + periods["policy_period"]
    rounds = periods["partner_round"].astype(float)
    opens = (kind != kind.groupby(partner).shift()) | (rounds.groupby(partner).diff() != 1)
    run = opens.groupby(partner).cumsum()
    follows_gains = opens & (kind == "loss adjust") & (kind.groupby(partner).shift() == "gain exploit")
    leads_to_losses = follows_gains.groupby(partner).shift(-1, fill_value=False)
    is_before, is_after = (
        edge.groupby([*partner, run]).transform("any") for edge in (leads_to_losses, follows_gains)
    )
    return (is_before & opens).groupby(partner).cumsum().where(is_before | is_after)
