"""init, status, mark, note and backup."""

import filecmp

import pytest

from analysis.errors import UserError
from analysis.session.events import Noted
from analysis.study import load_study
from experiment.design import find_study, load_design
from experiment.journal import open_journal
from experiment.lab import backup as backup_module
from experiment.lab.backup import back_up, is_backed_up
from experiment.lab.intake import confirm_protocol
from tests.support import read_rows, trustgaze
from tests.task.virtual import VirtualSession, write_config


def test_init_makes_a_study_that_other_commands_find(tmp_path, monkeypatch):
    trustgaze("init", "my study", "--width-px", 1920, "--distance-cm", 65.5, "--backup-folder", "disk #2/é")
    monkeypatch.chdir("my study")
    config = load_design(find_study(None)).config
    assert (config.rig.screen.width_px, config.rig.screen.height_px, config.rig.screen.distance_cm) == (
        1920,
        1024,
        65.5,
    )
    assert config.lab.backup_folder == str(tmp_path / "disk #2" / "é")
    assert "already has config.yaml" in trustgaze("init", ".", status=1)
    assert "distance_cm: should be greater" in trustgaze("init", "other", "--distance-cm", 0.8, status=1)


def test_a_changed_protocol_is_noticed_and_named(small_study):
    assert confirm_protocol(small_study, "lab", load_design(small_study)) is None
    write_config(small_study / "config.yaml", {"protocol": {"timing": {"feedback_s": 2}}})
    write_config(small_study / "texts.yaml", {"trial": {"missed": "TOO SLOW"}})
    said = confirm_protocol(small_study, "lab", load_design(small_study))
    assert "protocol.timing.feedback_s: 3.0 -> 2.0" in said and "'MISSED TRIAL' -> 'TOO SLOW'" in said


def test_status_marks_and_notes(small_study):
    VirtualSession(small_study, participant="008")
    trustgaze("mark", "001", "excluded", "--reason", "=1+1", cwd=small_study)
    trustgaze("mark", small_study / "session-002", "withdrawn", "--reason", "asked")
    trustgaze("note", "007", "=1+1", cwd=small_study)
    trustgaze("backup", small_study / "session-007", "--to", "disk")
    lines = trustgaze("status", small_study).splitlines()
    assert "operator: =1+1" in lines[1] and "NOT YET" in lines[1] and "withdrawn: asked" in lines[2]
    assert (
        lines[3].split()[:4] == ["007", "lab", "6/6", "finished"] and "done" in lines[3] and "$" in lines[3]
    )
    assert "UNFINISHED" in lines[4]

    trustgaze("export", small_study, "--out", "plain")
    assert [row["participant"] for row in read_rows("plain/participants.csv")] == ["001", "007", "008"]
    assert not {"notes", "started"} & set(read_rows("plain/participants.csv")[0])
    trustgaze("export", small_study, "--out", "full", "--with-notes")
    assert read_rows("full/participants.csv")[1]["notes"] == "'=1+1"


def test_pilots_never_mix_with_lab_rows_unasked(small_study):
    VirtualSession(small_study, participant="try", kind="pilot").run()
    study = load_study(small_study)
    assert "try" not in set(study.trials["participant"]) and "try (pilot)" in study.notices[0]


def test_backup_follows_a_growing_log(small_study, tmp_path):
    folder = small_study / "session-001"
    assert back_up(small_study, tmp_path / "disk").sessions == 3
    assert back_up(small_study, tmp_path / "disk").copied == 0
    with open_journal(folder) as journal:
        journal.record(Noted(text="later"))
    assert not is_backed_up(folder)
    done = back_up(small_study, tmp_path / "disk")
    assert (done.copied, done.problems, is_backed_up(folder)) == (1, [], True)
    assert load_study(done.folder).trials.equals(load_study(small_study).trials)


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:99] + b"?" + data[100:]])
def test_backup_never_overwrites_what_differs(small_study, tmp_path, damage):
    copy = back_up(small_study, tmp_path / "disk").folder / "session-001" / "samples-01.arrows"
    source = small_study / "session-001" / "samples-01.arrows"
    good = source.read_bytes()
    source.write_bytes(damage(good))
    (problem,) = back_up(small_study, tmp_path / "disk").problems
    assert "differs from the study's copy" in problem and not is_backed_up(source.parent)
    assert copy.read_bytes() == good
    assert filecmp.cmp(source, next(copy.parent.glob("samples-01.*.arrows")), shallow=False)


def test_backup_does_not_mix_two_sessions_with_one_id(small_study, tmp_path):
    back_up(small_study, tmp_path / "disk")
    other = VirtualSession(tmp_path / "elsewhere" / "study", seed=9).study
    assert "holds a different session" in back_up(other, tmp_path / "disk").problems[0]


def test_a_copy_that_does_not_verify_is_not_counted(small_study, tmp_path, monkeypatch):
    monkeypatch.setattr(backup_module, "sync_file", lambda path: path.write_bytes(b"rot"))
    done = back_up(small_study, tmp_path / "disk")
    assert done.sessions == 0 and "does not match" in done.problems[0]


@pytest.mark.parametrize(
    ("place", "fault"), [("study/copy", "in the study itself"), ("usb/backups", "Connect")]
)
def test_backup_refuses_a_place_that_is_no_backup(small_study, tmp_path, place, fault):
    with pytest.raises(UserError, match=fault):
        back_up(small_study, tmp_path / place)
