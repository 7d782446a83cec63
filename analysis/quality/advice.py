"""Plain advice for the operator, from the trials since the last calibration."""

import math
import statistics

from analysis.common.column import Row
from analysis.session import events as log
from analysis.session.folder import Session

RUN = 3
_RECENT = 10
_POOR_DROPOUT = 0.25
_NEAR_OFFSET_LIMIT = 0.6
_DROPPED_FRAMES_A_TRIAL = 5


def advice(session: Session) -> list[str]:
    if session.closed:
        return [f"{name} is still on the Host PC: run trustgaze fetch-edf." for name in session.missing_edfs]
    rows: list[Row] = []
    for event in session.events:
        if isinstance(event, log.Calibrated | log.PartStarted):
            rows = []
        elif isinstance(event, log.Scored):
            rows.append(event.row)
    run = rows[-RUN:] if len(rows) >= RUN else []
    recent = rows[-_RECENT:]
    offsets = [math.hypot(row["drift_dx_px"] or 0, row["drift_dy_px"] or 0) for row in run]
    limit = session.header.config["protocol"]["drift"]["max_offset_px"]
    said = {
        "Three poor trials running: recalibrate. Press P, then C.": run and all(map(_is_poor, run)),
        "The drift is near its limit: check the head's position, and recalibrate. Press P, then C.": (
            run and min(offsets) > _NEAR_OFFSET_LIMIT * limit
        ),
        "Three missed choices running: ask whether the participant needs a rest.": (
            run and all(row["missed"] for row in run)
        ),
        "Gaze is seldom on the bar: remind the participant to rest the dot on their prediction.": (
            run and all(row["gaze_exclusion"] in ("off_bar", "too_few_bins") for row in run)
        ),
        "Gaze leaves the outcome: remind the participant to keep looking at it until it goes.": (
            run and all(row["pupil_exclusion"] == "looked_away" for row in run)
        ),
        "Samples are being lost on the link: check the network cable, and close other programs.": any(
            row["lost_samples"] for row in rows[-RUN:]
        ),
        "Frames are being dropped: close other programs on this computer.": (
            run and statistics.median(row["dropped_frames"] or 0 for row in recent) >= _DROPPED_FRAMES_A_TRIAL
        ),
    }
    return [text for text, holds in said.items() if holds]


def _is_poor(row: Row) -> bool:
    dropout = max(row["gaze_dropout"] or 0, row["pupil_dropout"] or 0)
    return (
        dropout > _POOR_DROPOUT
        or row["gaze_exclusion"] in ("drift_failed", "dropout", "off_bar", "too_few_bins")
        or row["pupil_exclusion"] in ("dropout", "no_baseline", "unreliable", "area_step")
    )
