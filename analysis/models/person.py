"""Fits the four learning models to one person."""

from collections.abc import Mapping

import numpy as np

from analysis.models.choices import Choices
from analysis.models.definitions import MODELS, Floats, Method, Model
from analysis.models.optimiser import minimise
from analysis.models.sampler import sample_posterior

Estimate = dict[str, float]


def fit_person(choices: Choices, *, method: Method, seed: int) -> dict[str, Estimate]:
    """Each model's estimate. The draws follow from the seed and these choices, and from nobody else's."""
    estimates: dict[str, Estimate] = {}
    for index, (name, model) in enumerate(MODELS.items()):
        random = np.random.default_rng([seed, index, choices.fingerprint()])
        if method == "ml":
            estimates[name] = _maximum_likelihood(choices, model, random, estimates)
        else:
            estimates[name] = _posterior(choices, model, random)
    return estimates


def _posterior(choices: Choices, model: Model, random: np.random.Generator) -> Estimate:
    posterior = sample_posterior(choices.nll, model.box, random)
    return {
        **_named(model, posterior.mean),
        "nll": float(choices.nll(posterior.mean[None])[0]),
        "log_evidence": posterior.log_evidence,
        "log_evidence_error": posterior.error,
        **_named(model, posterior.low, "_low"),
        **_named(model, posterior.high, "_high"),
    }


def _maximum_likelihood(
    choices: Choices, model: Model, random: np.random.Generator, smaller: Mapping[str, Estimate]
) -> Estimate:
    """Starting also from the smaller models' optima, a model never fits worse than one that it contains."""
    starts = [np.array([found.get(name, 0.0) for name in model.parameters]) for found in smaller.values()]
    point, nll = minimise(choices.nll, model.box, random, starts=starts)
    return {**_named(model, point), "nll": nll, "aic": 2 * nll + 2 * len(point)}


def _named(model: Model, point: Floats, suffix: str = "") -> Estimate:
    return {name + suffix: float(value) for name, value in zip(model.parameters, point, strict=True)}
