"""Fits a test to its table, or says why the data cannot support it."""

import math
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from analysis.common.column import Column, Row
from analysis.common.tables import table
from analysis.report.catalogue import HIGH_ANXIETY, LOW_ANXIETY, TESTS, PaperTest
from analysis.report.hypothesis import Hypothesis
from analysis.report.mixed import CannotFit, MixedFit, fit_mixed
from analysis.report.subsets import subset
from analysis.report.variables import MIN_TRIALS_FOR_SLOPES, Tables

ALPHA = 0.05
MIN_PARTICIPANTS = 3
MIN_IN_GROUP = 2
SINGULAR = "Singular fit: a random effect has no variance of its own."
LIMITED_DF = "The degrees of freedom are limited by the number of participants."

RESULT_COLUMNS = (
    Column("id", "text", "", "The paper's figure and panel"),
    Column("formula", "text", "", "The model that was fitted, in lme4's syntax"),
    Column("term", "text", "", "The coefficient that is tested"),
    Column("estimate", "number", "", "In the outcome's units"),
    Column("se", "number", "", "Its standard error"),
    Column("t", "number", "", "estimate / se"),
    Column("df", "number", "", "Satterthwaite's degrees of freedom, or fewer if the participants are fewer"),
    Column("p", "number", "", "Two-sided"),
    Column("p_holm", "number", "", "Holm-adjusted over the tests that could be fitted"),
    Column("n_participants", "integer", "", "Participants with a row in the test"),
    Column("n_rows", "integer", "", "Rows in the test"),
    Column("paper_t", "number", "", "As printed in the preprint, whose coding is not known"),
    Column("same_direction", "integer", "", "1 if the estimate goes the paper's way, significant or not"),
    Column("note", "text", "", "Why a test was not fitted, or that its fit is singular or simplified"),
)

_NO_GAZE = "no trial has usable gaze on the bar"
_IF_EMPTY = {
    "pupil": "no trial has a usable pupil response",
    "anxiety": "nobody has an anxiety group, which needs questionnaire scores",
    **dict.fromkeys(["h", "eu", "h_z", "eu_z", "predicted_z"], _NO_GAZE),
    "adjust": "no answered trial falls in an adjust or an exploit period",
    **dict.fromkeys(["loss", "optimal"], "no answered trial is a gain or a loss"),
    "delta": "Δε needs gaze in which H and EU both vary",
}
_NEEDS = {
    "stacked": ["h", "delta"],
    "slopes": ["pupil", "h"],
}
_IF_NO_ROWS = {
    "slopes": f"nobody has {MIN_TRIALS_FOR_SLOPES} optimal or suboptimal choices over which H and EU vary",
    "reversals": "nobody has gaze in a gain exploit period and choices in the loss adjust period after it",
}


def run_tests(tables: Tables, *, nobody: str = "") -> pd.DataFrame:
    """Run every test, and return the table of results.csv. `nobody` is the reason to give if `tables` are empty."""
    results = table([run_test(test, tables, nobody=nobody) for test in TESTS], RESULT_COLUMNS)
    return results.assign(p_holm=holm(results["p"]))


def run_test(test: PaperTest, tables: Tables, *, nobody: str = "") -> Row:
    data = rows_of(test, tables)
    row = {
        "id": test.id,
        "formula": test.formulas()[0],
        "term": test.term,
        "paper_t": test.paper_t,
        "n_participants": data["participant"].nunique(),
        "n_rows": len(data),
    }
    try:
        if tables.trials.empty:
            raise CannotFit(nobody or "no participant is included")
        _require_measures(test, tables.trials)
        return row | fit_test(test, data)
    except CannotFit as reason:
        return row | {"note": f"Not fitted: {reason}."}


def rows_of(test: Hypothesis, tables: Tables) -> pd.DataFrame:
    """Select the rows that a test uses: those in its subset that have a value for everything in its formula."""
    rows, names = getattr(tables, test.table), ["participant", *test.columns]
    return subset(rows[[name for name in rows if name in names or name in test.where]], test.where)[
        names
    ].dropna()


