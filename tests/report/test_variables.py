import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.report.figures.plots import interval
from analysis.report.moved_gaze import at_every_position
from analysis.scoring.gaze import policy_uncertainty
from tests.report.synthetic import noise_trials, tables_of


def test_a_reversal_pairs_exploited_gains_with_the_losses_that_follow():
    trials = noise_trials(2)
    trials = trials.assign(eu_gaze=trials.partner_round, model_kl_averaged=trials.partner_round)
    found = tables_of(trials).reversals.query("participant == 'p1'").set_index("trajectory")
    assert found[["eu"]].assign(kl=found.model_kl_averaged).to_dict("index") == {
        "trustworthy": {"eu": np.mean([5, 6, 7, 8]), "kl": np.mean([13, 14, 15, 16])},
        "untrustworthy": {"eu": np.mean([21, 22, 23, 24]), "kl": np.mean([29, 30, 31, 32])},
    }


def test_neutral_blocks_are_set_against_the_highest_and_lowest_only():
    rates = tables_of(noise_trials(1)).trials.groupby("neutral")["mean_return_rate"].unique()
    assert {code: set(found) for code, found in rates.items()} == {0.5: {0.25}, -0.5: {0.05, 0.45}}


def test_a_block_has_the_sample_sd_of_its_stakes():
    trials = noise_trials(1)
    blocks = tables_of(trials.assign(investment=np.where(trials.partner_round % 4, 1.0, 10.0))).blocks
    assert list(blocks["investment_sd"]) == pytest.approx([4.5] * 24)
    assert blocks["loss"].isna().sum() == 6


def test_a_persons_slopes_need_enough_trials():
    trials = noise_trials(2)
    trials["pupil_area_change_pct"] = 3 * trials.h_gaze / trials.h_gaze.std(ddof=0)
    rare = trials.query("participant == 'p0' and optimal_choice == 0").index[7:]
    trials.loc[rare, "pupil_area_change_pct"] = np.nan
    slopes = tables_of(trials).slopes
    assert list(zip(slopes.participant, slopes.optimal, strict=True)) == [
        ("p0", 0.5),
        ("p1", -0.5),
        ("p1", 0.5),
    ]
    assert slopes[["beta_h", "beta_eu"]].to_numpy() == pytest.approx(np.tile([3, 0], (3, 1)))


@given(st.integers(0, 10**6))
def test_a_moved_look_is_scored_as_if_it_had_been_recorded_there(seed):
    random = np.random.default_rng(seed)
    looks = [random.normal(random.random(), 0.1, random.integers(1, 20)).clip(0, 1) for _ in range(5)]
    h, eu = at_every_position(looks)
    for shape, place in np.ndindex(5, 5):
        moved = (looks[shape] - looks[shape].mean() + looks[place].mean()).clip(0, 1)
        assert (h[shape, place], eu[shape, place]) == pytest.approx((policy_uncertainty(moved), moved.std()))


def test_a_figures_interval_is_over_participants_and_needs_three():
    mean, margin = interval(pd.DataFrame({"three": [1.0, 2, 3], "two": [1, 3, np.nan]}))
    assert list(mean) == [2, 2]
    assert list(margin) == pytest.approx([4.3027 / np.sqrt(3), np.nan], rel=1e-4, nan_ok=True)
