"""Decides what each test's result allows a reader to conclude."""

from collections.abc import Mapping
from typing import Literal

import pandas as pd

from analysis.common.column import Column, Row
from analysis.common.tables import table
from analysis.report.catalogue import BY_ID, PaperTest
from analysis.report.controls import ALL_CONTROLS, controlled, controls_of
from analysis.report.results import ALPHA, run_test
from analysis.report.variables import Tables

Verdict = Literal["replicated", "confounded", "opposite", "inconclusive", "not_testable", "learning_check"]

PAPER_SCORING = "paper_scoring"
_BESIDE = {"controlled": "with all its controls", PAPER_SCORING: "on the _paper columns"}
_NUMBERS = ("estimate", "t", "df", "p")

VERDICT_COLUMNS = (
    Column("verdict", "text", "", "What the result allows a reader to conclude"),
    Column("confound", "text", "", "The controls that a significant effect does not survive, joined by +"),
    *(
        Column(f"{prefix}_{name}", "number", "", f"The test's {name} {words}")
        for prefix, words in _BESIDE.items()
        for name in _NUMBERS
    ),
)


def direction(row: Row) -> int:
    """Give 1 if a fit is significant in the paper's direction, -1 if it is in the other, and otherwise 0."""
    if pd.isna(row.get("p")) or row["p"] >= ALPHA:
        return 0
    return 1 if row["same_direction"] else -1


def run_controls(test: PaperTest, tables: Tables, result: Row) -> list[Row]:
    """Fit a test with all its controls. If its effect does not survive, try each alone, to name the confound."""
    if not (controls := controls_of(test)):
        return []
    together = run_test(*controlled(test, tables, controls)) | {"check": ALL_CONTROLS}
    if direction(result) in (0, direction(together)) or len(controls) == 1:
        return [together]
    return [
        together,
        *(run_test(*controlled(test, tables, [one])) | {"check": one.check} for one in controls),
    ]


def with_verdicts(results: pd.DataFrame, sensitivity: pd.DataFrame) -> pd.DataFrame:
    """Complete the table of results.csv, from each test's rows of sensitivity.csv."""
    checks: dict[str, dict[str, Row]] = {id: {} for id in results["id"]}
    for check in records(sensitivity):
        checks[check["id"]][check["check"]] = check
    rows = [_judge(BY_ID[row["id"]], row, checks[row["id"]]) for row in records(results)]
    return results.join(table(rows, VERDICT_COLUMNS))


def records(rows: pd.DataFrame) -> list[Row]:
    """Turn a table into rows, with None for an empty cell."""
    return [
        {str(name): None if pd.isna(value) else value for name, value in row.items()}
        for row in rows.to_dict("records")
    ]


def _judge(test: PaperTest, result: Row, checks: Mapping[str, Row]) -> Row:
    # A test that has no control, or none of the measures that the paper scored differently, is its own check.
    beside = {
        "controlled": checks.get(ALL_CONTROLS, result),
        PAPER_SCORING: checks.get(PAPER_SCORING, result),
    }
    found = direction(result)
    survives = found in (0, direction(beside["controlled"]))
    return {
        "verdict": _verdict(test, result, survives=survives),
        "confound": None if survives else "+".join(_confounds(test, found, checks)),
        **{f"{prefix}_{name}": row[name] for prefix, row in beside.items() for name in _NUMBERS},
    }


def _verdict(test: PaperTest, result: Row, *, survives: bool) -> Verdict:
    """A control also removes any real effect that works through its confound, so it can only withhold."""
    if result["p"] is None:
        return "not_testable"
    if test.is_learning_check:
        return "learning_check"
    if direction(result) == 1:
        return "replicated" if survives else "confounded"
    return "opposite" if direction(result) else "inconclusive"


def _confounds(test: PaperTest, found: int, checks: Mapping[str, Row]) -> list[str]:
    """Name the controls that remove the effect alone, or all of them if it takes several together."""
    controls = controls_of(test)
    alone = [one for one in controls if one.check in checks and direction(checks[one.check]) != found]
    return [one.id for one in alone or controls]
