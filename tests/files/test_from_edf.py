import shutil

import pandas as pd
import pytest

from analysis.errors import UserError
from analysis.recording import Message, Recording
from analysis.session.events import EdfFetched
from analysis.session.folder import open_session
from analysis.study import load_study
from analysis.study.edf_comparison import conclusion
from experiment.lab.backup import back_up
from experiment.lab.marking import mark_session, rename_session
from experiment.lab.status import status_rows
from experiment.storage.journal import open_journal
from tests.files.builders import blink, lab_session, scores
from tests.support import read_rows, trustgaze

ONE_PART = [([1, 2, 3], "eyelink")]


def compared(folder):
    study = load_study(folder, from_edf=True)
    comparison = study.people[0].comparison
    return study, comparison.trials, conclusion([comparison])


def stamped_late(late_ms):
    def edf(link):
        messages = [Message(time + late_ms * text.startswith("PHASE"), text) for time, text in link.messages]
        return Recording(messages, link.blocks)

    return edf


def test_a_resumed_session_is_scored_from_its_edfs_and_said_to_agree(tmp_path, simulated):
    parts = [([1], "eyelink"), ([2], "eyelink"), ([3], "none")]
    folder = lab_session(tmp_path, simulated, "P1", parts)
    said = trustgaze("export", tmp_path, "--from-edf", "--out", tmp_path / "out")
    assert "The link and the EDF agree on all 2 trials and 4,400 samples" in said
    rows = read_rows(tmp_path / "out" / "edf_comparison.csv")
    assert [(row["scored_from"], row["agrees"]) for row in rows] == [("edf", "1"), ("edf", "1"), ("link", "")]
    found = pd.read_csv(tmp_path / "out" / "trials.csv")
    assert list(found["pupil_exclusion"].fillna("")) == ["", "", "not_tracked"]
    pd.testing.assert_series_equal(found["eu_gaze"], scores(folder)["eu_gaze"], rtol=0, atol=1e-6)


def test_a_stamp_one_ms_off_agrees_and_its_effect_on_the_scores_is_stated(tmp_path, simulated):
    study, rows, said = compared(lab_session(tmp_path, simulated, "P1", ONE_PART, edfs=stamped_late(1)))
    assert [(row["agrees"], row["max_onset_difference_ms"]) for row in rows] == [(1, 1)] * 3
    assert "agree on all 3 trials" in said
    assert "The largest differences in scores: gaze_start" in said
    assert study.problems == []


def test_a_stamp_beyond_the_tolerance_differs(tmp_path, simulated):
    _, _, said = compared(lab_session(tmp_path, simulated, "P1", ONE_PART, edfs=stamped_late(3)))
    assert "DIFFER on 3 of 3 trials" in said
    assert "P1, trial 2: onsets differ by 3 ms" in said


def test_differing_samples_are_found_and_the_edfs_are_the_ones_scored(tmp_path, simulated):
    def edf(link):
        link.blocks[0].y[400:410] += 0.5  # This changes no score.
        link.blocks[1].pupil_area[1500:] = 1200
        blink(link.blocks[2], 2000, 2020)
        return link

    study, rows, _ = compared(lab_session(tmp_path, simulated, "P1", ONE_PART, edfs=edf))
    assert [(row["agrees"], row["differing_samples"]) for row in rows] == [(0, 10), (0, 1000), (0, 20)]
    assert study.trials["pupil_area_change_pct"][1] == pytest.approx(20)
    cell = next(
        cell for cell in study.people[0].comparison.cells if cell["column"] == "pupil_area_change_pct"
    )
    assert (cell["trial"], cell["link"], cell["edf"]) == pytest.approx((2, 10, 20))


def test_a_blink_that_the_edf_widens_within_its_margins_agrees(tmp_path, simulated):
    def edf(link):
        blink(link.blocks[0], 500, 620)
        return link

    def two_blinks(link):
        blink(link.blocks[0], 500, 550)
        blink(link.blocks[0], 560, 620)

    _, rows, _ = compared(lab_session(tmp_path, simulated, "P1", ONE_PART, edfs=edf, eyes=two_blinks))
    assert (rows[0]["agrees"], rows[0]["blanked_in_blinks"], rows[0]["differing_samples"]) == (1, 10, 0)


