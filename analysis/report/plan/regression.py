"""Fits a hypothesis that has one row for each participant. That is an ordinary regression, not a mixed model."""

import numpy as np
import pandas as pd
from scipy import special

from analysis.common.column import Row
from analysis.report.hypothesis import Hypothesis
from analysis.report.mixed import CannotFit


def fit_regression(test: Hypothesis, data: pd.DataFrame) -> Row:
    """Give the same cells as `fit_test`. The formula's terms must be written out, with no `*`."""
    terms = test.fixed.partition(" ~ ")[2].split(" + ")
    design = np.column_stack([*(data[term.split(":")].prod(axis=1) for term in terms), np.ones(len(data))])
    outcome = data[test.outcome].to_numpy()
    if (df := len(data) - design.shape[1]) < 1:
        raise CannotFit(f"it needs {design.shape[1] + 1} participants with data, and has {len(data)}")
    if np.linalg.matrix_rank(design) < design.shape[1]:
        raise CannotFit("its predictors cannot be told apart in these data")
    inverse = np.linalg.pinv(design)
    sigma = np.sqrt(np.square(outcome - design @ (inverse @ outcome)).sum() / df)
    if np.ptp(outcome) == 0 or sigma < 1e-5 * outcome.std():
        raise CannotFit("the model leaves no variance to test against")
    weights = inverse[terms.index(test.term)]
    estimate, se = weights @ outcome, sigma * np.linalg.norm(weights)
    return {
        "formula": test.fixed,
        "estimate": estimate,
        "se": se,
        "t": estimate / se,
        "df": df,
        "p": 2 * special.stdtr(df, -abs(estimate / se)),
        "same_direction": int(estimate * test.sign > 0) if test.sign else None,
    }
