import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import optimize, stats

from analysis.errors import UserError
from analysis.models.bandit import fit_bandit
from analysis.models.kalman import Kalman
from analysis.models.search.probit import fit_probit
from tests.support import KNOWN, reference

APPENDIX = Kalman(34, 400, 400)
TERMS = ["v", "ru", "tu", "v_over_tu", "pc"]


def table(choices, outcomes, participant="p"):
    trial = range(1, len(choices) + 1)
    return pd.DataFrame(
        {"participant": participant, "trial": trial, "choice": list(choices), "outcome": outcomes}
    )


@pytest.fixture
def player():
    random = np.random.default_rng(0)
    return table(random.choice(["O", "S"], 60), random.normal(34, 15, 60))


def test_table_a1_is_reproduced():
    printed = pd.read_csv(KNOWN / "kalman-table-a1.csv")
    ours = fit_bandit(printed, APPENDIX, outcome="cost").components[TERMS].to_numpy(float)
    theirs = printed[[f"printed_{name}" for name in TERMS]].to_numpy()
    np.testing.assert_allclose(ours[:-1], theirs[:-1], atol=0.00501)
    np.testing.assert_allclose(ours[-1], theirs[-1], atol=0.02)  # The printed last row is off by 0.015.


def test_gershmans_model_comparison_is_reproduced():
    trials = pd.read_csv(reference("gershman-2018-experiment-2.csv"))
    found = fit_bandit(
        trials.rename(columns={"subject": "participant", "reward": "outcome"}),
        Kalman(0, 100, 10),
        outcome="reward",
        target=1,
        models=[["V", "RU"], ["V/TU"], ["V/TU", "RU"], ["V"]],
        intercept=False,
        first_choices=True,
    )
    np.testing.assert_allclose(found.comparison["alpha"], [7.9466, 2.7898, 31.6566, 5.6071], atol=2e-3)


def test_each_row_predicts_the_next_choice_within_its_block(player):
    player["block"] = np.repeat([1, 2], 30)
    found = fit_bandit(player, APPENDIX, outcome="cost")
    follows = (player["block"] == player["block"].shift()).to_numpy()
    terms = found.components[["v", "v_over_tu", "ru", "pc"]].astype(float).shift()[follows].to_numpy()
    signs = np.where(player["choice"][follows] == "O", 1, -1)
    theirs = optimize.minimize(
        lambda b: -stats.norm.logcdf(signs * (b[0] + terms @ b[1:])).sum(), np.zeros(5)
    )
    ours = found.fits.set_index("model").loc["V+V/TU+RU+PC"]
    np.testing.assert_allclose(ours.filter(like="b_").astype(float), theirs.x, atol=1e-3)
    assert ours["bic"] == pytest.approx(2 * theirs.fun + 5 * np.log(58))
    assert len(found.fits) == 16 and set(found.fits["n_choices"]) == {58}


def test_costs_mirror_rewards_and_the_target_only_turns_signs(player):
    costs = fit_bandit(player, APPENDIX, outcome="cost")
    rewards = fit_bandit(
        player.assign(outcome=-player["outcome"])[::-1], Kalman(-34, 400, 400), outcome="reward"
    )
    assert_frame_equal(costs.components, rewards.components)
    assert_frame_equal(costs.fits, rewards.fits)
    other = fit_bandit(player, APPENDIX, outcome="cost", target="S")
    np.testing.assert_allclose(other.components[["v", "ru"]], -costs.components[["v", "ru"]])
    np.testing.assert_allclose(other.fits["bic"], costs.fits["bic"])


def test_a_missed_trial_only_adds_process_variance():
    found = fit_bandit(table(["O", None, "S"], [4, None, 0]), Kalman(0, 3, 1, 2), outcome="reward")
    np.testing.assert_allclose(found.components[["v", "tu"]][:2], [[3, 7.75**0.5], [3, 11.75**0.5]])
    assert list(found.components["pc"]) == [1, 1, 0] and set(found.fits["n_choices"]) == {1}


def test_odd_players_get_finite_flagged_fits_and_leave_the_others_alone(player):
    odd = [table("O" * 30, 30, "alike"), table("OS" * 15, range(30), "alternates"), table("S", [1], "once")]
    fits = fit_bandit(pd.concat([player, *odd]), APPENDIX, outcome="cost").fits
    assert np.isfinite(fits[["b_intercept", "nll", "bic"]]).all(axis=None)
    assert fits[fits["model"] == "PC"].set_index("participant")["flag"].dropna().to_dict() == {
        "alike": "one_option+separation+collinear",
        "alternates": "separation",
        "once": "no_choices+few_trials+collinear",
    }
    alone = fit_bandit(player, APPENDIX, outcome="cost").fits
    assert_frame_equal(fits[fits["participant"] == "p"].reset_index(drop=True), alone)


@given(
    st.lists(st.tuples(st.integers(-3, 3), st.booleans()), min_size=1, max_size=25),
    st.sampled_from([1e-6, 1, 1e9]),
)
def test_separation_is_found_exactly_when_a_threshold_parts_the_choices(rows, unit):
    x, chosen = np.array(rows, dtype=float).T
    fit = fit_probit(np.column_stack([np.ones_like(x), x * unit]), chosen)
    yes, no = x[chosen == 1], x[chosen == 0]
    parted = (
        not len(yes) or not len(no) or (np.ptp(x) > 0 and (yes.min() >= no.max() or no.min() >= yes.max()))
    )
    assert fit.separated == parted
    assert np.abs(fit.coefficients * [1, unit]).max() < 20
    assert 0 <= fit.nll <= len(x) * np.log(2) + 1e-9


@pytest.mark.parametrize(
    ("values", "message"),
    [((0, 0, 1), "prior variance"), ((np.nan, 1, 1), "prior mean"), ((0, 1, 1, -1), "process variance")],
)
def test_impossible_filter_settings_are_refused(values, message):
    with pytest.raises(UserError, match=f"The {message} must be from"):
        Kalman(*values)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "pain"}, "outcome must be one of cost, reward"),
        ({"models": [["TU"]]}, "term must be one of V, V/TU, RU, PC"),
        ({"models": [["V", "RU"], ["RU", "V"]]}, "different models"),
        ({"first_choices": True}, "give models without PC"),
    ],
)
def test_bad_options_are_refused(player, options, message):
    with pytest.raises(UserError, match=message):
        fit_bandit(player, APPENDIX, **{"outcome": "cost"} | options)


def test_a_block_that_lacks_its_first_trials_is_refused():
    def played(second_block):
        trials = [1, 2, 3, *second_block]
        return pd.DataFrame(
            {
                "participant": "a",
                "block": [1] * 3 + [2] * 3,
                "trial": trials,
                "choice": list("xyxyyx"),
                "outcome": trials,
            }
        )

    kalman = Kalman(0, 100, 10, 0)
    for whole in ([1, 2, 3], [4, 5, 6]):
        assert len(fit_bandit(played(whole), kalman, outcome="reward").components) == 6
    with pytest.raises(UserError, match="trial is 3, and the trials before it are absent"):
        fit_bandit(played([3, 4, 5]), kalman, outcome="reward")
