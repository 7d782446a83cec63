"""The recipes for a model in docs/contributing.md, followed step by step."""

from types import SimpleNamespace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from scipy import special

from analysis.errors import UserError
from analysis.models.definitions import MODELS, Model, draw_parameters
from analysis.models.fitting import fit_trials
from analysis.models.learner import Learner
from analysis.models.recovery import recover
from analysis.models.recovery_figure import recovery_figure
from analysis.models.rules.choices import Choices
from analysis.models.simulation import simulate_cohort
from analysis.settings import resolve_game
from tests.models.test_rule import by_the_book

GAME = resolve_game()
STATIC = MODELS["BRL"].bounds


@pytest.mark.parametrize("method", ["posterior", "ml"])
def test_the_order_of_a_models_bounds_changes_nothing(trials, monkeypatch, method):
    def results():
        person = {"a": draw_parameters("DBRL-phi", np.random.default_rng(0))}
        simulated = simulate_cohort("DBRL-phi", person, game=GAME, random=np.random.default_rng(0))
        fits = fit_trials(trials[:30], method=method)
        return simulated, fits.fits, fits.trials

    before = results()
    for name, model in list(MODELS.items()):
        monkeypatch.setitem(MODELS, name, Model(name, dict(reversed(model.bounds.items()))))
    for ours, theirs in zip(results(), before, strict=True):
        assert_frame_equal(ours, theirs, check_exact=True)


@pytest.mark.parametrize("extra", [{"gamma1_neg": (0.5, 2)}, {"phi": (0, 1), "gamma1_pos": (-2, -0.5)}])
def test_a_model_may_have_any_of_the_rules_optional_parameters(trials, monkeypatch, extra):
    person = trials[:96]
    before = fit_trials(person, method="ml").fits
    monkeypatch.setitem(MODELS, "New", model := Model("New", extra | STATIC))
    fits = fit_trials(person, method="ml")
    assert_frame_equal(fits.fits[:4], before, check_exact=True)
    assert "New" in set(fits.comparison["model"])

    fitted = fits.parameters("New").iloc[0]
    plays = person[["partner", "investment", "returned"]].to_numpy()
    values, nll = by_the_book({name: fitted[name] for name in model.bounds}, plays, "linear")
    assert fitted["nll"] == pytest.approx(nll, abs=1e-7)
    choices = Choices.of(person, game=GAME, link="linear")
    np.testing.assert_allclose(model.trace(choices, model.vector(fitted)), values, atol=1e-8)


def delta_rule_odds(names, points, choices):
    named, odds = dict(zip(names, points.T, strict=True)), []
    for opens, outcome in zip(choices.opens, choices.outcomes, strict=True):
        if opens:
            value = np.zeros(len(points))
        odds.append(named["beta"] * value)
        value = value + abs(outcome) * named["rate"] * (outcome - value)
    return np.array(odds)


DELTA_RULE = SimpleNamespace(
    PARAMETERS=("rate", "beta"),
    REQUIRED=("rate", "beta"),
    nll=lambda names, points, choices: (
        -np.abs(choices.stakes)
        @ special.log_expit(choices.stakes[:, None] * delta_rule_odds(names, points, choices))
    ),
    trace=lambda names, point, choices: special.expit(delta_rule_odds(names, point[None], choices).T),
)


def test_a_model_with_a_rule_of_its_own_is_simulated_fitted_and_compared(monkeypatch):
    monkeypatch.setitem(MODELS, "Delta", Model("Delta", {"beta": (2, 4), "rate": (0.05, 0.9)}, DELTA_RULE))
    learner = Learner("Delta", {"rate": 0.5, "beta": 2})
    learner.observe("A", investment=10, returned=18)
    assert learner.p_high("A") == pytest.approx(special.expit(1))

    found = recover(participants=6, models=["Delta"], method="ml")
    assert found.summary.set_index("parameter").at["rate", "r"] > 0.7
    frequency = found.confusion.set_index("fitted_model")["frequency"]
    assert frequency["Delta"] > frequency["BRL"]  # Not the highest, since maximum likelihood favours DBRL-2.
    assert [axes.get_title().split()[0] for axes in recovery_figure(found).axes] == ["rate", "beta"]


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        (STATIC | {"gamma1": (0, 1)}, "A parameter of New must be one of zeta, psi"),
        ({"zeta": (1, 20)}, "New needs bounds for psi, gamma0_pos"),
        (STATIC | {"psi": (1, 0)}, "Give the lower bound first"),
    ],
)
def test_a_slip_in_a_definition_is_named(bounds, message):
    with pytest.raises(UserError, match=message):
        Model("New", bounds)
