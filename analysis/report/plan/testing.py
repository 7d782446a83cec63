"""Tests a plan's hypotheses, and gives each its verdict."""

import dataclasses
from dataclasses import dataclass

import pandas as pd
from scipy import special

from analysis.common.column import Column, Row
from analysis.common.tables import table
from analysis.report.controls import controlled, controls_of
from analysis.report.mixed import CannotFit
from analysis.report.plan.coding import Coded, code
from analysis.report.plan.columns import MEASURES, Columns
from analysis.report.plan.document import Plan, Planned
from analysis.report.plan.regression import fit_regression
from analysis.report.results import ALPHA, LIMITED_DF, fit_test, holm, run_test
from analysis.report.templating import fill
from analysis.report.verdicts import direction

HYPOTHESIS_COLUMNS = (
    Column("id", "text", "", "The hypothesis's id in the plan"),
    Column("verdict", "text", "", "supported, opposite, confounded, inconclusive or not_testable"),
    Column("formula", "text", "", "The model that was fitted, in lme4's syntax"),
    Column("term", "text", "", "The coefficient that is tested"),
    Column("subset", "text", "", "The condition that selected the rows"),
    Column("direction", "text", "", "The sign that was predicted: positive, negative or either"),
    Column("measures", "text", "", "Whose scoring h, eu and pupil follow: default or paper"),
    Column("estimate", "number", "", "In the outcome's units"),
    Column("se", "number", "", "Its standard error"),
    Column("ci_low", "number", "", "The lower end of its 95% confidence interval"),
    Column("ci_high", "number", "", "The upper end"),
    Column("t", "number", "", "estimate / se"),
    Column("df", "number", "", "Degrees of freedom"),
    Column("p", "number", "", "Two-sided"),
    Column("p_holm", "number", "", "Holm-adjusted over the plan's family. Empty for a hypothesis outside it"),
    Column("n_participants", "integer", "", "Participants with a row in the test"),
    Column("n_rows", "integer", "", "Rows in the test"),
    Column("same_direction", "integer", "", "1 if the estimate goes the predicted way, significant or not"),
    Column("note", "text", "", "Why it was not fitted, or what to bear in mind"),
)


@dataclass(frozen=True)
class Tested:
    """`result` is a row of hypotheses.csv. `other` is that row with the other measures, if they change the data.

    `controlled` is the fit of one of the paper's tests with all its controls, if it has any.
    """

    planned: Planned
    coded: Coded | None
    result: Row
    other: Row | None = None
    controlled: Row | None = None


@dataclass(frozen=True)
class PlanFindings:
    plan: Plan
    tested: list[Tested]

    @property
    def results(self) -> pd.DataFrame:
        return table([one.result for one in self.tested], HYPOTHESIS_COLUMNS)

    @property
    def other_results(self) -> pd.DataFrame:
        found = table([one.other for one in self.tested if one.other], HYPOTHESIS_COLUMNS)
        return found.drop(columns=["verdict", "p_holm"])

    @property
    def methods_text(self) -> str:
        """The paragraph that joins the report's methods section."""
        return " ".join(
            fill("methods_plan.txt", plan=self.plan, results=[one.result for one in self.tested]).split()
        )

    @property
    def notices(self) -> list[str]:
        return [
            f"{one.result['id']}. {notice}"
            for one in self.tested
            for notice in (one.coded.notes if one.coded and "p" in one.result else [one.result["note"]])
        ]


def run_plan(plan: Plan, columns: Columns) -> PlanFindings:
    """Test every hypothesis, and give each its verdict."""
    tested = [run_hypothesis(planned, columns, plan.measures) for planned in plan.hypotheses]
    # A family is fixed in advance, so a hypothesis that could not be fitted still counts towards its size.
    p = pd.Series({one.result["id"]: one.result.get("p") for one in tested}, dtype=float)[plan.family]
    adjusted = holm(p.fillna(1))[p.notna()]
    [secondary] = set(MEASURES) - {plan.measures}
    finished = []
    for one in tested:
        result = one.result | {"p_holm": adjusted.get(one.result["id"])}
        check = _with_controls(one, columns, plan.measures)
        result["verdict"] = _verdict(result, is_confounded=check is not None and direction(check) != 1)
        other = _with_other_measures(one, columns, secondary)
        finished.append(dataclasses.replace(one, result=result, other=other, controlled=check))
    return PlanFindings(plan, finished)


def run_hypothesis(planned: Planned, columns: Columns, measures: str) -> Tested:
    entry, coded = planned.entry, None
    row: Row = entry.model_dump(include={"id", "formula", "term", "subset", "direction"})
    row["measures"] = measures
    try:
        if columns.tables.answered.empty:
            raise CannotFit(columns.sample.why_nobody)
        if planned.paper and entry.id in columns.inapplicable:
            raise CannotFit(columns.inapplicable[entry.id])
        coded = code(planned, columns.table_of(planned, measures), measures)
        row |= {"n_participants": coded.rows["participant"].nunique(), "n_rows": len(coded.rows)}
        return Tested(planned, coded, row | _fit(coded))
    except CannotFit as reason:
        return Tested(planned, coded, row | {"note": f"Not fitted: {reason}."})


def _fit(coded: Coded) -> Row:
    test, rows = coded.test, coded.rows
    people = rows["participant"].nunique()
    found = fit_regression(test, rows) if len(rows) == people else fit_test(test, rows)
    notes = [found.get("note"), *coded.notes]
    # A score that changes a little between someone's visits still mostly compares people.
    if coded.is_between_sessions and found["df"] > people - 1:
        found |= {"df": people - 1, "p": 2 * special.stdtr(people - 1, -abs(found["t"]))}
        notes.append(LIMITED_DF)
    margin = special.stdtrit(found["df"], 1 - ALPHA / 2) * found["se"]
    return found | {
        "term": test.term,
        "ci_low": found["estimate"] - margin,
        "ci_high": found["estimate"] + margin,
        "note": " ".join(filter(None, notes)) or None,
    }


def _with_other_measures(tested: Tested, columns: Columns, measures: str) -> Row | None:
    names = sorted(tested.planned.columns)
    own, other = (columns.table_of(tested.planned, name)[names] for name in MEASURES)
    return None if own.equals(other) else run_hypothesis(tested.planned, columns, measures).result


def _with_controls(tested: Tested, columns: Columns, measures: str) -> Row | None:
    """Naming one of the paper's tests in a plan must not get it past its controls, on the plan's own measures."""
    if not ((test := tested.planned.paper) and "p" in tested.result and (controls := controls_of(test))):
        return None
    return run_test(*controlled(test, columns.tables.scored_as(MEASURES[measures]), controls))


def _verdict(result: Row, *, is_confounded: bool) -> str:
    if "p" not in result:
        return "not_testable"
    if (result["p"] if result["p_holm"] is None else result["p_holm"]) >= ALPHA:
        return "inconclusive"
    if result["same_direction"] == 0:
        return "opposite"
    return "confounded" if is_confounded else "supported"
