"""A session can be given another ID, and an ID always means its participant."""

import pytest

from analysis.errors import UserError
from analysis.session.events import Renamed
from analysis.session.folder import open_session
from analysis.study import load_study
from experiment.lab.backup import back_up
from experiment.lab.marking import rename_session
from experiment.lab.people import sessions_named
from experiment.storage.participant_ids import require_free
from tests.lab.mishaps import with_format_1
from tests.support import read_rows, trustgaze
from tests.task.virtual import VirtualSession


def test_two_rigs_that_used_one_id_are_merged(small_study, tmp_path):
    VirtualSession(tmp_path / "rig2", seed=9).run()
    (tmp_path / "rig2").rename(small_study / "rig2")
    for command in (["export", "."], ["mark", "001", "withdrawn", "--reason", "x"]):
        assert "trustgaze rename" in trustgaze(*command, cwd=small_study, status=1)
    said = trustgaze("rename", "rig2/session-001", "101", "--reason", "two rigs", cwd=small_study)
    assert "001 is now 101" in said
    folder = small_study / "rig2" / "session-101"
    assert open_session(folder).last(Renamed).previous == "001"
    assert {row["participant"] for row in read_rows(folder / "scores.csv")} == {"101"}
    counts = load_study(small_study).trials["participant"].value_counts().to_dict()
    assert counts == {"001": 6, "002": 6, "007": 6, "101": 3}


def test_an_id_means_the_participant_whatever_the_folder_is_called(small_study, monkeypatch):
    (small_study / "session-001").rename(small_study / "first")
    (small_study / "session-002").rename(small_study / "session-001")
    (small_study / "session-007").rename(small_study / "001")
    monkeypatch.chdir(small_study)
    assert sessions_named("001", small_study)[0].name == sessions_named("1", small_study)[0].name == "first"
    with pytest.raises(UserError, match="already has a session"):
        require_free(small_study, "002")


@pytest.mark.parametrize(
    ("new", "fault"), [("2", "already has the ID"), ("../x", "cannot be"), ("001", "already")]
)
def test_an_id_that_is_taken_or_not_allowed_is_refused(small_study, new, fault):
    with pytest.raises(UserError, match=fault):
        rename_session(small_study / "session-001", new, "x")


def test_format_1_can_be_renamed_and_the_backup_follows_a_swap(small_study, tmp_path):
    back_up(with_format_1(small_study), tmp_path / "disk")
    for old, new in (("001", "spare"), ("002", "001"), ("spare", "002"), ("007", "070")):
        rename_session(sessions_named(old, small_study)[0], new, "The forms were swapped.")
    done = back_up(small_study, tmp_path / "disk")
    ours, theirs = (load_study(study, include_pilots=True) for study in (small_study, done.folder))
    assert done.problems == ours.problems == [] and ours.trials.equals(theirs.trials)
    assert set(ours.trials["participant"]) == {"001", "002", "070"}
