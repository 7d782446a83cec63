import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiment.rig.refresh import DotMargin
from stimuli import palette
from stimuli.elements import Avatar, Text
from stimuli.layout import Layout
from stimuli.painter import paint
from tests.task.virtual import VirtualSession

SIZES = st.builds(Layout, st.integers(640, 4000), st.integers(480, 2400))


@given(SIZES)
def test_all_four_corners_convert_both_ways(layout):
    width, height = layout.width_px, layout.height_px
    corners = {(0, 0): (-1, 1), (width, 0): (1, 1), (0, height): (-1, -1), (width, height): (1, -1)}
    for tracker, window in corners.items():
        assert layout.to_window(*tracker) == window
        assert layout.from_window(*window) == tracker


def test_the_bar_keeps_its_pixels_on_a_larger_screen_and_shrinks_on_a_smaller():
    assert Layout(1280, 1024).edges(0, 0, 925, 231) == (177.5, 396.5, 1102.5, 627.5)
    assert Layout(1920, 1080).edges(0, 0, 925, 231) == (497.5, 424.5, 1422.5, 655.5)
    assert Layout(1000, 512).edges(0, 0, 925, 231) == (268.75, 198.25, 731.25, 313.75)


@pytest.mark.parametrize("size", [(1280, 1024), (1920, 1080), (800, 600)])
def test_every_trial_screen_fits(tmp_path, size):
    lab, layout = VirtualSession(tmp_path / "study"), Layout(*size)
    lab.on("choice", "", nth=2, instead=True).run()
    for element in {element for screen in lab.shown for element in screen.elements}:
        image, left, top = paint(element, layout)
        assert 0 <= left <= size[0] - image.width and 0 <= top <= size[1] - image.height


@pytest.mark.parametrize("bar_height", [20, 231, 600])
def test_the_choice_screen_is_clear_of_the_bar_and_the_bar_has_only_its_labels(tmp_path, bar_height):
    lab = VirtualSession(tmp_path / "study", config={"protocol": {"layout": {"bar_height_px": bar_height}}})
    lab.run()
    screens = {screen.name: screen for screen in lab.shown}
    for element in screens["choice"].elements:
        image, _, top = paint(element, Layout(1280, 1024))
        assert top >= 512 + bar_height / 2 + 30 or top + image.height <= 512 - bar_height / 2 - 30
    texts = [element for element in screens["prediction"].elements if isinstance(element, Text)]
    assert len(texts) == 5 and all(text.text[0] == "$" and 0 <= text.y < bar_height / 2 for text in texts)


def test_after_a_missed_choice_the_partner_is_not_said_to_return_nothing(tmp_path):
    lab = VirtualSession(tmp_path / "study", trials=1)
    lab.on("choice", "", instead=True).run()
    lines = {screen.find("outcome")[0].text for screen in lab.shown if screen.find("outcome")}
    assert lines == {"No investment was made on this turn"}


def test_the_avatars_are_matched_in_luminance():
    def mean_luminance(colour):
        pixels = np.asarray(paint(Avatar(0, 0, 60, colour), Layout(1280, 1024)).image).reshape(-1, 4)
        return np.mean([palette.luminance(tuple(pixel[:3])) for pixel in pixels if pixel[3] == 255])

    means = [mean_luminance(colour) for colour in palette.PARTNER_COLOURS.values()]
    assert max(means) / min(means) < 1.01


@pytest.mark.parametrize("words", ["many words " * 180, "unbroken" * 200])
def test_a_labs_long_text_stays_in_its_box(words):
    image = paint(Text(words, 0, 0, 30, palette.BLACK, box=(960, 300)), Layout(1280, 1024)).image
    assert image.width <= 980 and image.height <= 300


def test_the_dots_margin_widens_on_missed_flips_and_creeps_back():
    margin = DotMargin(0.003, 1 / 60)
    for _ in range(4):
        margin.update(missed=True)
    assert margin.seconds == pytest.approx(0.005)
    for _ in range(5000):
        margin.update(missed=False)
    assert margin.seconds == 0.003
