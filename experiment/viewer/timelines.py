"""A trial's three charts through time: gaze across the screen, gaze down the screen, and the pupil."""

from dataclasses import replace

import numpy as np

from analysis.messages import Window
from analysis.scoring.signal import runs
from analysis.scoring.trial import outcome_of
from analysis.settings import Scoring
from analysis.web.charts import GREEN, GREY, INK, PURPLE, Band, Chart, Divider, Guide, Line
from experiment.viewer.replay import Replay
from experiment.viewer.traces import GOOD_STYLES, REJECTIONS, Trace, gaze_trace, pupil_trace

RAW_COLOUR = "#cf82c4"
_STEPS = 400  # Each step gives up to two points.
_SCENE_NAMES = {
    "drift_fixation": "drift cross",
    "pairing": "search",
    "missed": "missed choice",
    "operator": "operator's menu",
}


def scene_name(name: str) -> str:
    return _SCENE_NAMES.get(name, name.replace("_", " "))


def timelines(replay: Replay, span: Window, scoring: Scoring) -> list[Chart]:
    """There are none if the trial has no samples."""
    if not replay.samples.count(*span):
        return []
    step_ms, times = (
        (span.end_ms - span.start_ms) / _STEPS,
        (replay.seconds(span[0]), replay.seconds(span[1])),
    )
    phases = [
        Divider(replay.seconds(one.onset_ms), scene_name(one.name)) for one, _ in replay.scene_windows(span)
    ]
    unnamed = [replace(phase, label="") for phase in phases]
    frame = Chart("", "", [], times, (0, 1), bands=_bands(replay, span), dividers=unnamed, fixed="xy")
    across, down = (
        _gaze_chart(frame, replay, gaze_trace(replay, span, axes=axis, step_ms=step_ms), axis)
        for axis in "xy"
    )
    pupil = _pupil_chart(frame, replay, pupil_trace(replay, span, step_ms=step_ms), scoring)
    return [replace(across, dividers=phases), down, pupil]


def _gaze_chart(frame: Chart, replay: Replay, trace: Trace, axis: str) -> Chart:
    bar, layout, (values,) = replay.messages.bar, replay.layout, trace.values
    if axis == "x":
        size, offset, (near, far) = layout.width_px, replay.offset[0], ("left", "right")
        marks = (
            {"bar's left end": bar.left, "midpoint": (bar.left + bar.right) / 2, "bar's right end": bar.right}
            if bar
            else {}
        )
    else:
        size, offset, (near, far) = layout.height_px, replay.offset[1], ("top", "bottom")
        marks = {"bar's top": bar.top, "bar's bottom": bar.bottom} if bar else {}
    marks |= {f"screen's {near}": 0} if (values < 0).any() else {}
    marks |= {f"screen's {far}": size} if (values > size).any() else {}
    shown = [size / 2, *marks.values(), *values.tolist(), *(values - offset).tolist()]
    raw = Line(trace.unstyled(trace.seconds, values - offset), RAW_COLOUR, "raw", width=1)
    return replace(
        frame,
        title=f"Gaze from the {near} (px)",
        lines=[*([raw] if offset else []), *trace.lines(trace.seconds, values)],
        y_span=(min(shown) - size / 20, max(shown) + size / 20),
        guides=[Guide(at, name) for name, at in marks.items()],
        y_grows_down=axis == "y",
    )


def _pupil_chart(frame: Chart, replay: Replay, trace: Trace, scoring: Scoring) -> Chart:
    """The axis fits the good samples. A blink runs off the chart, as it would otherwise flatten the response."""
    (areas,) = trace.values
    good = areas[:-1][np.isin(trace.styles, GOOD_STYLES)].tolist()
    usual = np.quantile(areas, [0.2, 0.8]).tolist() if len(areas) else [1]
    low, high = min(good + usual), max(good + usual)
    steps = [
        Band(replay.seconds(first), replay.seconds(last), PURPLE, "a sudden, lasting step")
        for first, last in replay.review.steps
    ]
    return replace(
        frame,
        title="Pupil area",
        x_label="seconds from the trial's start",
        lines=[*_pupil_means(replay, scoring), *trace.lines(trace.seconds, areas), *_filled(replay, scoring)],
        y_span=(0.9 * low, 1.06 * high),
        bands=[*frame.bands, *steps],
    )


def _bands(replay: Replay, span: Window) -> list[Band]:
    samples = replay.samples.between(*span)
    times, period_ms = samples.time_ms.tolist(), 1000 / samples.rate_hz
    stretches = [
        (times[first], times[end - 1], (GREY, "no eye seen")) for first, end in runs(samples.missing)
    ]
    stretches += [
        (first, last, REJECTIONS[verdict])
        for first, last, verdict in (*replay.review.gaze, *replay.review.pupil)
        if verdict in REJECTIONS
    ]
    return [
        Band(replay.seconds(first), replay.seconds(last + period_ms), *look)
        for first, last, look in stretches
    ]


def _pupil_means(replay: Replay, scoring: Scoring) -> list[Line]:
    row = replay.review.scored.row
    if row["pupil_exclusion"] or not (outcome := outcome_of(replay.messages)):
        return []
    start_ms = max(outcome.baseline_ms, outcome.feedback_ms - scoring.pupil.baseline_ms)
    start, onset, end = map(replay.seconds, (start_ms, outcome.feedback_ms, outcome.end_ms))
    baseline = row["pupil_baseline"]
    mean = baseline * (1 + row["pupil_area_change_pct"] / 100)
    points = [(start, baseline), (onset, baseline), (onset, None), (onset, mean), (end, mean)]
    return [Line(points, INK, "baseline and feedback means", "dashed", 1)]


def _filled(replay: Replay, scoring: Scoring) -> list[Line]:
    """Each run of filled bins is drawn from the bin before it to the bin after it."""
    scored, feedback_ms = replay.review.scored, replay.messages.onset("feedback") or 0
    if not scored.pupil.filled.any():
        return []
    times = [
        replay.seconds(feedback_ms + start + scoring.pupil.bin_ms / 2)
        for start in scored.pupil.time_ms.tolist()
    ]
    areas = (scored.row["pupil_baseline"] * (1 + scored.pupil.values / 100)).round(1).tolist()
    bins: list[tuple[float, float | None]] = list(zip(times, areas, strict=True))
    points = [
        point
        for first, end in runs(scored.pupil.filled)
        for point in (*bins[max(first - 1, 0) : end + 1], (times[end - 1], None))
    ]
    return [Line(points, GREEN, "filled in", width=2.5)]
