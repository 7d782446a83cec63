import math
import os

import pytest

from analysis.messages import read_attempts
from analysis.session import events as log
from analysis.study import load_study
from experiment.task import recorder
from experiment.task.operator import Quit
from tests.task.virtual import VirtualSession

FRAME_MS = 1000 / 60


@pytest.fixture
def lab(tmp_path):
    return VirtualSession(tmp_path / "study")


def attempts(session):
    return [attempt for _, messages, _ in session.parts() for attempt in read_attempts(messages)]


def rows(session):
    return [scored.row for scored in session.all(log.Scored)]


def look_away(lab, dx, after_s=0.2):
    return lambda: lab.eyes.look_at(1000 * (lab.clock.now() + after_s), (640 + dx, 512))


def test_phases_come_in_order_and_last_as_configured(lab):
    session = lab.on("choice", "", nth=2, instead=True).run()
    answered, missed, _ = attempts(session)
    opening, closing = "drift_fixation drift_test ready pairing choice", "baseline feedback end"
    assert " ".join(name for name, _ in answered.phases) == f"{opening} prediction {closing}"
    assert " ".join(name for name, _ in missed.phases) == f"{opening} missed {closing}"
    seconds = {"drift_fixation": 2, "drift_test": 1.5, "choice": 4, "missed": 1, "baseline": 1, "feedback": 3}
    for phase, length in (seconds | {"pairing": session.header.schedule[1].pairing_s}).items():
        start, end = missed.window(phase)
        assert end - start == pytest.approx(1000 * length, abs=FRAME_MS / 2 + 1)
    assert missed.closed_ms - missed.onset("end") >= 100
    assert [rows(session)[1][name] for name in ("investment", "returned", "net", "missed")] == [0, 0, 0, 1]


def test_reaction_times_come_from_the_keys_own_stamps(lab):
    lab.on("choice", lambda: lab.press("j", after=3.99), instead=True)
    row = rows(lab.on("prediction", lambda: lab.press("space", after=1.2345), instead=True).run())[0]
    assert (row["investment"], row["choice_rt_s"], row["prediction_rt_s"]) == (10, 3.99, 1.2345)


def test_a_key_pressed_before_a_phase_does_not_answer_it(lab):
    lab.on("choice", lambda: (lab.press("j", after=-0.001), lab.press("f", after=0.5)), instead=True)
    assert {row["investment"] for row in rows(lab.run())} == {1}


def test_online_scores_equal_the_exports_column_for_column(tmp_path):
    lab = VirtualSession(tmp_path / "study", trials=96)
    lab.eyes.blinks_per_minute = 15
    online = rows(lab.run())
    exported = load_study(lab.study).trials[list(online[0])]
    assert exported.astype(object).where(exported.notna(), None).to_dict("records") == online
    assert len({row["gaze_dropout"] for row in online}) > 10


def test_the_offset_undoes_the_drift_and_the_dot_shows_corrected_gaze(lab):
    dots = []
    lab.screen.draw_dot = lambda x, y: dots.append((lab.shown[-1].name, x, y))
    lab.on(
        "drift_fixation", lambda: (look_away(lab, 0)(), lab.eyes.drift.__setitem__(slice(None), (40, -25)))
    )
    row = rows(lab.run())[0]
    assert (row["drift_dx_px"], row["drift_dy_px"]) == pytest.approx((-40, 25), abs=2)
    assert all(math.dist((x, y), (640, 512)) < 3 for name, x, y in dots if name == "drift_test")
    assert sum(name == "drift_test" for name, _, _ in dots) == pytest.approx(3 * 90, abs=3)


def test_a_failed_test_is_tried_again(lab):
    session = lab.on("drift_test", look_away(lab, 60), nth=1).run()
    assert "corrected gaze was" in session.all(log.DriftAttempt)[0].failure
    assert [(row["drift_attempts"], row["drift_failed"]) for row in rows(session)] == [(2, 0), (1, 0), (1, 0)]


