import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from analysis.errors import UserError
from analysis.models.selection import select_model
from tests.support import KNOWN

EVIDENCE = arrays(float, st.tuples(st.integers(1, 30), st.integers(1, 16)), elements=st.floats(-2000, 0))


def test_spms_results_are_reproduced():
    cases = json.loads((KNOWN / "model-selection.json").read_text(encoding="utf-8"))["cases"]
    assert len(cases) == 3
    for case in cases.values():
        found = select_model(case["lme"])
        ours = [found.alpha, found.frequency, found.exceedance, found.protected_exceedance, found.risk]
        for name, values in zip(["alpha", "exp_r", "xp", "pxp", "bor"], ours, strict=True):
            np.testing.assert_allclose(values, case[name], atol=2e-3, err_msg=name)


@pytest.mark.parametrize("wins", [(1, 0), (3, 5), (40, 7), (10_000, 9_900)])
def test_exceedance_between_two_models_is_a_beta_tail(wins):
    found = select_model(np.repeat([[0, -99], [-99, 0]], wins, axis=0))
    assert found.exceedance[0] == pytest.approx(stats.beta.sf(0.5, wins[0] + 1, wins[1] + 1), abs=1e-5)


@given(EVIDENCE)
def test_results_are_probabilities_that_follow_the_models_and_ignore_a_persons_level(evidence):
    found = select_model(evidence)
    for shares in (found.frequency, found.exceedance, found.protected_exceedance):
        assert shares.sum() == pytest.approx(1) and shares.min() >= 0
    moved = select_model((evidence + 50 * np.arange(len(evidence))[:, None])[::-1, ::-1])
    np.testing.assert_allclose(moved.protected_exceedance[::-1], found.protected_exceedance, atol=1e-6)


@pytest.mark.parametrize("evidence", [[], [1, 2], [[0, np.nan]], [[0, -np.inf]]])
def test_unusable_evidence_is_refused(evidence):
    with pytest.raises(UserError, match="must be finite, with a row for each person"):
        select_model(evidence)
