"""A backup can be restored as it is, and says truly which copy is damaged."""

import errno
import shutil

import pytest

from analysis.errors import UserError
from analysis.session.events import Noted
from analysis.study import load_study
from experiment.lab import backup_folder
from experiment.lab.backup import back_up
from experiment.lab.backup_receipt import is_backed_up
from experiment.lab.marking import mark_session
from experiment.storage.journal import open_journal
from tests.lab.mishaps import change, flip_digit, with_format_1
from tests.task.virtual import VirtualSession, write_config

DAMAGE = [
    ("session-001/samples-01.arrows", lambda data: data[:-9]),
    ("session-001/samples-01.arrows", lambda data: data[:9000] + bytes(512) + data[9512:]),
    ("session-001/events.jsonl", flip_digit(b'"stake_cents":')),
    ("session-001/session.json", flip_digit(b'"seed": ')),
    ("session-001/session.json", flip_digit(b'"rounds": ')),
    ("old/session-007/events.jsonl", flip_digit(b"TRIAL_VAR choice_rt_s 0.")),
    ("old/session-007/samples-01.arrows", lambda data: data[:9000] + bytes(512) + data[9512:]),
]


@pytest.mark.parametrize(("name", "damage"), DAMAGE)
def test_damage_in_the_study_is_blamed_on_the_study(small_study, tmp_path, name, damage):
    source = with_format_1(small_study) / name
    copy, good = back_up(small_study, tmp_path / "disk").folder / name, source.read_bytes()
    change(source, damage)
    done = back_up(small_study, tmp_path / "disk")
    assert f"The study's copy, {source}, is damaged" in done.problems[0]
    assert done.sessions == 2 and not is_backed_up(source.parent) and copy.read_bytes() == good
    (kept,) = (path for path in (done.folder / "earlier-versions").rglob("*") if path.is_file())
    assert kept.read_bytes() == source.read_bytes()


@pytest.mark.parametrize(("name", "damage"), DAMAGE[1:])
def test_damage_in_the_backup_is_blamed_on_the_backup_and_mended(small_study, tmp_path, name, damage):
    source = with_format_1(small_study) / name
    copy = back_up(small_study, tmp_path / "disk").folder / name
    change(copy, damage)
    (problem,) = back_up(small_study, tmp_path / "disk").problems
    assert "The backup's copy" in problem and copy.read_bytes() == source.read_bytes()
    assert back_up(small_study, tmp_path / "disk").problems == []


def test_a_session_that_was_damaged_before_its_first_backup_is_never_called_verified(small_study, tmp_path):
    change(small_study / DAMAGE[2][0], DAMAGE[2][1])
    for _ in range(2):
        done = back_up(small_study, tmp_path / "disk")
        assert done.sessions == 2 and "The backup has no better copy" in done.problems[0]


def test_other_line_ends_are_no_damage(small_study, tmp_path):
    back_up(small_study, tmp_path / "disk")
    for name in ("events.jsonl", "session.json"):
        change(small_study / "session-001" / name, lambda data: data.replace(b"\n", b"\r\n"))
    assert back_up(small_study, tmp_path / "disk").problems == []


def test_a_labs_own_file_in_a_sessions_folder_may_change(small_study, tmp_path):
    for text in ("Wore glasses.", "Wore lenses."):
        (small_study / "session-001" / "notes.txt").write_text(text, encoding="utf-8")
        done = back_up(small_study, tmp_path / "disk")
    assert (done.sessions, done.problems) == (3, [])
    kept = [path.read_text(encoding="utf-8") for path in sorted(done.folder.rglob("notes*"))]
    assert kept == ["Wore glasses.", "Wore lenses."]


def test_a_restored_backup_scores_with_the_newest_config_and_keeps_the_older(small_study, tmp_path):
    for trim_ms in (100, 200, 300):
        write_config(small_study / "config.yaml", {"scoring": {"gaze": {"trim_ms": trim_ms}}})
        copy = back_up(small_study, tmp_path / "disk").folder
    assert load_study(copy).scoring.gaze.trim_ms == 300
    older = sorted(path.read_text(encoding="utf-8").split()[-1] for path in copy.glob("earlier-versions/*"))
    assert older == ["100", "200"]


def test_a_read_only_study_is_backed_up(small_study, tmp_path, monkeypatch):
    """File modes do not bind the root user, so the refusals are made here."""

    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr("filelock.FileLock.acquire", refuse)
    monkeypatch.setattr("pathlib.Path.write_text", refuse)
    done = back_up(small_study, tmp_path / "disk")
    assert (done.sessions, done.problems) == (3, [])


def test_a_withdrawal_that_only_the_backup_remembers_comes_back(small_study, tmp_path):
    older = shutil.copytree(small_study, tmp_path / "older")
    mark_session(small_study / "session-002", "withdrawn", "asked")
    back_up(small_study, tmp_path / "disk")
    shutil.rmtree(small_study)
    older.rename(small_study)
    assert (
        "records a withdrawal that the study had lost" in back_up(small_study, tmp_path / "disk").problems[0]
    )
    assert list(load_study(small_study).participants["participant"]) == ["001", "007"]


def test_backup_follows_a_growing_log(small_study, tmp_path):
    folder = small_study / "session-001"
    assert back_up(small_study, tmp_path / "disk").sessions == 3
    assert back_up(small_study, tmp_path / "disk").copied == 0
    with open_journal(folder) as journal:
        journal.record(Noted(text="later"))
    assert not is_backed_up(folder)
    done = back_up(small_study, tmp_path / "disk")
    assert (done.copied, done.problems, is_backed_up(folder)) == (2, [], True)
    assert load_study(done.folder).trials.equals(load_study(small_study).trials)


def test_backup_does_not_mix_two_sessions_with_one_id(small_study, tmp_path):
    back_up(small_study, tmp_path / "disk")
    other = VirtualSession(tmp_path / "elsewhere" / "study", seed=9).study
    assert "holds a different session" in back_up(other, tmp_path / "disk").problems[0]


def test_a_copy_that_does_not_verify_is_not_counted(small_study, tmp_path, monkeypatch):
    monkeypatch.setattr(backup_folder, "sync_file", lambda path: path.write_bytes(b"rot"))
    with pytest.raises(UserError, match="does not match"):
        back_up(small_study, tmp_path / "disk")
    (small_study / ".used-ids").unlink()
    done = back_up(small_study, tmp_path / "disk")
    assert done.sessions == 0 and "does not match" in done.problems[0]


@pytest.mark.parametrize(
    ("place", "fault"), [("study/copy", "in the study itself"), ("usb/backups", "Connect")]
)
def test_backup_refuses_a_place_that_is_no_backup(small_study, tmp_path, place, fault):
    with pytest.raises(UserError, match=fault):
        back_up(small_study, tmp_path / place)
