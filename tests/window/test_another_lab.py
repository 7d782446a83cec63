"""A German lab's follow-up study, from `init` to the report, with no change to the code."""

import collections
import os
import shutil
import subprocess

import pytest

from analysis.common.documents import merged, read_document
from analysis.session import events as log
from analysis.session.folder import open_session
from experiment.design.loading import load_design
from experiment.lab import intake
from tests.designs.studies import visit
from tests.support import read_rows, trustgaze
from tests.task.virtual import BRIEF, write_config
from tests.window.desk import desk

pytestmark = pytest.mark.slow

RATES = {"trustworthy": [45], "neutral": [25], "untrustworthy": [5], "steady": [35]}
FOLLOW_UP = {
    "timing": BRIEF,
    "game": {"rounds": 1, "partners": ["Jörg", "Ольга", "Ayşe", "Lena"], "trajectories_pct": RATES},
    "keys": {"low_stake": "y", "high_stake": "ö"},
    "practice": {"return_rates_pct": [], "gaze_lesson_pct": []},
    "conditions": {"usual": {}, "small": {"game": {"high_stake_dollars": 5}}},
    "counterbalance_sides": True,
    "visits": 2,
}
# X's codes for two places on the keyboard. An American one has Z and the semicolon there.
LEFT_KEY, RIGHT_KEY = "52", "47"
# The answer to each showing of a screen in turn. The last is repeated.
KEYS = {
    "screen_doubtful": ["g"],
    "consent_question": ["1", "space"],
    "username": [*"zqxw42", "space"],
    "demographics": ["2", "1", "space", "s"],
    "quiz": [key for option in "3122" for key in (option, "space")],
    "choice": [LEFT_KEY, RIGHT_KEY, LEFT_KEY],
    "suspicion": ["Return", "s"],
    **{name: ["space"] for name in ("consent", "instructions", "quiz_right", "camera", "start", "ready")},
    **{name: ["space"] for name in ("prediction", "debrief", "bonus", "goodbye")},
}


def set_up(study, port):
    """Seed the dealing so that the first participant has the small stakes, with the high one on the left."""
    trustgaze("init", study, "--language", "de", "--tracker-address", "localhost")
    consent = [{"title": "Über diese Studie", "body": "Die Teilnahme ist freiwillig."}]
    write_config(study / "texts.yaml", read_document(study / "texts.yaml") | {"consent": consent})
    config = read_document(study / "config.yaml")
    for seed in range(50):
        changes = {"protocol": FOLLOW_UP, "rig": {"markers": {"port": port}}, "lab": {"dealing_seed": seed}}
        write_config(study / "config.yaml", merged(config, changes))
        if tuple(intake.new_assignment(study, "lab", load_design(study), None).cell) == ("small", "left"):
            return
    raise AssertionError("no seed deals that cell first")


def play(seat, on_screen=lambda name: None):
    seen = collections.Counter()
    while name := seat.next_screen():
        seen[name] += 1
        if name == "prediction":
            seat.look(0.45)
        on_screen(name)
        if keys := KEYS.get(name):
            seat.press(keys[min(seen[name], len(keys)) - 1])
    return seen


def test_a_german_study_with_four_partners_conditions_sides_visits_and_markers(tmp_path):
    pytest.importorskip("pylink")
    if not shutil.which("setxkbmap"):
        pytest.skip("setxkbmap is not installed")
    study, (amplifier, port) = tmp_path / "study", os.openpty()
    set_up(study, os.ttyname(port))
    with desk(tmp_path) as seat:
        subprocess.run(["setxkbmap", "de"], env=seat.environment, check=True)
        first = play(seat.start("run", cwd=study, STAND_IN="650,500"))
        assert "€" in seat.finish() and not first["debrief"] and not first["suspicion"]
        assert "debrief" in trustgaze("status", study).lower()
        second = play(seat.start("run", "--visit", 2, "--participant", "001", cwd=study, STAND_IN="650,500"))
        assert "is fetched and checked" in seat.finish() and second["debrief"]
    received = list(os.read(amplifier, 4096))
    for end in (amplifier, port):
        os.close(end)
    sessions = [open_session(folder) for folder in sorted(study.glob("session-001*"))]
    assert received == [event.code for session in sessions for event in session.all(log.MarkerSent)]
    assert received == [1, 2, 3, 4, 5, 6, 8, 9, 10] * 8

    for person in ("002", "003", "004"):  # The other cells, on a virtual clock.
        for number in (1, 2):
            visit(study, person, number, trials=4).run()
    assert "agree on all 8 trials" in trustgaze("export", study, "--from-edf", "--out", "from-edf")
    trustgaze("export", study)
    rows = [row for row in read_rows(study / "export" / "trials.csv") if row["participant"] == "001"]
    assert {(row["condition"], row["high_stake_side"]) for row in rows} == {("small", "left")}
    assert {row["partner"] for row in rows} == {"Jörg", "Ольга", "Ayşe", "Lena"}
    assert [(row["visit"], row["investment"]) for row in rows] == [
        (number, stake) for number in "12" for stake in ("5.0", "1.0", "5.0", "5.0")
    ]
    people = read_rows(study / "export" / "participants.csv")
    assert len({(row["condition"], row["high_stake_side"]) for row in people}) == 4
    assert "Fitted" in trustgaze("fit", study)
    trustgaze("report", study)
    assert "small" in (study / "report" / "report.html").read_text(encoding="utf-8")
