"""The real window, under Xvfb, with real key presses."""

import os
import pty
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import ImageChops

from analysis.messages import read_attempts
from analysis.session import events as log
from analysis.session.folder import open_session
from tests.support import ROOT, read_rows, trustgaze
from tests.task.virtual import BRIEF, write_config
from tests.window.desk import desk
from tests.window.kills import survive_kills

pytestmark = pytest.mark.slow


def mean_luminance(picture):
    level = np.asarray(picture.convert("RGB")) / 255
    light = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    return (light @ (0.2126, 0.7152, 0.0722)).mean()


@pytest.mark.parametrize("size", [(1280, 1024), (1920, 1080)])
def test_a_pilot_finds_the_pointer_in_the_offset_and_the_prediction(tmp_path, size):
    x, y = size[0] // 2, size[1] // 2
    with desk(tmp_path, size) as seat:
        seat.start("pilot", "--participant", "007", "--trials", 1, "--skip-intro", "--out", "study")
        seat.wait_for("drift_fixation").point(x + 20, y - 10)
        seat.wait_for("ready").press("space")
        seat.wait_for("choice").point(x + 20 + 185, y)
        seat.press("j")
        seat.wait_for("prediction").wait_for_colour((x + 185, y + 10), (0, 70, 255))  # At corrected gaze.
        seat.look(0.5).blink(0.1)
        seat.look(0.3).press("space")
        baseline = seat.wait_for("baseline").picture()
        feedback = seat.wait_for("feedback").picture()
        assert "predicted $14.00" in seat.finish()

    trustgaze("export", "study", "--out", "tables")
    (row,) = read_rows("tables/trials.csv")
    assert (row["participant"], row["gaze_source"], row["investment"]) == ("007", "mouse", "10.0")
    assert (float(row["drift_dx_px"]), float(row["drift_dy_px"])) == (-20, 10)
    assert float(row["predicted_return"]) == pytest.approx(20 * (0.5 + 185 / 925), abs=1e-3)
    assert 0 < float(row["gaze_dropout"]) < 0.5
    (online,) = read_rows("study/session-007/scores.csv")
    assert online.items() <= row.items()

    session = open_session(tmp_path / "study" / "session-007")
    (trial,) = read_attempts(session.parts()[0][1])
    planned = {"drift_fixation": 2, "drift_test": 1.5, "baseline": 1, "feedback": 3}
    for phase, seconds in (planned | {"pairing": session.header.schedule[0].pairing_s}).items():
        start, end = trial.window(phase)
        # A busy machine may miss a refresh, but then the row must say so.
        assert abs(end - start - 1000 * seconds) < 1000 / 60 * (1 + int(row["dropped_frames"]))

    left, top, right, bottom = ImageChops.difference(baseline, feedback).getbbox()
    assert left > x + 130 and right - left < 125 and bottom - top < 40, "only the masked characters change"
    assert mean_luminance(feedback) == pytest.approx(mean_luminance(baseline), rel=0.001)


def test_a_lab_day_from_init_to_backup(tmp_path):
    pytest.importorskip("pylink")
    study = tmp_path / "study"
    trustgaze("init", study, "--tracker-address", "localhost", "--backup-folder", tmp_path / "usb")
    config = (study / "config.yaml").read_text(encoding="utf-8")
    for key, seconds in BRIEF.items():
        config = "\n".join(
            f"    {key}: {seconds}" if f" {key}:" in line else line for line in config.split("\n")
        )
    (study / "config.yaml").write_text(config.replace("[40, 15, 30]", "[40]"), encoding="utf-8")
    typed, terminal = pty.openpty()
    os.write(typed, b"\n<b>tired</b>\n")

    with desk(tmp_path) as seat:

        def answer(screen, *answers):
            for keys in answers:
                for key in keys.split():
                    seat.wait_for(screen).press(key)

        seat.start("run", cwd=study, stdin=terminal, STAND_IN="650,500")
        answer("screen_doubtful", "g")  # Xvfb has no vsync.
        answer("username", "z q x w 4 2 space")
        answer("demographics", "2 1 space", "1 space", "s")
        answer("instructions", "space space BackSpace space space space space")
        for option in "3122":
            answer("quiz", f"{option} space")
            answer("quiz_right", "space")
        answer("camera", "space")
        for _ in range(2):  # The stand-in's eye never leaves the middle.
            answer("gaze_lesson_page", "space")
            answer("gaze_lesson", "space space space")
        answer("lesson_failed", "g")
        answer("practice", "space")
        seat.play_trial()
        answer("start", "space")
        seat.play_trial("j")
        seat.play_trial("f")
        answer("ready", "Escape")
        answer("paused", "e")
        answer("ask_to_end", "y")
        answer("debrief", "space space space")
        answer("bonus", "space")
        answer("goodbye", "space")
        said = seat.finish()
    os.close(typed)
    os.close(terminal)

    assert "Participant ID [001]" in said and "is fetched and checked" in said and "Bonus: $" in said
    assert "&lt;b&gt;tired" in (study / "session-001" / "quality.html").read_text(encoding="utf-8")
    assert "agree on all" in trustgaze("export", "--from-edf", ".", cwd=study)
    assert [(row["investment"], row["drift_dx_px"]) for row in read_rows(study / "export/trials.csv")] == [
        ("10.0", "-10.0"),
        ("1.0", "-10.0"),
    ]
    trustgaze("backup", cwd=study)
    line = trustgaze("status", cwd=study).splitlines()[1]
    assert line.split()[:8] == ["001", "lab", "2/96", "ended", "early", "yes", "here", "done"]
    written = [path for path in tmp_path.rglob("*") if path.is_file()]  # The home folder is here too.
    assert sum(path.suffix == ".EDF" for path in written) == 2
    assert "zqxw" not in said.lower() and not any(b"zqxw4" in path.read_bytes().lower() for path in written)


