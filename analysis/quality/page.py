"""A session's quality page: live in the monitor, and saved with the session."""

from collections.abc import Sequence
from dataclasses import dataclass

from analysis.common.money import money_of
from analysis.quality.advice import Advice
from analysis.quality.charts import session_charts
from analysis.quality.record_advice import record_advice
from analysis.quality.remarks import history_line
from analysis.quality.task_advice import task_advice
from analysis.scoring.reasons import reason_words
from analysis.session import events as log
from analysis.session.folder import Session
from analysis.session.presence import Presence
from analysis.web.pages import page_templates

_PAGE = page_templates("analysis.quality", ".").get_template(
    "page.html", globals={"reason_words": reason_words}
)


@dataclass(frozen=True)
class GazePicture:
    """One trial's prediction: its screen as SVG elements, and each unbroken stretch of corrected gaze in px."""

    trial: int
    exclusion: str | None
    width_px: int
    height_px: int
    screen_svg: str
    stretches: Sequence[Sequence[tuple[int, int]]]


@dataclass(frozen=True)
class Live:
    """What only the monitor knows. `task` is None if nothing is running the session."""

    task: Presence | None = None
    silent_minutes: int = 0
    picture: GazePicture | None = None
    advice: Sequence[Advice] = ()


def quality_page(session: Session, live: Live | None = None) -> str:
    """The monitor's page, or without `live` the page that is saved as one file."""
    now, rows = live or Live(), [event.row for event in session.all(log.Scored)]
    advice = [
        *task_advice(session, now.task, now.silent_minutes),
        *record_advice(session, is_running=now.task is not None),
        *now.advice,
    ]
    money = money_of(session.header.config).in_english
    finish = "Finished" if session.finished else "Ended early"
    return _PAGE.render(
        served=live is not None,
        header=session.header,
        money=money,
        state=finish if session.closed else "Running" if now.task else "Stopped",
        # An outcome is logged in the middle of its trial, which is no time to make the browser draw.
        played=rows[-1]["trial"] if rows else 0,
        advice=sorted(advice, key=lambda one: one.rank),
        shows_data=session.status != "withdrawn" or session.doubt is not None,
        tiles={
            "Gaze excluded": sum(bool(row["gaze_exclusion"]) for row in rows),
            "Pupil excluded": sum(bool(row["pupil_exclusion"]) for row in rows),
            "Missed choices": sum(row["missed"] or 0 for row in rows),
            "Drift failures": sum(bool(attempt.failure) for attempt in session.all(log.DriftAttempt)),
            "Dropped frames": sum(row["dropped_frames"] or 0 for row in rows),
            "Lost samples": sum(row["lost_samples"] or 0 for row in rows),
        },
        picture=now.picture,
        charts=session_charts(session),
        rows=rows[::-1],
        history=[
            (event.at[11:16], text)
            for event in reversed(session.events)
            if (text := history_line(event, money))
        ],
    )


def page_without_session(advice: Advice) -> str:
    """The monitor's page while it has no session to show."""
    return _PAGE.render(served=True, header=None, advice=[advice])
