import dataclasses

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

from analysis.errors import UserError
from analysis.models.definitions import MODELS, draw_parameters
from analysis.models.estimation import caching
from analysis.models.estimation.ideal_learner import ideal_parameters
from analysis.models.fitting import fit_trials
from analysis.models.learner import Learner
from analysis.models.recovery import recover, recover_fits
from analysis.models.simulation import simulate_choices, simulate_cohort
from analysis.settings import resolve_game, resolve_scoring

GAME = resolve_game()


@pytest.fixture(scope="module", params=["posterior", "ml"])
def fits(request, _simulated):
    return fit_trials(_simulated, method=request.param)


def test_a_fit_depends_on_neither_row_order_nor_company_nor_name(fits, trials):
    alone = trials[trials["participant"] == "010"].sample(frac=1, random_state=0).assign(participant="x")
    again = fit_trials(alone, method=fits.method)
    for ours, theirs in [(again.fits, fits.fits), (again.trials, fits.trials)]:
        theirs = theirs[theirs["participant"] == "010"].reset_index(drop=True)
        assert_frame_equal(ours.assign(participant="010"), theirs, check_exact=True)


def test_trial_values_follow_from_the_fitted_parameters(fits, trials):
    joined = trials.merge(fits.trials, on=["participant", "trial"], validate="1:1")
    assert len(joined) == len(trials) == len(fits.trials)
    for participant, own in joined.groupby("participant"):
        fitted = fits.parameters().loc[participant]
        learners = {
            "p_high": Learner("DBRL-2", fitted),
            "p_high_ideal": Learner("DBRL-2", ideal_parameters(GAME)),
        }
        for row in own.itertuples():
            for column, learner in learners.items():
                assert getattr(row, column) == pytest.approx(learner.p_high(row.partner))
                learner.observe(row.partner, investment=row.investment, returned=row.returned)
        chance = own["p_high"].where(own["investment"] == 10, 1 - own["p_high"])
        assert -np.log(chance).sum() == pytest.approx(fitted["nll"])
    ours, ideal = ([joined[name], 1 - joined[name]] for name in ("p_high", "p_high_ideal"))
    np.testing.assert_allclose(joined["h"], stats.entropy(ours, base=2), atol=1e-9)
    np.testing.assert_allclose(joined["kl"], stats.entropy(ideal, ours, base=2), atol=1e-9)


def test_estimates_are_coherent(fits):
    nll = fits.fits.pivot(index="participant", columns="model", values="nll")
    for name, model in MODELS.items():
        own = fits.parameters(name)
        for parameter, bounds in model.bounds.items():
            assert own[parameter].between(*bounds).all()
        if fits.method == "ml":
            np.testing.assert_allclose(own["aic"], 2 * own["nll"] + 2 * len(model.bounds))
            assert (nll[name] <= nll["BRL"]).all() and (nll["DBRL-2"] <= nll["DBRL-1"]).all()
        else:
            assert own["zeta"].between(own["zeta_low"], own["zeta_high"]).all()
            assert fits.trials["p_high_averaged"].corr(fits.trials["p_high"]) > 0.8
    assert ("note" in fits.comparison) == (fits.method == "ml") == bool(fits.notices)


def test_kalman_values_come_before_the_choice_and_keep_partners_apart():
    plays = [("A", 10, 18), ("B", 1, 0.2), ("A", 0, 0), ("A", 1, 1.5), ("B", 10, 3)]
    trials = pd.DataFrame(plays, columns=["partner", "investment", "returned"])
    values = fit_trials(trials.assign(participant="p", trial=range(1, 6)), method="ml").trials
    gain = 25 / 26
    np.testing.assert_allclose(values["kalman_v"], [0, 0, 8 * gain, 8 * gain, 0.8 * gain])
    np.testing.assert_allclose(values["kalman_tu"] ** 2, [50, 50, gain + 33, gain + 41, gain + 33])
    assert values["kalman_ru"][2] == pytest.approx((gain + 4) ** 0.5 - 29**0.5)


@pytest.mark.parametrize("method", ["posterior", "ml"])
def test_odd_people_get_finite_flagged_fits(trials, method):
    usual = trials[:96]
    odd = {
        "alike": usual.assign(investment=1, returned=usual["returned"] / usual["investment"]),
        "asleep": usual.assign(investment=0, returned=np.nan),
        "brief": usual[:1],
        "short": usual[:12],
    }
    fits = fit_trials(pd.concat(own.assign(participant=name) for name, own in odd.items()), method=method)
    found = fits.parameters("DBRL-phi")
    assert found["flag"].to_dict() == {
        "alike": "one_stake",
        "asleep": "no_choices+few_trials",
        "brief": "one_stake+few_trials",
        "short": "few_trials",
    }
    assert np.isfinite(found.select_dtypes("number")).all(axis=None)
    assert np.isfinite(fits.trials.select_dtypes("number")).all(axis=None)
    assert list(found["compared"]) == [0, 0, 0, 1] and set(fits.comparison["participants"]) == {1}


