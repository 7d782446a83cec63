"""A trial's samples as lines to draw, with each piece coloured by what the scorer did with it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.messages import Window
from analysis.recording import Floats
from analysis.scoring.review import Stretch, Verdict
from analysis.scoring.signal import runs, within
from analysis.web.charts import AMBER, BLUE, GREY, INK, PURPLE, RED, Line
from experiment.viewer.replay import Replay

# A piece of line between two samples takes the later of their two styles.
STYLES = (
    (GREY, "not used"),
    (BLUE, "scored"),
    (INK, "good, but excluded"),
    (AMBER, "off the bar"),
    (RED, "rejected"),
)
REJECTIONS: dict[Verdict, tuple[str, str]] = {
    "blink": (AMBER, "beside a blink"),
    "lid": (RED, "the lid half closed"),
    "false_pupil": (PURPLE, "a false pupil"),
    "gaze_jump": ("#b8a000", "gaze jumped and came back"),
}
BREAK, GOOD_STYLES = -1, (1, 2)
_STYLE_OF = {"scored": 1, "excluded": 2, "off_bar": 3} | {str(reason): 4 for reason in REJECTIONS}
_GAP_SAMPLES = 8  # The line breaks where this many samples in a row never came.
_PAST_THE_EDGE = 0.25  # Gaze further off the screen than this share of it is drawn at that distance.

Integers = NDArray[np.int64]


class Trace(NamedTuple):
    """`styles` has an index into `STYLES`, or `BREAK`, for the piece between each point and the next."""

    seconds: Floats
    values: list[Floats]
    styles: Integers

    def lines(self, across: Floats, down: Floats, *, width: float = 1.75) -> list[Line]:
        return [
            Line(points, colour, label, width=width)
            for index, (colour, label) in enumerate(STYLES)
            if (points := _points(across, down, self.styles == index))
        ]

    def unstyled(self, across: Floats, down: Floats) -> list[tuple[float, float | None]]:
        return _points(across, down, self.styles != BREAK)


def gaze_trace(replay: Replay, span: Window, *, axes: str, step_ms: float) -> Trace:
    """Corrected gaze in pixels, with a series for each letter of `axes`, which is "x", "y" or "xy"."""
    samples, layout, review = replay.samples.between(*span), replay.layout, replay.review
    both = {
        "x": (samples.x + replay.offset[0], layout.width_px),
        "y": (samples.y + replay.offset[1], layout.height_px),
    }
    series = [
        values.clip(-_PAST_THE_EDGE * size, (1 + _PAST_THE_EDGE) * size)
        for values, size in map(both.__getitem__, axes)
    ]
    return _trace(replay, span, series, [*review.gaze, *_rejected(review.pupil)], step_ms)


def pupil_trace(replay: Replay, span: Window, *, step_ms: float) -> Trace:
    stretches = [*replay.review.pupil, *_rejected(replay.review.gaze)]
    return _trace(replay, span, [replay.samples.between(*span).pupil_area], stretches, step_ms)


def _rejected(stretches: Iterable[Stretch]) -> list[Stretch]:
    return [stretch for stretch in stretches if stretch.verdict in REJECTIONS]


def _trace(
    replay: Replay, span: Window, series: list[Floats], stretches: list[Stretch], step_ms: float
) -> Trace:
    """Keep each step's lowest and highest samples, so that a fault of one sample stays in the picture."""
    samples = replay.samples.between(*span)
    seen = np.flatnonzero(~samples.missing)
    time_ms, series = samples.time_ms[seen], [values[seen] for values in series]
    if not len(seen):
        return Trace(time_ms, series, seen)
    style = np.zeros(len(seen), np.int64)
    for verdict, index in _STYLE_OF.items():
        style[within(time_ms, [(first, last) for first, last, own in stretches if own == verdict])] = index
    breaks = (np.diff(seen) > 1) | (np.diff(time_ms) > _GAP_SAMPLES * 1000 / samples.rate_hz)
    changes = breaks | (np.diff(style) != 0)
    step = np.append(0, np.cumsum(changes | (np.diff(time_ms // step_ms) != 0)))
    is_first, is_last = np.diff(step, prepend=-1) != 0, np.diff(step, append=-1) != 0
    kept = np.append(True, changes) | np.append(changes, True)
    for values in series:
        kept[np.lexsort((values, step))[is_first | is_last]] = True
    style, piece = style[kept], np.append(0, np.cumsum(breaks))[kept]
    return Trace(
        ((time_ms[kept] - replay.messages.opened_ms) / 1000).round(4),
        [values[kept] for values in series],
        np.where(np.diff(piece) != 0, BREAK, np.maximum(style[:-1], style[1:])),
    )


def _points(across: Floats, down: Floats, chosen: NDArray[np.bool_]) -> list[tuple[float, float | None]]:
    xs, ys = across.round(4).tolist(), down.round(1).tolist()
    return [
        point
        for first, end in runs(chosen)
        for point in (*zip(xs[first : end + 1], ys[first : end + 1], strict=True), (xs[end], None))
    ]
