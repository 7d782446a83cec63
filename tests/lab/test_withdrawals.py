"""Someone who withdrew is never exported while any trace of that remains."""

import shutil

import pytest

from analysis.errors import UserError
from analysis.study import load_study
from experiment.lab.backup import back_up
from experiment.lab.marking import mark_session
from experiment.storage.journal import open_journal
from tests.lab.mishaps import CONFLICT_NAMES, change, flip_digit, on_lines, with_format_1
from tests.support import trustgaze

OLD_WITHDRAWAL = (
    b'{"at":"2027-01-02T13:00:00+00:00","event":"marked","status":"withdrawn","reason":"asked"}\n'
)


def exported(study):
    found = load_study(study, include_pilots=True)
    return sorted(found.participants["participant"]), " ".join(found.problems)


@pytest.fixture
def old_log(small_study):
    return with_format_1(small_study) / "old" / "session-007" / "events.jsonl"


@pytest.mark.parametrize("survivor", ["session-002/events.jsonl", "session-002/withdrawn-*", "withdrawals/*"])
def test_any_one_record_keeps_the_person_out_until_it_is_undone(small_study, tmp_path, survivor):
    before = shutil.copytree(small_study, tmp_path / "before" / "study")
    mark_session(small_study / "session-002", "withdrawn", "asked")
    (path,) = small_study.glob(survivor)
    (before / "withdrawals").mkdir()
    shutil.copy(path, before / path.relative_to(small_study))
    assert exported(before) == (["001", "007"], "")
    with pytest.raises(UserError, match="mark them included first"):
        mark_session(before / "session-002", "excluded", "asleep")
    mark_session(before / "session-002", "included", "It was another person who asked.")
    assert exported(before) == (["001", "002", "007"], "")
    mark_session(before / "session-002", "withdrawn", "asked")
    assert exported(before) == (["001", "007"], "")


@pytest.mark.parametrize("name", CONFLICT_NAMES)
def test_a_withdrawal_in_a_conflict_copy_keeps_the_person_out_and_says_why(small_study, old_log, name):
    old_log.with_name(name).write_bytes(old_log.read_bytes() + OLD_WITHDRAWAL)
    people, problems = exported(small_study)
    assert people == ["001", "002"] and f"{name} holds a withdrawal" in problems
    mark_session(old_log.parent, "included", "checked")
    assert exported(small_study) == (["001", "002", "007"], "")


def test_a_withdrawal_in_a_copy_of_the_folder_holds(small_study, old_log):
    copy = shutil.copytree(old_log.parent, small_study / "old" / "spare" / "session-007")
    change(copy / "events.jsonl", lambda data: data + OLD_WITHDRAWAL)
    assert exported(small_study)[0] == ["001", "002"]
    with pytest.raises(UserError, match="may have withdrawn"):
        load_study(old_log.parent)


@pytest.mark.parametrize(
    "tail", [OLD_WITHDRAWAL.replace(b"drawn", b"drawo"), OLD_WITHDRAWAL[:20], bytes(len(OLD_WITHDRAWAL))]
)
def test_a_damaged_end_that_could_be_a_mark_is_real_doubt(small_study, old_log, tail):
    change(old_log, lambda data: data + tail)
    trustgaze("note", old_log.parent, "A note settles nothing.")
    people, problems = exported(small_study)
    assert people == ["001", "002"] and "could have been a withdrawal" in problems
    mark_session(old_log.parent, "included", "checked")
    assert "007" in exported(small_study)[0]


def test_damage_that_cannot_be_a_withdrawal_is_no_doubt(small_study):
    change(small_study / "session-001" / "events.jsonl", flip_digit(b'"cents":'))
    change(
        small_study / "session-002" / "events.jsonl", on_lines(lambda lines: [*lines[:4], b"?\n", *lines[5:]])
    )
    assert exported(small_study)[0] == ["001", "002", "007"]


def test_a_line_torn_by_a_crash_is_no_doubt(small_study):
    folder = small_study / "session-001"
    (folder / "log-end.json").unlink()
    change(folder / "events.jsonl", on_lines(lambda lines: [*lines[:-1], lines[-1][:15]]))
    assert exported(small_study) == (["001", "002", "007"], "")


@pytest.mark.parametrize("name", ["events.jsonl", "session.json"])
def test_a_damaged_session_can_be_withdrawn_and_stays_so_when_it_is_restored(small_study, tmp_path, name):
    folder = small_study / "session-002"
    good = shutil.copytree(folder, tmp_path / "good")
    change(folder / name, lambda data: data[:300] + bytes(512) + data[812:])
    assert "002 is marked withdrawn" in trustgaze(
        "mark", "002", "withdrawn", "--reason", "x", cwd=small_study
    )
    shutil.rmtree(folder)
    good.rename(folder)
    assert exported(small_study) == (["001", "007"], "")


@pytest.mark.parametrize("tail", [OLD_WITHDRAWAL[:-1] + b"J", OLD_WITHDRAWAL[:-9]])
def test_a_legible_withdrawal_is_never_taken_for_a_crash(small_study, old_log, tail):
    """Someone who walks out leaves an unfinished session, and is the likeliest to withdraw."""
    change(old_log, lambda data: data[: data.rindex(b"\n", 0, data.index(b'"closed"')) + 1] + tail)
    people, problems = exported(small_study)
    assert people == ["001", "002"] and "may have withdrawn" in problems


@pytest.mark.parametrize("name", ["session.json", "events.jsonl", "a wrong letter"])
def test_a_withdrawal_reaches_the_right_session_when_its_files_name_another(small_study, tmp_path, name):
    folder = small_study / "session-002"
    good = shutil.copytree(folder, tmp_path / "good")
    if name == "a wrong letter":
        change(folder / "session.json", lambda data: data.replace(b'"session_id": "', b'"session_id": "x'))
    else:
        shutil.copy(small_study / "session-001" / name, folder)
    mark_session(folder, "withdrawn", "asked")
    shutil.rmtree(folder)
    good.rename(folder)
    assert exported(small_study) == (["001", "007"], "")


def test_a_session_in_use_can_be_withdrawn(small_study):
    with open_journal(small_study / "session-002"):
        _, (notice,) = mark_session(small_study / "session-002", "withdrawn", "asked")
    assert "The withdrawal holds" in notice and exported(small_study)[0] == ["001", "007"]


def test_a_withdrawal_reaches_the_last_backup_at_once(small_study, tmp_path):
    copy = back_up(small_study, tmp_path / "disk").folder
    mark_session(small_study / "session-002", "withdrawn", "asked")
    assert exported(copy) == (["001", "007"], "")
    mark_session(small_study / "session-002", "included", "a mistake")
    assert back_up(small_study, tmp_path / "disk").problems == []
    assert exported(copy) == (["001", "002", "007"], "")
