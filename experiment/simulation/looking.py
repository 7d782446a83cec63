"""Where a simulated participant looks. Every place is read off the screen that they see."""

import math
from collections.abc import Sequence

import numpy as np

from experiment.simulation.eyes import MEDIAN_DISTANCE_IN_SDS, Eyes
from experiment.simulation.habits import Habits
from experiment.simulation.streams import Streams
from stimuli.elements import Box, Element, Role, Screen, Text
from stimuli.layout import Layout, Point

_CENTRE = (0, 0)
_MOST_TELLING_FIRST: tuple[Role, ...] = ("cross", "outcome", "button", "partner", "message")
_FIXED_CHARACTER_WIDTH = 0.6  # Of the font's size.
_AMOUNT_LENGTH = 6  # Four digits, the decimal sign and the currency's.
_SETTLES_BEFORE_KEY_S = 0.25
_LABEL_READ_S = (0.15, 0.3)
_CHECKS_THE_SCALE = 0.25  # The share of readings that begin at the last label, which changes with the stake.


class Looking:
    def __init__(self, eyes: Eyes, habits: Habits, layout: Layout, streams: Streams) -> None:
        self._eyes, self._habits, self._layout, self._streams = eyes, habits, layout, streams
        # The eyes' own wandering gives the error at the cross. The rest of the error elsewhere comes from
        # two looks that each miss their mark: the look at the cross, and the look at that place.
        beyond_deg = math.sqrt(max(habits.error_elsewhere_deg**2 - habits.error_at_cross_deg**2, 0))
        self._miss_sd_px = beyond_deg / MEDIAN_DISTANCE_IN_SDS / math.sqrt(2) * eyes.px_per_degree

    def at_new_screen(self, screen: Screen, onset: float) -> None:
        """Look at what matters most on a screen that has no bar."""
        for role in _MOST_TELLING_FIRST:
            if len(found := screen.find(role)) == 1:
                self._look(screen.name, self._first_saccade(screen, onset), _place(found[0]))
                return

    def at_amount(self, screen: Screen, onset: float) -> None:
        """Read what came back, or the end of a line that has no amount."""
        for line in screen.find("outcome"):
            assert isinstance(line, Text)
            end = line.digits[-1] + 1 if line.digits else len(line.text)
            from_middle = (2 * end - len(line.text) - _AMOUNT_LENGTH) / 2 * _FIXED_CHARACTER_WIDTH * line.size
            x = line.x + (-from_middle if line.right_to_left else from_middle)
            self._look(screen.name, self._first_saccade(screen, onset), (x, line.y))

    def while_choosing(self, screen: Screen, pressed: float, *, is_high: bool) -> None:
        """Gaze settles before the key is pressed, and is still there when the bar appears."""
        draw, habits = self._streams["start"].random(), self._habits
        if draw < habits.starts_on_centre:
            place: Point = _CENTRE
        elif draw < habits.starts_on_centre + habits.starts_on_avatar:
            place = _place(screen.find("partner")[0])
        else:
            place = _place(screen.find("stake")[is_high != screen.shows["high_on_left"]])
        self._look("start", pressed - _SETTLES_BEFORE_KEY_S, place)

    def along_bar(
        self, screen: Screen, onset: float, positions: Sequence[float], rests_s: Sequence[float]
    ) -> float:
        """Rest on each position (0 to 1) in turn, and give the time at which that is done.

        Someone who reads the labels first keeps their gaze at the labels' height.
        """
        bar, time = bar_of(screen), self._first_saccade(screen, onset)
        xs = [bar.x + (position - 0.5) * bar.width for position in positions]
        ys = self._streams[screen.name].normal(bar.y, bar.height / 10, len(xs))
        for label in self._labels_to_read(screen, float(np.mean(xs))):
            self._look("labels", time, _place(label))
            time += self._streams["labels"].uniform(*_LABEL_READ_S)
            ys[:] = label.y
        for x, y, rest_s in zip(xs, ys, rests_s, strict=True):
            self._look(screen.name, time, (x, y))
            time += rest_s
        return time

    def _labels_to_read(self, screen: Screen, x: float) -> list[Element]:
        """The labels that they read first, if any: the two nearest their answer at `x`, the nearer one last."""
        random, labels = self._streams["labels"], screen.find("label")
        if random.random() >= self._habits.reads_labels:
            return []
        nearest = sorted(labels, key=lambda label: -abs(label.x - x))[-2:]
        checks_scale = random.random() < _CHECKS_THE_SCALE and labels[-1] not in nearest
        return [labels[-1], *nearest] if checks_scale else nearest

    def _first_saccade(self, screen: Screen, onset: float) -> float:
        return onset + self._streams[screen.name].uniform(*self._habits.saccade_latency_s)

    def _look(self, stream: str, time_s: float, place: Point) -> None:
        x, y = self._layout.to_pixels(*place)
        dx, dy = self._streams[stream].normal(0, self._miss_sd_px, 2)
        self._eyes.look_at(1000 * time_s, (x + dx, y + dy))


def bar_of(screen: Screen) -> Box:
    (bar,) = screen.find("bar")
    assert isinstance(bar, Box)
    return bar


def _place(element: Element) -> Point:
    return element.x, element.y
