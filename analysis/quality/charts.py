"""The charts of a session's quality page."""

import itertools
import math
from collections.abc import Callable, Sequence

from analysis.common.column import Row
from analysis.session import events as log
from analysis.session.folder import Session
from analysis.settings import resolve_game
from analysis.web.charts import INK, PARTNER_COLOURS, PURPLE, RED, Chart, Guide, Line, Points

_TRACES_SHOWN = 6


def session_charts(session: Session) -> list[Chart]:
    scored, config = session.all(log.Scored), session.header.config
    rows, trials = [event.row for event in scored], (0, max(len(session.header.schedule), 5))

    def traces(points_of: Callable[[log.Scored], Points]) -> list[Line]:
        return [
            Line([(ms / 1000, value) for ms, value in points_of(event)], INK, faint=event is not scored[-1])
            for event in scored[-_TRACES_SHOWN:]
        ]

    def by_partner(column: str) -> list[Line]:
        return [
            _series(_by_trial([row for row in rows if row["partner"] == partner], column), colour, partner)
            for partner, colour in zip(resolve_game(config).partners, itertools.cycle(PARTNER_COLOURS))
        ]

    dropout = [
        _series(_by_trial(rows, f"{name}_dropout", scale=100), ink, name)
        for name, ink in (("gaze", INK), ("pupil", PURPLE))
    ]
    gaze, pupil = traces(lambda event: event.gaze_trace), traces(lambda event: event.pupil_trace)
    max_dropout = Guide(100 * config["scoring"]["samples"]["max_dropout"], "limit")
    return [
        _drift_chart(session, trials),
        Chart("Missing samples (%)", "trial", dropout, trials, (0, 100), [max_dropout]),
        Chart(
            "Gaze along the bar, last trials", "s from the bar's onset", gaze, (0, 2), (0, 1), [Guide(0.5)]
        ),
        Chart(
            "Pupil area change (%), last trials", "s from the feedback", pupil, (-1, 3), (-5, 5), [Guide(0)]
        ),
        Chart("Policy uncertainty H (bits)", "trial", by_partner("h_gaze"), trials, (0, 1)),
        Chart("Epistemic uncertainty EU", "trial", by_partner("eu_gaze"), trials, (0, 0.2)),
    ]


def _drift_chart(session: Session, trials: tuple[float, float]) -> Chart:
    """Every check as it was measured, since a trial's row has only the offset that was used in the end."""
    limits, attempts = session.header.config["protocol"]["drift"], session.all(log.DriftAttempt)
    offsets = [(one.trial, math.hypot(*one.offset_px)) for one in attempts if one.offset_px]
    errors = [(one.trial, one.error_px) for one in attempts if one.error_px is not None]
    failed = []
    for one in (one for one in attempts if one.failure):
        offset = math.hypot(*one.offset_px or ())  # A check that never saw the eye is marked at 0.
        is_too_far = offset > limits["max_offset_px"]
        failed.append((one.trial, offset if is_too_far or one.error_px is None else one.error_px))
    lines = [
        _series(offsets, INK, "offset"),
        _series(errors, PURPLE, "error after"),
        Line(failed, RED, "failed", "crosses"),
    ]
    guides = [Guide(limits["max_offset_px"], "limit of the offset")]
    guides += [Guide(limits["max_error_px"], "limit of the error")]
    return Chart("Drift (px)", "trial", lines, trials, (0, limits["max_offset_px"]), guides)


def _by_trial(rows: Sequence[Row], column: str, scale: float = 1) -> Points:
    return [(row["trial"], scale * row[column]) for row in rows if row[column] is not None]


def _series(points: Points, colour: str, label: str) -> Line:
    return Line(points, colour, label, "line_and_dots", 1)
