"""Finds the people under a path, by the export's own rules, so that they can be read one at a time."""

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from analysis.errors import UserError
from analysis.scoring.measure import Measure
from analysis.session.finding import Found, session_id_of, visit_of
from analysis.session.folder import has_declined, open_session
from analysis.session.withdrawals import traces_above
from analysis.settings import Changes, Scoring
from analysis.study import require_inputs
from analysis.study.owning_sessions import NearbySessions
from analysis.study.rescoring import choose_sessions, score_session
from analysis.study.scored_people import Omissions, Person, Withdrawn
from analysis.study.tracker_files import score_files


class Identity(NamedTuple):
    label: str
    kind: str


class Declined:
    """Stands for someone who said no on the consent page after their session was found."""


NotShown = Withdrawn | Declined | UserError


@dataclass(frozen=True)
class Source:
    """One visit of one person: a session's folder, or tracker files.

    Attributes:
        key: Its name in the address of a page.
        person_id: What all of the person's visits share.
        session: The session's folder. Tracker files have one only if it lies nearby.
        stamp: Gives a value that changes whenever the data do, or a withdrawal is recorded.
        identify: Says who it is, or why they are not shown. It is quicker than `score`.
    """

    key: str
    person_id: str
    session: Path | None
    stamp: Callable[[], Hashable]
    identify: Callable[[], Identity | NotShown]
    score: Callable[[], Person | NotShown]


class Sources(NamedTuple):
    people: list[Source]
    scoring: Scoring
    omitted: Omissions


def find_sources(path: Path, changes: Changes, *, include_pilots: bool) -> Sources:
    """Sessions are not read yet. Tracker files all are, since only their contents say whose they are."""
    omitted, (sessions, files) = Omissions(), require_inputs(path)
    if not sessions:
        nearby = NearbySessions(files)
        people, scoring = score_files(files, omitted, changes=changes, include_pilots=include_pilots)
        return Sources([_file_source(person, path, nearby, changes) for person in people], scoring, omitted)
    found, chosen, scoring = choose_sessions(path, omitted, changes=changes, include_pilots=include_pilots)
    return Sources([_session_source(folder, found, scoring) for folder in chosen], scoring, omitted)


def file_stamps(files: Iterable[Path]) -> Hashable:
    stamps = []
    for file in files:
        with contextlib.suppress(OSError):
            status = file.stat()
            stamps.append((str(file), status.st_size, status.st_mtime_ns))
    return hash(frozenset(stamps))


def identity_of(person: Person) -> Identity:
    return Identity(person.label, person.row["session_kind"] or "")


def _stamp(ids: Iterable[str], folders: Sequence[Path], files: Sequence[Path]) -> Hashable:
    place = (*files, *folders)[0]
    records = (trace.path for one in set(ids) for trace in traces_above(place, one))
    return file_stamps([*files, *(file for folder in folders for file in folder.glob("*")), *records])


def _key(place: Path, path: Path) -> str:
    return place.resolve().name if place == path else place.relative_to(path).as_posix()


def _session_source(folder: Path, found: Found, scoring: Scoring) -> Source:
    def identify() -> Identity | NotShown:
        try:
            session = open_session(folder, found.copies[folder])
        except (UserError, OSError) as error:
            return UserError(str(error))
        if session.status == "withdrawn":
            return Withdrawn(person_id)
        return Declined() if session.declined else Identity(session.header.label, session.header.kind)

    def score() -> Person | NotShown:
        result = score_session(folder, found=found, scoring=scoring, from_edf=False)
        with contextlib.suppress(UserError, OSError):
            if isinstance(result, Person) and not result.trials and has_declined(folder):
                return Declined()
        return result

    session_id, folders = session_id_of(folder), [folder, *found.copies[folder]]
    person_id = visit_of(folder)[0] or session_id
    stamp = functools.partial(_stamp, (session_id, person_id), folders, ())
    return Source(_key(folder, found.path), person_id, folder, stamp, identify, score)


def _file_source(person: Person, path: Path, nearby: NearbySessions, changes: Changes) -> Source:
    """The files are read again only if they, or the session that they belong to, have changed."""
    files, ids, key = person.files, (person.session_id, person.person_id), _key(person.files[0], path)
    own, first_visit = (nearby.folders_of(files[0], one) for one in ids)
    stamp, withdrawn = (
        functools.partial(_stamp, ids, [*own, *first_visit], files),
        Withdrawn(person.person_id or key),
    )
    # Someone may have withdrawn while the other files were being read, so that is asked after the stamp.
    latest: dict[Hashable, Person | Withdrawn | UserError] = {
        stamp(): withdrawn
        if any(nearby.has_withdrawn(files[0], one) for one in set(ids))
        else _without_traces(person)
    }

    def score() -> Person | Withdrawn | UserError:
        if (result := latest.get(now := stamp())) is None:
            people, _ = score_files(files, omitted := Omissions(), changes=changes, include_pilots=True)
            lost = withdrawn if omitted.counts["withdrawn"] else UserError(" ".join(omitted.problems))
            latest.clear()
            result = latest[now] = _without_traces(people[0]) if people else lost
        return result

    def identify() -> Identity | Withdrawn | UserError:
        return identity_of(found) if isinstance(found := score(), Person) else found

    return Source(key, withdrawn.person_id, next(iter(own), None), stamp, identify, score)


def _without_traces(person: Person) -> Person:
    nothing = Measure({})
    return replace(person, trials=[replace(trial, gaze=nothing, pupil=nothing) for trial in person.trials])
