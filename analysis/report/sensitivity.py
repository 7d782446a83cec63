"""The same tests under other reasonable choices, to show which findings lean on one of them."""

import dataclasses
from dataclasses import dataclass

import pandas as pd

from analysis.common.column import Column, Row
from analysis.common.tables import table
from analysis.report.catalogue import BY_ID, TESTS, PaperTest
from analysis.report.controls import with_covariates
from analysis.report.results import RESULT_COLUMNS, run_test
from analysis.report.variables import GAZE_VARIABLES, PAPER_MEASURES, PUPIL_VARIABLES, Measures, Tables
from analysis.report.verdicts import PAPER_SCORING, run_controls


@dataclass(frozen=True)
class SensitivityCheck:
    """Another reasonable way to run the tests.

    It applies to the tests whose formula has one of the columns in `touches`, or to all tests if that is
    empty.
    """

    id: str
    label: str
    why: str
    touches: frozenset[str] = frozenset()
    measures: Measures = dataclasses.field(default_factory=Measures)
    covariate: str = ""
    without_doubters: bool = False

    def applies_to(self, test: PaperTest) -> bool:
        return not self.touches or not self.touches.isdisjoint(test.columns)

    def tables(self, tables: Tables) -> Tables:
        if not self.without_doubters:
            return tables.scored_as(self.measures)
        return Tables(tables.answered[tables.answered["doubted_partners"].fillna(0) == 0], tables.parameters)


CHECKS = (
    SensitivityCheck(
        PAPER_SCORING,
        "Scored as in the paper",
        "Gaze and the pupil by the paper's procedure, which keeps half-blinks and the gaze from before the "
        "first saccade, and takes the baseline's first bin.",
        GAZE_VARIABLES | PUPIL_VARIABLES | {"predicted_z"},
        PAPER_MEASURES,
    ),
    SensitivityCheck(
        "trimmed_gaze",
        "Trimmed gaze",
        "H and EU without a fixed time at the start of the prediction, wherever the first saccade fell.",
        GAZE_VARIABLES,
        Measures(h="h_gaze_trimmed", eu="eu_gaze_trimmed"),
    ),
    SensitivityCheck(
        "late_baseline",
        "Late pupil baseline",
        "The pupil against a shorter stretch at the very end of the baseline, when it has had longest to settle.",
        PUPIL_VARIABLES,
        Measures(pupil="pupil_area_change_pct_late_baseline"),
    ),
    SensitivityCheck(
        "time_on_bar",
        "Covariate: time on the bar",
        "A longer look has more chances to spread out and to cross the midpoint.",
        GAZE_VARIABLES,
        covariate="time_on_bar_z",
    ),
    SensitivityCheck(
        "midpoint_distance",
        "Covariate: midpoint distance",
        "H is high whenever gaze rests near the bar's midpoint, however sure the participant is.",
        GAZE_VARIABLES,
        covariate="midpoint_distance_z",
    ),
    SensitivityCheck(
        "without_doubters",
        "Without doubters",
        "Leaves out participants who did not believe that the partners were people.",
        without_doubters=True,
    ),
)

SENSITIVITY_COLUMNS = (
    Column("check", "text", "", "What was changed"),
    *(column for column in RESULT_COLUMNS if column.name != "p_holm"),
)


def run_checks(tables: Tables, results: pd.DataFrame) -> pd.DataFrame:
    """Return the table of sensitivity.csv, with a row for each control and check of each fitted test."""
    fitted = results.dropna(subset="t").set_index("id", drop=False)
    rows: list[Row] = []
    for id in fitted.index:
        rows += run_controls(BY_ID[id], tables, fitted.loc[id].to_dict())
    for check in CHECKS:
        changed = check.tables(tables)
        covariates = [check.covariate] if check.covariate else []
        is_unchanged = check.without_doubters and len(changed.answered) == len(tables.answered)
        for test in TESTS:
            if test.id in fitted.index and check.applies_to(test):
                row = (
                    _unchanged(fitted.loc[test.id].to_dict(), tables)
                    if is_unchanged
                    else run_test(
                        *with_covariates(test, changed, covariates), nobody="everyone doubted the partners"
                    )
                )
                rows.append(row | {"check": check.id})
    return table(rows, SENSITIVITY_COLUMNS)


def _unchanged(result: Row, tables: Tables) -> Row:
    if tables.answered["doubted_partners"].notna().any():
        return result | {"note": "The same as the main test: no included participant doubted the partners."}
    about = {name: result[name] for name in ("id", "formula", "term", "paper_t")}
    return about | {"note": "Not fitted: no included participant said whether they doubted the partners."}
