"""A lab's hypotheses, on trials of noise with one known effect, and then through the commands."""

import hashlib
import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

from analysis.errors import UserError
from analysis.report.catalogue import BY_ID
from analysis.report.plan.columns import Columns, check_plan
from analysis.report.plan.document import read_plan
from analysis.report.plan.output import write_plan
from analysis.report.plan.testing import run_plan
from analysis.report.results import run_test
from analysis.report.sample import Sample
from tests.report.synthetic import GAME, noise_trials, tables_of
from tests.support import ROOT, trustgaze
from tests.test_docs import blocks

ODD = '$5 <b>"x"), y'
PEOPLE = pd.DataFrame(
    {
        "participant": [f"p{n}" for n in range(12)],
        "visit": 1,
        "age": [19.0, 44, 23, 31, 58, 20, 27, 36, 22, 49, 25, 30],
        "gender": ["woman", "man", ODD] * 4,
        "anxiety_group": ["low", "high"] * 6,
        "condition": ["small"] * 6 + ["large"] * 6,
    }
).assign(session_kind="lab", protocol="a", doubted_partners=0, participant_excluded=0, exclusion_reason=None)


def columns_of(trials, people=PEOPLE):
    trials = trials.assign(
        **{name: trials.get(name, value) for name, value in {"visit": 1, "missed": 0}.items()}
    )
    study = SimpleNamespace(
        trials=trials.drop(columns=["anxiety_group", "doubted_partners"]),
        participants=people,
        people=[
            SimpleNamespace(row=row, label=row["participant"], config={}, folder=None)
            for row in people.to_dict("records")
        ],
        game=GAME,
    )
    return Columns(Sample(study), tables_of(trials[trials["missed"] == 0]))


@pytest.fixture
def run(tmp_path):
    def run(columns, *hypotheses, **keys):
        entries = [
            one if "id" in one else {"id": f"H{number}", "direction": "positive"} | one
            for number, one in enumerate(hypotheses, 1)
        ]
        (path := tmp_path / "analysis.yaml").write_text(yaml.dump({"hypotheses": entries} | keys))
        check_plan(plan := read_plan(path), columns)
        return run_plan(plan, columns)

    return run


def of_person(trials, column):
    return trials["participant"].map(PEOPLE.set_index("participant")[column])


def test_a_category_gives_the_difference_of_the_two_levels_named(run):
    trials = noise_trials()
    trials["h_gaze"] += of_person(trials, "gender").map({"woman": 0.5, "man": 0.2, ODD: 3})
    means = trials.groupby(of_person(trials, "gender"))["h_gaze"].mean()
    terms = ["gender[woman vs man]", "gender[man vs woman]", f"gender['{ODD}' vs man]"]
    found = run(columns_of(trials), *({"formula": "h ~ gender", "term": term} for term in terms)).results
    gap = means["woman"] - means["man"]
    assert list(found["estimate"]) == pytest.approx([gap, -gap, means[ODD] - means["man"]])
    assert list(found["verdict"]) == ["supported", "opposite", "supported"] and found["df"].max() <= 9.01


def test_the_tested_term_gets_a_random_slope_and_a_score_can_be_scaled(run):
    trials = noise_trials()
    trials["h_gaze"] += 0.02 * of_person(trials, "age") * (trials["valence"] == "loss")
    tests = [
        {"formula": "h ~ loss * age", "term": "age:loss"},
        {"formula": "h ~ loss * scale(age)", "term": "age:loss"},
        {"formula": "h ~ loss * age", "term": "loss", "random_slopes": "none"},
    ]
    raw, scaled, main = run(columns_of(trials), *tests).results.itertuples()
    assert raw.formula == "h ~ loss + age + loss:age + (1 + loss | participant)"
    assert raw.ci_low < 0.02 < raw.ci_high and scaled.t == pytest.approx(raw.t, abs=0.01)
    assert "where age is 0" in main.note and "no random slope" in main.note


