"""Deals conditions and sides in balanced, seeded blocks.

Nothing is kept but the sessions themselves. Each stores its place, so the study's folder always says what is next.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from analysis.errors import UserError
from analysis.session.finding import find_sessions
from analysis.session.folder import open_session
from analysis.session.header import Kind
from analysis.session.visits import by_person, holds_place
from analysis.task.assignment import Assignment, Cell, Place
from experiment.design.loading import Design
from experiment.terminal import warn


class Dealt(NamedTuple):
    """One person's cell. If they do not hold their place, it is dealt again."""

    assignment: Assignment
    holds_place: bool = True


def next_assignments(study: Path, kind: Kind, design: Design) -> Iterator[Assignment]:
    """Yield the assignment of each new person in turn. Every kind of session is dealt by itself."""
    cells, seed = list(design.variants), [design.config.lab.dealing_seed, *kind.encode()]
    earlier = _dealt_so_far(study, kind) if len(cells) > 1 else []
    while True:
        earlier.append(Dealt(deal(cells, earlier, seed)))
        yield earlier[-1].assignment


def deal(cells: Sequence[Cell], earlier: Sequence[Dealt], seed: Sequence[int]) -> Assignment:
    """Give the next place of the current block, or else the first of a new one."""
    if len(cells) == 1:
        return Assignment(**cells[0]._asdict())
    places = [one.assignment.place for one in earlier if one.assignment.place]
    last = max(places, key=lambda place: (place.block, place.position), default=None)
    if last and last.position + 1 < len(last.order) and set(last.order) == set(cells):
        place = last.model_copy(update={"position": last.position + 1})
    else:
        # One of each cell, and as many more as bring every cell level with the fullest.
        held = Counter(one.assignment.cell for one in earlier if one.holds_place)
        level, number = max(held[cell] for cell in cells) + 1, last.block + 1 if last else 1
        block = [cell for cell in sorted(cells) for _ in range(level - held[cell])]
        shuffled = np.random.default_rng([*seed, number]).permutation(len(block))
        place = Place(block=number, position=0, order=tuple(block[index] for index in shuffled))
    return Assignment(**place.order[place.position]._asdict(), place=place)


def _dealt_so_far(study: Path, kind: Kind) -> list[Dealt]:
    found, sessions = find_sessions(study), []
    for folder in found.folders:
        try:
            sessions.append(open_session(folder, found.copies[folder]))
        except (UserError, OSError) as error:
            warn(f"Note: {folder.name} is not counted when conditions are dealt. {error}")
    return [
        Dealt(visits[0].header.assignment, holds_place(visits))
        for visits in by_person(session for session in sessions if session.header.kind == kind)
    ]
