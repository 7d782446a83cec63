"""What the models say of each of a person's trials, before its choice."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.models.choices import Choices
from analysis.models.definitions import MAIN_MODEL, MODELS, Floats
from analysis.models.ideal import divergence_bits
from analysis.models.kalman import Kalman
from analysis.settings import KalmanSettings


def trial_values(
    trials: pd.DataFrame,
    choices: Choices,
    *,
    fitted: Mapping[str, float],
    ideal: Mapping[str, float],
    kalman: KalmanSettings,
) -> dict[str, Floats]:
    """`fitted` and `ideal` are DBRL-2's parameters. Both learners see the outcomes that this person saw."""
    model = MODELS[MAIN_MODEL]
    p_high, entropy, change = choices.trace(model.vector(fitted))
    p_ideal = choices.trace(model.vector(ideal))[0]
    net = (trials["returned"].to_numpy() - trials["investment"].to_numpy())[choices.rows]
    beliefs = Kalman(
        kalman.prior_mean_dollars, kalman.prior_variance, kalman.noise_variance, kalman.process_variance
    )
    before, _ = beliefs.components(choices.opens, choices.stakes, net)
    return {
        "p_high": p_high,
        "h": entropy,
        "delta_h": change,
        "p_high_ideal": p_ideal,
        "kl": divergence_bits(p_ideal, p_high),
        **{f"kalman_{name}": before[name][np.argsort(choices.rows)] for name in ("v", "ru", "tu")},
    }
