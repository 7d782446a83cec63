"""Tells a study's planned conditions from a change of protocol."""

from collections.abc import Sequence

from analysis.study.scored_people import Person


def rival_protocols(people: Sequence[Person]) -> dict[str, list[Person]]:
    """Give people who should have had one protocol but did not, by protocol and with the commonest first.

    Conditions and sides are meant to differ, so only sessions with the same ones are compared. If some sessions
    have a condition and others have none, the design itself was changed. The result is empty if all is well.
    """
    is_mixed = len({person.row["condition"] is None for person in people}) > 1
    cells: dict[object, dict[str, list[Person]]] = {}
    for person in people:
        cell = None if is_mixed else (person.row["condition"], person.row["high_stake_side"])
        cells.setdefault(cell, {}).setdefault(person.row.get("protocol", ""), []).append(person)
    rivals = next((protocols for protocols in cells.values() if len(protocols) > 1), {})
    return dict(sorted(rivals.items(), key=lambda item: -len(item[1])))
