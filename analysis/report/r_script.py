"""The R script that refits each test in lme4."""

import pandas as pd

from analysis.report.catalogue import BY_ID
from analysis.report.templating import fill


def r_script(results: pd.DataFrame) -> str:
    """Write the script. It has a line for each fitted test, with the formula that was finally fitted."""
    fitted = results.dropna(subset="t")
    tests = [(BY_ID[id], formula) for id, formula in zip(fitted["id"], fitted["formula"], strict=True)]
    return fill("refit.R", tests=tests, tables=dict.fromkeys(test.table for test, _ in tests))
