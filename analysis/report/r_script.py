"""The R script that refits each test in lme4, and the extra tables that it needs for the controls."""

from typing import NamedTuple

import pandas as pd

from analysis.report.catalogue import BY_ID
from analysis.report.controls import ALL_CONTROLS, controlled, controls_of
from analysis.report.findings import Findings
from analysis.report.hypothesis import Hypothesis
from analysis.report.templating import fill


class Refit(NamedTuple):
    """One fit for the script to repeat. `formula` is the one that was finally fitted, and `rows` its table."""

    test: Hypothesis
    formula: str
    table: str
    rows: pd.DataFrame


def r_script(findings: Findings) -> str:
    fitted, tables = findings.results.dropna(subset="t"), findings.tables
    plain = [
        Refit(test := BY_ID[id], formula, test.table, getattr(tables, test.table))
        for id, formula in zip(fitted["id"], fitted["formula"], strict=True)
    ]
    with_controls = _controlled_refits(findings)
    names = dict.fromkeys(refit.table for refit in (*plain, *with_controls))
    return fill("refit.R", plain=plain, with_controls=with_controls, tables=names)


def controlled_tables(findings: Findings) -> dict[str, pd.DataFrame]:
    """Give, by name, the tables whose values the controls change. They have only the columns that are used."""
    refits = [refit for refit in _controlled_refits(findings) if refit.table != refit.test.table]
    used = {"participant", "trial", "anxiety", *(name for refit in refits for name in refit.test.columns)}
    return {refit.table: refit.rows[[name for name in refit.rows if name in used]] for refit in refits}


def _controlled_refits(findings: Findings) -> list[Refit]:
    checks = findings.sensitivity.dropna(subset="t")
    checks, refits = checks[checks["check"] == ALL_CONTROLS], []
    for id, formula in zip(checks["id"], checks["formula"], strict=True):
        test, tables = controlled(BY_ID[id], findings.tables, controls_of(BY_ID[id]))
        name = test.table if tables is findings.tables else f"{test.table}_controlled"
        refits.append(Refit(test, formula, name, getattr(tables, test.table)))
    return refits
