import shutil
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import UserError
from analysis.study import load_study
from analysis.task.assignment import Assignment, Cell
from experiment.lab.dealing import Dealt, deal
from experiment.lab.intake import confirm_protocol
from tests.designs.studies import CONDITIONS, enrol, make_study
from tests.files.asc_writer import write_asc
from tests.support import trustgaze
from tests.task.test_scenes import rebuilt
from tests.task.virtual import VirtualSession

CELLS = [Cell(name, side) for name in "ab" for side in ("left", "right")]


@given(seed=st.integers(0, 99), freed=st.sets(st.integers(0, 19), max_size=8))
def test_every_block_ends_level_with_the_places_freed_before_it(seed, freed):
    dealt = []
    for number in range(60):
        dealt.append(Dealt(assignment := deal(CELLS, dealt, [seed]), number not in freed))
        if assignment.place.position == len(assignment.place.order) - 1:
            this_block = [one for one in dealt if one.assignment.place.block == assignment.place.block]
            held = Counter(one.assignment.cell for one in dealt if one.holds_place or one in this_block)
            assert len(held) == 4 and len(set(held.values())) == 1


def test_the_seed_fixes_the_order():
    def order(seed):
        dealt = []
        for _ in range(12):
            dealt.append(Dealt(deal(CELLS, dealt, [seed])))
        return [one.assignment.cell for one in dealt]

    assert order(1) == order(1) != order(2) and len({tuple(order(1)[at : at + 4]) for at in (0, 4, 8)}) > 1


def test_pilots_renames_and_deletions_do_not_shift_the_order_and_a_mark_frees_a_place(tmp_path):
    quiet, busy = tmp_path / "quiet", tmp_path / "busy"
    for study in (quiet, busy):
        design = make_study(study, conditions=CONDITIONS, counterbalance_sides=True)
    expected = [enrol(quiet, design, str(number)) for number in range(4)]
    assert enrol(busy, design, "0") == expected[0]
    enrol(busy, design, "pilot1", "pilot")
    enrol(busy, design, "test1", "test")
    trustgaze("rename", "0", "99", "--reason", "typo", cwd=busy)
    assert enrol(busy, design, "1") == expected[1]
    shutil.rmtree(busy / "session-1")
    assert [enrol(busy, design, name) for name in "234"] == expected[1:]
    trustgaze("mark", "2", "excluded", "--reason", "asleep", cwd=busy)
    assert Counter(enrol(busy, design, f"b{number}") for number in range(5)) == Counter(
        [*expected, expected[1]]
    )
    assert "small, high stake on the left: 2" in trustgaze("status", busy)


def test_a_swapped_session_has_its_own_stakes_keys_and_texts_and_so_does_its_tracker_file(tmp_path):
    texts = {"start": {"title": "Small stakes"}}
    make_study(
        study := tmp_path / "study",
        conditions=CONDITIONS | {"small": CONDITIONS["small"] | {"texts": texts}},
        counterbalance_sides=True,
    )
    lab = VirtualSession(study, trials=6, assignment=Assignment(condition="small", high_stake_side="left"))
    session = lab.on("choice", "f", instead=True).run()
    assert lab.design.texts.start.title == "Small stakes"
    assert "$1 (press J) or $5 (press F)" in lab.design.texts.instructions[1].body
    choice = next(screen for screen in lab.shown if screen.name == "choice")
    assert {one.text for one in choice.elements if hasattr(one, "text") and one.x < 0} == {"$5", "F"}
    assert choice in [scene.screen for scene in rebuilt(session)]

    (alone := tmp_path / "far" / "from" / "any" / "study.asc").parent.mkdir(parents=True)
    write_asc(alone, next(session.recordings()))
    for scored in (load_study(study), load_study(alone)):
        for table in (scored.trials, scored.participants):
            assert table[["visit", "condition", "high_stake_side"]].drop_duplicates().to_numpy().tolist() == [
                [1, "small", "left"]
            ]
        gains = scored.trials[scored.trials["valence"] == "gain"]
        assert set(gains["investment"]) == {5} and set(gains["optimal_choice"]) == {1}
        assert scored.participants["high_stake_share"].tolist() == [1]


def test_conditions_are_one_protocol_but_a_change_within_one_is_not(tmp_path):
    design = make_study(study := tmp_path / "study", conditions=CONDITIONS)
    for name in CONDITIONS:
        assert confirm_protocol(study, "lab", design, Cell(name)) is None
        VirtualSession(study, participant=name, trials=1, assignment=Assignment(condition=name)).run()
    assert load_study(study).notices == []
    design = make_study(study, conditions=CONDITIONS | {"small": {"game": {"high_stake_dollars": 6}}})
    assert "high_stake_dollars: 5 -> 6" in confirm_protocol(study, "lab", design, Cell("small"))
    VirtualSession(study, participant="later", trials=1, assignment=Assignment(condition="small")).run()
    assert "different protocols" in load_study(study).notices[0]


@pytest.mark.parametrize(
    ("conditions", "said"),
    [
        (
            {"a": {}, "b": {"game": {"high_stake_dolars": 5}}},
            "(?s)condition b.*Did you mean protocol.game.high_stake_dollars",
        ),
        ({"a": {}, "b": {"game": {"low_stake_dollars": 20}}}, "(?s)condition b.*must be under"),
        ({"a": {}, "b": {"visits": 2}}, "same for everyone"),
        ({"a": {}, "b": {"texts": {"strat": {"title": "Go"}}}}, "Did you mean start"),
        ({"a": {}, "None": {}}, "missing"),
        ({"a": {}, "A": {}}, "capitals"),
        (["a", "b"], "indented"),
    ],
)
def test_a_bad_condition_is_refused_before_anyone_is_dealt_it(tmp_path, conditions, said):
    with pytest.raises(UserError, match=said):
        make_study(tmp_path / "study", conditions=conditions)
