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
COVARIATES = ("time_on_bar_z", "midpoint_distance_z", "time_z", "stake")
# The columns, in any table, that are made from H and EU, and those that are made from the pupil's response.
GAZE_VARIABLES = frozenset({"h", "eu", "h_z", "eu_z", "delta", "z", "beta_h", "beta_eu"})
PUPIL_VARIABLES = frozenset({"pupil", "beta_h", "beta_eu"})
_PERSON = ["participant", "anxiety"]
_PARTNER = ["visit", "trajectory", "partner"]  # Two partners can follow one trajectory.


@dataclass(frozen=True)
class Measures:
    """Which of the export's columns stand for H, EU, the pupil's response and the predicted return."""

    h: str = "h_gaze"
    eu: str = "eu_gaze"
    pupil: str = "pupil_area_change_pct"
    predicted: str = "predicted_return"


PAPER_MEASURES = Measures(
    "h_gaze_paper", "eu_gaze_paper", "pupil_area_change_pct_paper", "predicted_return_paper"
)


def contrast(values: pd.Series, plus: object, minus: object) -> pd.Series:
    return values.map({plus: 0.5, minus: -0.5}).astype(float)


def code_design(trials: pd.DataFrame, game: Game) -> pd.DataFrame:
    """Add the predictors that follow from the game's design. Give all of its players' trials, missed ones too."""
    blocks = trials.groupby(["participant", *_PARTNER, "block"])["mean_return_rate"]
    rate, is_stable = blocks.transform("mean").round(9), trials["block_type"] == "stable"
    is_extreme = rate.isin([rate.min(), rate.max()]) & (trials["valence"] != "neutral")
    is_neutral = is_stable & (trials["valence"] == "neutral")
    predicted_rate = trials["predicted_return"] / (game.multiplier * trials["investment"])
    return trials.assign(
        anxiety=contrast(trials["anxiety_group"], "high", "low"),
        adjust=contrast(trials["policy_period"], "adjust", "exploit"),
        loss=contrast(trials["valence"], "loss", "gain"),
        optimal=contrast(trials["optimal_choice"], 1, 0),
        stake=contrast(trials["investment"], game.high_stake_dollars, game.low_stake_dollars),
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
    _variants: dict[object, "Tables"] = dataclasses.field(default_factory=dict, init=False, repr=False)

    def scored_as(self, measures: Measures, covariates: Sequence[str] = ()) -> "Tables":
        """Give the same trials' tables with other measures or covariates. Each set is made only once."""
        if (key := (measures, tuple(covariates))) == (self.measures, tuple(self.covariates)):
            return self
        return self._variants.setdefault(key, Tables(self.answered, self.parameters, *key))

    @functools.cached_property
    def trials(self) -> pd.DataFrame:
        answered = self.answered
        h, eu = answered[self.measures.h], answered[self.measures.eu]
        # A tracker's units of area are arbitrary, so a baseline is compared only with that visit's others.
        baseline = _log(answered["pupil_baseline"])
        baseline -= baseline.groupby([answered["participant"], answered["visit"]]).transform("mean")
        to_break_even = answered[self.measures.predicted] / answered["investment"]
        return answered.assign(
            h=h,
            eu=eu,
            h_z=z_scored(h),
            eu_z=z_scored(eu),
            delta=delta_epsilon(h, eu),
            eu_less_shuffled=eu - answered["shuffled_slope"] * h,
            pupil=answered[self.measures.pupil],
            predicted_z=z_scored(to_break_even * answered["break_even_pct"]),
            time_on_bar_z=z_scored(answered["gaze_bins"].astype(float)),
            midpoint_distance_z=z_scored(answered["midpoint_distance"]),
            time_z=z_scored(answered["trial"].astype(float)),
            baseline_z=z_scored(baseline),
            prediction_time_z=z_scored(_log(answered["prediction_rt_s"])),
        )

    @functools.cached_property
    def stacked(self) -> pd.DataFrame:
        """A table with two rows for each trial: one for its z-scored H, and one for its z-scored EU."""
        trials = self.trials.dropna(subset="delta")
        about = [*_PERSON, "visit", "trial", "trajectory", "partner_round", "adjust", *COVARIATES]
        return _stack(trials, about, "z", "is_h", {"h_z": 0.5, "eu_z": -0.5})

    @functools.cached_property
    def slopes(self) -> pd.DataFrame:
        """Each participant's regression of the pupil on H and EU, for optimal and suboptimal choices."""
        numbers = ["optimal", "pupil", "h_z", "eu_z", *self.covariates]
        usable = self.trials[[*_PERSON, *numbers]].dropna(subset=numbers)
        values, people = usable[numbers].to_numpy(float), usable[_PERSON].to_numpy()
        rows = [
            (*people[own[0]], *found)
            for own in usable.groupby("participant").indices.values()
            for found in _own_slopes(values[own])
        ]
        return pd.DataFrame(rows, columns=[*_PERSON, "optimal", "n_trials", "beta_h", "beta_eu"])

    @functools.cached_property
    def blocks(self) -> pd.DataFrame:
        """A table with a row for each block with each partner. A block that mixes gains and losses has no valence."""
        blocks = self.trials.groupby([*_PERSON, *_PARTNER, "block"], dropna=False)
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
        trials, keys = self.trials.dropna(subset="reversal"), [*_PERSON, *_PARTNER, "reversal"]
        before = trials[trials["loss"] < 0].groupby(keys, dropna=False)[["eu", "eu_z", *COVARIATES]].mean()
        after = trials[trials["loss"] > 0].groupby(keys, dropna=False)[["model_kl_averaged"]].mean()
        return before.reset_index().merge(after.reset_index(), on=keys)


def _log(values: pd.Series) -> pd.Series:
    return values.where(values > 0).astype(float).transform(np.log)


def _own_slopes(trials: np.ndarray) -> list[tuple[float, int, float, float]]:
    """Regress one person's pupil on H and EU. `trials` has `optimal`, the pupil, H, EU and then any covariates.

    Each kind of choice has its own intercept and slopes. The kinds share the covariates' coefficients, since
    suboptimal choices are too few to estimate those as well.
    """
    own = np.column_stack([np.ones(len(trials)), trials[:, 2:4]])
    kinds = {
        kind: rows
        for kind in (-0.5, 0.5)
        if (rows := trials[:, 0] == kind).sum() >= MIN_TRIALS_FOR_SLOPES
        and np.linalg.matrix_rank(own[rows], rtol=1e-8) == 3
    }
    if not kinds:
        return []
    used = np.logical_or.reduce(list(kinds.values()))
    covariates = trials[used, 4:]
    blocks = [own[used] * rows[used, None] for rows in kinds.values()]
    design = np.column_stack([*blocks, covariates[:, np.ptp(covariates, axis=0) > 0]])
    betas, _, rank, _ = np.linalg.lstsq(design, trials[used, 1], rcond=1e-8)
    if rank < design.shape[1]:
        return []
    return [
        (kind, int(rows.sum()), betas[3 * index + 1], betas[3 * index + 2])
        for index, (kind, rows) in enumerate(kinds.items())
    ]


def _stack(
    rows: pd.DataFrame, about: list[str], value: str, code: str, codes: Mapping[str, float]
) -> pd.DataFrame:
    stacked = rows.melt(about, list(codes), code, value)
    return stacked.assign(**{code: stacked[code].map(codes).astype(float)})


def _reversals(trials: pd.DataFrame) -> pd.Series:
    """Number the reversals. Each is a gain exploit period together with the loss adjust period that follows it."""
    periods = trials[trials["policy_period"].isin(["adjust", "exploit"])]
    periods = periods.sort_values(["participant", *_PARTNER, "partner_round"])
    partner = [periods[name] for name in ("participant", *_PARTNER)]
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
