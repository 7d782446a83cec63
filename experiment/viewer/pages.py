"""The viewer's pages: the study, a participant and a trial."""

import itertools
import math
from dataclasses import replace
from typing import Any

from analysis.errors import UserError
from analysis.scoring.reasons import reason_words
from analysis.web.charts import PARTNER_COLOURS, Chart, Guide, Line
from analysis.web.pages import page_templates
from experiment.viewer.lists import (
    UNUSUAL_IN_A_SESSION,
    UNUSUAL_IN_A_STUDY,
    Place,
    listed,
    people_beside,
    trials_beside,
)
from experiment.viewer.replay import Replays
from experiment.viewer.roster import Roster
from experiment.viewer.sentences import accounts, what_happened
from experiment.viewer.stage import stage_json, stage_scenes
from experiment.viewer.timelines import timelines

ROWS_ON_A_PAGE = 500
_TEMPLATES = page_templates("experiment.viewer", "templates")
_TEMPLATES.globals |= {"served": True, "reason_words": reason_words}


def page_at(roster: Roster, place: Place, *, is_check: bool = False) -> str:
    """`is_check` is set when an open page asks whether it has changed, and the user is not waiting."""
    if not is_check:
        roster.note_request()
    with roster.lock:
        try:
            if is_check or not place.trial or not roster.entries:  # It would slow the step to the next trial.
                roster.look_again()
            if not place.session and len(roster.entries) == 1:
                place = replace(place, session=next(iter(roster.entries)))
            if not place.session:
                return _study(roster, place)
            if not (person := roster.open(place.session)):
                return _message(
                    roster,
                    "This participant is not shown. They may have withdrawn, been given "
                    "another ID, or have files that cannot be read.",
                )
            if not place.trial:
                return _participant(roster, person, place)
            if place.trial not in person.rows:
                return _message(roster, f"This participant has no trial {place.trial}.")
            return _trial(roster, person, place)
        except (UserError, OSError) as error:
            # An error about the whole study can name someone who has withdrawn.
            cause = str(error) if roster.entries else "Run `trustgaze export` on it to see why."
            return _message(roster, f"The data cannot be read now. {cause}")


def _render(name: str, roster: Roster, **values: Any) -> str:
    # The folder or file of a single participant is named after them.
    study = roster.path.resolve().name if len(roster.entries) > 1 else ""
    return _TEMPLATES.get_template(f"{name}.html").render(study=study, **values)


def _message(roster: Roster, text: str) -> str:
    return _render("message", roster, text=text)


def _study(roster: Roster, place: Place) -> str:
    people = roster.shown()
    rows = listed(people, place.show, most_unusual=UNUSUAL_IN_A_STUDY) if place.show else people
    pages = max(math.ceil(len(rows) / ROWS_ON_A_PAGE), 1)
    place = replace(place, page=min(place.page, pages))
    return _render(
        "study",
        roster,
        place=place,
        pages=pages,
        people=people,
        summaries=[entry.summary for entry in people if entry.summary],
        rows=rows[(place.page - 1) * ROWS_ON_A_PAGE :][:ROWS_ON_A_PAGE],
        pending=sum(entry.is_pending for entry in roster.entries.values()),
        total=len(roster.entries),
        left_out=roster.left_out(),
    )


def _participant(roster: Roster, person: Replays, place: Place) -> str:
    entry = roster.entries[place.session]
    return _render(
        "participant",
        roster,
        place=place,
        entry=entry,
        person=person,
        people=people_beside(roster, place),
        charts=_session_charts(person),
        rows=listed([entry], place.show, most_unusual=UNUSUAL_IN_A_SESSION),
    )


def _trial(roster: Roster, person: Replays, place: Place) -> str:
    entry, replay = roster.entries[place.session], person.replay(place.trial)
    if not (trials := trials_beside(roster, place)):
        place = replace(place, show="", of="")
        trials = trials_beside(roster, place)
    span = replay and replay.span(whole=bool(place.span))
    return _render(
        "trial",
        roster,
        place=place,
        entry=entry,
        line=next(one.line for one in listed([entry], "", most_unusual=0) if one.line.trial == place.trial),
        trials=trials,
        people=people_beside(roster, place),
        happened=what_happened(person, place.trial),
        accounts=accounts(person, place.trial, replay),
        replay=replay,
        stage=replay and span and stage_json(replay, span),
        scenes=replay and span and stage_scenes(replay, span),
        charts=timelines(replay, span, person.scoring) if replay and span else [],
    )


def _session_charts(person: Replays) -> list[Chart]:
    rows, seats = person.rows.values(), list(person.game.partners)
    played = {row["partner"] or "" for row in rows}
    colours = dict(zip([*seats, *sorted(played - set(seats))], itertools.cycle(PARTNER_COLOURS)))

    def chart(title: str, column: str, y_span: tuple[float, float], *guides: Guide) -> Chart:
        lines = [
            Line(points, colour, partner, "dots", 1)
            for partner, colour in colours.items()
            if (points := [(row["trial"], row[column]) for row in rows if (row["partner"] or "") == partner])
        ]
        return Chart(title, "trial", lines, (0, max([5, *person.rows])), y_span, guides)

    return [
        chart("H (bits)", "h_gaze", (0, 1)),
        chart("EU (bar widths)", "eu_gaze", (0, 0.2)),
        chart("Pupil (%)", "pupil_area_change_pct", (-5, 5), Guide(0)),
    ]
