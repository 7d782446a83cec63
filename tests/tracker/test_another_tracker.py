"""Follows the manual's recipe for adding a tracker."""

import contextlib
import json

from analysis.export import export_study
from analysis.report.build import write_report
from analysis.session.gaze_sources import GAZE_SOURCES, GazeSourceKind
from analysis.study import load_study
from experiment.lab.closing import close_session, run_to_an_end
from experiment.rig.protocols import Tracker, no_screens
from experiment.simulation.rig import SimulatedGaze
from experiment.storage.journal import open_journal
from tests.task.virtual import VirtualSession


def test_a_second_tracker_runs_a_session_and_is_named_in_the_outputs(tmp_path, monkeypatch):
    lab = VirtualSession(tmp_path / "study", trials=6)

    class AcmeGaze(SimulatedGaze):
        name = "acme"

    class Acme(Tracker):
        def gaze(self, calibration_screens=no_screens):
            return AcmeGaze(lab.clock, lab.eyes)

    monkeypatch.setitem(GAZE_SOURCES, "acme", GazeSourceKind("an Acme 9", "Acme"))
    with contextlib.closing(Acme()) as tracker, open_journal(lab.folder) as journal:
        lab.gaze = tracker.gaze()
        assert run_to_an_end(lab.runner(journal), journal) == []
        assert close_session(journal, tracker) == ([], [])

    export_study(study := load_study(lab.study), "bids", format="bids")
    assert set(study.trials["gaze_source"]) == {"acme"}
    (sidecar,) = (tmp_path / "bids").rglob("*_physio.json")
    assert json.loads(sidecar.read_bytes())["Manufacturer"] == "Acme"
    methods = (write_report(lab.study, "report").page.parent / "methods.txt").read_text(encoding="utf-8")
    assert "an Acme 9" in methods and "EyeLink" not in methods