def test_samples_that_the_edf_lacks_are_counted(tmp_path, simulated):
    def edf(link):
        return Recording(link.messages, [link.blocks[0][350:], *link.blocks[1:]])

    _, rows, said = compared(lab_session(tmp_path, simulated, "P1", ONE_PART, edfs=edf))
    assert [row["only_in_link"] for row in rows] == [50, 0, 0]
    assert "trial 1: 50 samples only in the link" in said


def test_trials_that_a_cut_off_edf_lacks_come_from_the_link(tmp_path, simulated):
    folder = lab_session(tmp_path, simulated, "P1", ONE_PART)
    edf = folder / "PART1.EDF"
    edf.write_bytes(edf.read_bytes()[:55_000])
    with open_journal(folder) as journal:  # The Host PC itself holds no more than this.
        journal.record(EdfFetched(edf_name=edf.name, file=edf.name, size=55_000))
    study, rows, _ = compared(folder)
    assert [row["difference"] for row in rows] == [None, "cut off in the EDF", "not in the EDF"]
    assert list(study.trials["pupil_area_change_pct"]) == pytest.approx([10] * 3)


def test_an_edf_that_is_missing_or_anothers_is_a_problem_and_loses_no_trial(tmp_path, simulated):
    good = lab_session(tmp_path, simulated, "P1", ONE_PART)
    lab_session(tmp_path, simulated, "P2", ONE_PART, edfs=lambda link: None)
    shutil.copy(good / "PART1.EDF", lab_session(tmp_path, simulated, "P3", ONE_PART))
    study = load_study(tmp_path, from_edf=True)
    assert len(study.trials) == 9
    assert "P2: part 1 is scored from the link. PART1.EDF is not in" in study.problems[0]
    assert "is not the recording of this session's part 1" in study.problems[1]
    assert "DIFFER on 6 of 9" in conclusion([person.comparison for person in study.people])


def test_a_study_with_no_edf_is_refused(simulated):
    with pytest.raises(UserError, match="Leave out --from-edf"):
        load_study(simulated, from_edf=True)


@pytest.mark.parametrize("size", [0, 55_000])
def test_an_edf_that_was_cut_short_counts_as_missing(tmp_path, simulated, size):
    study = tmp_path / "study"
    lab_session(study, simulated, "P1", ONE_PART)
    edf = lab_session(study, simulated, "P2", ONE_PART) / "PART1.EDF"
    edf.write_bytes(edf.read_bytes()[:size])
    assert open_session(edf.parent).missing_edfs == ["PART1.EDF"]  # These are what fetch-edf fetches.
    assert "PART1.EDF is cut short" in back_up(study, tmp_path / "disk").problems[0]
    assert [row[5:7] for row in status_rows(study, None)[0]] == [("here", "done"), ("MISSING", "NOT YET")]
    said = trustgaze("export", study, "--from-edf", status=1)
    assert "PART1.EDF is cut short" in said and "Exported 6 trials" in said


def test_edfs_follow_a_change_of_id_and_a_withdrawal_outlasts_the_folder(tmp_path, simulated):
    _, (folder,) = rename_session(lab_session(tmp_path, simulated, "P1", ONE_PART), "P9", "two rigs")
    (tmp_path / "edfs").mkdir()
    loose = shutil.copy(folder / "PART1.EDF", tmp_path / "edfs")
    for study in (load_study(tmp_path, from_edf=True), load_study(loose), load_study(folder / "PART1.EDF")):
        assert set(study.trials["participant"]) == {"P9"} and study.problems == []
    mark_session(folder, "withdrawn", "asked")
    shutil.rmtree(folder)
    with pytest.raises(UserError, match="withdrew their data"):
        load_study(loose)
