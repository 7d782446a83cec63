import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from analysis.report import mixed
from analysis.report.mixed import CannotFit, fit_mixed
from tests.support import KNOWN

SLOPES = "y ~ x + (1 + x | s)"


def balanced(seed, people=10, each=8, slope_sd=1.5):
    random = np.random.default_rng(seed)
    s, x = np.repeat(np.arange(people), each), np.tile([-0.5, 0.5], people * each // 2)
    y = random.normal(0, 2, people)[s] + random.normal(1, slope_sd, people)[s] * x
    return pd.DataFrame({"s": s, "x": x, "y": y + random.normal(0, 0.3, len(s))})


@pytest.mark.parametrize("name", ["int_0", "slope_2", "slope2_0", "sing_1"])
def test_matches_lme4(name):
    expected = json.loads((KNOWN / "mixed-models/lme4.json").read_bytes())["fits"][name]
    fit = fit_mixed(expected["formula"], pd.read_csv(KNOWN / f"mixed-models/{name}.csv.gz"))
    assert list(fit.terms["t"]) == pytest.approx(expected["t"], abs=0.01)
    assert fit.singular == (name == "sing_1")
    if not fit.singular:  # At the boundary, the degrees of freedom depend on where the search stops.
        assert list(fit.terms["df"]) == pytest.approx(expected["df"], rel=0.01)


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6), scale=st.sampled_from([1e-3, 1, 1e3]))
def test_a_balanced_design_gives_the_paired_t_test_in_any_unit_and_order(seed, scale):
    data = balanced(seed)
    means = data.pivot_table(index="s", columns="x", values="y")
    paired = stats.ttest_rel(means[0.5], means[-0.5])
    found = fit_mixed(SLOPES, data.assign(y=scale * data["y"]).sample(frac=1, random_state=seed)).terms.loc[
        "x"
    ]
    assert found["estimate"] == pytest.approx(scale * (means[0.5] - means[-0.5]).mean())
    assert [found["t"], found["df"], found["p"]] == pytest.approx(
        [paired.statistic, 9, paired.pvalue], rel=5e-3
    )


def test_participants_who_do_not_differ_give_a_singular_fit():
    one = balanced(0, people=1)
    assert fit_mixed(SLOPES, pd.concat(one.assign(s=s) for s in range(6))).singular


def test_a_search_that_is_cut_short_gives_no_result(monkeypatch):
    monkeypatch.setattr(mixed, "MAX_ITERATIONS", 1)
    with pytest.raises(CannotFit, match="did not converge"):
        fit_mixed(SLOPES, balanced(0))


@pytest.mark.parametrize(
    ("formula", "data", "reason"),
    [
        ("y ~ x + twin + (1 | s)", balanced(0).eval("twin = 2 * x"), "cannot be told apart"),
        (SLOPES, balanced(0, each=2), "too few rows"),
        ("y ~ x + (1 | s)", balanced(0).eval("y = 3 * x"), "no variance|did not converge"),
    ],
    ids=["collinear", "as many effects as rows", "perfect fit"],
)
def test_a_model_that_the_data_cannot_support_is_refused(formula, data, reason):
    with pytest.raises(CannotFit, match=reason):
        fit_mixed(formula, data)
