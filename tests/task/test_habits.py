"""The simulated participant's habits, as they show in a session's raw samples."""

import dataclasses
import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.messages import read_attempts
from analysis.session import events as log
from analysis.session.header import read_header
from analysis.study import load_study
from experiment.design.loading import load_design
from experiment.simulation.eyes import Eyes
from experiment.simulation.habits import Habits
from experiment.simulation.half_blinks import HalfBlinks
from experiment.simulation.optics import Optics
from experiment.simulation.study import simulate_study
from experiment.simulation.traits import draw_traits
from stimuli.elements import Box, Screen, Text
from stimuli.layout import Layout
from tests.task.virtual import BRIEF, VirtualSession, write_config

PX_PER_DEGREE = 40.6
QUICK = {"protocol": {"timing": BRIEF}}


@pytest.fixture
def sit(tmp_path):
    numbers = itertools.count()
    return lambda trials=6, config=QUICK, **habits: VirtualSession(
        tmp_path / f"study{next(numbers)}", trials=trials, config=config, habits=Habits(**habits)
    )


def column(lab, name):
    return np.array([scored.row[name] for scored in lab.session.all(log.Scored)], dtype=float)


def watch_bar(lab):
    """Gives, once the session has run, each prediction's gaze in the design's coordinates, by ms."""
    paths = []
    lab.eyes.step_drift = lambda sd_px: None

    def note():
        now_ms = 1000 * lab.clock.now()
        paths.append(np.array([lab.eyes.gaze(now_ms + ms) for ms in range(1500)]) - (640, 512))

    lab.on("prediction", note).run()
    return paths


def shown(lab, name):
    return next(screen for screen in lab.shown if screen.name == name)


@pytest.mark.parametrize("height", [231, 120])
def test_gaze_starts_on_the_centre_a_stake_or_the_avatar_wherever_they_are_drawn(sit, height):
    config = {"protocol": {"timing": BRIEF, "layout": {"bar_height_px": height}}}
    lab = sit(18, config, starts_on_centre=0.3, starts_on_avatar=0.3, saccade_latency_s=(0.15, 0.45))
    paths, choice = watch_bar(lab), shown(lab, "choice")
    places = [(0, 0), *((one.x, one.y) for one in choice.find("stake") + choice.find("partner"))]
    distances = np.array([[math.dist(path[0], place) for place in places] for path in paths])
    assert set(distances.argmin(axis=1)) == {0, 1, 2, 3}
    assert distances.min(axis=1).max() < 1
    leaves_ms = [np.argmax((path != path[0]).any(axis=1)) for path in paths]
    assert 150 <= min(leaves_ms) < 250 and 350 < max(leaves_ms) <= 451


def test_a_reader_looks_at_two_labels_before_answering(sit):
    lab = sit(1, reads_labels=1)
    (path,) = watch_bar(lab)
    labels = shown(lab, "prediction").find("label")
    rested_ms = [np.isclose(path, (label.x, label.y)).all(axis=1).sum() for label in labels]
    assert sum(ms > 60 for ms in rested_ms) >= 2


def test_an_optimist_predicts_more(sit):
    plain, optimist = sit(), sit(optimism_px=37)
    shifts = [(b[400] - a[400])[0] for a, b in zip(watch_bar(plain), watch_bar(optimist), strict=True)]
    assert np.median(shifts) == pytest.approx(37, abs=1)


def test_the_pupils_response_fades_and_follows_the_stake_by_the_stated_points(sit):
    config = {"protocol": {"timing": BRIEF | {"feedback_s": 3}}}
    labs = sit(24, config), sit(24, config, pupil_fade_points=8, pupil_stake_points=1)
    for lab in labs:
        lab.run()
    added = column(labs[1], "pupil_area_change_pct") - column(labs[0], "pupil_area_change_pct")
    stake = column(labs[0], "investment")
    terms = np.c_[np.arange(24) / 96, stake == 10, np.ones(24)]
    fade, by_stake, _ = np.linalg.lstsq(terms[stake > 0], added[stake > 0], rcond=None)[0]
    assert (fade, by_stake) == pytest.approx((-8, 1), rel=0.15)


def test_measured_area_is_the_cosine_of_the_angle_between_gaze_and_camera(tmp_path):
    optics = Optics(load_design(tmp_path).config.rig.screen, Layout(1280, 1024), (5, 20, 55))
    at_camera = (640 + 5 * 80 / 55 * 1280 / 44, 512 + 20 * 80 / 55 * 1024 / 37)
    areas = []
    for seen_share in (None, optics.seen_share):
        eyes = Eyes(np.random.default_rng(0), px_per_degree=40, start=(640, 512), seen_share=seen_share)
        eyes.blinks_per_minute = 1e-6
        eyes.look_at(100, at_camera)
        areas.append(eyes.samples(0, 400).pupil_area[[0, -1]])
    assert areas[1] / areas[0] == pytest.approx([55 / math.hypot(5, 20, 55), 1], abs=0.001)


