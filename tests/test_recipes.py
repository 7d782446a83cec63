"""The recipes for a phase, a measure and a report's test in docs/contributing.md, followed in a copy of the source."""

import os
import shutil
import sys

import pandas as pd
import pytest

from analysis.messages import read_attempts
from analysis.session.events import Scored
from analysis.session.folder import open_session
from stimuli.screens import SCREENS_VERSION
from tests.support import ROOT, run_program

pytestmark = pytest.mark.slow

# Each step is a file, the start of a line in it, and what to put above that line.
PHASE = [
    (
        "stimuli/screens.py",
        "    def missed(",
        '    def pause(self) -> Screen:\n        return self.look.screen("pause", Box(0, 0, 9, 9, self.look.ink))',
    ),
    ("config.yaml", "    missed_s:", "    pause_s: 0.5"),
    ("experiment/design/config.py", "    missed_s:", "    pause_s: Seconds"),
    (
        "experiment/task/trial.py",
        "            choice = stage.phase(",
        "            stage.phase(screens.pause(), seconds=timing.pause_s)",
    ),
    ("experiment/task/trial.py", "            screens.missed(),", "            screens.pause(),"),
    ("stimuli/screens.py", "BAR_LABELS =", "SCREENS_VERSION += 1"),
]
MEASURE = [
    ("analysis/scoring/gaze.py", '        "h_gaze":', '        "gaze_variance": float(position.var()),'),
    (
        "analysis/scoring/columns.py",
        '    Column("h_gaze",',
        '    Column("gaze_variance", "number", "square bar widths", "The variance of position"),',
    ),
]
REPORT_TEST = [
    (
        "analysis/report/catalogue.py",
        '    PaperTest("S1A",',
        '    PaperTest("5A", "eu ~ loss", "loss", "", +1, 2.5, "EU is {higher|lower} in losses than in gains"),',
    ),
    (
        "analysis/report/figures/catalogue.py",
        '        FigurePlan("S1A",',
        '        FigurePlan("5A", "EU in losses", "Each mark is a person.", [Panel(dots, "trials", "loss", "eu")]),',
    ),
]
# Runs each argument as a command. A screen that was not prepared would be built while it is being timed.
COMMANDS = """
import sys
from experiment.cli import app
from experiment.simulation.rig import VirtualDisplay

prepared = set()

def load(display, screen):
    assert screen.name != "pause" or screen.elements in prepared, "the new screen was not prepared"

VirtualDisplay.prepare = lambda display, *screens: prepared.update(screen.elements for screen in screens)
VirtualDisplay.load = load
for command in sys.argv[1:]:
    app(command.split(), standalone_mode=False)
"""


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """A folder in which the changed trustgaze has simulated, exported and reported a study."""
    source, folder = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("work")
    for package in ("analysis", "experiment", "stimuli"):
        shutil.copytree(ROOT / package, source / package)
    shutil.copy(ROOT / "config.yaml", source)
    for name, start, new in (*PHASE, *MEASURE, *REPORT_TEST):
        text = (source / name).read_text(encoding="utf-8")
        assert text.count(f"\n{start}") == 1, f"{name} has changed. Check the recipe, and mend this step."
        (source / name).write_text(text.replace(f"\n{start}", f"\n{new}\n{start}"), encoding="utf-8")

    shutil.copytree(ROOT / "tests" / "format" / "version-1", folder / "old")
    commands = ["simulate --participants 3 --out study", "export study", "report study", "export old"]
    path = os.pathsep.join([os.environ["PYTHONPATH"], str(source)])
    run_program(sys.executable, "-c", COMMANDS, *commands, cwd=folder, env=os.environ | {"PYTHONPATH": path})
    return folder


def test_a_new_phase_is_shown_and_timed_in_every_trial(work):
    session = open_session(work / "study" / "session-sim001")
    (recording,) = session.recordings()
    trials = read_attempts(recording.messages)
    lengths = [trial.onset("choice") - trial.onset("pause") for trial in trials]
    assert lengths == pytest.approx([500] * 96, abs=1000 / 60)
    assert session.header.screens_version == SCREENS_VERSION + 1


def test_a_new_measure_is_in_the_online_scores_and_in_exports_of_new_and_old_sessions(work):
    online = pd.DataFrame(event.row for event in open_session(work / "study" / "session-sim001").all(Scored))
    for table in (online, *(pd.read_csv(work / name / "export" / "trials.csv") for name in ("study", "old"))):
        scored = table.dropna(subset="eu_gaze")
        assert scored["gaze_variance"].max() > 1e-4
        assert list(scored["gaze_variance"]) == pytest.approx(list(scored["eu_gaze"] ** 2), abs=1e-6)


def test_a_new_measure_is_in_the_codebook(work):
    (codebook,) = (work / "study" / "export").glob("codebook*")
    assert "The variance of position" in codebook.read_text(encoding="utf-8")


def test_a_new_test_is_fitted_shown_and_written_out_for_r(work):
    report = work / "study" / "report"
    row = pd.read_csv(report / "results.csv", index_col="id").loc["5A"]
    means = pd.read_csv(report / "tables" / "trials.csv").groupby("valence")["eu"].mean()
    assert row["estimate"] == pytest.approx(means["loss"] - means["gain"], abs=0.002)
    assert row["p"] <= row["p_holm"] <= 1
    page = (report / "report.html").read_text(encoding="utf-8")
    assert 'id="test-5A"' in page and "EU is higher in losses than in gains" in page
    assert (report / "figures" / "5A.svg").exists()
    assert "eu ~ loss + (1 | participant)" in (report / "refit.R").read_text(encoding="utf-8")
