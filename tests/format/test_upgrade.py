"""A study that began under format 1 goes on under format 2."""

import itertools
import shutil

from analysis.session.folder import open_session
from analysis.study import load_study
from experiment.design.loading import stored_design
from tests.lab.mishaps import FORMAT_1, change
from tests.support import read_rows, trustgaze
from tests.task.virtual import VirtualSession


def test_a_cut_off_session_of_format_1_resumes_and_a_study_of_both_formats_is_analysed(tmp_path):
    study = tmp_path / "study"
    folder = shutil.copytree(FORMAT_1, study / "session-007")
    change(folder / "events.jsonl", lambda data: data[: data.index(b'"event":"reco\n') + 13])
    (folder / "samples-02.arrows").unlink()
    before = load_study(folder)
    assert before.problems == [] and 0 < len(before.trials) < 5

    lab = VirtualSession(study, participant="007", skip_intro=False)
    lab.design = stored_design(open_session(folder).header)
    answers = itertools.cycle(["2", "space"])
    for page in ("break", "debrief", "bonus", "goodbye"):
        lab.on(page, "space")
    for page in ("gad7", "suspicion"):
        lab.on(page, lambda: lab.press(next(answers)))
    session = lab.on("username", "p q 1 x w 4 2 space", nth=1).run()
    assert session.closed and session.header.format_version == 1 and session.unsealed < len(session.events)
    after = load_study(folder)
    assert after.problems == [] and after.trials["trial"].tolist() == [1, 2, 3, 4, 5]
    assert after.trials["h_gaze"][: len(before.trials)].equals(before.trials["h_gaze"])

    VirtualSession(study, participant="008", trials=6, kind="simulated").run()
    trustgaze("export", study)
    assert len(read_rows(study / "export" / "trials.csv")) == 11
    assert "Fitted 2 participant(s)" in trustgaze("fit", study, "--method", "ml")
    trustgaze("report", study, "--pool-protocols")
    assert (study / "report" / "results.csv").exists()
