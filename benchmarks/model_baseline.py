"""The plain way to fit the learning models: Python loops under scipy's L-BFGS-B, with 20 starts."""

import math

import numpy as np
from scipy.optimize import minimize

from analysis.models.definitions import MODELS

STARTS = 20


def plain_nll(point, trials):
    """`trials` are tuples of partner, investment and returned."""
    zeta, psi, gamma0_pos, gamma0_neg, gamma1_pos, gamma1_neg, phi = [*point.tolist(), 0, 0, 0][:7]
    thresholded = len(point) == 7
    beliefs = {}
    total = 0.0
    for partner, investment, returned in trials:
        if not investment:
            continue
        gains, losses, remembered = beliefs.get(partner, (1.0, 1.0, None))
        p = 1 / (1 + math.exp(-zeta * (gains / (gains + losses) - psi)))
        total -= math.log(p if investment == 10 else 1 - p)
        if returned == investment:
            continue
        entropy = -p * math.log2(p) - (1 - p) * math.log2(1 - p)
        drive = 0.0 if remembered is None else entropy - remembered
        if thresholded:
            drive = max(drive - phi, 0.0)
        beliefs[partner] = (
            (gains + (returned > investment)) * min(max(gamma0_pos + gamma1_pos * drive, 0.01), 1.0),
            (losses + (returned < investment)) * min(max(gamma0_neg + gamma1_neg * drive, 0.01), 1.0),
            entropy,
        )
    return total


def plain_fit(person, random: np.random.Generator):
    """Each model's lowest NLL, for one person's table of trials."""
    trials = list(person[["partner", "investment", "returned"]].itertuples(index=False, name=None))
    return {
        name: min(
            minimize(plain_nll, random.uniform(*model.box), (trials,), "L-BFGS-B", bounds=model.box.T).fun
            for _ in range(STARTS)
        )
        for name, model in MODELS.items()
    }
