"""The monitor's picture of the latest prediction: gaze over the screen that the participant saw."""

from dataclasses import replace

import numpy as np

from analysis.messages import read_attempts
from analysis.quality.page import GazePicture
from analysis.scoring.signal import reliable
from analysis.session import events as log
from analysis.session.folder import Session
from analysis.session.logged_parts import logged_parts
from analysis.session.samples import read_samples
from analysis.settings import resolve_scoring
from experiment.design.loading import stored_design
from experiment.task.scenes import scenes_of
from stimuli.layout import Layout
from stimuli.snapshot import screen_svg

_STEP_MS = 10
_MOST_POINTS = 1500


def last_prediction(session: Session) -> tuple[int, log.Scored | log.PracticeScored] | None:
    """The last score of a trial in which gaze was tracked on the bar, with its place among the events."""
    for position, event in reversed(list(enumerate(session.events))):
        if isinstance(event, log.Scored | log.PracticeScored) and event.row["gaze_dropout"] is not None:
            return position, event
    return None


def gaze_picture(
    session: Session, position: int, score: log.Scored | log.PracticeScored
) -> GazePicture | None:
    """Takes what `last_prediction` gives. There is no picture if the log has lost the trial's messages."""
    row, design = score.row, stored_design(session.header)
    for part in reversed(logged_parts(session.events[:position], session.damage)):
        attempts = read_attempts(part.messages, with_practice=True)
        played = [one for one in attempts if one.number == row["trial"] and one.reached_baseline]
        if played and (window := (trial := played[-1]).window("prediction")):
            break
    else:
        return None
    # Only the trial's own batches are unpacked, since this runs beside the task.
    own = [
        one
        for one in part.recorded
        if any(trial.opened_ms <= time <= trial.closed_ms for time, _ in one.messages)
    ]
    recording = read_samples(session.folder, replace(part, recorded=own), session.header.session_id).recording
    samples = recording.between(trial.opened_ms, trial.closed_ms)
    seen = reliable(samples, window, resolve_scoring(session.header.config).samples)
    stride = max(round(_STEP_MS * seen.rate_hz / 1000), len(seen) // _MOST_POINTS, 1)
    seen = seen[::stride]

    width, height = part.started.screen.width_px, part.started.screen.height_px
    corrected = np.column_stack([seen.x, seen.y]) + np.array(trial.drift_offset or (0, 0))
    points = corrected.clip(0, (width, height)).round().astype(int)
    breaks = np.flatnonzero(np.diff(seen.time_ms) > 3000 * stride / seen.rate_hz) + 1
    stretches = [
        [(x, y) for x, y in stretch.tolist()] for stretch in np.split(points, breaks) if len(stretch)
    ]

    layout, look = Layout(width, height), design.config.protocol.layout
    scenes = scenes_of(trial, row, design, session.header.kind, layout)
    if not (screen := next(scene.screen for scene in scenes if scene.name == "prediction")):
        return None
    svg = screen_svg(screen, layout, look.background_grey, look.font_file)
    return GazePicture(row["trial"], row["gaze_exclusion"], width, height, svg, stretches)
