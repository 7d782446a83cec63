"""Each control is given noise with its own confound in it, and then a real effect as well."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.common.tables import table
from analysis.report.catalogue import BY_ID, FINDINGS, TESTS
from analysis.report.controls import STAKE, controls_of
from analysis.report.hypothesis import Hypothesis
from analysis.report.moved_gaze import with_moved_gaze
from analysis.report.results import RESULT_COLUMNS, fit_test, run_test
from analysis.report.sensitivity import SENSITIVITY_COLUMNS, run_checks
from analysis.report.statements import Statement
from analysis.report.verdicts import records, run_controls, with_verdicts
from analysis.scoring.gaze import policy_uncertainty
from tests.report.synthetic import noise_trials, tables_of

PUPIL = "pupil_area_change_pct"


def judged(id, trials):
    test, tables = BY_ID[id], tables_of(trials)
    result = run_test(test, tables)
    checks = table(run_controls(test, tables, result) if "t" in result else [], SENSITIVITY_COLUMNS)
    (row,) = records(with_verdicts(table([result | {"p_holm": 0.3}], RESULT_COLUMNS), checks))
    return Statement(test, row, records(checks))


def looking(trials, centres, spreads):
    looks = np.random.default_rng(0).normal(np.c_[centres], np.c_[spreads], (len(trials), 20)).clip(0, 1)
    traces = trials.loc[trials.index.repeat(20), ["participant", "visit", "trial"]].assign(
        position=looks.ravel()
    )
    scored = trials.assign(h_gaze=list(map(policy_uncertainty, looks)), eu_gaze=looks.std(axis=1))
    return with_moved_gaze(scored, traces)


@pytest.mark.parametrize("confound", ["time", "stake", "pupil_baseline", "prediction_time"])
def test_a_confound_of_the_pupil_is_named_and_a_real_effect_survives_it(confound):
    trials, random = noise_trials(), np.random.default_rng(5)
    loss = trials.valence == "loss"
    trials[PUPIL] -= trials.groupby(["anxiety_group", "valence"])[PUPIL].transform(
        "mean"
    )  # No chance effect.
    higher_in_losses = loss + random.normal(0, 0.5, len(trials))
    column, values, lowers = {
        "time": ("trial", trials.trial, -trials.trial / 5),
        "stake": ("investment", np.where(higher_in_losses > 0.5, 1.0, 10.0), 3 * (higher_in_losses > 0.5)),
        "pupil_baseline": ("pupil_baseline", 1000 * 1.1**higher_in_losses, 2 * higher_in_losses),
        "prediction_time": ("prediction_rt_s", 1.5**higher_in_losses, 2 * higher_in_losses),
    }[confound]
    trials = trials.assign(**{column: values, PUPIL: trials[PUPIL] - lowers})
    fooled = judged("3F-b", trials)
    assert (fooled.verdict, fooled.result["confound"]) == ("confounded", confound)
    assert judged("3F-b", trials.assign(**{PUPIL: trials[PUPIL] - loss})).verdict == "replicated"


def test_a_confound_that_differs_between_the_groups_cannot_pass_for_their_difference():
    trials = noise_trials()
    trials[PUPIL] += (trials.anxiety_group == "high") * trials.trial / 5
    assert judged("3F-d", trials).result["confound"] == "time"


def test_looking_at_the_last_return_is_not_doubt_but_a_change_of_spread_is():
    trials, random = noise_trials(), np.random.default_rng(1)
    last_rate = trials.groupby(["participant", "trajectory"]).return_rate.shift(fill_value=0.25)
    centres = 2 * last_rate + random.normal(0, 0.03, len(trials))
    spreads = random.uniform(0.02, 0.06, len(trials))
    fooled = judged("2C", looking(trials, centres, spreads))
    assert fooled.sentence.endswith("cannot be told apart from gaze resting near the midpoint.")
    wider = spreads + 0.03 * (trials.policy_period == "exploit")
    assert judged("2C", looking(trials, centres, wider)).verdict == "replicated"


def test_2a_is_replicated_only_if_it_is_steeper_than_shared_samples_make_it():
    trials, random = noise_trials(), np.random.default_rng(1)
    centres, spreads = random.uniform(0.2, 0.8, len(trials)), random.uniform(0.01, 0.1, len(trials))
    assert judged("2A", looking(trials, centres, spreads)).result["confound"] == "shared_samples"
    wider = spreads + 0.05 * (abs(centres - 0.5) < 0.07)
    assert judged("2A", looking(trials, centres, wider)).verdict == "replicated"


@pytest.mark.parametrize(
    ("effect", "of_position", "verdict", "words"),
    [
        (1, 0, "replicated", "H is higher in losses than in gains."),
        (1, 2, "confounded", "does not make it false"),
        (-1, 0, "opposite", "H is lower in losses than in gains."),
        (-1, -1, "opposite", "no firm evidence against the paper"),
        (0, 1, "inconclusive", "no clear evidence"),
        (0, -1, "inconclusive", "no clear evidence"),
        (1, np.nan, "confounded", "too few to fit the test with its controls"),
        (np.nan, 0, "not_testable", "could not be tested"),
    ],
)
def test_a_control_can_only_withhold(effect, of_position, verdict, words):
    trials = noise_trials(6)
    loss = trials.valence == "loss"
    found = judged(
        "3C-a", trials.assign(h_gaze=trials.h_gaze + effect * loss, h_of_position=of_position * loss)
    )
    assert found.verdict == verdict
    assert words in " ".join([found.sentence, *found.cautions])
    assert ("It does not survive Holm's adjustment." in found.cautions) == (abs(effect) == 1)


def test_a_check_that_people_learned_is_never_a_replication():
    trials = noise_trials(6)
    assert "did not pass" in judged("4B", trials).cautions[1]
    trials["model_h_averaged"] += trials.policy_period == "adjust"
    passed = judged("4B", trials)
    assert (passed.verdict, passed.direction) == ("learning_check", 1)


def test_the_stake_is_a_control_unless_the_test_is_made_of_it():
    without = {test.id for test in TESTS if STAKE not in controls_of(test)}
    assert without == {"2D-a", "2D-b", "3A-a", "3A-b", "S1B-a", "S1B-b", "S2-a", "S2-b", "4B", "4D", "S1A"}
    assert {test.id for test in TESTS} - {test.id for test in FINDINGS} == {"2B", "3F-c", "3F-d"}


def test_the_papers_scoring_of_the_prediction_stands_beside_ours():
    trials = noise_trials(4)
    trials["predicted_return_paper"] += 40 * trials.return_rate * trials.investment
    results = table([run_test(BY_ID["S1A"], tables := tables_of(trials))], RESULT_COLUMNS)
    (row,) = records(with_verdicts(results, run_checks(tables, results)))
    assert row["paper_scoring_t"] > 10 > 3 > abs(row["t"])


@pytest.mark.parametrize("seed", range(6))
def test_an_effect_between_people_is_no_surer_than_their_means(seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {"participant": np.repeat(list("abcd"), 90), "age": np.repeat([20.0, 20, 30, 30], 90)}
    )
    rows = rows.assign(loss=np.tile([-0.5, 0.5], 180), y=random.normal(0.02 * rows.age))
    found = fit_test(Hypothesis("age", "y ~ age", "age", "", 1), rows)
    means = rows.groupby("participant").y.mean()
    assert found["df"] <= 2.001
    assert found["p"] >= stats.ttest_ind(means[:2], means[2:]).pvalue - 1e-3
    assert fit_test(Hypothesis("both", "y ~ loss * age", "loss:age", "loss", 1), rows)["df"] <= 2.001
    assert fit_test(Hypothesis("within", "y ~ loss + age", "loss", "", 1), rows)["df"] > 300
