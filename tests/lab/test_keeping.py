"""init, status, mark and note."""

from analysis.study import load_study
from experiment.design.loading import find_study, load_design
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
    assert "yes: =1+1" in lines[1] and "NOT YET" in lines[1] and "withdrawn: asked" in lines[2]
    assert (
        lines[3].split()[:4] == ["007", "lab", "6/6", "finished"] and "done" in lines[3] and "$" in lines[3]
    )
    assert "UNFINISHED" in lines[4]
    assert "the operator marked the session as excluded." in lines[5] and "001 is excluded" in lines[5]
    assert lines[6:] == ["Note: 008 is excluded, because the session was not finished."]

    trustgaze("export", small_study, "--out", "plain")
    assert [row["participant"] for row in read_rows("plain/participants.csv")] == ["001", "007", "008"]
    assert not {"notes", "started"} & set(read_rows("plain/participants.csv")[0])
    trustgaze("export", small_study, "--out", "full", "--with-notes")
    assert read_rows("full/participants.csv")[1]["notes"] == "'=1+1"


def test_pilots_never_mix_with_lab_rows_unasked(small_study):
    VirtualSession(small_study, participant="try", kind="pilot").run()
    study = load_study(small_study)
    assert "try" not in set(study.trials["participant"]) and "try (pilot)" in study.notices[0]
