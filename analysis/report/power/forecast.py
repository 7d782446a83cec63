"""Fits every test to a pilot, and works out its power and the sample that it needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from analysis.common.column import Column, Row
from analysis.common.tables import table
from analysis.report.catalogue import TESTS, PaperTest
from analysis.report.mixed import spreads_behind
from analysis.report.plan.columns import Columns
from analysis.report.plan.document import Plan
from analysis.report.plan.formula import read_formula
from analysis.report.plan.testing import run_hypothesis
from analysis.report.power.curve import PilotFit, Strength
from analysis.report.results import rows_of, run_test
from analysis.report.variables import Tables

GOALS = (80, 90)

POWER_COLUMNS = (
    Column("id", "text", "", "A hypothesis of the plan, or one of the paper's tests"),
    Column("participants", "integer", "", "Included participants in the new study"),
    Column("power", "number", "fraction", "The chance of a two-sided p < .05"),
    Column("power_low", "number", "fraction", "The lower end of the 95% interval that the pilot leaves"),
    Column("power_high", "number", "fraction", "The upper end"),
)
SAMPLE_COLUMNS = (
    POWER_COLUMNS[0],
    Column("effect", "number", "", "The effect that is assumed, in the outcome's units"),
    Column(
        "effect_from", "text", "", "plan if it is the plan's size, or share if it is a share of the pilot's"
    ),
    *(
        Column(f"n_{goal}{end}", "integer", "", f"Participants for {goal}% power{meaning}")
        for goal in GOALS
        for end, meaning in {"": "", "_low": ", at best", "_high": ", at worst"}.items()
    ),
    Column("pilot_estimate", "number", "", "The effect in the pilot"),
    Column("pilot_se", "number", "", "Its standard error"),
    Column("pilot_participants", "integer", "", "The pilot's participants with a row in the test"),
    Column("note", "text", "", "Why the test was not fitted to the pilot, or what to bear in mind"),
)


@dataclass(frozen=True)
class Assumption:
    """The effect that a test is powered for. It is either stated in the plan or a share of the pilot's."""

    pilot: PilotFit
    effect: float
    is_stated: bool
    strength: Strength


@dataclass(frozen=True)
class Forecast:
    """`assumed` is None if the test could not be fitted to the pilot, and `note` then says why."""

    id: str
    note: str | None
    assumed: Assumption | None
    is_reversed: bool = False  # The effect is a share of one that went against the prediction.


def forecast_all(columns: Columns, plan: Plan | None, share: float) -> list[Forecast]:
    """Forecast the plan's hypotheses, and then those of the paper's tests that the plan does not name."""
    included = columns.sample.n_included
    found = {}
    for planned in plan.hypotheses if plan else ():
        assert plan
        tested, id = run_hypothesis(planned, columns, plan.measures), planned.entry.id
        rows = tested.coded.rows if tested.coded else pd.DataFrame()
        found[id] = forecast(tested.result, rows, included, share=share, size=planned.entry.size)
    for test in (test for test in TESTS if test.id not in found):
        if reason := columns.inapplicable.get(test.id):
            found[test.id] = Forecast(test.id, f"Does not apply: {reason}.", None)
        else:
            found[test.id] = forecast_paper_test(test, columns.tables, included, share=share)
    return list(found.values())


def forecast_paper_test(test: PaperTest, tables: Tables, included: int, *, share: float) -> Forecast:
    return forecast(run_test(test, tables), rows_of(test, tables), included, share=share)


def forecast(
    result: Row, rows: pd.DataFrame, included: int, *, share: float, size: float | None = None
) -> Forecast:
    """Turn a test's result in a pilot of `included` participants into its forecast. A `size` overrides `share`."""
    if "se" not in result:
        return Forecast(result["id"], result["note"], None)
    formula = read_formula(result["formula"])
    spreads = [] if formula.slopes is None else spreads_behind(result["formula"], rows, result["term"])
    pilot = PilotFit.of(result, coefficients=1 + len(formula.terms), included=included, spreads=spreads)
    if size is None:
        assumed = Assumption(pilot, share * pilot.estimate, False, pilot.share_of_observed(share))
    else:
        assumed = Assumption(pilot, size, True, pilot.stated(size))
    is_reversed = result["same_direction"] == 0 and size is None and share > 0
    return Forecast(result["id"], result["note"], assumed, is_reversed)


def power_table(forecasts: Sequence[Forecast], sizes: Sequence[int]) -> pd.DataFrame:
    rows: list[Row] = []
    for one in forecasts:
        curves = [one.assumed.pilot.power(end, sizes) for end in one.assumed.strength] if one.assumed else []
        names = [column.name for column in POWER_COLUMNS[1:]]
        rows += [
            {"id": one.id, **dict(zip(names, at, strict=False))} for at in zip(sizes, *curves, strict=True)
        ]
    return table(rows, POWER_COLUMNS).round(4)


def sample_table(forecasts: Sequence[Forecast]) -> pd.DataFrame:
    rows = [
        {"id": one.id, "note": one.note} | (_needs(one.assumed) if one.assumed else {}) for one in forecasts
    ]
    return table(rows, SAMPLE_COLUMNS)


def _needs(assumed: Assumption) -> Row:
    pilot, strength = assumed.pilot, assumed.strength
    ends = {"": strength.best, "_low": strength.high, "_high": strength.low}
    return {
        "effect": assumed.effect + 0.0,  # Not -0.
        "effect_from": "plan" if assumed.is_stated else "share",
        "pilot_estimate": pilot.estimate,
        "pilot_se": pilot.se,
        "pilot_participants": pilot.people,
        **{
            f"n_{goal}{end}": pilot.needed(value, goal / 100) for goal in GOALS for end, value in ends.items()
        },
    }
