"""A session's quality page: live in the monitor, and saved with the session."""

import math
from collections.abc import Callable, Sequence

from analysis.common.column import Row
from analysis.quality.advice import advice
from analysis.quality.remarks import remark_on
from analysis.session import events as log
from analysis.session.folder import Session
from analysis.web.charts import INK, PARTNER_COLOURS, PURPLE, Chart, Guide, Line, Points
from analysis.web.pages import page_templates

_TRACES_SHOWN = 6
_PAGE = page_templates("analysis.quality", ".").get_template("page.html", globals={"message": ""})


def quality_page(session: Session, *, live: bool = False) -> str:
    scored = session.all(log.Scored)
    rows = [event.row for event in scored]
    finish = "Finished" if session.finished else "Ended early"
    return _PAGE.render(
        served=live,
        header=session.header,
        state=finish if session.closed else "Not finished yet",
        played=len(rows),
        advice=advice(session),
        tiles={
            "Gaze excluded": sum(bool(row["gaze_exclusion"]) for row in rows),
            "Pupil excluded": sum(bool(row["pupil_exclusion"]) for row in rows),
            "Missed choices": sum(row["missed"] or 0 for row in rows),
            "Drift failures": sum(row["drift_failed"] or 0 for row in rows),
            "Dropped frames": sum(row["dropped_frames"] or 0 for row in rows),
            "Lost samples": sum(row["lost_samples"] or 0 for row in rows),
        },
        charts=_charts(session, scored),
        rows=rows[::-1],
        history=[(event.at[11:16], text) for event in reversed(session.events) if (text := _remark(event))],
    )


def waiting_page(message: str) -> str:
    return _PAGE.render(served=True, message=message)


def _charts(session: Session, scored: Sequence[log.Scored]) -> list[Chart]:
    rows, config = [event.row for event in scored], session.header.config
    protocol, trials = config["protocol"], (0, max(len(session.header.schedule), 5))

    def traces(points_of: Callable[[log.Scored], Points]) -> list[Line]:
        return [
            Line([(ms / 1000, value) for ms, value in points_of(event)], INK, faint=event is not scored[-1])
            for event in scored[-_TRACES_SHOWN:]
        ]

    def by_trial(column: str, among: Sequence[Row] = rows, scale: float = 1) -> Points:
        return [(row["trial"], scale * row[column]) for row in among if row[column] is not None]

    def by_partner(column: str) -> list[Line]:
        return [
            Line(
                by_trial(column, [row for row in rows if row["partner"] == partner]),
                colour,
                partner,
                "line_and_dots",
                1,
            )
            for partner, colour in zip(protocol["game"]["partners"], PARTNER_COLOURS, strict=True)
        ]

    offsets = [
        (row["trial"], math.hypot(row["drift_dx_px"], row["drift_dy_px"]))
        for row in rows
        if row["drift_attempts"]
    ]
    drift = [
        Line(offsets, INK, "offset", "line_and_dots", 1),
        Line(by_trial("drift_error_px"), PURPLE, "error after", "line_and_dots", 1),
    ]
    dropout = [
        Line(by_trial(f"{name}_dropout", scale=100), ink, name, "line_and_dots", 1)
        for name, ink in (("gaze", INK), ("pupil", PURPLE))
    ]
    gaze, pupil = traces(lambda event: event.gaze_trace), traces(lambda event: event.pupil_trace)
    max_error, max_dropout = protocol["drift"]["max_error_px"], config["scoring"]["samples"]["max_dropout"]
    return [
        Chart(
            "Gaze along the bar, last trials", "s from the bar's onset", gaze, (0, 2), (0, 1), [Guide(0.5)]
        ),
        Chart(
            "Pupil area change (%), last trials", "s from the feedback", pupil, (-1, 3), (-5, 5), [Guide(0)]
        ),
        Chart("Policy uncertainty H (bits)", "trial", by_partner("h_gaze"), trials, (0, 1)),
        Chart("Epistemic uncertainty EU", "trial", by_partner("eu_gaze"), trials, (0, 0.2)),
        Chart("Drift (px)", "trial", drift, trials, (0, 40), [Guide(max_error, "limit of the error")]),
        Chart("Dropout (%)", "trial", dropout, trials, (0, 100), [Guide(100 * max_dropout, "limit")]),
    ]


def _remark(event: log.Event) -> str:
    match event:
        case log.PartStarted():
            return f"Part {event.part} began, with gaze source {event.gaze_source}."
        case log.Noted():
            return f"Note: {event.text}"
        case log.Marked():
            return f"Marked {event.status}: {event.reason}"
        case log.Trouble():
            return event.text.strip().splitlines()[-1]
    return remark_on(event)
