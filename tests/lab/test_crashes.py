import errno
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import UserError
from analysis.session import events as log
from analysis.session.folder import open_session
from analysis.study import load_study
from experiment.lab.closing import run_to_an_end, write_summaries
from experiment.storage import durable
from experiment.storage.journal import open_journal
from tests.support import trustgaze
from tests.task.virtual import VirtualSession


def snapshot_at(tmp_path, screen):
    """The study as a SIGKILL at this screen's second showing would leave it."""
    lab = VirtualSession(tmp_path / "live")
    lab.on(screen, lambda: shutil.copytree(lab.study, tmp_path / "study"), nth=2).run()
    return VirtualSession(tmp_path / "study")


@pytest.mark.parametrize(
    ("screen", "interrupted", "outcomes_after"),
    [
        ("choice", [0, 0, 0], 2),
        ("prediction", [0, 0, 0], 2),
        ("baseline", [0, 1, 0], 1),
        ("feedback", [0, 1, 0], 1),
    ],
)
def test_resuming_replays_a_trial_only_if_its_outcome_was_not_shown(
    tmp_path, screen, interrupted, outcomes_after
):
    resumed = snapshot_at(tmp_path, screen)
    assert len(load_study(resumed.study).trials) == 3 - outcomes_after
    session = resumed.run()
    trials = load_study(resumed.study).trials
    assert trials["interrupted"].tolist() == interrupted
    assert resumed.count("feedback") == outcomes_after
    assert trials["predicted_return"].notna().all()
    assert [scored.row["interrupted"] for scored in session.all(log.Scored)] == interrupted


def test_a_half_written_last_record_and_sample_batch_are_kept_and_passed_over(tmp_path):
    resumed = snapshot_at(tmp_path, "choice")
    for name, scrap in (
        ("events.jsonl", b'{"at":"","event":"outc'),
        ("samples-01.arrows", b"\xff\xff\xff\xff\x40\x01"),
    ):
        with (resumed.folder / name).open("ab") as file:
            file.write(scrap)
    before = (resumed.folder / "events.jsonl").read_bytes()
    assert len(load_study(resumed.study).trials) == 1
    resumed.run()
    assert (resumed.folder / "events.jsonl").read_bytes().startswith(before)
    assert len(load_study(resumed.study).trials) == 3


@pytest.fixture(scope="module")
def scratch_session(tmp_path_factory):
    folder = VirtualSession(tmp_path_factory.mktemp("fuzz") / "study", trials=2).run().folder
    (folder / "log-end.json").unlink()  # A crash leaves none.
    return folder, (folder / "events.jsonl").read_bytes(), load_study(folder).trials


@given(share=st.floats(0, 1))
def test_a_log_cut_anywhere_gives_its_whole_events(scratch_session, share):
    folder, content, _ = scratch_session
    kept = content[: int(share * len(content))]
    (folder / "events.jsonl").write_bytes(kept)
    assert len(open_session(folder).events) in (kept.count(b"\n"), kept.count(b"\n") + 1)
    assert len(load_study(folder).trials) == open_session(folder).trials_played


@given(share=st.floats(0, 1), length=st.integers(0, 300), noise=st.binary(max_size=8))
def test_a_mangled_log_gives_true_scores_or_is_named(scratch_session, share, length, noise):
    folder, content, whole = scratch_session
    at = int(share * len(content))
    (folder / "events.jsonl").write_bytes(content[:at] + noise + content[at + length :])
    try:
        study = load_study(folder)
    except UserError as error:
        assert folder.name in str(error)
        return
    assert all(folder.name in problem for problem in study.problems)
    # Damage to the last line looks like a crash, and that line holds nothing of a trial.
    assert study.problems or len(study.trials) == 2
    for _, row in study.trials.iterrows():
        true = whole.iloc[row["trial"] - 1]
        assert list(row[["investment", "returned"]]) == list(true[["investment", "returned"]])
        scores = ["h_gaze", "eu_gaze", "pupil_area_change_pct"]
        if row[scores].isna().all():
            assert study.problems and row["gaze_exclusion"] == "damaged"
        else:
            assert list(row[scores]) == list(true[scores])


