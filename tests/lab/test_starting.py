"""What is checked before a session takes its ID."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from analysis.errors import UserError
from experiment.design.loading import DEFAULT_STUDY, find_study
from experiment.lab.study_choice import confirm_study
from tests.support import trustgaze
from tests.task.virtual import VirtualSession, write_config


@pytest.fixture
def operator(monkeypatch):
    """The answers that are still to be typed at a terminal."""
    answers = []
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda question: answers.pop(0))
    return answers


def test_one_folder_above_a_study_run_names_it_and_starts_nothing(small_study, tmp_path, monkeypatch):
    (tmp_path / "no-tracker").mkdir()
    (tmp_path / "no-tracker" / "pylink.py").write_text("raise ImportError", encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "no-tracker"), prepend=os.pathsep)
    said = trustgaze("run", status=1)
    assert f"trustgaze run --out {small_study}" in said and "No session was started" in said
    assert not DEFAULT_STUDY.exists()


@pytest.mark.parametrize("where", [".", "study/session-001", "elsewhere"])
def test_the_operator_is_asked_and_enter_means_no(small_study, operator, monkeypatch, capsys, where):
    Path(where).mkdir(exist_ok=True)
    monkeypatch.chdir(where)
    operator += ["", "Yes"]
    with pytest.raises(UserError, match="No session was started"):
        confirm_study(DEFAULT_STUDY, "lab", was_named=False)
    assert f"--out {small_study}" in capsys.readouterr().err
    confirm_study(DEFAULT_STUDY, "lab", was_named=False)
    assert not operator


def test_a_study_that_was_set_up_or_has_begun_is_joined_without_a_question(small_study, operator, capsys):
    trustgaze("init", "fresh")
    for study in (small_study, Path("fresh")):
        confirm_study(study, "lab", was_named=True)
        assert f"The study is {study.resolve()}" in capsys.readouterr().out


def test_a_stray_pilot_does_not_make_its_folder_a_study(small_study, tmp_path):
    VirtualSession(tmp_path / DEFAULT_STUDY, participant="pilot001", trials=1, kind="pilot")
    with pytest.raises(UserError, match="No session was started"):
        confirm_study(find_study(None), "lab", was_named=False)


def test_a_script_may_start_a_study_that_it_names_or_that_has_no_other_near(small_study, capsys):
    confirm_study(Path("second"), "lab", was_named=True)
    assert f"--out {small_study}" in capsys.readouterr().err
    shutil.rmtree(small_study)
    confirm_study(DEFAULT_STUDY, "lab", was_named=False)
    assert "There is no study" in capsys.readouterr().err


def test_a_bad_font_is_named_before_the_window_opens(tmp_path):
    (tmp_path / "font.ttf").write_text("<html>Not found</html>", encoding="utf-8")
    config = write_config("c.yaml", {"protocol": {"layout": {"font_file": str(tmp_path / "font.ttf")}}})
    for command in (["pilot"], ["simulate", "--participants", "1"]):
        said = trustgaze(*command, "--out", tmp_path / "study", "--config", config, status=1)
        assert "font.ttf, which cannot be read as a font" in said
