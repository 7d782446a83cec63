"""A simulated study with two conditions, both sides and two visits, from its tables to its report."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.models.fitting import fit_study, fit_trials, log_evidence
from analysis.report.applicability import inapplicable
from analysis.report.reliability import retest
from analysis.settings import resolve_game
from analysis.study import load_study
from tests.designs.studies import CONDITIONS, SHORT_GAME, make_study
from tests.support import trustgaze


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    game = SHORT_GAME | {"partners": ["Jörg", "Ольга"], "random_trajectories": ["trustworthy", "neutral"]}
    folder = tmp_path_factory.mktemp("designs") / "study"
    make_study(folder, game=game, conditions=CONDITIONS, counterbalance_sides=True, visits=2)
    trustgaze("simulate", "--participants", 7, "--out", folder)
    trustgaze("mark", "sim007", "withdrawn", "--reason", "asked", cwd=folder)
    trustgaze("mark", "sim006", "excluded", "--reason", "asleep", cwd=folder)
    return folder


@pytest.mark.slow
def test_each_visit_is_fitted_with_its_own_game_and_each_person_is_compared_once(study, tmp_path):
    scored = load_study(study)
    fits = fit_study(scored, method="ml")
    compared = fits.fits[fits.fits["compared"] == 1]
    assert fits.comparison["participants"].iloc[0] == compared["participant"].nunique() < len(compared) / 4
    own = compared.query("participant == 'sim001' and model == 'BRL'")
    assert log_evidence(compared, "ml").loc["sim001", "BRL"] == pytest.approx(-own["aic"].sum() / 2)

    small = scored.trials.query("condition == 'small' and visit == 2", engine="python")
    small = small[small["participant"] == small["participant"].iloc[0]]
    game = next(game for game in fits.played.games.values() if game.high_stake_dollars == 5)
    alone = fit_trials(small.drop(columns="visit"), game=game, method="ml").trials
    assert fits.all_trials.loc[small.index, "model_kl"].tolist() == alone["kl"].tolist()

    trustgaze("export", study)
    for command, column in (("bandit", "log_evidence"), ("fit", "nll")):
        options = ["--method", "ml"] if command == "fit" else []
        trustgaze(command, study / "export" / "trials.csv", *options, "--out", command)
        from_table = pd.read_csv(f"{command}/fits.csv")
        assert set(from_table["visit"]) == {1, 2} and from_table[column].notna().any()
    assert from_table["nll"].tolist() == pytest.approx(fits.fits["nll"].tolist())


@pytest.mark.slow
def test_the_report_follows_the_design(study):
    trustgaze("report", study)
    out = study / "report"
    page, methods = ((out / name).read_text(encoding="utf-8") for name in ("report.html", "methods.txt"))
    results = pd.read_csv(out / "results.csv").set_index("id")
    people = results["n_participants"].max()
    assert f"{people} of 6 participants" in page and "different protocols" not in page + methods
    assert "two programmed partners" in methods and "shortened" not in methods and "small" in methods
    assert "no partner follows the trajectory untrustworthy" in results.loc["3A-a", "note"]
    assert page.count('data-label="Withdrew">1<') == 1 and "excluded by the operator: 1" in page

    trials = pd.read_csv(out / "tables" / "trials.csv")
    assert not trials.duplicated(["participant", "visit", "trial"]).any() and trials["model_h"].notna().all()
    assert len(pd.read_csv(out / "tables" / "decay.csv")) == 2 * people
    means = trials.pivot_table("h_gaze", ["condition", "participant"], "visit")
    tests = pd.read_csv(out / "design.csv").query("measure == 'h'").set_index("factor")
    between = stats.ttest_ind(*(means.loc[name].mean(axis=1) for name in CONDITIONS), equal_var=False)
    assert tests.loc["condition", "t"] == pytest.approx(between.statistic, rel=1e-4)
    assert tests.loc["visit", "estimate"] == pytest.approx((means[2] - means[1]).mean(), rel=1e-4)
    assert pd.read_csv(out / "retest.csv").set_index("measure").loc["h", "n"] == len(means.dropna())


def test_the_icc_is_that_of_shrout_and_fleisss_example():
    ratings = np.array(
        [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]], float
    )
    assert retest(ratings) == pytest.approx((6, 0.29, 0.019, 0.76), abs=0.002)


def test_the_papers_game_has_every_test_and_steady_partners_lose_those_about_change():
    assert inapplicable([resolve_game()]) == {}
    rates = {"trustworthy": [45] * 32, "neutral": [25] * 32, "untrustworthy": [5] * 32}
    steady = resolve_game({"protocol": {"game": {"trajectories_pct": rates}}})
    assert set(inapplicable([steady])) == {"2B", "2C", "3A-a", "3A-b", "3E", "3F-a", "3F-c", "4B", "4E"}
    assert inapplicable([steady, resolve_game()]) == {}
