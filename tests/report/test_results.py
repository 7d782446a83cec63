import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.report import results
from analysis.report.catalogue import BY_ID, TESTS
from analysis.report.mixed import CannotFit
from analysis.report.results import holm, run_test, run_tests
from analysis.report.sensitivity import run_checks
from tests.report.synthetic import noise_trials, tables_of

HIGH, LOW = "(anxiety_group == 'high')", "(anxiety_group == 'low')"
LOSS, ADJUST = "(valence == 'loss')", "(policy_period == 'adjust')"
PUPIL = "pupil_area_change_pct"

# Each finding as the paper words it, in the export's own columns: what is added to which column.
FINDINGS = {
    "2A": ("eu_gaze", "h_gaze"),
    "2B": ("h_gaze", ADJUST),
    "2C": ("eu_gaze", "policy_period == 'exploit'"),
    "2D-a": (PUPIL, "9 * h_gaze * (optimal_choice == 0)"),
    "2D-b": (PUPIL, "40 * eu_gaze * (optimal_choice == 1)"),
    "3A-a": ("investment", f"9 * ({HIGH} & {LOSS} & (trajectory == 'untrustworthy'))"),
    "3A-b": ("investment", f"9 * ({HIGH} & {LOSS} & (trajectory == 'trustworthy'))"),
    "3B": ("h_gaze", HIGH),
    "3C-a": ("h_gaze", LOSS),
    "3C-b": ("h_gaze", f"{LOSS} & {HIGH}"),
    "3D-a": (PUPIL, "20 * eu_gaze"),
    "3D-b": (PUPIL, f"5 * h_gaze * {LOW}"),
    "3E": (PUPIL, f"2 * ({ADJUST} & {LOW})"),
    "3F-a": (PUPIL, f"3 * ({ADJUST} & {LOSS} & {LOW})"),
    "3F-b": (PUPIL, f"-2 * ({LOSS} & {HIGH})"),
    "4B": ("model_h_averaged", ADJUST),
    "4C": ("model_h_averaged", f"-1 * ({LOSS} & {HIGH})"),
    "4D": ("gamma0_pos", HIGH),
    "4E": ("model_kl_averaged", f"-50 * eu_before * {HIGH}"),
    "S1A": ("return_rate", "predicted_return / investment"),
    "S1B-a": ("h_gaze", "optimal_choice == 0"),
    "S1B-b": ("eu_gaze", "optimal_choice == 1"),
    "S1C": ("h_gaze", "valence == 'neutral'"),
    "S2-a": ("h_gaze", f"block_sd * {LOW} - block_sd * {HIGH}"),
    "S2-b": ("h_gaze", f"block_sd * (1 - 2 * ({HIGH} & {LOSS}))"),
    "3F-c": (PUPIL, f"3 * ({ADJUST} & {LOSS} & {LOW})"),
    "3F-d": (PUPIL, f"-2 * ({LOSS} & {HIGH})"),
}
GROUP_COMPARISONS = [
    "3A-a",
    "3A-b",
    "3B",
    "3C-b",
    "3D-b",
    "3E",
    "3F-a",
    "3F-b",
    "4C",
    "4D",
    "4E",
    "S2-a",
    "S2-b",
    "3F-c",
    "3F-d",
]


def by_id(table):
    return table.set_index("id")


@pytest.mark.parametrize("test", TESTS, ids=lambda test: test.id)
def test_the_papers_finding_counts_as_its_direction_and_its_reverse_does_not(test):
    trials = noise_trials()
    partner = [trials.participant, trials.trajectory]
    exploited = trials.eu_gaze.where((trials.policy_period == "exploit") & (trials.valence == "gain"))
    before_turn = trials.block == trials.trajectory.map({"trustworthy": 2, "untrustworthy": 6})
    trials["eu_before"] = exploited.where(before_turn).groupby(partner).transform("mean")
    trials["block_sd"] = trials.groupby([*partner, trials.block]).investment.transform("std") - 4.5
    column, effect = FINDINGS[test.id]
    added = trials.eval(effect, engine="python").astype(float)
    for sign, same in ((1, 1), (-1, 0)):
        row = run_test(test, tables_of(trials.assign(**{column: trials[column] + sign * added})))
        assert (row["same_direction"], row["p"] < 0.01) == (same, True)


def test_an_estimate_is_a_difference_of_means():
    trials = noise_trials()
    means = trials.groupby("valence")["h_gaze"].mean()
    row = run_test(BY_ID["3C-a"], tables_of(trials))
    assert row["estimate"] == pytest.approx(means["loss"] - means["gain"])
    assert (row["n_participants"], row["n_rows"]) == (12, 12 * 72)


