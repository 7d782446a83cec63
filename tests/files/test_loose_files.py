import shutil

import pandas as pd
import pytest

from analysis.errors import UserError
from analysis.recording import Message, Recording
from analysis.session.folder import open_session
from analysis.study import load_study
from tests.files.builders import edit_lines, lab_session, mark, recording, scores, write
from tests.scoring.paper_columns import PAPER_COLUMNS, assert_scores_as_the_paper
from tests.support import KNOWN, read_rows, trustgaze


def test_the_scoring_example_exports_its_known_scores(tmp_path):
    trustgaze("export", KNOWN / "scoring-example.asc.gz", "--out", tmp_path / "out")
    expected = pd.read_csv(KNOWN / "scoring-example.csv")
    found = pd.read_csv(tmp_path / "out" / "trials.csv")
    assert_scores_as_the_paper(found, expected[[*PAPER_COLUMNS, "trial", "gaze_dropout", "pupil_dropout"]])


def test_a_simulated_session_written_as_asc_scores_as_its_folder_does(tmp_path, simulated):
    (content,) = open_session(simulated).recordings()
    found, expected = load_study(write(tmp_path / "a.asc", content)), load_study(simulated)
    assert len(found.trials) == 96
    pd.testing.assert_frame_equal(found.trials, expected.trials, rtol=0, atol=1e-6)
    shared = ["participant", "session_kind", "finished", "participant_excluded"]
    pd.testing.assert_frame_equal(found.participants[shared], expected.participants[shared])


@pytest.mark.parametrize("suffix", [".asc", ".edf"])
@pytest.mark.parametrize(
    ("cut_at", "rows", "notice"),
    [
        (b"PHASE baseline", 2, "trial 3 was cut off before its baseline"),
        (b"PHASE end", 3, "flagged interrupted"),
    ],
)
def test_a_cut_off_file_gives_what_it_holds_and_names_the_trial(tmp_path, suffix, cut_at, rows, notice):
    path = write(tmp_path / f"a{suffix}")
    expected = scores(path)
    path.write_bytes(path.read_bytes().rpartition(cut_at)[0][:-500])
    study = load_study(path)
    assert list(study.trials["h_gaze"]) == list(expected["h_gaze"][:rows])
    assert f"a{suffix} is cut off in trial 3" in study.notices[0]
    assert notice in study.notices[1]


@pytest.mark.parametrize(
    ("make", "error"),
    [
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_bytes(b"%PDF-1.7\n\x00\x01"), "is not an EyeLink file"),
        (lambda path: path.write_bytes(b"0       patient"), "European Data Format"),
        (lambda path: path.write_bytes(write(path).read_text(encoding="utf-8").encode("utf-16")), "UTF-16"),
        (lambda path: write(path, Recording(recording().messages, [])), "is events-only"),
        (
            lambda path: write(path, Recording([Message(9, "TRIALID 1")], recording().blocks)),
            "without this task's",
        ),
        (lambda path: edit_lines(write(path), lambda line: line * line[:1].isdigit()), "samples-only"),
        (lambda path: path.write_bytes(write(path).read_bytes().replace(b"\n", b"\r")), "carriage return"),
        (lambda path: None, "does not exist"),
    ],
)
def test_each_kind_of_wrong_file_is_told_apart(tmp_path, make, error):
    make(tmp_path / "a.asc")
    with pytest.raises(UserError, match=error):
        load_study(tmp_path / "a.asc")


def test_one_bad_file_is_named_and_the_rest_are_exported(tmp_path):
    write(tmp_path / "in" / "one.asc")
    write(tmp_path / "in" / "deeper" / "TWO.EDF", recording(participant="P2"))
    (tmp_path / "in" / "bad.edf").write_bytes(b"SR_RESEARCH_1000FILE\nnothing more")
    (tmp_path / "in" / "._one.asc").write_bytes(b"\x00\x05\x16\x07")
    said = trustgaze("export", tmp_path / "in", "--out", tmp_path / "out", status=1)
    assert said.count("Error:") == 1
    assert "bad.edf is damaged" in said
    assert [row["participant"] for row in read_rows(tmp_path / "out" / "trials.csv")] == ["P1"] * 3 + [
        "P2"
    ] * 3


@pytest.mark.parametrize("options", [{"session": "abc lab 1 3"}, {}, {"participant": None}])
def test_twins_count_once_whatever_their_names(tmp_path, options):
    write(tmp_path / "converted.asc", recording(**options))
    write(tmp_path / "HOST01.edf", recording(**options))
    study = load_study(tmp_path)
    assert list(study.trials["participant"]) == [options.get("participant", "P1") or "HOST01"] * 3
    assert (study.notices, study.problems) == (["Counted once: converted.asc repeats HOST01.edf."], [])