def test_half_blinks_dip_the_area_as_real_ones_do_and_lose_no_sample():
    pair = []
    for rate in (0, 10):
        habits = Habits(half_blinks_per_minute=rate)
        eyes = Eyes(np.random.default_rng(0), px_per_degree=40, start=(640, 512), habits=habits)
        eyes.blinks_per_minute = 1e-6
        pair.append(eyes.samples(0, 600_000))
    left = pair[1].pupil_area / pair[0].pupil_area
    dips = [dip for dip in np.split(left, np.flatnonzero(np.diff(left < 1)) + 1) if dip.min() < 0.9]
    assert not pair[1].missing.any()
    assert len(dips) == pytest.approx(100, rel=0.25)
    assert all(0.19 < dip.min() < 0.81 and 90 < len(dip) <= 300 for dip in dips)


@given(st.integers(0, 1000), st.lists(st.integers(0, 5000), max_size=8))
def test_half_blinks_do_not_depend_on_how_the_samples_are_taken(seed, cuts):
    def hidden(cuts):
        half_blinks, pieces = HalfBlinks(np.random.default_rng(seed), 60), []
        for time_ms in np.split(np.arange(5000.0), sorted(cuts)):
            pieces.append(np.zeros(len(time_ms)))
            for near, share in half_blinks.hidden(time_ms):
                pieces[-1][near] = share
        return np.concatenate(pieces)

    np.testing.assert_array_equal(hidden(cuts), hidden([]))


def test_the_errors_after_a_drift_correction_are_the_stated_ones(sit):
    lab = sit(96, {}, error_at_cross_deg=0.2, error_elsewhere_deg=0.5)
    (recording,) = lab.run().recordings()
    offsets, errors = np.c_[column(lab, "drift_dx_px"), column(lab, "drift_dy_px")], []
    for attempt, offset in zip(read_attempts(recording.messages), offsets, strict=True):
        end_ms = attempt.window("baseline").end_ms
        on_line = recording.between(end_ms - 500, end_ms)
        errors.append(math.dist(np.median([on_line.x, on_line.y], axis=1) + offset, (640, 512)))
    assert np.median(column(lab, "drift_error_px")) / PX_PER_DEGREE == pytest.approx(0.2, rel=0.25)
    assert np.median(errors) / PX_PER_DEGREE == pytest.approx(0.5, rel=0.25)


def test_the_gaze_lesson_is_answered_on_the_bar_that_is_drawn(sit):
    lab, grey = sit(), (0, 0, 0)
    elements = Box(50, 30, 800, 100, grey, role="bar"), Text("$0", -350, 60, 28, grey, role="label")
    lab.person.see(Screen("gaze_lesson", elements, {"stake": 10, "asked": 15.0}), lab.clock.now())
    lab.clock.wait_until(lab.clock.now() + 5)
    (press,) = lab.person.poll()
    x, y = lab.eyes.gaze(1000 * press.time)
    assert (press.name, x) == ("space", 640 + 250)
    assert abs(y - 542) < 50


@given(st.integers(0, 10**6))
def test_null_takes_no_habit_away(seed):
    null, planted = (draw_traits(np.random.default_rng(seed), null=null).habits for null in (True, False))
    assert null == planted != draw_traits(np.random.default_rng(seed + 1), null=True).habits


def test_the_same_person_can_be_rerun_with_one_habit_changed(tmp_path):
    def simulate(name, **habits):
        (folder,) = simulate_study(tmp_path / name, design, participants=1, seed=3, habits=habits)
        return read_header(folder).simulated_truth, load_study(folder).trials

    design = load_design(tmp_path, write_config(tmp_path / "quick.yaml", QUICK))
    (truth, trials), (changed_truth, changed) = simulate("own"), simulate("reader", reads_labels=1)
    assert set(truth["habits"]) == {field.name for field in dataclasses.fields(Habits)}
    assert changed_truth == truth | {"habits": truth["habits"] | {"reads_labels": 1}}
    assert changed[["investment", "returned"]].equals(trials[["investment", "returned"]])
    assert changed["prediction_rt_s"].mean() > trials["prediction_rt_s"].mean() + 0.1
