import json
import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import UserError
from analysis.models.definitions import MODELS, draw_parameters
from analysis.models.learner import Learner
from analysis.models.rules.choices import Choices
from analysis.settings import resolve_game
from tests.support import KNOWN

GAME = resolve_game()
PLAYS = [(0, 0), (1, 1), (10, 10), (1, 1.8), (1, 0.2), (10, 10.01), (10, 0)]
# As the manual states them.
STATIC = {"zeta": (1, 20), "psi": (0.1, 1), "gamma0_pos": (0.1, 1), "gamma0_neg": (0.1, 1)}
BOUNDS = {
    "BRL": STATIC,
    "DBRL-1": STATIC | {"gamma1_pos": (-2, 0), "gamma1_neg": (-2, 0)},
    "DBRL-2": STATIC | {"gamma1_pos": (-2, 2), "gamma1_neg": (-2, 2)},
    "DBRL-phi": STATIC | {"gamma1_pos": (-2, 2), "gamma1_neg": (-2, 2), "phi": (0, 1)},
}


def by_the_book(parameters, plays, link):
    """p, H and ΔH for each trial, and the NLL, as the manual states them."""
    own = dict.fromkeys(BOUNDS["DBRL-phi"], 0) | parameters
    beliefs, values, nll = {}, [], 0
    for partner, stake, returned in plays:
        a, b, remembered = beliefs.get(partner, (1, 1, None))
        p, q = (1 / (1 + math.exp(sign * own["zeta"] * (a / (a + b) - own["psi"]))) for sign in (-1, 1))
        h = -p * math.log2(p) - q * math.log2(q)
        change = 0 if remembered is None else h - remembered
        values.append((p, h, change))
        nll -= math.log({10: p, 1: q, 0: 1}[stake])
        if returned != stake:
            x = max(change - own["phi"], 0) if "phi" in parameters else change
            gammas = [own[f"gamma0_{side}"] + own[f"gamma1_{side}"] * x for side in ("pos", "neg")]
            gammas = np.clip([1 / (1 + math.exp(-g)) for g in gammas] if link == "logit" else gammas, 0.01, 1)
            beliefs[partner] = ((a + (returned > stake)) * gammas[0], (b + (returned < stake)) * gammas[1], h)
    return np.array(values).T, nll


@pytest.mark.parametrize("model", MODELS)
def test_the_known_answers_are_reproduced(model):
    known = json.loads((KNOWN / "learning-example.json").read_text(encoding="utf-8"))[model]
    trials = pd.read_csv(KNOWN / "learning-example.csv")
    choices, point = Choices.of(trials, game=GAME, link="linear"), MODELS[model].vector(known["parameters"])
    assert MODELS[model].nll(choices, point[None])[0] == pytest.approx(known["nll"], abs=1e-7)
    np.testing.assert_allclose(MODELS[model].trace(choices, point)[0], trials[f"p_high_{model}"], atol=1e-9)

    learner = Learner(model, known["parameters"])
    for row, expected in zip(trials.itertuples(), trials[f"p_high_{model}"], strict=True):
        assert learner.p_high(row.partner) == pytest.approx(expected, abs=1e-9)
        learner.observe(row.partner, investment=row.investment, returned=row.returned)


@given(
    model=st.sampled_from(list(MODELS)),
    link=st.sampled_from(["linear", "logit"]),
    plays=st.lists(st.tuples(st.sampled_from("ABCDE"), st.sampled_from(PLAYS)), min_size=1, max_size=30),
    data=st.data(),
)
def test_the_compiled_rule_agrees_with_plain_arithmetic(model, link, plays, data):
    parameters = {name: data.draw(st.floats(*bounds)) for name, bounds in MODELS[model].bounds.items()}
    plays = [(partner, *play) for partner, play in plays]
    choices = Choices.of(
        pd.DataFrame(plays, columns=["partner", "investment", "returned"]), game=GAME, link=link
    )
    values, nll = by_the_book(parameters, plays, link)
    point = MODELS[model].vector(parameters)
    np.testing.assert_allclose(MODELS[model].trace(choices, point), values, atol=1e-8)
    assert MODELS[model].nll(choices, point[None])[0] == pytest.approx(nll, abs=1e-7)


def test_a_point_scores_the_same_alone_as_in_a_crowd(trials):
    choices = Choices.of(trials[:96], game=GAME, link="linear")
    points = np.random.default_rng(0).uniform(*MODELS["DBRL-phi"].box, (300, 7))
    nll = MODELS["DBRL-phi"].nll
    assert list(nll(choices, points)) == [nll(choices, point[None])[0] for point in points]


@given(model=st.sampled_from(list(MODELS)), seed=st.integers(0, 2**32))
def test_drawn_parameters_are_within_the_manuals_bounds(model, seed):
    drawn = draw_parameters(model, np.random.default_rng(seed))
    assert MODELS[model].bounds == BOUNDS[model] and drawn.keys() == BOUNDS[model].keys()
    assert all(low <= drawn[name] <= high for name, (low, high) in BOUNDS[model].items())


@pytest.mark.parametrize(
    ("model", "changes", "link", "message"),
    [
        ("RL", {}, "linear", "model must be one of BRL, DBRL-1"),
        ("BRL", {"zeta": 50}, "linear", "BRL needs zeta from 1 to 20, but got 50"),
        ("DBRL-2", {}, "linear", "needs gamma1_pos from -2 to 2, but got None"),
        ("BRL", {}, "probit", "link must be one of linear, logit"),
    ],
)
def test_a_learner_refuses_what_it_cannot_play(model, changes, link, message):
    with pytest.raises(UserError, match=message):
        Learner(model, draw_parameters("BRL", np.random.default_rng(0)) | changes, link=link)


def test_a_learner_imports_little_and_compiles_only_when_made():
    script = """
import sys
from analysis.models.learner import Learner
from analysis.models.rules.bayesian import _trace as trace
learner = Learner("BRL", {"zeta": 5, "psi": 0.5, "gamma0_pos": 1, "gamma0_neg": 1})
made = list(trace.signatures)
learner.observe("A", investment=10, returned=18)
assert learner.p_high("A") > 0.5 and made and trace.signatures == made
assert not {"pandas", "scipy.stats"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
