"""Random-effects model selection (Stephan et al., 2009), with the protection of Rigoux et al. (2014)."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from analysis.errors import UserError
from analysis.recording import Floats

TOLERANCE = 1e-3  # SPM's, so that results agree with it.
SELECTION_COLUMNS = ["model", "frequency", "exceedance", "protected_exceedance", "alpha", "participants"]
_GRID_POINTS = 4001


@dataclass(frozen=True)
class Selection:
    """Each array has one value for each model. `risk` is the chance that all the models are equally common."""

    alpha: Floats
    frequency: Floats
    exceedance: Floats
    protected_exceedance: Floats
    risk: float


def select_model(log_evidence: ArrayLike) -> Selection:
    """Estimate how common each model is in the population, under a Dirichlet prior of 1.

    Args:
        log_evidence: Natural logs of the evidence, with a row for each person and a column for each model.

    Returns:
        Each model's expected frequency, and the chance that it is the commonest.

    Raises:
        UserError: If the array is empty, is not two-dimensional, or has a value that is not finite.
    """
    evidence = np.asarray(log_evidence, dtype=float)
    if evidence.ndim != 2 or not evidence.size or not np.isfinite(evidence).all():
        raise UserError(
            "log_evidence must be finite, with a row for each person and a column for each model."
        )
    models = evidence.shape[1]
    alpha, moved = np.ones(models), math.inf
    while moved >= TOLERANCE:
        shares = special.softmax(evidence + _expected_log_frequency(alpha), axis=1)
        before, alpha = alpha, 1 + shares.sum(axis=0)
        moved = float(np.linalg.norm(alpha - before))

    expected = _expected_log_frequency(alpha)
    if_unequal = (
        (shares * (evidence + expected) + special.entr(shares)).sum()
        + special.gammaln(models)
        + special.gammaln(alpha).sum()
        - special.gammaln(alpha.sum())
        - ((alpha - 1) * expected).sum()
    )
    if_equal = special.logsumexp(evidence, axis=1, b=1 / models).sum()
    risk = float(special.expit(if_equal - if_unequal))
    exceedance = _exceedance(alpha)
    return Selection(alpha, alpha / alpha.sum(), exceedance, (1 - risk) * exceedance + risk / models, risk)


def compare_groups(log_evidence: pd.DataFrame, groups: "pd.Series[str] | None" = None) -> pd.DataFrame:
    """Run `select_model` on everyone, and then on each group.

    Args:
        log_evidence: A table indexed by participant, with a column for each model.
        groups: Each participant's group, indexed by participant.

    Returns:
        A row for each group and model. Everyone together is the group `all`.

    Raises:
        UserError: If a log evidence is not finite.
    """
    cohorts = [("all", log_evidence), *([] if groups is None else log_evidence.groupby(groups))]
    rows = [
        (group, model, found.frequency[at], found.exceedance[at], found.protected_exceedance[at], alpha, size)
        for group, evidence in cohorts
        if (size := len(evidence))
        for found in [select_model(evidence)]
        for at, (model, alpha) in enumerate(zip(evidence.columns, found.alpha, strict=True))
    ]
    return pd.DataFrame(rows, columns=["group", *SELECTION_COLUMNS])


def _expected_log_frequency(alpha: Floats) -> Floats:
    return np.asarray(special.digamma(alpha) - special.digamma(alpha.sum()))


def _exceedance(alpha: Floats) -> Floats:
    """A Dirichlet is gamma variables over their sum, so integrate the chance that each is the largest.

    Unlike SPM's sampling, this gives the same answer every time.
    """
    least, most = special.gammaincinv(alpha.max(), [1e-12, 1 - 1e-12])
    grid = np.linspace(least**0.5, most**0.5, _GRID_POINTS) ** 2
    below = special.gammainc(alpha[:, None], grid)
    others_below = below.prod(axis=0) / below
    chances = ((others_below[:, 1:] + others_below[:, :-1]) / 2 * np.diff(below)).sum(axis=1)
    return np.asarray(chances / chances.sum())


def by_person(fits: pd.DataFrame, column: str) -> pd.DataFrame:
    """Add up a log evidence over each person's visits, giving a row for each person and a column for each model."""
    return fits.groupby(["participant", "model"])[column].sum(min_count=1).unstack()