def test_groups_are_compared_without_the_excluded(trials):
    trials["anxiety_group"] = trials["participant"].map({"007": "High", "010": "low", "7": "high"})
    trials["participant_excluded"] = (trials["participant"] == "7").astype(int)
    fits = fit_trials(trials, method="ml")
    assert fits.comparison.groupby("group")["participants"].first().to_dict() == {
        "all": 3,
        "high": 1,
        "low": 1,
    }
    without = fit_trials(trials[trials["participant"] != "7"], method="ml")
    assert_frame_equal(fits.comparison, without.comparison)
    assert fits.parameters().at["7", "flag"] == "excluded"


def test_with_nobody_to_compare_the_fits_remain(trials):
    fits = fit_trials(trials[:96].assign(participant_excluded=1), method="ml")
    assert len(fits.fits) == 4 and fits.comparison.empty
    assert "Nobody is left to compare, so the comparison is empty." in fits.notices


def test_the_cache_answers_only_the_same_question(trials, tmp_path, monkeypatch):
    person, fitted = trials[:30], []
    real = caching.fit_person
    monkeypatch.setattr(
        caching, "fit_person", lambda *args, **named: fitted.append(1) or real(*args, **named)
    )

    def fitted_afresh(table=person, **changes):
        fitted.clear()
        fit_trials(table, **{"method": "ml", "cache": tmp_path} | changes)
        return bool(fitted)

    first, second = (fit_trials(person, cache=tmp_path) for _ in range(2))
    assert len(fitted) == 1
    assert_frame_equal(first.fits, second.fits, check_exact=True)
    assert_frame_equal(first.trials, second.trials, check_exact=True)

    assert fitted_afresh() and not fitted_afresh()
    assert fitted_afresh(seed=1)
    assert fitted_afresh(
        person.assign(returned=person["returned"].mask(person["trial"] == 2, person["investment"]))
    )
    assert fitted_afresh(settings=resolve_scoring({"scoring": {"models": {"gamma_link": "logit"}}}).models)
    for path in tmp_path.glob("*.json"):
        path.write_bytes(path.read_bytes().replace(b'"nll": ', b'"nll": 1'))
    assert fitted_afresh() and not fitted_afresh()
    monkeypatch.setattr(caching, "code_fingerprint", lambda: "edited")
    assert fitted_afresh()
    assert fitted_afresh(cache=next(tmp_path.glob("*.json")))  # Not a folder, so it cannot be written.


def test_the_ideal_learner_out_earns_others_on_fresh_schedules():
    def earnings(parameters):
        people = dict.fromkeys(map(str, range(15)), parameters)
        trials = simulate_cohort("DBRL-2", people, game=GAME, random=np.random.default_rng(0))
        return (trials["returned"] - trials["investment"]).sum()

    random = np.random.default_rng(0)
    assert earnings(ideal_parameters(GAME)) > max(
        earnings(draw_parameters("DBRL-2", random)) for _ in range(8)
    )


def test_simulated_choices_follow_the_fit_and_keep_each_trials_rate(trials):
    trials.loc[5, ["investment", "returned"]] = 0
    fits = fit_trials(trials, method="ml")
    certain = dataclasses.replace(fits, trials=fits.trials.assign(p_high=fits.trials["trial"] % 2))
    simulated = simulate_choices(certain)
    assert list(simulated["investment"][:8]) == [10, 1, 10, 1, 10, 0, 10, 1]
    np.testing.assert_allclose(*(table["returned"] / table["investment"] for table in (simulated, trials)))
    assert_frame_equal(simulate_choices(fits, seed=4), simulate_choices(fits, seed=4))


def test_recovery_from_fits_starts_from_their_parameters(fits):
    found = recover_fits(fits)
    true = found.parameters.pivot(index="participant", columns="parameter", values="true")
    assert_frame_equal(true, fits.parameters()[true.columns], check_names=False)
    assert found.summary["coverage"].notna().all() == (fits.method == "posterior")


def test_a_small_cohort_is_recovered():
    found = recover(participants=16, models=["BRL"], from_prior=True)
    assert found.summary["r"].min() > 0.5
    assert 0.78 < found.summary["coverage"].mean() < 1
    assert found.confusion["best_share"].sum() == pytest.approx(1)
    assert found.confusion.set_index("fitted_model").at["DBRL-2", "protected_exceedance"] < 0.3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "map"}, "method must be one of posterior, ml"),
        ({"seed": -1}, "seed must be a whole number"),
    ],
)
def test_bad_options_are_refused(trials, options, message):
    with pytest.raises(UserError, match=message):
        fit_trials(trials, **options)
