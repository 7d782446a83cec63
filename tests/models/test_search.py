"""The sampler and the optimiser, on problems whose answers are known another way."""

from functools import partial

import numpy as np
import pytest
from scipy import optimize, special, stats

from analysis.models.definitions import MODELS
from analysis.models.rules.choices import Choices
from analysis.models.search.optimiser import minimise
from analysis.models.search.sampler import sample_posterior
from analysis.settings import resolve_game

BOX = np.array([[0.0, -2, 1], [1, 2, 20]])


def test_the_sampler_integrates_a_normal_that_the_box_cuts():
    centre, sd = np.array([0, 0.5, 19]), np.array([0.05, 0.1, 2])
    found = sample_posterior(
        lambda points: -stats.norm.logpdf(points, centre, sd).sum(axis=1),
        BOX,
        np.random.default_rng(0),
        min_runs=12,
        max_runs=24,
    )
    edges = (BOX - centre) / sd
    exact = stats.truncnorm(*edges, centre, sd)
    mass = np.diff(stats.norm.cdf(edges), axis=0) / np.diff(BOX, axis=0)
    assert found.log_evidence == pytest.approx(np.log(mass).sum(), abs=0.15)
    for ours, theirs in [
        (found.mean, exact.mean()),
        (found.low, exact.ppf(0.05)),
        (found.high, exact.ppf(0.95)),
    ]:
        np.testing.assert_allclose(ours / sd, theirs / sd, atol=0.1)
    np.testing.assert_allclose(found.draws.std(axis=0), exact.std(), rtol=0.2)


def test_the_sampler_weighs_two_far_peaks():
    def nll(points):
        return -np.log(
            0.8 * stats.norm.pdf(points[:, 1], -1, 0.05) + 0.2 * stats.norm.pdf(points[:, 1], 1, 0.1) + 1e-300
        )

    found = sample_posterior(nll, BOX, np.random.default_rng(0), min_runs=12, max_runs=24)
    assert found.mean[1] == pytest.approx(-0.6, abs=0.06)
    assert found.log_evidence == pytest.approx(np.log(1 / 4), abs=0.1)


def test_a_persons_evidence_agrees_with_brute_force(trials):
    choices, box = Choices.of(trials[:96], game=resolve_game(), link="linear"), MODELS["BRL"].box
    nll = partial(MODELS["BRL"].nll, choices)
    points = stats.qmc.scale(stats.qmc.Sobol(4, seed=0).random_base2(19), *box)
    brute = special.logsumexp(-nll(points), b=1 / len(points))
    found = sample_posterior(nll, box, np.random.default_rng(0), min_runs=12, max_runs=24)
    assert found.log_evidence == pytest.approx(brute, abs=0.2)
    assert 0 < found.error < 0.1


def test_the_optimiser_matches_scipy_where_the_likelihood_is_smooth(trials):
    box = MODELS["BRL"].box
    for _, person in trials.groupby("participant"):
        nll = partial(MODELS["BRL"].nll, Choices.of(person, game=resolve_game(), link="linear"))
        theirs = optimize.minimize(lambda point, nll=nll: nll(point[None])[0], box.mean(axis=0), bounds=box.T)
        assert minimise(nll, box, np.random.default_rng(0))[1] <= theirs.fun + 1e-4


def test_the_optimiser_keeps_a_start_that_it_could_never_find():
    needle = np.array([0.3, 1.0, 7.0])
    point, cost = minimise(
        lambda points: 1.0 - (points == needle).all(axis=1), BOX, np.random.default_rng(0), starts=[needle]
    )
    assert (list(point), cost) == (list(needle), 0)
