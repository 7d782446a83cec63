"""What a person's visits share in the tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.scoring.participant import anxiety_group
from analysis.settings import ParticipantSettings
from analysis.study.scored_people import Person
from analysis.task.assignment import visit_label


def as_whole_people(visits: Sequence[Person], settings: ParticipantSettings) -> list[Person]:
    """Put each person's visits together and in order, and give them all one anxiety group and one doubt.

    The group follows from the earliest score on each scale. Every visit keeps its own questionnaire scores.
    A later visit that alone is marked excluded may have been someone else's, so nothing is taken from it.
    """
    people: dict[str, list[Person]] = {}
    for visit in visits:
        people.setdefault(visit.row["participant"], []).append(visit)
    result = []
    for own in people.values():
        own.sort(key=lambda visit: visit.row["visit"])
        sure = own if _is_marked(own[0]) else [visit for visit in own if not _is_marked(visit)]
        shared = {
            "anxiety_group": anxiety_group(_earliest(sure, "gad7"), _earliest(sure, "stai_trait"), settings),
            "doubted_partners": _earliest(sure, "doubted_partners"),
        }
        result += [replace(visit, row=visit.row | shared) for visit in own]
    return result


def _is_marked(visit: Person) -> bool:
    return "operator" in (visit.row["exclusion_reason"] or "").split("+")


def _earliest(visits: Sequence[Person], column: str) -> Any:
    return next((value for visit in visits if (value := visit.row.get(column)) is not None), None)


def visit_labels(table: pd.DataFrame) -> list[str]:
    """Name the visit of each row of a table that has `participant` and `visit`, as `Person.label` does."""
    return list(map(visit_label, table["participant"].tolist(), table["visit"].tolist()))


def by_label(table: pd.DataFrame) -> pd.DataFrame:
    """Index a table that has a row for each visit by its label, which for a first visit is the participant's ID."""
    return table.assign(participant=pd.array(visit_labels(table), "str")).set_index("participant")