def test_staring_at_the_wrong_place_brings_the_menu_and_going_on_flags_the_trial(lab):
    for nth in (2, 3):
        lab.on("drift_fixation", look_away(lab, 200), nth=nth)
    first, second, _ = rows(lab.on("drift_failed", "g", instead=True).run())
    assert (second["drift_failed"], second["gaze_exclusion"], second["drift_attempts"]) == (
        1,
        "drift_failed",
        2,
    )
    assert second["drift_dx_px"] == first["drift_dx_px"]
    assert lab.session.last(log.OperatorChose).choice == "go_on"


def test_a_calibration_resets_the_last_good_offset(lab):
    for nth in (2, 3, 4, 5):
        lab.on("drift_fixation", look_away(lab, 200), nth=nth)
    lab.on("drift_failed", "c", nth=1, instead=True).on("drift_failed", "g", nth=2, instead=True)
    first, second, _ = rows(lab.run())
    assert first["drift_dx_px"] != 0
    assert (second["drift_dx_px"], second["drift_dy_px"], second["drift_attempts"]) == (0, 0, 4)


def test_a_long_rest_brings_the_drift_routine_again(lab):
    session = lab.on("ready", lambda: lab.press("space", after=20.5), nth=1, instead=True).run()
    names = [name for name, _ in attempts(session)[0].phases]
    assert names[2:6] == ["ready", "drift_fixation", "drift_test", "pairing"]
    assert rows(session)[0]["drift_dx_px"] == session.all(log.DriftAttempt)[1].offset_px[0]


def test_escape_asks_and_a_trial_cut_before_its_outcome_is_played_again(lab):
    session = lab.on("prediction", "escape", nth=2, instead=True).on("paused", "escape").run()
    assert [attempt.number for attempt in attempts(session)] == [1, 2, 2, 3]
    assert (lab.count("feedback"), session.finished) == (3, True)


@pytest.mark.parametrize(("screen", "key"), [("baseline", "escape"), ("choice", "p")])
def test_a_pause_waits_for_the_outcome_to_be_shown(lab, screen, key):
    with pytest.raises(Quit):
        lab.on(screen, key, nth=1).on("paused", "q").run()
    assert [row["interrupted"] for row in rows(lab.session)] == [0]
    assert not lab.session.closed


def test_a_slow_disk_does_not_lengthen_the_scored_prediction(lab, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: lab.clock.wait_until(lab.clock.now() + 0.1))
    session = lab.on("choice", "j", instead=True).run()
    for trial, row in zip(attempts(session), rows(session), strict=True):
        start, end = trial.window("prediction")
        assert 0 <= end - start - 1000 * row["prediction_rt_s"] < 2 * FRAME_MS and row["dropped_frames"] == 0


def test_missed_refreshes_are_counted(lab):
    session = lab.on("feedback", lambda: lab.clock.wait_until(lab.clock.now() + 0.04), nth=2).run()
    assert [row["dropped_frames"] for row in rows(session)] == [0, 2, 0]


def test_no_sync_scoring_or_picture_building_falls_in_a_timed_phase(lab, monkeypatch):
    slow, prepared = [], set()

    def noting(name, function):
        return lambda *a, **k: (
            slow.append((name, lab.shown[-1].name if lab.shown else "end")),
            function(*a, **k),
        )[1]

    monkeypatch.setattr(os, "fsync", noting("sync", os.fsync))
    monkeypatch.setattr(recorder, "score_trial", noting("score", recorder.score_trial))
    lab.screen.prepare = noting(
        "build", lambda *screens: prepared.update(e for s in screens for e in s.elements)
    )
    lab.on("choice", "", nth=2, instead=True).run()
    # The outcome is synced once the prediction is answered, or the missed screen's time is up.
    assert set(slow) == {
        ("build", "end"),
        ("score", "end"),
        ("sync", "end"),
        ("sync", "prediction"),
        ("sync", "missed"),
    }
    assert {element for screen in lab.shown for element in screen.elements} <= prepared


def test_the_outcome_is_on_disk_before_the_baseline_and_the_trial_before_the_next(lab):
    seen = []
    lab.on("baseline", lambda: seen.append(lab.session.trials_played))
    lab.on("drift_fixation", lambda: seen.append(len(rows(lab.session)))).run()
    assert seen == [0, 1, 1, 2, 2, 3]
