"""What the models say of each of a person's trials, before its choice."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.models.definitions import MAIN_MODEL, MODELS
from analysis.models.estimation.ideal_learner import divergence_bits
from analysis.models.estimation.person_fit import Estimate
from analysis.models.kalman import Kalman
from analysis.models.rules.choices import Choices
from analysis.recording import Floats
from analysis.settings import KalmanSettings


def trial_values(
    trials: pd.DataFrame,
    choices: Choices,
    *,
    fitted: Estimate,
    ideal: Mapping[str, float],
    kalman: KalmanSettings,
) -> dict[str, Floats]:
    """Give one person's columns of model-trials.csv, by name and in the order of `trials`.

    `fitted` and `ideal` are two sets of DBRL-2's parameters. Both learners see the outcomes that this person saw.
    """
    model = MODELS[MAIN_MODEL]
    p_high, entropy, change = model.trace(choices, model.vector(fitted))
    p_ideal = model.trace(choices, model.vector(ideal))[0]
    net = (trials["returned"].to_numpy() - trials["investment"].to_numpy())[choices.rows]
    before, _ = Kalman.of(kalman).components(choices.opens, choices.stakes, net)
    values = {
        "p_high": p_high,
        "h": entropy,
        "delta_h": change,
        "p_high_ideal": p_ideal,
        "kl": divergence_bits(p_ideal, p_high),
        **{f"kalman_{name}": before[name][np.argsort(choices.rows)] for name in ("v", "ru", "tu")},
    }
    return values | _averaged(choices, np.array(fitted["draws"]), p_ideal) if "draws" in fitted else values


def _averaged(choices: Choices, draws: Floats, p_ideal: Floats) -> dict[str, Floats]:
    """Where the posterior has several peaks its mean lies between them, and these describe the person better."""
    p_high, entropy, change = np.stack([MODELS[MAIN_MODEL].trace(choices, draw) for draw in draws], axis=1)
    values = {"p_high": p_high, "h": entropy, "delta_h": change, "kl": divergence_bits(p_ideal, p_high)}
    return {f"{name}_averaged": each.mean(axis=0) for name, each in values.items()}
