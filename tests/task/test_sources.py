import numpy as np
import pytest

from analysis.study import load_study
from experiment.design.config import MouseSettings
from experiment.design.loading import load_design
from experiment.rig.clock import VirtualClock
from experiment.rig.mouse import MouseGaze
from experiment.simulation.eyes import Eyes
from experiment.simulation.study import simulate_study


def test_the_mouse_is_held_on_the_grid_and_its_right_button_is_a_blink():
    clock, places = VirtualClock(1), iter([(10, 20), (30, 40), None, (50, 60)])
    mouse = MouseGaze(clock, lambda: next(places), MouseSettings(noise_px=0, drift_px_per_trial=0), seed=0)
    mouse.start()
    pieces = []
    for time in (1.0025, 1.0045, 1.0065):
        clock.wait_until(time)
        mouse.drain()
        pieces.append(mouse.take())
    samples = type(pieces[0]).joined(pieces)
    assert samples.time_ms.tolist() == list(range(1000, 1007))
    np.testing.assert_array_equal(samples.x, [10, 10, 10, 30, 30, np.nan, np.nan])
    assert samples.missing.tolist() == [False] * 5 + [True] * 2


def test_simulated_eyes_have_the_noise_and_blinks_of_real_ones():
    eyes = Eyes(np.random.default_rng(3), px_per_degree=40, start=(640, 512))
    eyes.blinks_per_minute = 8
    eyes.gaze(0)
    samples = eyes.samples(0, 1_200_000)
    edges = np.flatnonzero(np.diff(samples.missing))
    starts, ends = edges[::2] + 1, edges[1::2] + 1
    assert len(ends) / 20 == pytest.approx(8, rel=0.25)
    assert np.median(ends - starts[: len(ends)]) == pytest.approx(120, rel=0.3)
    before = samples.pupil_area[starts - 10] / samples.pupil_area[starts - 60]
    assert np.median(before) == pytest.approx(0.75, abs=0.03)
    longest = np.argmax(starts[1 : len(ends)] - ends[:-1])
    fixation = samples.x[ends[longest] + 200 : starts[longest + 1] - 100] / 40
    assert 0.025 < fixation.std() < 0.07 and 0.004 < np.diff(fixation).std() < 0.009


def test_a_saccade_of_seven_degrees_takes_about_48_ms():
    eyes = Eyes(np.random.default_rng(0), px_per_degree=40, start=(0, 0))
    eyes.blinks_per_minute = 1e-6
    eyes.look_at(100, (300, 0))
    assert sum(0 < eyes.gaze(time)[0] < 300 for time in range(300)) == pytest.approx(48, abs=2)


def test_a_seed_fixes_a_simulated_session_and_its_truth_is_saved(tmp_path):
    studies = []
    for name, seed in (("a", 5), ("b", 5), ("c", 6)):
        (folder,) = simulate_study(tmp_path / name, load_design(tmp_path), participants=1, seed=seed)
        studies.append(load_study(tmp_path / name).trials)
    assert studies[0].equals(studies[1]) and not studies[0].equals(studies[2])
    assert '"zeta"' in (folder / "session.json").read_text(encoding="utf-8")
