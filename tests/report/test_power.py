"""The closed form for power, against textbook values and simulated t tests."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from analysis.report.hypothesis import Hypothesis
from analysis.report.power.curve import PilotFit
from analysis.report.power.forecast import forecast
from analysis.report.results import fit_test
from tests.support import trustgaze


def two_groups(people, estimate=0.5, sd=1.0):
    result = {"estimate": estimate, "se": 2 * sd / people**0.5, "df": people - 2, "n_participants": people}
    return PilotFit.of(result, coefficients=2, included=people)


@pytest.mark.parametrize("people", [4, 20, 300])
def test_cohens_medium_effect_needs_64_in_each_of_two_groups(people):
    pilot = two_groups(people)
    strength = pilot.stated(-0.5).best
    assert (pilot.needed(strength, 0.8), pilot.needed(strength, 0.9)) == (128, 171)
    assert pilot.power(strength, 40) == pytest.approx(
        0.33794, abs=1e-5
    )  # R's power.t.test, with strict = TRUE.


def test_a_paired_test_in_half_of_the_participants_needs_twice_as_many():
    result = {"estimate": 1, "se": 10**-0.5, "df": 9, "n_participants": 10}
    whole, half = (PilotFit.of(result, coefficients=2, included=included) for included in (10, 20))
    assert [pilot.needed(pilot.share_of_observed(0.5).best, 0.8) for pilot in (whole, half)] == [34, 67]
    assert np.isnan(half.power(1, 4))


def test_power_allows_for_a_variance_between_people_that_is_near_zero():
    """In a balanced design, the mixed model divides by the larger of the two mean squares of an ANOVA."""
    random, people, trials = np.random.default_rng(0), 20, 50
    rows = pd.DataFrame(
        {"participant": np.arange(people).repeat(trials), "y": random.normal(size=people * trials)}
    )
    rows = rows.assign(
        x=rows["participant"] % 2 - 0.5, y=rows["y"] - rows.groupby("participant")["y"].transform("mean")
    )
    test = Hypothesis("H1", "y ~ x", "x", "", 1)
    result = {"id": "H1", "term": "x", "n_participants": people} | fit_test(test, rows)
    assumed = forecast(result, rows, people, share=1, size=2.5 * result["se"]).assumed
    se = np.sqrt(np.maximum(random.chisquare(18, 100_000) / 18, 1))
    simulated = np.mean(np.abs(random.normal(2.5, 1, 100_000)) / se > stats.t.ppf(0.975, 18))
    assert assumed.pilot.power(assumed.strength.best, people) == pytest.approx(simulated, abs=0.015)
    assert two_groups(people).power(2.5, people) > simulated + 0.04


@given(people=st.integers(4, 500), estimate=st.floats(-50, 50), share=st.floats(0, 5))
def test_power_rises_from_five_percent_and_lies_in_its_interval(people, estimate, share):
    pilot, sizes = two_groups(people, estimate), [4, 30, 1000, 100_000]
    best, low, high = (pilot.power(strength, sizes) for strength in pilot.share_of_observed(share))
    assert np.all((np.diff(best) > -1e-6) & (best[1:] < 1 + 1e-6))
    assert np.all((low > 0.05 - 1e-6) & (low < best + 1e-6) & (best < high + 1e-6))
    assert pilot.power(0, sizes) == pytest.approx(0.05) and pilot.needed(0, 0.8) is None


def test_the_intervals_of_small_pilots_hold_the_truth_19_times_in_20():
    random, truth, held = np.random.default_rng(0), two_groups(8).stated(1.5).best, []
    for first, second in random.normal([[1.5], [0]], 1, (600, 2, 4)):
        difference = first.mean() - second.mean()
        pilot = two_groups(8, difference, difference / stats.ttest_ind(first, second).statistic * 2**0.5)
        held.append(
            [low <= truth <= high for _, low, high in (pilot.stated(1.5), pilot.share_of_observed(1))]
        )
    assert np.mean(held, axis=0) == pytest.approx(0.95, abs=0.025)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--participants", "30-60"], "as in 30,60,120"),
        (["--participants", "2,30"], "from 4 to"),
        (["--effect-share", "50"], "0.5 for half"),
        (["--effect-share", "nan"], "0.5 for half"),
        ([], "trustgaze simulate"),
    ],
)
def test_wrong_input_is_told_what_to_do(tmp_path, arguments, said):
    assert said in trustgaze("power", tmp_path, *arguments, status=1)


def test_too_small_a_pilot_is_told_what_to_do(small_study):
    assert "A pilot needs at least 4" in trustgaze("power", small_study, status=1)
    assert not (small_study / "power").exists()
