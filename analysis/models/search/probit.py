"""Probit regression that stays finite where the terms predict the choices perfectly."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from analysis.recording import Floats

MAX_STEPS = 100
# Under separation the likelihood has no maximum. The coefficients given are then the mode under this normal
# prior, on terms scaled to a root mean square of 1.
SEPARATED_PRIOR_SD = 2.5
_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


@dataclass(frozen=True)
class Probit:
    """`nll` is the least there is; if `separated`, the limit that it nears as the coefficients grow.

    `collinear` means that the data cannot tell some terms apart; they then share their effect.
    """

    coefficients: Floats
    nll: float
    separated: bool
    collinear: bool


def fit_probit(terms: Floats, chosen: Floats) -> Probit:
    """Fit one coefficient to each column of `terms`, which has a row for each choice. `chosen` is 1 or 0."""
    size = terms.shape[1]
    if not terms.any():
        return Probit(np.zeros(size), len(chosen) * math.log(2), False, size > 0)
    scales = np.sqrt(np.square(terms).mean(axis=0))
    scales[scales == 0] = 1
    signed = terms / scales * (2 * chosen - 1)[:, None]
    _, spreads, axes = np.linalg.svd(signed, full_matrices=False)
    axes = axes[spreads > 1e-7 * spreads[0]]
    signed = signed @ axes.T
    point, nll = _newton(signed, precision=0)
    # Only a choice that is predicted almost surely can be a sign of separation, and the test is slow.
    separated = bool((signed @ point).max() > 5) and _separable(signed)
    if separated:
        point, _ = _newton(signed, precision=SEPARATED_PRIOR_SD**-2)
    return Probit(point @ axes / scales, nll, separated, len(axes) < size)


def _newton(signed: Floats, *, precision: float) -> tuple[Floats, float]:
    """Minimise −Σ ln Φ(signed · point), plus a normal prior's penalty. It is convex."""

    def evaluate(point: Floats) -> tuple[float, Floats, Floats]:
        margins = signed @ point
        log_chances = special.log_ndtr(margins)
        return float(precision * (point @ point) / 2 - log_chances.sum()), margins, log_chances

    point = np.zeros(signed.shape[1])
    cost, margins, log_chances = evaluate(point)
    for _ in range(MAX_STEPS):
        hazards = np.exp(-np.square(margins) / 2 - _LOG_ROOT_TWO_PI - log_chances)
        downhill = hazards @ signed - precision * point
        curvature = (signed.T * (hazards * (hazards + margins))) @ signed
        step = np.linalg.solve(curvature + (precision + 1e-12) * np.eye(len(point)), downhill)
        if step @ downhill < 1e-11:
            break
        while (tried := evaluate(point + step))[0] > cost:
            step /= 2
        point = point + step
        cost, margins, log_chances = tried
    return point, cost


def _separable(signed: Floats) -> bool:
    """Whether some direction improves the fit to a choice and harms none (Albert and Anderson, 1984)."""
    found = optimize.milp(
        -signed.sum(axis=0),
        bounds=optimize.Bounds(-1, 1),
        constraints=optimize.LinearConstraint(signed, lb=0),
    )
    return bool(found.success and -found.fun > 1e-5)
