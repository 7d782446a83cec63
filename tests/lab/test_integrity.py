"""A damaged, edited or misplaced file is named, and costs only what it held."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from analysis.common.output import output_folder
from analysis.errors import UserError
from analysis.export import export_study
from analysis.session.folder import open_session
from analysis.study import load_study
from experiment.lab.backup import back_up
from experiment.lab.closing import write_summaries
from experiment.lab.marking import mark_session
from experiment.lab.status import status_rows
from experiment.storage.participant_ids import next_free_ids
from tests.lab.mishaps import CONFLICT_NAMES, FORMAT_1, change, flip_digit, on_lines, with_format_1
from tests.support import read_rows, trustgaze
from tests.task.virtual import VirtualSession

EACH_FORMAT = pytest.mark.parametrize("name", ["session-001", "old/session-007"])


def rows(study):
    return study.trials.drop(
        columns=["delta_epsilon", "delta_epsilon_paper", "participant_excluded"]
    ).set_index("trial")


def test_another_sessions_samples_or_log_give_no_number(small_study, tmp_path):
    other = VirtualSession(tmp_path / "other", trials=6, seed=9).run().folder
    shutil.copy(other / "samples-01.arrows", small_study / "session-001")
    shutil.copy(small_study / "session-002" / "events.jsonl", small_study / "session-007")
    said = trustgaze("export", small_study, status=1)
    assert (
        "samples-01.arrows belongs to another session" in said and "events.jsonl belongs to another" in said
    )
    trials = read_rows(small_study / "export" / "trials.csv")
    assert {row["participant"] for row in trials} == {"001", "002"}
    assert {(row["pupil_area_change_pct"], row["pupil_exclusion"]) for row in trials[:6]} == {("", "damaged")}


@pytest.mark.parametrize("name", ["samples-01.arrows", "events.jsonl", "session.json"])
def test_a_file_of_format_2_in_a_session_of_format_1_is_noticed(small_study, name):
    folder = with_format_1(small_study) / "old" / "session-007"
    shutil.copy(small_study / "session-001" / name, folder)
    shutil.rmtree(small_study / "session-001")
    assert "session-007" in load_study(small_study, include_pilots=True).problems[0]


@EACH_FORMAT
def test_a_zeroed_sector_of_samples_costs_one_trials_measures(small_study, name):
    folder = with_format_1(small_study) / name
    before = rows(load_study(folder))
    change(folder / "samples-01.arrows", lambda data: data[:4096] + bytes(512) + data[4608:])
    study = load_study(folder)
    assert "Kept without gaze and pupil: trial 1." in study.problems[0]
    after = rows(study)
    assert after[1:].equals(before[1:]) and after["investment"].equals(before["investment"])
    assert after["gaze_exclusion"][1] == "damaged"


@EACH_FORMAT
def test_a_bad_byte_in_any_line_costs_at_most_one_trial(small_study, name):
    folder = with_format_1(small_study) / name
    before, path = rows(load_study(folder)), folder / "events.jsonl"
    lines = path.read_bytes().splitlines(keepends=True)
    for index, line in enumerate(lines[:18]):
        path.write_bytes(b"".join([*lines[:index], line[:-20] + b"\x01" + line[-19:], *lines[index + 1 :]]))
        study = load_study(folder)
        assert f"damaged at line {index + 1}." in study.problems[0]
        intact = rows(study)[lambda table: table["gaze_exclusion"].fillna("") != "damaged"]
        assert len(intact) >= len(before) - 1 and intact.equals(before.loc[intact.index])


@EACH_FORMAT
@pytest.mark.parametrize("after", [b"TRIAL_VAR investment ", b"BAR 1", b"TRIALID "])
def test_a_flipped_digit_that_leaves_valid_json_is_noticed(small_study, name, after):
    folder = with_format_1(small_study) / name
    before = rows(load_study(folder))
    change(folder / "events.jsonl", flip_digit(after))
    study = load_study(folder)
    assert study.problems and rows(study).loc[4:].equals(before.loc[4:])


@pytest.mark.parametrize("after", [b'"answers":{"age":2', b'_done","questionnaire":"d'])
def test_an_answer_of_format_1_that_contradicts_its_item_is_left_out(tmp_path, after):
    folder = shutil.copytree(FORMAT_1, tmp_path / "session")
    change(folder / "events.jsonl", flip_digit(after))
    study = load_study(folder)
    assert "the answers to demographics" in study.problems[0] and "demographics_age" not in study.participants


@EACH_FORMAT
@pytest.mark.parametrize(
    "harmless",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.rstrip(),
        on_lines(lambda lines: [line * (1 + (b'"recorded"' in line)) for line in lines]),
    ],
)
def test_line_ends_and_doubled_lines_change_nothing(small_study, name, harmless):
    folder = with_format_1(small_study) / name
    before = load_study(folder)
    change(folder / "events.jsonl", harmless)
    mark_session(folder, "included", "This appends to the log.")
    after = load_study(folder)
    assert after.problems == [] and after.trials.equals(before.trials)


def test_a_log_of_format_1_that_is_shorter_than_its_scores_is_noticed(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "session")
    write_summaries(open_session(folder))
    change(folder / "events.jsonl", lambda data: data[: data.rindex(b"\n", 0, data.index(b"TRIALID 5")) + 1])
    trustgaze("note", folder, "This writes scores.csv again, and must not hide the loss.")
    assert "ends before scores.csv does" in load_study(folder).problems[0]


def test_a_dropout_of_format_1_that_differs_from_the_logged_one_is_noticed(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "session")
    change(folder / "events.jsonl", flip_digit(b'"pupil_dropout":0.'))
    assert "disagree about trial 1" in load_study(folder).problems[0]


def test_a_folder_with_only_its_log_left_is_named(small_study):
    for name in ("session.json", "samples-01.arrows"):
        (small_study / "session-001" / name).unlink()
    assert "session.json is missing" in load_study(small_study).problems[0]


def test_a_session_with_damaged_samples_can_be_resumed(tmp_path):
    live = VirtualSession(tmp_path / "live")
    live.on("feedback", lambda: shutil.copytree(live.study, tmp_path / "study"), nth=2).run()
    lab = VirtualSession(tmp_path / "study")
    change(lab.folder / "samples-01.arrows", lambda data: data[:4096] + bytes(512) + data[4608:])
    assert lab.run().closed
    assert "2 trial(s) are intact" in load_study(lab.study).problems[0]


def test_a_lost_end_is_noticed_even_after_more_is_logged(small_study):
    folder = small_study / "session-001"
    change(folder / "events.jsonl", on_lines(lambda lines: lines[:-2]))
    mark_session(folder, "excluded", "later")
    assert "has lost 2 line(s)" in load_study(folder).problems[0]
    assert status_rows(folder, None)[0][0][3] == "DAMAGED"


@EACH_FORMAT
def test_an_id_that_was_edited_by_hand_is_refused_with_the_remedy(small_study, name):
    change(with_format_1(small_study) / name / "session.json", flip_digit(b'"participant": "'))
    (problem,) = load_study(small_study, include_pilots=True).problems
    assert "session.json" in problem and "trustgaze rename" in problem


def test_a_conflict_copy_matters_only_if_it_holds_more_than_the_log(small_study):
    folder = small_study / "session-001"
    shutil.copy(folder / "events.jsonl", folder / CONFLICT_NAMES[0])
    mark_session(folder, "excluded", "asleep")
    assert load_study(folder).problems == []
    (folder / "events.jsonl").rename(folder / CONFLICT_NAMES[1])
    (folder / CONFLICT_NAMES[0]).rename(folder / "events.jsonl")
    (folder / "log-end.json").unlink()
    assert "holds events that the session's own log lacks (marked)" in load_study(folder).problems[0]


def test_sessions_in_subfolders_are_included_and_named(small_study, tmp_path):
    (small_study / "rig2").mkdir()
    (small_study / "session-007").rename(small_study / "rig2" / "session-007")
    study = load_study(small_study)
    assert len(study.participants) == 3 and "Included from subfolders: rig2" in study.notices[0]
    assert len(status_rows(small_study, None)[0]) == 3
    assert (back_up(small_study, tmp_path / "disk").folder / "rig2" / "session-007" / "events.jsonl").exists()
    assert next_free_ids(small_study, "lab", digits=3) == ["008"]


def test_a_backup_kept_inside_the_study_is_not_counted(small_study, tmp_path):
    shutil.copytree(small_study / "session-001", small_study / "by hand" / "session-001")
    back_up(small_study, tmp_path / "disk")
    (tmp_path / "disk").rename(small_study / "backups")
    shutil.rmtree(small_study / "session-002")
    study = load_study(small_study)
    assert list(study.participants["participant"]) == ["001", "007"] and study.problems == []
    assert "they are copies" in study.notices[0] and "move them out" in study.notices[1]


@pytest.mark.skipif(os.name == "nt", reason="It needs SIGKILL.")
def test_a_killed_export_leaves_nothing_in_the_shared_folder_and_is_cleared_up(small_study):
    out = small_study / "export"
    killed = (
        "import os, pathlib, sys; from analysis.common.output import output_folder\n"
        "with output_folder(pathlib.Path(sys.argv[1]), command='export', provenance={}) as scratch:\n"
        "    (scratch / 'trials.csv').write_text('private'); os.kill(os.getpid(), 9)"
    )
    for clear_up in (
        lambda: mark_session(small_study / "session-001", "withdrawn", "asked"),
        lambda: export_study(load_study(small_study), out),
    ):
        assert subprocess.run([sys.executable, "-c", killed, out]).returncode == -signal.SIGKILL
        assert not list(out.iterdir()) and list(small_study.glob(".writing-*/trials.csv"))
        (out / ".writing-0123456789ab").mkdir()  # As version 0.1.0 left it.
        clear_up()
        assert not list(small_study.rglob(".writing-*"))


def test_an_export_under_way_is_not_cleared_up(small_study):
    with output_folder(small_study / "fit", command="fit", provenance={}) as scratch:
        export_study(load_study(small_study), small_study / "export")
        (scratch / "fits.csv").touch()
    assert (small_study / "fit" / "fits.csv").exists()


def test_raw_samples_are_never_given_with_a_silent_gap(small_study):
    change(small_study / "session-001" / "samples-01.arrows", lambda data: data[:-9])
    with pytest.raises(UserError, match=r"samples-01\.arrows is damaged"):
        list(open_session(small_study / "session-001").recordings())