def test_an_outcome_measured_once_counts_once(run):
    trials = noise_trials()
    [found] = run(columns_of(trials), {"formula": "age ~ h", "term": "h"}).results.itertuples()
    means = trials.groupby("participant")["h_gaze"].mean()[PEOPLE["participant"]]
    line = stats.linregress(means, PEOPLE["age"])
    assert (found.estimate, found.p, found.df) == pytest.approx((line.slope, line.pvalue, 10))


def test_two_visits_are_one_participant(run):
    first, random = noise_trials().assign(visit=1), np.random.default_rng(1)
    change = first["participant"].map(
        dict(zip(PEOPLE["participant"], random.normal(0.1, 0.3, 12), strict=True))
    )
    second = first.assign(visit=2, h_gaze=random.permutation(first["h_gaze"]) + change)
    trials = pd.concat([first, second], ignore_index=True)
    people = pd.concat(
        [PEOPLE, PEOPLE.assign(visit=2, age=PEOPLE["age"] + np.arange(12) % 2)], ignore_index=True
    )
    tests = [
        {"formula": "h ~ visit", "term": "visit[2 vs 1]"},
        {"formula": "h ~ condition", "term": "condition[small]"},
        {"formula": "h ~ age", "term": "age", "random_slopes": "none"},
        {"formula": "gamma0 ~ loss + condition", "term": "condition[small]", "table": "decay"},
    ]
    found = run(columns_of(trials, people), *tests).results
    means = trials.pivot_table("h_gaze", "participant", "visit")
    assert found["p"][0] == pytest.approx(stats.ttest_rel(means[2], means[1]).pvalue, rel=0.01)
    assert list(found["n_participants"]) == [12] * 4 and found["df"].max() < 11.1


def test_missed_trials_count_only_when_they_are_named(run):
    trials = noise_trials().assign(missed=lambda trials: (trials["h_gaze"] < 0.1).astype(int))
    tests = [{"formula": f"{outcome} ~ age + time_z", "term": "age"} for outcome in ("missed", "investment")]
    assert list(run(columns_of(trials), *tests).results["n_rows"]) == [
        len(trials),
        (trials["missed"] == 0).sum(),
    ]


def test_the_family_is_fixed_in_advance_and_the_papers_tests_keep_their_controls(run):
    trials = noise_trials()
    trials["h_of_position"] = 0.3 * (trials["valence"] == "loss")
    trials["h_gaze"] += trials["h_of_position"]
    unfitted = {"formula": "h ~ loss", "term": "loss", "subset": "condition == 'medium'"}
    columns = columns_of(trials)
    found = run(columns, unfitted, {"id": "3C-a"}, {"id": "3B"}, holm_family=["H1", "3c-a"]).results
    assert list(found["verdict"][:2]) == ["not_testable", "confounded"] and "“medium”" in found["note"][0]
    assert found["t"][1] == pytest.approx(run_test(BY_ID["3C-a"], columns.tables)["t"])
    assert found["p_holm"][1] == 2 * found["p"][1] and found["p_holm"].count() == 1


@pytest.mark.parametrize(("cause", "verdict"), [("loss", "supported"), ("stake", "confounded")])
def test_the_controls_are_applied_to_the_plans_own_measures(run, cause, verdict):
    trials = noise_trials()
    is_loss = trials["valence"] == "loss"
    trials["investment"] = trials["investment"].mask(is_loss & (trials["h_gaze"] > 0.3), 1.0)
    is_low = trials["investment"] == 1
    trials["pupil_area_change_pct_paper"] -= 3 * (is_loss if cause == "loss" else is_low)
    trials["pupil_area_change_pct"] -= 3 * (is_low if cause == "loss" else is_loss)
    [found] = run(columns_of(trials), {"id": "3F-b"}, measures="paper").tested
    assert found.result["p"] < 0.05 and found.result["verdict"] == verdict


