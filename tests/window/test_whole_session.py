"""`run` from the username to the bonus, in a real window, on real gaze. No tracker is involved."""

import collections
import signal

import pytest

from analysis.session import events as log
from analysis.session.folder import open_session
from tests.support import read_rows, reference, trustgaze
from tests.task.virtual import BRIEF, write_config
from tests.window.desk import desk

pytestmark = pytest.mark.slow

RATES = {"trustworthy": [45, 41], "neutral": [25, 25], "untrustworthy": [5, 9]}
SHORT = {
    "game": {"rounds": 2, "trajectories_pct": RATES},
    "practice": {"return_rates_pct": [40], "gaze_lesson_pct": [75]},
    "break_every_trials": 3,
}
# The answer to each showing of a screen in turn. The last is repeated.
KEYS = {
    "username": [*"zqxw42", "space"],
    "demographics": ["2", "1", "space", "s"],
    "quiz": [key for option in "3122" for key in (option, "space")],
    "choice": ["j", "f", "j"],
    "break": ["c", "space"],
    "tracker_stopped": ["r"],
    "gad7": ["s"],
    "suspicion": ["Return", "s"],
    **{name: ["g"] for name in ("screen_doubtful", "drift_failed", "lesson_failed")},
    **{
        name: ["space"]
        for name in ("instructions", "quiz_right", "camera", "gaze_lesson_page", "gaze_lesson")
    },
    **{
        name: ["space"]
        for name in ("practice", "start", "ready", "prediction", "debrief", "bonus", "goodbye")
    },
}


def play(seat, *, abort_at_choice, on_screen=lambda name: None):
    """Answer each screen as it comes, since real gaze decides which menus appear."""
    seen = collections.Counter()
    while name := seat.next_screen():
        seen[name] += 1
        if name in ("prediction", "gaze_lesson"):
            seat.look(0.6)
        on_screen(name)
        if name == "set_up":  # It is shown at first, after the calibration, and after the validation.
            seat.hold("cvo"[(seen[name] - 1) % 3])
        elif name == "choice" and seen[name] == abort_at_choice:
            seat.process.send_signal(signal.SIGUSR1)
        elif keys := KEYS.get(name):
            seat.press(keys[min(seen[name], len(keys)) - 1])
    return seen


def test_a_whole_session_calibrates_twice_survives_an_abort_and_fetches_its_edf(tmp_path):
    pytest.importorskip("pylink")
    recording = reference("recordings/eio_test_raw.edf")  # Of a 1920 x 1080 screen.
    config = write_config(tmp_path / "c.yaml", {"protocol": SHORT | {"timing": BRIEF}})
    host = f"host.set_ups = [None, None]; host.eye = replayed_eye(Path(r'{recording}'), shift=(-320, -28))"
    with desk(tmp_path) as seat:
        arguments = ["--out", "study", "--config", config, "--tracker-address", "localhost"]
        seen = play(seat.start("run", *arguments, STAND_IN="0,0", HOST=host), abort_at_choice=3)
        said = seat.finish()

    assert (seen["set_up"], seen["target"], seen["tracker_stopped"], seen["bonus"]) == (6, 36, 1, 1)
    assert said.index("Bonus: $") < said.index("Fetching") < said.index("is fetched and checked")
    session = open_session(tmp_path / "study" / "session-001")
    assert [event.result for event in session.all(log.Calibrated)] == ["not validated", "good"] * 2
    assert session.closed and len(read_rows(session.folder / "scores.csv")) == 6
    assert "agree on all 6 trials" in trustgaze("export", "study", "--from-edf")