def test_calibration_is_on_the_tasks_grey_and_ctrl_c_still_fetches_the_edf(tmp_path):
    pytest.importorskip("pylink")
    config = write_config(
        tmp_path / "c.yaml", {"protocol": {"timing": BRIEF, "layout": {"background_grey": 140}}}
    )
    with desk(tmp_path) as seat:
        arguments = ["--test", "--skip-intro", "--tracker-address", "localhost", "--config", config]
        seat.start("run", *arguments, STAND_IN="640,512", HOST="host.set_ups = [None]").wait_for("set_up")
        colours = sorted(seat.picture().getcolors(10_000), reverse=True)
        assert colours[0][1] == (140, 140, 140) and len(colours) > 1
        seat.hold("Return")
        seat.wait_for("camera_image").hold("Escape")
        seat.wait_for("calibration_doubtful").press("g")
        seat.play_trial()
        assert seat.wait_for("ready").picture().getpixel((5, 5)) == (140, 140, 140)
        seat.process.send_signal(signal.SIGINT)
        said = seat.finish(status=1)
    assert "is fetched and checked" in said and "trustgaze resume" in said and "AttributeError" not in said
    assert open_session(tmp_path / "trustgaze-study" / "session-test001").last(log.Calibrated)


def test_a_scaled_display_is_named_by_check_and_refused_by_run(tmp_path):
    pytest.importorskip("pylink")
    with desk(tmp_path, (1024, 819)) as seat:
        said = seat.start("check", "--tracker-address", "localhost", STAND_IN="0,0").finish(status=1)
        assert [line.split(":")[0] for line in said.splitlines() if line.startswith("FAIL")] == [
            "FAIL  Window",
            "FAIL  Refresh rate",
            "FAIL  Frame jitter",
        ]
        assert said.count("PASS") == 12
        said = seat.start("run", "--tracker-address", "localhost", STAND_IN="0,0").finish(status=1)
        assert "scaling to 100%" in said and not (tmp_path / "trustgaze-study").exists()


def test_a_keyboard_that_would_hear_nothing_fails_the_check(tmp_path):
    pytest.importorskip("pylink")
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "psychtoolbox.py").write_text("raise ImportError('no libjack')", encoding="utf-8")
    with desk(tmp_path) as seat:
        path = os.pathsep.join([seat.environment["PYTHONPATH"], str(tmp_path / "broken")])
        seat.start("check", "--tracker-address", "localhost", STAND_IN="0,0", PYTHONPATH=path)
        assert "FAIL  Window and keyboard: The keyboard cannot be read" in seat.finish(status=1)


def test_a_small_pilot_window_scales_and_says_so(tmp_path):
    config = write_config(tmp_path / "c.yaml", {"protocol": {"timing": BRIEF}})
    with desk(tmp_path, (1024, 768)) as seat:
        seat.start("pilot", "--windowed", "--skip-intro", "--trials", 1, "--config", config)
        seat.play_trial(look=(512, 384))
        assert "scaled to 64%" in seat.finish()


def test_kills_lose_no_finished_trial_and_show_no_outcome_twice(tmp_path):
    with desk(tmp_path) as seat:
        trials, _ = survive_kills(seat, tmp_path, kills=3, seed=0)
    assert len(trials) >= 1


def test_pictures_are_built_once_and_memory_is_flat_over_96_trials(tmp_path):
    with desk(tmp_path) as seat:
        command = [sys.executable, "-P", str(ROOT / "tests" / "window" / "memory.py")]
        done = subprocess.run(command, env=seat.environment, capture_output=True, text=True, check=True)
    built_in_phases, growth_mb = map(float, done.stdout.split())
    assert built_in_phases == 0 and growth_mb < 15
