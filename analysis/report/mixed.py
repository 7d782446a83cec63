"""Fits one linear mixed model by REML, with Satterthwaite's degrees of freedom. Only this module uses mixedlm."""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from mixedlm.inference.ddf import satterthwaite_df
from mixedlm.models.control import LmerControl
from mixedlm.models.lmer import LmerResult
from mixedlm.models.lmer_fit import LmerMod
from scipy import special

from analysis.recording import Floats

MAX_ITERATIONS = 1000
_RESTARTS = 4
_SAME_DEVIANCE = 1e-6
_BOUNDARY = 1e-3  # In residual SDs. An optimiser only creeps up on zero, so lme4's 1e-4 misses some.


class CannotFit(Exception):
    """Raised when the data do not support a model. Its text says why."""


@dataclass(frozen=True)
class MixedFit:
    """A fitted model. `terms` has each coefficient's estimate, se, t, df and p.

    `singular` means that a random effect has a variance of 0 or a correlation of ±1.
    """

    terms: pd.DataFrame
    singular: bool


class Spread(NamedTuple):
    """One independent way in which participants' own coefficients differ.

    `ratio` is its variance over what noise alone would give, so a fit never puts it below 1. `weight` is the
    share of a term's squared standard error that each unit of that ratio adds.
    """

    ratio: float
    weight: float


def fit_mixed(formula: str, data: pd.DataFrame) -> MixedFit:
    """Fit a model. `formula` is in lme4's syntax, with numeric predictors and one grouping factor."""
    # Each thing that mixedlm warns of is read from its result below.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        try:
            fit = _best_fit(_identifiable_model(formula, data))
            se, df = np.sqrt(np.diag(fit.vcov())), satterthwaite_df(fit).df
        except (ValueError, RuntimeError, np.linalg.LinAlgError):
            raise CannotFit("the model did not converge") from None
    if not (np.isfinite(df).all() and fit.sigma > 1e-5 * fit.matrices.y.std() and (se > 0).all()):
        raise CannotFit("the model leaves no variance to test against")
    t = fit.beta / se
    terms = {"estimate": fit.beta, "se": se, "t": t, "df": df, "p": 2 * special.stdtr(df, -np.abs(t))}
    return MixedFit(pd.DataFrame(terms, index=fit.matrices.fixed_names), _is_singular(fit))


def spreads_behind(formula: str, data: pd.DataFrame, term: str) -> list[Spread]:
    """Split up the differences between participants that a term's standard error rests on.

    `fit_mixed` must be able to fit the model.
    """
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        fit = _best_fit(_identifiable_model(formula, data))
        covariance = fit.vcov() / fit.sigma**2
    matrices, factor = fit.matrices, _cholesky(fit)
    size, index, between = len(factor), matrices.fixed_names.index(term), factor @ factor.T
    products = (matrices.Z.T @ matrices.Z @ np.tile(np.eye(size), (matrices.n_random // size, 1))).reshape(
        -1, size, size
    )
    weighted = (matrices.Z.T @ (matrices.X @ covariance[index])).reshape(-1, size, 1)
    # How far each participant's random effects move the estimate.
    pulls = np.linalg.solve(np.eye(size) + products @ between, weighted)[..., 0]
    # In these units, the noise in one participant's own coefficients has a variance of 1 in every direction.
    values, vectors = np.linalg.eigh(products.mean(axis=0))
    to_units = vectors.T * np.sqrt(values.clip(0))[:, None]
    ratios, directions = np.linalg.eigh(to_units @ between @ to_units.T + np.eye(size))
    weights = np.square(pulls @ np.linalg.pinv(to_units) @ directions).sum(axis=0) / covariance[index, index]
    return list(map(Spread, ratios, weights))


def _identifiable_model(formula: str, data: pd.DataFrame) -> LmerMod:
    control = LmerControl(
        optimizer="L-BFGS-B", use_analytic_gradient=True, ftol=1e-13, maxiter=MAX_ITERATIONS
    )
    model = LmerMod(formula, data, control=control)
    matrices = model.matrices
    if np.linalg.matrix_rank(matrices.X) < matrices.n_fixed:
        raise CannotFit("its predictors cannot be told apart in these data")
    if matrices.n_obs <= max(matrices.n_random, matrices.n_fixed):
        raise CannotFit("there are too few rows for each participant")
    return model


def _best_fit(model: LmerMod) -> LmerResult:
    """Find the best fit. A search can stall at a boundary that is not the optimum, so it is restarted from there."""
    best = model.fit()
    for _ in range(_RESTARTS):
        if best.converged and not _is_singular(best):
            break
        again = model.fit(start=_off_the_boundary(_cholesky(best)))
        gain = best.deviance - again.deviance
        if gain > _SAME_DEVIANCE or (again.converged and gain > -_SAME_DEVIANCE):
            best = again
        if best.converged and gain <= _SAME_DEVIANCE:
            break
    if not best.converged:
        best = model.fit(start=best.theta, method="COBYQA")  # Slow, but rounding does not trouble it.
    if not best.converged:
        raise CannotFit("the model did not converge")
    return best


def _is_singular(fit: LmerResult) -> bool:
    return bool(np.linalg.norm(_cholesky(fit), -2) < _BOUNDARY)


def _off_the_boundary(factor: Floats) -> Floats:
    """Make a new starting point away from a boundary.

    If a column of the Cholesky factor has 0 on the diagonal, changing its sign leaves the fit the same, and a
    better fit may lie on that side.
    """
    mirrored = factor * np.where(np.diag(factor) < _BOUNDARY, -1, 1)
    np.fill_diagonal(mirrored, np.maximum(np.diag(factor), 0.05))
    return np.asarray(mirrored[np.tril_indices(len(factor))])


def _cholesky(fit: LmerResult) -> Floats:
    """Rebuild the random effects' relative Cholesky factor, which mixedlm stores row by row."""
    size = int(np.sqrt(2 * len(fit.theta)))
    factor = np.zeros((size, size))
    factor[np.tril_indices(size)] = fit.theta
    return factor