@pytest.mark.parametrize(
    ("change", "unfitted", "reason"),
    [
        ({"anxiety_group": None}, GROUP_COMPARISONS, "questionnaire scores"),
        (
            {"anxiety_group": "high"},
            [name for name in GROUP_COMPARISONS if name != "3F-b"],
            "low-anxiety group",
        ),
        (
            {PUPIL: np.nan},
            ["2D-a", "2D-b", "3D-a", "3D-b", "3E", "3F-a", "3F-b", "3F-c", "3F-d"],
            "usable pupil",
        ),
        ({"model_h_averaged": 0.5}, ["4B", "4C"], "the same value in every row"),
    ],
    ids=["no questionnaires", "one group", "no pupil", "constant outcome"],
)
def test_a_test_that_cannot_run_keeps_its_row_and_the_others_run(change, unfitted, reason):
    found = by_id(run_tests(tables_of(noise_trials(6).assign(**change))))
    assert list(found.index) == list(FINDINGS)
    assert list(found.index[found["t"].isna()]) == unfitted
    assert found.loc[unfitted, "note"].str.contains(reason).all()
    assert found.loc[unfitted, ["p", "p_holm", "same_direction"]].isna().all(axis=None)


def test_one_person_is_not_a_group():
    trials = noise_trials(6)
    trials["anxiety_group"] = np.where(trials.participant == "p0", "low", "high")
    assert "1 low and 5 high" in run_test(BY_ID["3B"], tables_of(trials))["note"]


def test_a_model_that_does_not_converge_is_simplified_or_left_without_numbers(monkeypatch):
    fit_mixed, tables = results.fit_mixed, tables_of(noise_trials(6))

    def failing_with(part):
        def fit(formula, data):
            if part in formula:
                raise CannotFit("the model did not converge")
            return fit_mixed(formula, data)

        monkeypatch.setattr(results, "fit_mixed", fit)
        return run_test(BY_ID["2B"], tables)

    simplified = failing_with("1 + is_h * adjust")
    assert simplified["formula"] == "z ~ is_h * adjust + (1 + is_h:adjust | participant)"
    assert simplified["note"].startswith(
        "Simplified: with the full random slopes, the model did not converge."
    )
    assert "p may be too small" in failing_with("1 + ")["note"]
    failed = failing_with("participant")
    assert (failed["note"], "t" in failed) == ("Not fitted: the model did not converge.", False)


def test_holm_counts_only_the_fitted_tests():
    adjusted = holm(pd.Series([0.04, np.nan, 0.01, 0.03, 0.9]))
    assert list(adjusted) == pytest.approx([0.09, np.nan, 0.04, 0.09, 0.9], nan_ok=True)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=25))
def test_holm_keeps_the_order_and_lies_between_p_and_bonferroni(values):
    p = pd.Series(values)
    adjusted = holm(p)
    assert adjusted.between(p, (len(p) * p).clip(upper=1)).all()
    assert adjusted[p.sort_values().index].is_monotonic_increasing


def test_each_check_removes_the_artefact_that_it_is_for():
    trials = noise_trials()
    adjusting, loss = trials.policy_period == "adjust", trials.valence == "loss"
    trials["gaze_bins"] += 40 * (trials.optimal_choice == 1)
    trials["eu_gaze"] += trials.gaze_bins / 200
    distance = np.random.default_rng(1).uniform(0, 0.3, len(trials)) + 0.2 * ~adjusting
    trials["predicted_return"] = 2 * trials.investment * (0.5 - distance)
    trials["h_gaze"] += 0.5 * loss - 3 * distance
    trials[PUPIL] += 20 * trials.eu_gaze
    trials["doubted_partners"] = trials.participant.isin(["p0", "p1"]).astype(int)
    tables = tables_of(trials)
    removes = {
        "3C-a": "trimmed_gaze",
        "3D-a": "late_baseline",
        "S1B-b": "time_on_bar",
        "2C": "midpoint_distance",
    }
    main = pd.DataFrame(run_test(BY_ID[id], tables) for id in removes)
    checks = run_checks(tables, main).set_index(["id", "check"])
    for id, check in removes.items():
        assert by_id(main).loc[id, "p"] < 0.001
        assert abs(checks.loc[(id, check), "estimate"]) < abs(by_id(main).loc[id, "estimate"]) / 4
    assert checks.loc[("2C", "without_doubters"), "n_participants"] == 10
    for id in ("3C-a", "3D-a"):  # The effects were added to the cleaned columns alone.
        assert abs(checks.loc[(id, "paper_scoring"), "estimate"]) < abs(by_id(main).loc[id, "estimate"]) / 4
    assert ("2C", "late_baseline") not in checks.index


def test_nobody_is_taken_to_have_believed_in_the_partners_unless_asked():
    tables = tables_of(noise_trials(4).assign(doubted_partners=np.nan))
    checks = run_checks(tables, pd.DataFrame([run_test(BY_ID["4B"], tables)]))
    assert checks["t"].isna().all()
    assert "no included participant said" in checks["note"].item()
