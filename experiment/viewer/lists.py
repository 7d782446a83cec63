"""The viewer's addresses, and the lists of trials that a user can walk through."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple
from urllib.parse import urlencode

from experiment.viewer.roster import Entry, Roster
from experiment.viewer.summary import TrialLine

UNUSUAL_IN_A_STUDY, UNUSUAL_IN_A_SESSION = 50, 10


@dataclass(frozen=True)
class Place:
    """A page of the viewer.

    `show` is "excluded", "unusual" or empty. `of` is "study" if a trial was reached from a list of the whole
    study, and `span` is "whole" if the replay is to begin before the choice.
    """

    session: str = ""
    trial: int = 0
    show: str = ""
    of: str = ""
    span: str = ""
    page: int = 1

    @classmethod
    def of_query(cls, query: dict[str, str]) -> "Place":
        def number(name: str) -> int:
            text = query.get(name, "")
            return int(text) if text.isdecimal() and len(text) < 10 else 0

        show = query["show"] if query.get("show") in ("excluded", "unusual") else ""
        of = "study" if show and query.get("of") == "study" else ""
        span = "whole" if query.get("span") == "whole" else ""
        return cls(query.get("session", ""), number("trial"), show, of, span, max(number("page"), 1))

    def url(self, **changes: Any) -> str:
        place = replace(replace(self, page=1), **changes)
        query = {
            one.name: value for one in fields(place) if (value := getattr(place, one.name)) != one.default
        }
        return f"/?{urlencode(query)}" if query else "/"


class Listed(NamedTuple):
    entry: Entry
    line: TrialLine


def listed(entries: Iterable[Entry], show: str, *, most_unusual: int) -> list[Listed]:
    """The trials of those who have been scored so far. Unusual ones come with the most unusual first."""
    trials = (Listed(entry, line) for entry in entries if entry.summary for line in entry.summary.lines)
    if show == "unusual":
        odd = (one for one in trials if one.line.oddity)
        return heapq.nlargest(
            most_unusual, odd, key=lambda one: abs(one.line.oddity.z) if one.line.oddity else 0
        )
    return [one for one in trials if not show or one.line.gaze_exclusion or one.line.pupil_exclusion]


class Neighbours(NamedTuple):
    """The addresses on either side of a page, which are empty at the ends, and its place counting from 1."""

    previous: str
    next: str
    position: int
    total: int


def trials_beside(roster: Roster, place: Place) -> Neighbours | None:
    """None if the trial is not in the list that `place` names."""
    entries = roster.entries.values() if place.of else [roster.entries[place.session]]
    trials = listed(
        entries, place.show, most_unusual=UNUSUAL_IN_A_STUDY if place.of else UNUSUAL_IN_A_SESSION
    )
    keys = [(entry.source.key, line.trial) for entry, line in trials]
    if (place.session, place.trial) not in keys:
        return None
    index = keys.index((place.session, place.trial))

    def first_shown(among: list[Listed]) -> str:
        shown = (one for one in among if roster.may_show(one.entry))
        return next((place.url(session=entry.source.key, trial=line.trial) for entry, line in shown), "")

    return Neighbours(
        first_shown(trials[:index][::-1]), first_shown(trials[index + 1 :]), index + 1, len(trials)
    )


def people_beside(roster: Roster, place: Place) -> tuple[str, str]:
    """The same page for the person before and the person after."""
    entries = list(roster.entries.values())
    index = list(roster.entries).index(place.session)
    changes = {"show": "", "of": ""} if place.trial else {}

    def first_shown(among: list[Entry]) -> str:
        return next(
            (place.url(session=one.source.key, **changes) for one in among if roster.may_show(one)), ""
        )

    return first_shown(entries[:index][::-1]), first_shown(entries[index + 1 :])
