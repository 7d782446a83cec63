"""The same tests under other reasonable choices, to show which findings lean on one of them."""

import dataclasses
from dataclasses import dataclass

import pandas as pd

from analysis.common.column import Column, Row
from analysis.common.tables import table
from analysis.report.catalogue import TESTS, PaperTest
from analysis.report.results import RESULT_COLUMNS, run_test
from analysis.report.variables import Measures, Tables

_GAZE = frozenset({"h", "eu", "h_z", "eu_z", "delta", "z", "beta_h", "beta_eu"})
_PUPIL = frozenset({"pupil", "beta_h", "beta_eu"})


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
        answered = tables.answered
        if self.without_doubters:
            answered = answered[answered["doubted_partners"].fillna(0) == 0]
        return Tables(answered, tables.parameters, self.measures, [self.covariate] if self.covariate else [])

    def variant(self, test: PaperTest) -> PaperTest:
        # For the slopes table, the covariate is already in each participant's own regression.
        if not self.covariate or test.table == "slopes":
            return test
        # In the stacked table one coefficient would have to serve both H and EU.
        added = f"is_h * {self.covariate}" if test.table == "stacked" else self.covariate
        return dataclasses.replace(test, fixed=f"{test.fixed} + {added}")


CHECKS = (
    SensitivityCheck(
        "paper_scoring",
        "The paper's scoring",
        "H, EU and the pupil by the paper's procedure, which keeps half-blinks and the gaze from before the "
        "first saccade, and takes the baseline's first bin.",
        _GAZE | _PUPIL,
        Measures(h="h_gaze_paper", eu="eu_gaze_paper", pupil="pupil_area_change_pct_paper"),
    ),
    SensitivityCheck(
        "trimmed_gaze",
        "Trimmed gaze",
        "H and EU without a fixed time at the start of the prediction, wherever the first saccade fell.",
        _GAZE,
        Measures(h="h_gaze_trimmed", eu="eu_gaze_trimmed"),
    ),
    SensitivityCheck(
        "late_baseline",
        "Late pupil baseline",
        "The pupil against a shorter stretch at the very end of the baseline, when it has had longest to settle.",
        _PUPIL,
        Measures(pupil="pupil_area_change_pct_late_baseline"),
    ),
    SensitivityCheck(
        "time_on_bar",
        "Covariate: time on the bar",
        "A longer look has more chances to spread out and to cross the midpoint.",
        _GAZE,
        covariate="time_on_bar_z",
    ),
    SensitivityCheck(
        "midpoint_distance",
        "Covariate: midpoint distance",
        "H is high whenever gaze rests near the bar's midpoint, however sure the participant is.",
        _GAZE,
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
    """Return the table of sensitivity.csv, which has a row for each check of each test that was fitted."""
    fitted = results.dropna(subset="t").set_index("id", drop=False)
    rows: list[Row] = []
    for check in CHECKS:
        changed = check.tables(tables)
        is_unchanged = check.without_doubters and len(changed.answered) == len(tables.answered)
        for test in TESTS:
            if test.id in fitted.index and check.applies_to(test):
                row = (
                    _unchanged(fitted.loc[test.id].to_dict(), tables)
                    if is_unchanged
                    else run_test(check.variant(test), changed, nobody="everyone doubted the partners")
                )
                rows.append(row | {"check": check.id})
    return table(rows, SENSITIVITY_COLUMNS)


def _unchanged(result: Row, tables: Tables) -> Row:
    if tables.answered["doubted_partners"].notna().any():
        return result | {"note": "The same as the main test: no included participant doubted the partners."}
    about = {name: result[name] for name in ("id", "formula", "term", "paper_t")}
    return about | {"note": "Not fitted: no included participant said whether they doubted the partners."}
