"""What the replay needs: each screen as a picture, and the gaze to draw over it."""

import json
from typing import NamedTuple

from analysis.messages import Window
from experiment.viewer.replay import Replay
from experiment.viewer.timelines import scene_name
from experiment.viewer.traces import STYLES, gaze_trace
from stimuli.elements import Screen
from stimuli.snapshot import screen_svg

_FINEST_STEP_MS = 16
_MOST_STEPS = 2000


class StageScene(NamedTuple):
    name: str
    svg: str
    is_known: bool


def path_step_ms(span: Window) -> float:
    return max(_FINEST_STEP_MS, (span.end_ms - span.start_ms) / _MOST_STEPS)


def stage_scenes(replay: Replay, span: Window) -> list[StageScene]:
    return [
        StageScene(
            scene_name(scene.name),
            screen_svg(scene.screen or Screen("", ()), replay.layout, replay.grey, replay.font_file),
            scene.screen is not None,
        )
        for scene, _ in replay.scene_windows(span)
    ]


def stage_json(replay: Replay, span: Window) -> str:
    """What replay.js reads. The replay is paused at the time `opens` until it is played."""
    trace = gaze_trace(replay, span, axes="xy", step_ms=path_step_ms(span))
    stage = {
        "start": replay.seconds(span.start_ms),
        "end": replay.seconds(span.end_ms),
        "opens": replay.seconds(_most_telling_ms(replay, span)),
        "onsets": [replay.seconds(scene.onset_ms) for scene, _ in replay.scene_windows(span)],
        "size": [replay.layout.width_px, replay.layout.height_px],
        "offset": replay.offset,
        "colours": [colour for colour, _ in STYLES],
        "seconds": trace.seconds.tolist(),
        "x": trace.values[0].round(1).tolist(),
        "y": trace.values[1].round(1).tolist(),
        "styles": trace.styles.tolist(),
    }
    return json.dumps(stage, allow_nan=False, separators=(",", ":"))


def _most_telling_ms(replay: Replay, span: Window) -> float:
    """The end of the scored gaze, or of the feedback if where gaze was then cost the trial its pupil."""
    row, prediction = replay.review.scored.row, replay.messages.window("prediction")
    if not prediction or (row["pupil_exclusion"] == "looked_away" and not row["gaze_exclusion"]):
        return span.end_ms
    scored = [last for _, last, verdict in replay.review.gaze if verdict == "scored"]
    return max(scored, default=prediction.end_ms - 1)
