"""The confounds that could pass for one of the paper's effects, and how each test is controlled for them."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from analysis.report.catalogue import PaperTest
from analysis.report.variables import GAZE_VARIABLES, PUPIL_VARIABLES, Measures, Tables

ALL_CONTROLS = "all_controls"
_LESS_POSITION = Measures(h="h_gaze_less_position", eu="eu_gaze_less_position")
# Where a test has one of these, the stake is its outcome or a part of its predictor.
_MADE_OF_STAKES = frozenset({"investment", "investment_sd", "optimal"})


@dataclass(frozen=True)
class Control:
    """A control for one confound. `confound` names it within a sentence, and `how` explains the control."""

    id: str
    confound: str
    how: str
    covariate: str = ""

    @property
    def check(self) -> str:
        """Its name in sensitivity.csv, when it is applied alone."""
        return f"control_{self.id}"


MIDPOINT = Control(
    "midpoint",
    "gaze resting near the midpoint",
    "H is high wherever gaze rests near the bar's midpoint, however sure the participant is. So we subtract "
    "from each trial's H and EU their means when that person's other trials are moved to the same place.",
)
SHARED_SAMPLES = Control(
    "shared_samples",
    "H and EU sharing their samples",
    "Gaze that spreads further crosses the midpoint more often. So in test 2A we subtract the slope that each "
    "person still shows when their trials are moved to one another's places.",
)
TIME = Control(
    "time",
    "time in the session",
    "Losses come earlier than gains, and people tire. The trial's number is a covariate.",
    "time_z",
)
STAKE = Control(
    "stake",
    "the stake",
    "Losses carry lower stakes than gains. The stake is a covariate, unless it is the test's outcome or a part "
    "of what makes a choice optimal.",
    "stake",
)
BASELINE = Control(
    "pupil_baseline",
    "the pupil's baseline",
    "A pupil that is already large has less room to grow. Its baseline, against that person's mean, is a "
    "covariate in tests of the pupil.",
    "baseline_z",
)
PREDICTION_TIME = Control(
    "prediction_time",
    "the time taken to predict",
    "The pupil is still settling after the prediction. The time that it took is a covariate in tests of the pupil.",
    "prediction_time_z",
)
CONTROLS = {one.id: one for one in (MIDPOINT, SHARED_SAMPLES, TIME, STAKE, BASELINE, PREDICTION_TIME)}


def controls_of(test: PaperTest) -> list[Control]:
    """List a test's controls. A check that people learned has none, nor has a test of whole sessions' fits."""
    if test.is_learning_check or test.table == "decay":
        return []
    columns = set(test.columns)
    is_eu_on_h = test.outcome == "eu" and test.term == "h_z"
    applies = {
        MIDPOINT: bool(columns & GAZE_VARIABLES) and not is_eu_on_h,
        SHARED_SAMPLES: is_eu_on_h,
        TIME: True,
        STAKE: not columns & _MADE_OF_STAKES,
        BASELINE: bool(columns & PUPIL_VARIABLES),
        PREDICTION_TIME: bool(columns & PUPIL_VARIABLES),
    }
    return [control for control, holds in applies.items() if holds]


def controlled(test: PaperTest, tables: Tables, controls: Sequence[Control]) -> tuple[PaperTest, Tables]:
    """Give the test and the tables that apply these controls."""
    if SHARED_SAMPLES in controls:
        test = dataclasses.replace(test, fixed=test.fixed.replace("eu", "eu_less_shuffled", 1))
    covariates = [control.covariate for control in controls if control.covariate]
    return with_covariates(
        test, tables.scored_as(_LESS_POSITION) if MIDPOINT in controls else tables, covariates
    )


def with_covariates(test: PaperTest, tables: Tables, covariates: Sequence[str]) -> tuple[PaperTest, Tables]:
    """Give the test and the tables that allow for these covariates. One that never varies is left out."""
    varying = [name for name in covariates if tables.trials[name].nunique() != 1]
    if test.table == "slopes":
        return test, tables.scored_as(tables.measures, varying)
    # A confound may act differently in the two groups, or on H and EU, and would then pass for the interaction.
    factors = test.term.split(":")
    across = [f" * {name}" for name in ("anxiety", "is_h") if name in factors and len(factors) > 1]
    terms = [name + "".join(across) for name in varying]
    return dataclasses.replace(test, fixed=" + ".join([test.fixed, *terms])), tables
