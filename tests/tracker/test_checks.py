import pytest

from experiment.design.config import load_config
from experiment.rig.checks import check_disk, check_refresh, check_window
from stimuli.layout import Layout

CONFIG = load_config(None)
SCREEN = CONFIG.rig.screen


@pytest.mark.parametrize(
    ("window", "framebuffer", "passed", "words"),
    [
        ((1280, 1024), (1280, 1024), True, "PASS"),
        ((1280, 1024), (2560, 2048), False, "the display is scaled"),
        ((1024, 819), (1024, 819), False, "scaling to 100%"),
        ((2048, 1152), (2048, 1152), False, "scaling to 100%"),
    ],
    ids=["as configured", "Retina", "125% of the default", "125% of a larger screen"],
)
def test_a_scaled_display_is_refused(window, framebuffer, passed, words):
    check = check_window(Layout(*window), framebuffer, SCREEN)
    assert check.passed is passed and words in str(check)


@pytest.mark.parametrize(
    ("intervals", "verdicts"),
    [
        ([0.0166, 0.0168] * 100, [True, True]),
        ([1 / 75] * 200, [False, True]),
        ([0.0167] * 190 + [0.0333] * 10, [True, False]),
        ([0.0147, 0.0187] * 100, [True, False]),
    ],
)
def test_refresh_rate_and_jitter(intervals, verdicts):
    assert [check.passed for check in check_refresh(intervals, vsync=True, screen=SCREEN)] == verdicts


def test_too_little_disk_space(tmp_path):
    greedy = CONFIG.model_copy(update={"lab": CONFIG.lab.model_copy(update={"min_free_disk_mb": 1e12})})
    assert (check_disk(tmp_path / "new", CONFIG).passed, check_disk(tmp_path, greedy).passed) == (True, False)


def test_sizes_in_degrees():
    assert SCREEN.degrees(1280, 1024, window_px=(1280, 1024)) == pytest.approx((30.75, 26.04), abs=0.01)