def test_the_fuller_of_two_twins_is_scored(tmp_path):
    write(tmp_path / "a.asc")
    edf = write(tmp_path / "a.edf")
    edf.write_bytes(edf.read_bytes()[:50_000])
    study = load_study(tmp_path)
    assert (list(study.trials["interrupted"]), study.problems) == ([0, 0, 0], [])


def test_files_with_the_same_messages_but_other_samples_are_different_people(tmp_path):
    for seed, name in enumerate(("007", "008")):
        write(tmp_path / f"{name}.asc", recording(participant=None, seed=seed))
    assert list(load_study(tmp_path).participants["participant"]) == ["007", "008"]


def test_the_parts_of_a_resumed_session_are_joined_in_their_order(tmp_path):
    first = recording([1, 2], session="abc lab 1 3")
    write(tmp_path / "z.edf", Recording(first.messages[:-4], first.blocks))
    write(tmp_path / "y.asc", recording([], session="abc lab 2 3"))
    write(tmp_path / "x.asc", recording([2, 3], session="abc lab 3 3"))
    study = load_study(tmp_path)
    assert list(study.trials["trial"]) == [1, 2, 3]
    assert (list(study.participants["finished"]), study.notices, study.problems) == ([1], [], [])


def test_a_missing_part_is_noticed(tmp_path):
    study = load_study(write(tmp_path / "a.asc", recording([3], session="abc lab 2 3")))
    assert "no row for trial 1, 2" in study.notices[0]
    assert list(study.participants["finished"]) == [0]


@pytest.mark.parametrize(
    ("first", "second", "error"),
    [
        ({"session": "abc lab 1 3"}, {"session": "xyz lab 1 3"}, "different sessions of one participant"),
        ({}, {"start_ms": 900_000}, "different sessions of one participant"),
        ({}, {"seed": 1}, "different sessions of one participant"),
        ({"session": "abc lab 1 3"}, {"session": "abc lab 1 3", "seed": 1}, "the same part of one session"),
        (
            {"session": "abc lab 1 3"},
            {"session": "abc lab 2 3", "participant": "P2"},
            "different participants",
        ),
    ],
)
def test_different_people_or_sessions_are_never_merged(tmp_path, first, second, error):
    write(tmp_path / "a.asc", recording(**first))
    write(tmp_path / "b.asc", recording(**second))
    write(tmp_path / "c.asc", recording(participant="P3"))
    study = load_study(tmp_path)
    assert list(study.participants["participant"]) == ["P3"]
    assert error in study.problems[0]


def test_a_file_with_two_participants_is_refused(tmp_path):
    path = write(tmp_path / "a.asc")
    path.write_bytes(path.read_bytes().replace(b"participant P1", b"participant P2", 1))
    with pytest.raises(UserError, match=r"more than one participant \(P1, P2\)"):
        load_study(path)


def test_test_files_are_kept_apart_from_lab_ones(tmp_path):
    write(tmp_path / "a.asc", recording(session="abc lab 1 3"))
    write(tmp_path / "b.asc", recording(session="xyz test 1 3", participant="test001"))
    study = load_study(tmp_path)
    assert list(study.participants["participant"]) == ["P1"]
    assert "test001 (test)" in study.notices[0]
    assert list(load_study(tmp_path, include_pilots=True).participants["session_kind"]) == ["lab", "test"]


def test_a_withdrawal_holds_for_the_sessions_files_and_for_copies_in_the_study(tmp_path, simulated):
    folder = lab_session(tmp_path, simulated, "gone", [([1, 2, 3], "eyelink")])
    copy = write(tmp_path / "copies" / "other.asc").with_name("copy.edf")
    shutil.copy(folder / "PART1.EDF", copy)
    mark(folder, "excluded")
    assert list(load_study(copy).participants["exclusion_reason"]) == ["operator"]
    mark(folder, "withdrawn")
    for path in (folder, folder / "PART1.EDF", copy):
        with pytest.raises(UserError, match="withdrew their data"):
            load_study(path)
    assert list(load_study(copy.parent).participants["participant"]) == ["P1"]


def test_loose_files_beside_sessions_are_named_and_not_counted(tmp_path, simulated):
    lab_session(tmp_path, simulated, "P1", [([1, 2, 3], "eyelink")])
    write(tmp_path / "stray.asc")
    study = load_study(tmp_path)
    assert len(study.trials) == 3
    assert study.notices == ["Passed over, as they lie outside the sessions' folders: stray.asc."]
