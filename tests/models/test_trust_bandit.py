"""The Kalman exploration model, fitted to the trust game directly."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from analysis.errors import UserError
from analysis.models.bandit import fit_bandit, fit_trust_bandit
from analysis.models.fitting import fit_trials
from analysis.models.kalman import Kalman
from tests.support import read_rows, trustgaze

KALMAN = Kalman(prior_mean=0, prior_variance=25, noise_variance=1, process_variance=4)


@pytest.fixture
def played(trials):
    trials.loc[[0, 17, 18, 100], ["investment", "returned"]] = 0
    return trials.assign(block=(trials["trial"] - 1) // 12 + 1)


def with_choices(played):
    answered = played[played["investment"] > 0]
    return played.assign(choice=answered["investment"], outcome=answered["returned"] - answered["investment"])


def test_each_partner_is_a_block_and_a_missed_trial_teaches_nothing(played):
    by_hand = with_choices(played).assign(
        block=played["partner"], trial=played.groupby(["participant", "partner"]).cumcount() + 1
    )
    found, expected = fit_trust_bandit(played), fit_bandit(by_hand, KALMAN, outcome="reward", target=10)
    assert_frame_equal(found.fits[expected.fits.columns], expected.fits)

    # What follows one outcome is what `fit` gives before the next choice with that partner.
    values = found.components.merge(fit_trials(played, method="ml").trials, validate="one_to_one")
    before = values.groupby(["participant", "partner"])["v"].shift(fill_value=0)
    assert len(values) == len(played)
    np.testing.assert_allclose(before, values["kalman_v"])


def test_excluded_people_are_left_out_and_groups_are_compared(played):
    groups = played["participant"].map({"007": "high", "010": "high", "7": "low", "b": "low"})
    excluded = (played["participant"] == "b").astype(int)
    found = fit_trust_bandit(
        played.assign(anxiety_group=groups, participant_excluded=excluded), models=[[], ["V"]]
    )
    assert found.comparison.groupby("group")["participants"].first().to_dict() == {
        "all": 3,
        "high": 2,
        "low": 1,
    }
    assert found.fits.set_index("participant").loc["b", "flag"].str.startswith("excluded").all()


def test_a_block_that_mixes_partners_is_refused(played):
    with pytest.raises(UserError, match=r"partner changes to .* give the study's folder"):
        fit_bandit(with_choices(played), KALMAN, outcome="reward")


@pytest.mark.slow
def test_a_study_and_its_export_need_no_options_and_give_the_same_fits():
    trustgaze("simulate", "--participants", 2, "--out", "study")
    trustgaze("export", "study")
    assert "'high stake' for 2 participant" in trustgaze("bandit", "study")
    trustgaze("bandit", "study/export/trials.csv", "--out", "csv")
    ours, theirs = (
        pd.read_csv(Path(out, "fits.csv")).drop(columns="anxiety_group") for out in ("study/bandit", "csv")
    )
    assert_frame_equal(ours, theirs)
    trustgaze("bandit", "study/export/trials.csv", "--process-variance", 0, "--out", "still")
    assert read_rows("still/components.csv") != read_rows("csv/components.csv")
    assert "Leave out --outcome" in trustgaze("bandit", "study", "--outcome", "cost", status=1)