def holm(p: pd.Series) -> pd.Series:
    ordered = p.dropna().sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).reindex(p.index)


def fit_test(test: Hypothesis, data: pd.DataFrame) -> Row:
    """Fit the paper's test or a lab's own to its rows, which are numeric and complete. Raises `CannotFit`."""
    _require_rows(test, data)
    failures: list[CannotFit] = []
    for formula in test.formulas():
        try:
            fit = fit_mixed(formula, data)
        except CannotFit as failure:
            failures.append(failure)
            continue
        found: Row = fit.terms.loc[test.term].to_dict()
        notes = [f"Simplified: with the full random slopes, {failure}." for failure in failures[:1]]
        if failures and formula.endswith("(1 | participant)"):
            notes.append("With no random slope, p may be too small.")
        if fit.singular:
            notes.append(SINGULAR)
        if found["df"] > (most := _most_df(test, fit, data, is_doubtful=bool(notes))) + 1e-3:
            found |= {"df": most, "p": 2 * special.stdtr(most, -abs(found["t"]))}
            notes.append(LIMITED_DF)
        return found | {
            "formula": formula,
            "same_direction": int(found["estimate"] * test.sign > 0) if test.sign else None,
            "note": " ".join(notes) or None,
        }
    raise failures[-1]


def _most_df(test: Hypothesis, fit: MixedFit, data: pd.DataFrame, *, is_doubtful: bool) -> float:
    """Give the degrees of freedom that the test would have on one number from each participant.

    Satterthwaite's method can count rows instead, above all where a variance is estimated as 0. So the limit
    applies to every effect between people, and to a random slope's mean if the fit is singular or simplified.
    """
    first = data.groupby("participant")[test.columns].transform("first")
    between = {name for name in test.columns if first[name].equals(data[name])}
    tested = set(test.term.split(":"))
    if not (tested & between or (is_doubtful and tested <= set(re.findall(r"\w+", test.slopes)))):
        return math.inf
    # Each coefficient that describes how the same effect differs between people uses one up.
    used = sum(
        set(term.split(":")) - between - {"(Intercept)"} == tested - between for term in fit.terms.index
    )
    if (most := data["participant"].nunique() - used) < 1:
        raise CannotFit("it has too few participants for its effects between people")
    return float(most)


def _require_measures(test: PaperTest, trials: pd.DataFrame) -> None:
    needed: Sequence[str] = [*_NEEDS.get(test.table, ()), *test.columns]
    for column in [*(["anxiety"] if test.involves_group else []), *needed]:
        if column in _IF_EMPTY and trials[column].isna().all():
            raise CannotFit(_IF_EMPTY[column])
    for side, code, name in ((LOW_ANXIETY, -0.5, "low"), (HIGH_ANXIETY, 0.5, "high")):
        if ("anxiety" in test.columns or test.where == side) and not (trials["anxiety"] == code).any():
            raise CannotFit(f"no included participant is in the {name}-anxiety group")


def _require_rows(test: Hypothesis, data: pd.DataFrame) -> None:
    if data.empty:
        raise CannotFit(_IF_NO_ROWS.get(test.table, f"no row has all of {', '.join(test.columns)}"))
    if (people := data["participant"].nunique()) < MIN_PARTICIPANTS:
        raise CannotFit(f"it needs {MIN_PARTICIPANTS} participants with data, and has {people}")
    if "anxiety" in data:
        low, high = (data["participant"][data["anxiety"] == code].nunique() for code in (-0.5, 0.5))
        if min(low, high) < MIN_IN_GROUP:
            raise CannotFit(
                f"it needs {MIN_IN_GROUP} participants in each anxiety group, and has {low} low and {high} high"
            )
    for column in test.columns:
        if np.ptp(data[column]) < 1e-12:
            raise CannotFit(f"{column} has the same value in every row")