def test_damage_before_the_end_is_never_passed_over(small_study):
    path = small_study / "session-001" / "events.jsonl"
    lines = path.read_bytes().split(b"\n")
    path.write_bytes(b"\n".join([*lines[:3], lines[3][:20], *lines[4:]]))
    samples = small_study / "session-002" / "samples-01.arrows"
    samples.write_bytes(samples.read_bytes()[:50_000])
    said = trustgaze("export", small_study, status=1)
    assert "damaged at line 4" in said and "samples-01.arrows is damaged" in said
    assert "of 3 participant" in said


def test_any_exception_leaves_the_finished_trials_and_hides_the_username(tmp_path):
    lab = VirtualSession(tmp_path / "study").on("choice", lambda: int("ZqXw42"), nth=3)
    with open_journal(lab.folder) as journal:
        runner = lab.runner(journal)
        runner.username = "ZqXw42"
        (problem,) = run_to_an_end(runner, journal)
    assert "ValueError" in problem
    assert "<username>" in lab.session.last(log.Trouble).text
    assert load_study(lab.study).trials["trial"].tolist() == [1, 2]


class SmallDisk:
    """Takes `room` more bytes, and then is full."""

    room = float("inf")

    def __init__(self, file):
        self.fileno, self.close, self._write = file.fileno, file.close, file.write

    def write(self, data):
        if SmallDisk.room < 1:
            raise OSError(errno.ENOSPC, "No space left on device")
        written = self._write(data[: int(min(SmallDisk.room, len(data)))])
        SmallDisk.room -= written
        return written


@pytest.fixture
def disk(monkeypatch):
    opened = durable.AppendOnlyFile.__init__

    def open_on_small_disk(self, path):
        opened(self, path)
        self._file = SmallDisk(self._file)

    monkeypatch.setattr(durable.AppendOnlyFile, "__init__", open_on_small_disk)
    monkeypatch.setattr(SmallDisk, "room", float("inf"))
    return lambda room: setattr(SmallDisk, "room", room)


@pytest.mark.parametrize("screen", ["drift_test", "choice", "feedback"])
def test_a_full_disk_pauses_the_session_and_loses_nothing(tmp_path, disk, screen):
    lab = VirtualSession(tmp_path / "study").on(screen, lambda: disk(50), nth=2)
    lab.on("cannot_save", "r", nth=1).on(
        "cannot_save", lambda: (disk(float("inf")), lab.press("r")), nth=2
    ).run()
    trials = load_study(lab.study).trials
    assert (lab.count("feedback"), lab.count("cannot_save")) == (3, 2)
    assert trials[["interrupted", "gaze_dropout", "pupil_dropout"]].sum().tolist() == [0, 0, 0]
    assert len(lab.session.all(log.Scored)) == len(trials) == 3


def test_quitting_on_a_full_disk_leaves_a_session_that_resumes(tmp_path, disk):
    lab = VirtualSession(tmp_path / "study").on("choice", lambda: disk(50), nth=2).on("cannot_save", "q")
    with open_journal(lab.folder) as journal:
        assert "Free some space" in run_to_an_end(lab.runner(journal), journal)[0]
    disk(float("inf"))
    VirtualSession(lab.study).run()
    assert load_study(lab.study).trials["interrupted"].tolist() == [0, 0, 0]


def test_two_programs_cannot_write_one_session(small_study):
    folder = small_study / "session-001"
    with open_journal(folder):
        assert "Another trustgaze is using" in trustgaze("resume", folder, status=1)
        assert "Another trustgaze is using" in trustgaze("note", folder, "hello", status=1)


def test_a_csv_held_open_loses_nothing(small_study, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr("analysis.common.tables.write_csv", refuse)
    (notice,) = write_summaries(open_session(small_study / "session-001"))
    assert "close it if it is open in Excel" in notice
    assert (small_study / "session-001" / "quality.html").exists()
