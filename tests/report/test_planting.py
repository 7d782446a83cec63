import dataclasses

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analysis.models.definitions import MODELS
from analysis.report.catalogue import BY_ID
from experiment.simulation.effects import PLANTED_TESTS
from experiment.simulation.traits import draw_traits
from tests.support import ROOT


@given(st.integers(0, 10**6), st.booleans())
def test_only_a_null_participant_has_no_effect_and_every_learner_is_within_bounds(seed, null):
    traits = draw_traits(np.random.default_rng(seed), null=null)
    assert any(dataclasses.astuple(traits.effects)) != null
    assert len(MODELS[traits.model].vector(traits.parameters)) == 6


def test_the_groups_learn_differently_unless_null():
    def asymmetry(null):
        people = [draw_traits(np.random.default_rng(seed), null=null) for seed in range(400)]
        low, high = (
            np.mean(
                [
                    p.parameters["gamma0_pos"] - p.parameters["gamma0_neg"]
                    for p in people
                    if p.anxiety_group == g
                ]
            )
            for g in ("low", "high")
        )
        return high - low

    assert asymmetry(null=False) > 0.3
    assert abs(asymmetry(null=True)) < 0.04


def test_the_manual_gives_each_tests_model_and_says_whether_it_is_planted():
    lines = (ROOT / "docs" / "report.md").read_text(encoding="utf-8").splitlines()
    for id, test in BY_ID.items():
        (row,) = [line for line in lines if line.startswith(f"| {id} | `")]
        assert f"`{test.fixed}`" in row
        assert row.endswith("| yes |") == (id in PLANTED_TESTS)