def test_the_papers_measures_can_be_primary(run):
    trials = noise_trials()
    trials["h_gaze_paper"] += trials["valence"] == "loss"
    tests = [{"formula": f"{outcome} ~ loss", "term": "loss"} for outcome in ("h", "h_gaze")]
    found = run(columns_of(trials), *tests, measures="paper")
    assert list(found.results["estimate"]) == pytest.approx([1, 0], abs=0.06)
    assert list(found.other_results["estimate"]) == [found.results["estimate"][1]]
    assert "write h_gaze_paper" in found.notices[0]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"formula": "h ~ loss + gendre"}, "no column gendre. Did you mean gender"),
        ({"formula": "gender ~ loss"}, "is a category"),
        ({"formula": "h ~ loss + log(gender)"}, r"log\(\) cannot"),
        ({"formula": "h ~ condition", "term": "condition"}, r"condition\[large vs small\]"),
        ({"formula": "h ~ gender", "term": "gender[man]"}, "which two levels"),
        ({"formula": "h ~ gender", "term": "gender[Woman vs man]"}, "never “Woman”"),
        ({"random_slopes": "los"}, "in random_slopes, there is no column los"),
        ({"subset": "valence != 'los'"}, "never “los”"),
        ({"subset": "age > old"}, "holds numbers"),
    ],
)
def test_a_plan_that_does_not_fit_the_columns_is_refused(run, change, said):
    with pytest.raises(UserError, match=said):
        run(columns_of(noise_trials()), {"formula": "h ~ loss", "term": "loss"} | change)


@pytest.mark.slow
def test_a_plans_text_stays_text_and_lme4_agrees(run, tmp_path):
    found = run(
        columns_of(noise_trials()),
        {
            "formula": "h ~ gender:loss + age + loss + gender",
            "term": f"loss:gender['{ODD}' vs man]",
            "claim": ODD,
        },
        {
            "formula": "log(age) ~ eu * condition",
            "term": "condition[small]:eu",
            "subset": f"gender != '{ODD}'",
        },
    )
    page = write_plan(found, tmp_path, stamp="")
    assert "<b>" not in page and "$5 &lt;b&gt;" in page and page.count("<svg") == 2
    assert "$5" not in (tmp_path / "plan" / "refit.R").read_text(encoding="utf-8")
    if shutil.which("Rscript"):
        assert "over 2 tests" in subprocess.check_output(
            ["Rscript", tmp_path / "plan" / "refit.R"], text=True
        )


@pytest.mark.slow
def test_the_manuals_plan_goes_through_power_report_and_backup(tmp_path, monkeypatch):
    # This seed puts three people in each anxiety group.
    trustgaze("simulate", "--participants", 6, "--seed", 3, "--out", study := tmp_path / "study")
    [text] = blocks(ROOT / "docs" / "planning.md", "yaml")
    (plan := study / "analysis.yaml").write_text(text.replace("time_z", "kalman_rv"), encoding="utf-8")
    with monkeypatch.context() as patch:
        patch.setattr("analysis.report.findings.fit_learning", None)
        assert "no column kalman_rv" in trustgaze("report", study, status=1)
    plan.write_text(text.replace("time_z", "kalman_ru"), encoding="utf-8")

    said = trustgaze("power", study, "--participants", "60, 30", "--effect-share", 0)
    power = pd.read_csv(study / "power" / "power.csv").pivot(
        index="id", columns="participants", values="power"
    )
    assert not [
        file for file in (study / "power").rglob("*") if file.is_dir() or b"sim001" in file.read_bytes()
    ]
    assert "No power for H3" in said and set(power.index) == {"H1", "H2", "H3", *BY_ID}
    assert list(power.loc["2C"]) == [0.05, 0.05] and 0.05 < power.loc["H1", 30] < power.loc["H1", 60]

    monkeypatch.setattr("analysis.report.build.draw_figures", lambda *_: {})
    trustgaze("report", study)
    assert list(pd.read_csv(study / "report" / "results.csv")["id"]) == list(BY_ID)
    assert list(pd.read_csv(study / "report" / "hypotheses.csv")["t"].notna()) == [True, True, False, True]
    page = (study / "report" / "report.html").read_text(encoding="utf-8")
    assert hashlib.sha256(plan.read_bytes()).hexdigest() in page

    trustgaze("backup", study, "--to", tmp_path / "disk")
    assert (tmp_path / "disk" / "study" / "analysis.yaml").read_bytes() == plan.read_bytes()
