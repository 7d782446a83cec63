"""The _paper columns do not depend on anything that the cleaning decides."""

import dataclasses

import pytest

from analysis.recording import Recording
from analysis.session.folder import open_session
from analysis.study import load_study
from tests.files.builders import write
from tests.scoring.trials import eye, messages
from tests.support import ROOT


def test_someone_whom_only_the_cleaning_excludes_still_counts_in_the_papers_z_scores(tmp_path):
    (tmp_path / "in").mkdir()
    for name, first, outcome_y in (("attentive", 300, 500), ("wandering", 550, 1000)):
        said, blocks = [], []
        for number in range(1, 97):
            start, stake = 10_000 * number, 10 if number % 2 else 1
            path = [(0, first, 500), (1600 + 5 * number, 800, 500), (3100, 590, outcome_y)]
            block = eye(path, rate=250)
            blocks.append(dataclasses.replace(block, time_ms=block.time_ms + start))
            said += messages(number, start, investment=stake, participant=name)
        write(tmp_path / "in" / f"{name}.asc", Recording(said, blocks))
    study = load_study(tmp_path / "in")
    assert list(study.participants["exclusion_reason"].fillna("")) == ["", "pupil"]
    paper = study.trials[["h_gaze_paper", "eu_gaze_paper"]].to_numpy(float)
    h, eu = ((paper - paper.mean(axis=0)) / paper.std(axis=0)).T
    assert list(study.trials["delta_epsilon_paper"]) == pytest.approx(list(h - eu))


def test_a_session_of_format_1_has_the_degrees_of_its_stored_screen():
    session = open_session(ROOT / "tests" / "format" / "version-1" / "session-007")
    for (part, _, _), recording in zip(session.parts(), session.recordings(), strict=True):
        assert recording.px_per_degree.x == pytest.approx(part.screen.px_per_degree, abs=0.01)
