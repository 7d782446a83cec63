import re
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from analysis.common import sheets
from analysis.common.tables import write_csv
from analysis.errors import UserError
from analysis.models.inputs import checked_table
from analysis.models.inputs.bandit_trials import read_bandit
from analysis.models.inputs.trust_trials import proportion_notices, read_trust_trials, stray_partners
from analysis.settings import resolve_game

GAME = resolve_game()
TRIALS = """participant,trial,partner,investment,returned,anxiety_group,participant_excluded
007,1,Am,10,18,high,0
007,2,Ke,1,0.2,high,0
007,3,Am,0,,high,0
7,1,Ke,10,2.5,,1
"""
BANDIT = """participant,block,trial,choice,outcome
a,10,1,O,3
a,10,2,S,-4
a,2,1,S,5
a,2,2,,
a,2,3,O,6
"""


def saved(text):
    Path("trials.csv").write_text(text, encoding="utf-8")
    return "trials.csv"


def test_ids_stay_text_and_a_missed_trial_needs_no_return():
    cohort = read_trust_trials(saved(TRIALS), game=GAME)
    assert list(cohort.trials["returned"]) == [18, 0.2, 0, 2.5]
    assert cohort.people["participant_excluded"].to_dict() == {"007": 0, "7": 1}
    assert cohort.people["anxiety_group"].dropna().to_dict() == {"007": "high"}


def test_an_id_that_looks_like_a_formula_survives_a_round_trip():
    write_csv(read_trust_trials(saved(TRIALS.replace("007", "-7")), game=GAME).trials, Path("again.csv"))
    assert list(read_trust_trials("again.csv", game=GAME).people.index) == ["-7", "7"]


@given(st.permutations(TRIALS.splitlines()[1:]))
def test_rows_may_come_in_any_order(rows):
    def read(rows):
        table = pd.DataFrame([row.split(",") for row in rows], columns=TRIALS.split()[0].split(","))
        return read_trust_trials(table.mask(table == ""), game=GAME).trials

    assert_frame_equal(read(rows), read(TRIALS.splitlines()[1:]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("returned", "back", "has no column 'returned'"),
        ("Ke,1,", "Ke,5,", "row 3: investment is 5, an unknown stake. Give 1 or 10"),
        ("Ke,1,", "Ke,,", "row 3: investment is empty"),
        ("007,3", "007,2", "row 4: trial 2 of participant 007 is repeated: it is also in row 3"),
        ("007,3", "007,5", "row 4: trial 3 of participant 007 is skipped: 5 follows 2"),
        ("\n7,1", "\n7,2", "row 5: participant 7 starts at trial 2"),
        ("007,3", "007,2.5", "row 4: trial is 2.5"),
        ("007,3", "007,1e99", "row 4: trial is 1e+99, over the limit"),
        ("007,3", ",3", "row 4: participant is empty"),
        ("3,Am", "3,", "row 4: partner is empty"),
        ("3,Am", "3,AM", "row 4: partner is 'AM', but 'Am' in an earlier row"),
        (",18,", ",,", "row 2: returned is empty"),
        (",18,", ",1800,", "row 2: returned is 1800 for an investment of 10"),
        (",0.2,", ",-0.8,", "row 3: returned is -0.8"),
        (
            "0.2,high",
            "0.2,low",
            "row 3: anxiety_group differs from that in the earlier rows of participant 007",
        ),
        ("0.2,high", "0.2,{mid}", "row 3: anxiety_group is '{mid}'. Give high or low"),
        (",,1", ",,2", "row 5: participant_excluded is 2"),
        (TRIALS[TRIALS.index("\n") :], "", "has no trials"),
    ],
)
def test_a_fault_in_trials_is_named_with_its_row(old, new, message):
    with pytest.raises(UserError, match=re.escape(message)):
        read_trust_trials(saved(TRIALS.replace(old, new)), game=GAME)


def test_a_partner_met_once_among_regulars_is_pointed_out(trials):
    assert not stray_partners(read_trust_trials(trials, game=GAME)) + stray_partners(
        read_trust_trials(trials[:3], game=GAME)
    )
    trials.loc[8, "partner"] = "AmLa5"
    assert "'AmLa5' (participant 007, trial 9)" in stray_partners(read_trust_trials(trials, game=GAME))[0]


def test_a_fault_in_a_data_frame_is_named_with_its_label(trials):
    with pytest.raises(UserError, match="The table has no column partner"):
        read_trust_trials(trials.drop(columns="partner"), game=GAME)
    trials["returned"] = trials["returned"].astype(object).mask(trials.index == 100, "lots")
    with pytest.raises(UserError, match="row 100: returned is 'lots'"):
        read_trust_trials(trials[96:], game=GAME)


@pytest.mark.parametrize("limit", ["MAX_PARTICIPANTS", "MAX_TRIALS_EACH"])
def test_too_large_a_table_is_refused(trials, monkeypatch, limit):
    monkeypatch.setattr(checked_table, limit, 3)
    with pytest.raises(UserError, match="over the limit of 3"):
        read_trust_trials(trials, game=GAME)


def test_too_many_rows_are_refused_before_they_are_read(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 3)
    with pytest.raises(UserError, match="over the limit of 3 rows"):
        read_trust_trials(saved(TRIALS), game=GAME)


def test_columns_that_are_not_needed_take_no_memory():
    extra = ",0.25" * 200
    path = saved("\n".join([TRIALS.split()[0] + extra, *(f"a,{n},Am,1,2,,0{extra}" for n in range(1, 3000))]))
    tracemalloc.start()
    read_trust_trials(path, game=GAME)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 6 * Path(path).stat().st_size


@pytest.mark.parametrize("multiple", [1, GAME.multiplier], ids=["of the stake", "of what the partner got"])
def test_proportions_in_place_of_dollars_are_refused_or_pointed_out(trials, multiple):
    shares = trials["returned"] / trials["investment"] / multiple
    with pytest.raises(UserError, match="seems to hold proportions"):
        read_trust_trials(trials.assign(returned=shares), game=GAME)
    assert not proportion_notices(read_trust_trials(trials, game=GAME))
    trials["returned"] = trials["returned"].mask(trials["participant"] == "007", shares)
    assert "over 4 for 007." in proportion_notices(read_trust_trials(trials, game=GAME))[0]


def test_bandit_blocks_are_in_numeric_order_and_the_target_is_the_first_label():
    trials, target = read_bandit(saved(BANDIT), None)
    assert (target, list(trials["block"]), list(trials["sign"])) == (
        "O",
        [*"222", "10", "10"],
        [-1, 0, 1, 1, -1],
    )


@pytest.mark.parametrize(
    ("old", "new", "target", "message"),
    [
        (
            "a,10,1,O,3",
            "a,10,1,X,3\nb,1,1,O,1",
            None,
            "row 2: choice is 'X', a third option beside 'O' and 'S'",
        ),
        ("O,3", "O,", None, "row 2: outcome is empty, but there is a choice"),
        ("O,3", ",3", None, "row 2: choice is empty, but there is an outcome"),
        ("a,2,3", "a,2,4", None, "row 6: trial 3 of participant a, block 2 is skipped"),
        ("a,2,3", "a,,3", None, "row 6: block is empty"),
        ("block", "game", None, "row 4: trial 1 of participant a is repeated"),
        ("", "", "left", "The target is 'left', but the options in trials.csv are 'O' and 'S'"),
    ],
)
def test_a_fault_in_a_bandit_file_is_named_with_its_row(old, new, target, message):
    with pytest.raises(UserError, match=re.escape(message)):
        read_bandit(saved(BANDIT.replace(old, new)), target)
