"""What holds for a person across their visits."""

from collections.abc import Iterable, Mapping
from typing import Any

from analysis.session.events import Ended, StepDone
from analysis.session.folder import Session

# The steps in the log that say that the debrief was shown, or was given some other way.
DEBRIEF, DEBRIEF_ELSEWHERE = "debrief", "debrief_elsewhere"


def by_person(sessions: Iterable[Session]) -> list[list[Session]]:
    """Group sessions by person, with each person's visits in order."""
    people: dict[str, list[Session]] = {}
    for session in sorted(sessions, key=lambda session: session.header.assignment.visit):
        people.setdefault(session.header.person_id, []).append(session)
    return list(people.values())


def is_debriefed(visits: Iterable[Session]) -> bool:
    return any(done.step in (DEBRIEF, DEBRIEF_ELSEWHERE) for visit in visits for done in visit.all(StepDone))


def has_left(visit: Session) -> bool:
    """Whether the visit was ended early, which makes it the person's last."""
    return any(ended.stage == "early" for ended in visit.all(Ended))


def holds_place(visits: Iterable[Session]) -> bool:
    """Whether a person counts towards their cell: they consented, and not every visit is excluded or withdrawn."""
    return any(visit.status == "included" and not visit.declined for visit in visits)


def planned_visits(config: Mapping[str, Any]) -> int:
    """How many visits a session's stored config plans."""
    return int(config.get("protocol", {}).get("visits", 1))
