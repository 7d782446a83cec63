"""Fits the learning models to one person."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from analysis.models.definitions import MAIN_MODEL, MODELS, Method, Model
from analysis.models.rules.choices import Choices
from analysis.models.search.optimiser import minimise
from analysis.models.search.sampler import sample_posterior
from analysis.recording import Floats

Estimate = dict[str, Any]  # Cells of the fits table and, for DBRL-2's posterior, a list of `draws`.

MIN_RUNS = 4
MIN_RUNS_RUGGED = 12  # DBRL-2's likelihood has the most spikes, and a few runs may agree by all missing one.
# Sampling costs in proportion to the trials, so a long series gets fewer runs: 96 trials get up to 200.
MAX_RUNS = 200
MAX_RUNS_TIMES_TRIALS = 20_000


def fit_person(
    choices: Choices, models: Sequence[Model], *, method: Method, seed: int
) -> dict[str, Estimate]:
    """Give each model's estimate, by the model's name.

    The random numbers follow from the seed and this person's choices, so nobody else's data affect the fit.
    """
    estimates: dict[str, Estimate] = {}
    for model in models:
        name = model.name
        random = np.random.default_rng([seed, stream_of(model), choices.fingerprint()])
        if method == "ml":
            estimates[name] = _maximum_likelihood(choices, model, random, estimates)
        else:
            estimates[name] = _posterior(choices, model, random)
    return estimates


def stream_of(model: Model) -> int:
    """Give the number that picks a model's random numbers. A lab's model's does not depend on other files."""
    return len(MODELS) if model.file else list(MODELS).index(model.name)


def _posterior(choices: Choices, model: Model, random: np.random.Generator) -> Estimate:
    max_runs = min(MAX_RUNS, MAX_RUNS_TIMES_TRIALS // len(choices.rows))
    min_runs = min(MIN_RUNS_RUGGED, max_runs) if model.name == MAIN_MODEL else 0
    nll = functools.partial(model.nll, choices)
    posterior = sample_posterior(nll, model.box, random, min_runs=max(min_runs, MIN_RUNS), max_runs=max_runs)
    return {
        **_named(model, posterior.mean),
        "nll": float(nll(posterior.mean[None])[0]),
        "log_evidence": posterior.log_evidence,
        "log_evidence_error": posterior.error,
        **_named(model, posterior.low, "_low"),
        **_named(model, posterior.high, "_high"),
        **({"draws": posterior.draws.tolist()} if model.name == MAIN_MODEL else {}),
    }


def _maximum_likelihood(
    choices: Choices, model: Model, random: np.random.Generator, earlier: Mapping[str, Estimate]
) -> Estimate:
    """The search also starts from earlier models' optima, so a model never fits worse than one it contains."""
    starts = [[found.get(name, 0.0) for name in model.parameters] for found in earlier.values()]
    point, nll = minimise(functools.partial(model.nll, choices), model.box, random, starts=starts)
    return {**_named(model, point), "nll": nll, "aic": 2 * nll + 2 * len(point)}


def _named(model: Model, point: Floats, suffix: str = "") -> Estimate:
    return {name + suffix: float(value) for name, value in zip(model.parameters, point, strict=True)}
