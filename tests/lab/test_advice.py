"""Each rule of advice about the participant and the screen, on the live page in Chromium."""

import json
import re

import numpy as np
import pytest

from analysis.quality.trial_advice import trial_advice
from analysis.session import events as log
from experiment.storage.journal import open_journal
from tests.lab.live_page import watching
from tests.lab.test_day import whole_session
from tests.task.virtual import VirtualSession

pytestmark = pytest.mark.slow


def session_of(tmp_path, trials, **options):
    lab = VirtualSession(tmp_path / "study", trials=trials, **options)
    return lab.on("choice", lambda: lab.press("fj"[lab.count("choice") % 2]), instead=True)


def spoil(lab, screen, showings, change, *, seconds=3.0):
    """Change the samples for some time from the onset of these showings of a screen."""
    onsets, unspoiled = [], lab.eyes.samples

    def samples(start_ms, end_ms):
        seen = unspoiled(start_ms, end_ms)
        for onset in onsets:
            change(seen.between(onset, onset + 1000 * seconds))
        return seen

    lab.eyes.samples = samples
    for nth in showings:
        lab.on(screen, lambda: onsets.append(1000 * lab.clock.now()), nth=nth)


def blink(seen):
    seen.x[:], seen.y[:], seen.pupil_area[:] = np.nan, np.nan, 0


def look_up(seen):
    seen.y[:] -= 321


def double_the_pupil(seen):
    seen.pupil_area[:] *= 2


def check_before_trial(lab, page, trial, *rules, saying=""):
    def check():
        page.says(f"Trial {trial - 1} of")
        page.advises(*rules, saying=saying)

    lab.on("pairing", check, nth=trial)


def test_blinking_is_named_early_although_it_never_comes_three_times_running(browser, tmp_path):
    lab = session_of(tmp_path, 12)
    spoil(lab, "feedback", (1, 2, 4, 5, 7, 8), blink, seconds=2.5)
    with watching(browser, lab.study) as page:
        check_before_trial(lab, page, 3, "green")
        check_before_trial(
            lab, page, 5, "blinking", saying="Blinking hid the eye for too long in 3 of the last 4"
        )
        check_before_trial(lab, page, 9, "blinking", "losing_pupil", saying="6 of 8 trials so far")
        check_before_trial(lab, page, 12, "green", saying="6 of 11 trials so far")
        lab.run()
        page.says("Pupil: too many samples were missing.")


def test_gaze_off_the_bar_brings_advice_and_is_drawn_where_it_was(browser, tmp_path):
    def check_the_picture():
        page.says("Where they looked in trial 3", "because gaze was mostly off the bar")
        page.advises("off_bar", saying="rest the dot on the bar")
        path = page.run("return document.querySelector('#picture path').getAttribute('d')")
        assert np.median([int(y) for y in re.findall(r",(\d+)", path)]) == pytest.approx(512 - 321, abs=80)
        assert page.run("return document.querySelectorAll('#picture image').length") > 3

    lab = session_of(tmp_path, 4)
    spoil(lab, "prediction", (1, 2, 3), look_up, seconds=2.5)
    with watching(browser, lab.study) as page:
        lab.on("pairing", check_the_picture, nth=4).run()
        page.says("will be excluded, because too many trials lost their gaze")


TROUBLES = {
    "hasty": lambda lab: lab.on("prediction", lambda: lab.press("space", after=0.05), instead=True),
    "missed": lambda lab: lab.on("choice", None, instead=True),
    "looked_away": lambda lab: spoil(lab, "feedback", (1, 2, 3), look_up),
    "poor": lambda lab: spoil(lab, "feedback", (1, 2, 3), double_the_pupil, seconds=4),
    "drift_repeated": lambda lab: spoil(lab, "drift_fixation", (1, 3, 5), blink, seconds=1.8),
    "drift_near_limit": lambda lab: setattr(lab.eyes, "drift", np.array([95.0, 0])),
    "dropped_frames": lambda lab: lab.on(
        "paired", lambda: lab.clock.wait_until(lab.clock.now() + 0.3), nth=3
    ),
}


@pytest.mark.parametrize("rule", TROUBLES)
def test_each_trouble_brings_its_own_advice_and_a_calibration_clears_it(browser, tmp_path, rule):
    lab, cleared = session_of(tmp_path, 5), []
    lab.gaze.calibrate = lambda: [log.Calibrated(result="good", message="")]
    TROUBLES[rule](lab)
    with watching(browser, lab.study) as page:
        check_before_trial(lab, page, 4, rule, saying="ress P")
        lab.on("feedback", "p", nth=4).on("paused", "c")
        lab.on("pairing", lambda: cleared.append(not trial_advice(lab.session)), nth=5)
        lab.run()
    assert cleared == [True]


def test_a_finished_session_is_not_green_beside_many_dropped_frames(browser, tmp_path):
    lab = session_of(tmp_path, 3, kind="pilot")
    lab.on("paired", lambda: lab.clock.wait_until(lab.clock.now() + 1.5), nth=1).run()
    with watching(browser, lab.study) as page:
        page.advises("session_dropped_frames", saying="trustgaze check")


def test_a_failed_drift_check_shows_its_menu_and_stays_in_the_chart(browser, tmp_path):
    def at_the_menu():
        page.advises("drift_failed", saying="The drift check failed")
        page.says("2\nDrift failures", "then press R", "C Recalibrate")
        lab.press("g")

    lab = session_of(tmp_path, 3)
    spoil(lab, "drift_fixation", (2, 3), look_up, seconds=3.5)
    with watching(browser, lab.study) as page:
        check_before_trial(lab, page, 2, "drift_overruled")
        check_before_trial(lab, page, 3, "green")
        lab.on("drift_failed", at_the_menu, instead=True).run()
        drawn = json.loads(
            page.run("return JSON.stringify(drawnCharts.get('Drift (px)').chart.data.datasets[2].data)")
        )
        assert drawn == [{"x": 2, "y": pytest.approx(321, abs=40)}] * 2
        assert page.run("return drawnCharts.get('Drift (px)').chart.scales.y.max") >= 300


def test_a_lost_focus_and_a_failed_marker_port_are_shown_until_they_are_mended(browser, tmp_path):
    lab = session_of(tmp_path, 1)
    with watching(browser, lab.study) as page, open_journal(lab.folder) as journal:
        journal.presence.begin()
        journal.record(log.FocusChanged(has_focus=False, trial=1))
        journal.record(log.MarkerPortChanged(fault="the port is gone"))
        page.advises("markers", "focus", saying="trigger box")
        journal.record(log.FocusChanged(has_focus=True, trial=1))
        journal.record(log.MarkerPortChanged(fault=""))
        page.advises("green")


def test_each_screen_that_needs_the_operator_says_what_to_press(browser, tmp_path):
    def at(screen, words, key="space"):
        lab.on(screen, lambda: (page.advises(screen, saying=words), lab.press(key)), instead=True)

    lab = whole_session(tmp_path / "study").on(
        "gaze_lesson", lambda: lab.press("space", after=0.05), instead=True
    )
    with watching(browser, lab.study) as page:
        at("screen_doubtful", "Press Q", "g")
        at("camera", "then press Space")
        at("lesson_failed", "Press R", "g")
        at("break", "press C to recalibrate")
        at("goodbye", "Press Space")
        lab.on("start", lambda: (page.says("in the last practice trial"), lab.press("space")))
        with open_journal(lab.folder) as journal:
            lab.runner(journal, screen_fault="Frames come too slowly.").run()
    assert [lab.count(name) for name in ("screen_doubtful", "lesson_failed", "break")] == [1, 1, 1]
