"""A trial's picture as a matplotlib figure. It has the same screens, charts and sentences as the viewer."""

import math
import textwrap
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.errors import UserError, some
from analysis.messages import Window
from analysis.web.charts import GREY, INK, Chart, Line
from experiment.task.scenes import Scene
from experiment.viewer.replay import Replay, Replays
from experiment.viewer.roster import Roster
from experiment.viewer.sentences import accounts, what_happened
from experiment.viewer.sources import Identity
from experiment.viewer.stage import path_step_ms
from experiment.viewer.timelines import scene_name, timelines
from experiment.viewer.traces import gaze_trace
from stimuli.elements import Screen
from stimuli.snapshot import screen_picture


def trial_figure(
    path: Path | str,
    trial: int,
    *,
    participant: str | None = None,
    whole: bool = False,
    config: Path | str | None = None,
) -> Figure:
    """Draw one trial: gaze over the prediction and the feedback, gaze and pupil through time, and the scores.

    Args:
        path: A session folder, an ASC or EDF file, or a folder of either.
        trial: The trial's number, as in the export.
        participant: The participant's ID as the viewer lists it. It is needed if `path` holds several people.
        whole: Whether the charts begin with the drift correction, and not with the choice.
        config: A YAML file with scoring settings to change.

    Returns:
        The figure, ready for its `savefig`. It is not one of pyplot's, so it opens no window.

    Raises:
        UserError: If there is no such participant or trial, or the participant has withdrawn.
    """
    roster = Roster(Path(path), config=Path(config) if config else None, include_pilots=True)
    identity, person = _chosen(roster, participant)
    if trial not in person.rows:
        raise UserError(f"{identity.label} has no trial {trial!r}. Choose from {some(list(person.rows))}.")
    replay = person.replay(trial)
    figure = Figure(figsize=(12, 9.5), layout="constrained")
    kind = "" if identity.kind in ("", "lab") else f" ({identity.kind})"
    title = f"Participant {identity.label}{kind}, trial {trial}. {what_happened(person, trial)}"
    top, bottom = figure.subfigures(2, height_ratios=[1, 1.7], squeeze=False).flat
    top.suptitle(f"{title}\n", x=0.005, ha="left", weight="bold", color=INK, parse_math=False)
    *stages, words = top.subplots(1, 3, width_ratios=[1, 1, 1.35])
    for axes in (*stages, words):
        axes.set_axis_off()
    paragraphs = [
        ". ".join(
            [account.title, *(f"{name}: {value}" for name, value in account.scores.items()), account.text]
        )
        for account in accounts(person, trial, replay)
    ]
    text = "\n\n".join(textwrap.fill(one, 70) for one in (*paragraphs, *(replay.notes if replay else ())))
    words.text(0, 1, text, va="top", size=8.5, color=INK, parse_math=False)
    if replay:
        span = replay.span(whole=whole)
        scored = [
            one for one in replay.scene_windows(span) if one[0].name in ("prediction", "missed", "feedback")
        ]
        for axes, (scene, window) in zip(stages, scored, strict=False):
            _draw_scene(axes, replay, scene, window)
        if charts := timelines(replay, span, person.scoring):
            for axes, chart in zip(bottom.subplots(len(charts), sharex=True), charts, strict=True):
                _draw_chart(axes, chart)
    return figure


def _chosen(roster: Roster, participant: str | None) -> tuple[Identity, Replays]:
    shown = {
        entry.identity.label: (entry.identity, key)
        for key, entry in roster.entries.items()
        if roster.may_show(entry) and isinstance(entry.identity, Identity)
    }
    label = (
        next(iter(shown)) if participant is None and len(roster.entries) == len(shown) == 1 else participant
    )
    if label in shown and (person := roster.open(shown[label][1])):
        return shown[label][0], person
    if not shown:
        reason = " ".join(roster.omitted.problems) or "The participant may have withdrawn, or be unreadable."
        raise UserError(f"Nobody in {roster.path} can be shown. {reason}")
    raise UserError(f"participant is {participant!r}, but must be one of {some(list(map(repr, shown)))}.")


def _draw_scene(axes: Axes, replay: Replay, scene: Scene, window: Window) -> None:
    layout, trace = replay.layout, gaze_trace(replay, window, axes="xy", step_ms=path_step_ms(window))
    picture = screen_picture(scene.screen or Screen("", ()), layout, replay.grey, replay.font_file)
    axes.imshow(picture, extent=(0, layout.width_px, layout.height_px, 0))
    x, y = trace.values
    _draw_line(axes, Line(trace.unstyled(x, y), "#ffffff", width=4.5))
    for line in trace.lines(x, y):
        _draw_line(axes, line)
    axes.scatter(x[-1:], y[-1:], s=110, facecolors="none", edgecolors=INK, zorder=3)
    axes.set_title(
        f"Corrected gaze in the {scene_name(scene.name)}", loc="left", size=9, weight="bold", color=INK
    )


def _draw_line(axes: Axes, line: Line) -> None:
    axes.plot(
        [x for x, _ in line.points],
        [math.nan if y is None else y for _, y in line.points],
        color=line.colour,
        linewidth=0.75 * line.width,
        linestyle="dashed" if line.style == "dashed" else "solid",
        label=line.label,
    )


def _draw_chart(axes: Axes, chart: Chart) -> None:
    for line in chart.lines:
        _draw_line(axes, line)
    for band in chart.bands:
        axes.axvspan(band.start, band.end, color=band.colour, alpha=0.22, linewidth=0.5, label=band.label)
    low, high = chart.y_span
    axes.set(xlim=chart.x_span, ylim=(high, low) if chart.y_grows_down else (low, high), xlabel=chart.x_label)
    for guide in chart.guides:
        axes.axhline(guide.y, color=GREY, linewidth=0.7, linestyle=(0, (4, 3)), zorder=1)
        axes.annotate(f" {guide.label}", (chart.x_span[1], guide.y), va="center", size=7.5, color=INK)
    ends = [*(divider.x for divider in chart.dividers[1:]), chart.x_span[1]]
    for divider, end in zip(chart.dividers, ends, strict=False):
        axes.axvline(divider.x, color=GREY, linewidth=0.7, zorder=1)
        if (end - divider.x) / (chart.x_span[1] - chart.x_span[0]) > 0.005 * len(divider.label):
            place = axes.get_xaxis_transform()
            axes.text(divider.x, 1, f" {divider.label}", transform=place, va="top", size=7.5, color=INK)
    keys = {label: handle for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    if keys:
        axes.legend(
            keys.values(),
            keys,
            loc="lower right",
            bbox_to_anchor=(1, 0.98),
            ncols=9,
            columnspacing=1,
            handlelength=1.2,
            frameon=False,
            fontsize=8,
        )
    axes.set_title(chart.title, loc="left", size=9, weight="bold", color=INK)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
    axes.xaxis.label.set_fontsize(9)
