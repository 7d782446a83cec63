"""The live page's advice about the tracker, in Chromium and against the stand-in."""

import pytest

pytest.importorskip("pylink")

from tests.lab.live_page import watching
from tests.tracker.stand_in import GOOD_BEEP
from tests.tracker.test_sessions import TrackedSession

pytestmark = pytest.mark.slow


def answer(lab, page, screen, keys, *, saying, rules=None):
    def look_and_press():
        page.advises(*(rules or [screen]), saying=saying)
        lab.press(keys)

    lab.on(screen, look_and_press, instead=True)


def test_the_set_up_and_a_poor_calibration(browser, tmp_path, monkeypatch):
    lab = TrackedSession(tmp_path, monkeypatch, trials=1)
    lab.host.set_ups, lab.host.verdicts = ["v"], [(GOOD_BEEP, "validation_result: 2.50 4.00")]
    with watching(browser, lab.study) as page:
        lab.host.on_screen = lambda _: page.advises("set_up", saying="V validates")
        rules = ["calibration_doubtful", "poor_calibration"]
        answer(lab, page, "calibration_doubtful", "g", saying="2.50 degrees", rules=rules)
        lab.on("pairing", lambda: page.advises("poor_calibration", saying="press P, then C")).run()
    assert (lab.problems, lab.count("calibration_doubtful")) == ([], 1)


def test_lost_samples_a_stopped_tracker_a_lost_link_and_a_missing_edf(browser, tmp_path, monkeypatch):
    lab = TrackedSession(tmp_path, monkeypatch, trials=4)
    with watching(browser, lab.study) as page:
        lab.on("pairing", lambda: setattr(lab.host, "recording_state", 3), nth=1)
        answer(lab, page, "tracker_stopped", "r", saying="Check the Host PC, then press R")
        lab.on("feedback", lambda: lab.clock.wait_until(lab.clock.now() + 2.5), nth=1)
        lab.on("pairing", lambda: page.says("The link to the tracker lost", "network cable"), nth=3)
        lab.on("ready", lambda: (lab.host.drop_link(), setattr(lab.host, "reachable", False)), nth=4)
        lab.on(
            "link_lost", lambda: (page.says("The link to the tracker is lost", "R Reconnect"), lab.press("t"))
        )
        lab.on("ask_to_stop_tracking", "y")
        lab.on("feedback", lambda: page.advises("green", saying="only the choices"), nth=3).run()
        page.says("still on the Host PC", "trustgaze fetch-edf", "of its samples in this session")
    assert len(lab.problems) == 1 and "fetch-edf" in lab.problems[0] and lab.session.finished
