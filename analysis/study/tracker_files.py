"""Scores tracker files that are given without their session folders."""

import functools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from analysis.common.documents import Document, merged
from analysis.errors import UserError, some
from analysis.eyelink.files import bare_name, read_file, read_recording
from analysis.eyelink.identity import Identity, file_notices, identify, require_scorable
from analysis.messages import CURRENCY_VARIABLE
from analysis.recording import Eye, Floats, Recording
from analysis.scoring.data_quality import drift_skip_ms, quality_cells
from analysis.scoring.participant import participant_row
from analysis.scoring.trial import ScoredTrial, TrialNotice, score_recordings
from analysis.settings import (
    Changes,
    Scoring,
    resolve_conditions,
    resolve_game,
    resolve_scoring,
    shipped_config,
)
from analysis.study.owning_sessions import NearbySessions
from analysis.study.scored_people import Omissions, Part, Person, Withdrawn, few_at_a_time
from analysis.study.session_edfs import part_of
from analysis.task.game import Game
from analysis.visual_angle import px_per_degree

ASC_ROUNDING = 0.06  # An ASC rounds gaze to 0.1 px, so its mean can differ from the EDF's by this much.

Item = TypeVar("Item")


@dataclass(frozen=True)
class _ScoredFile:
    path: Path
    identity: Identity
    status: str
    trials: list[ScoredTrial]
    trial_notices: list[TrialNotice]
    notices: list[str]
    samples: int
    mean_x: Floats
    game: Game

    @property
    def part(self) -> int:
        return self.identity.session.part if self.identity.session else 1

    def repeats(self, fuller: "_ScoredFile") -> bool:
        """Tell whether this is the same recording as `fuller`, in another format or cut short."""
        whole = max(len(self.mean_x) - (self.samples < fuller.samples), 0)
        ours, theirs = self.mean_x[:whole], fuller.mean_x[:whole]
        return (
            fuller.identity.signature.startswith(self.identity.signature)
            and len(ours) == len(theirs)
            and np.allclose(ours, theirs, rtol=0, atol=ASC_ROUNDING)
        )


_Session = tuple[_ScoredFile, ...]


def score_files(
    paths: Sequence[Path], omissions: Omissions, *, changes: Changes, include_pilots: bool
) -> tuple[list[Person], Scoring]:
    """Score ASC and EDF files, and return the people with the settings that were used.

    Copies of one recording count once, and a resumed session's parts are joined. Nothing else is ever merged.
    """
    keys, source = changes
    scoring = resolve_scoring(keys, source=source)
    resolve_game(keys, source=source)
    settings = merged(shipped_config(), keys)
    rig = settings["rig"]
    screen = rig["screen"] if isinstance(rig, Mapping) else rig
    px_per_degree(screen, source=source)  # A wrong value is named once, and not for every file.
    skip_ms = drift_skip_ms(keys, source=source)
    score = functools.partial(
        _score_file,
        nearby=NearbySessions(paths),
        screen=screen,
        changes=changes,
        scoring=scoring,
        skip_ms=skip_ms,
    )
    results = few_at_a_time(score, paths, label="Scoring")
    omissions.people_among([result for result in results if isinstance(result, UserError)])
    files = _without_copies([one for one in results if isinstance(one, _ScoredFile)], omissions.notices)

    sessions = [
        tuple(sorted(parts, key=lambda file: file.part))
        for parts in _grouped(files, lambda file: (file.identity.session or (file.path,))[0])
    ]
    kinds = {index: (_name(session), session[0].identity.kind) for index, session in enumerate(sessions)}
    sessions = [sessions[index] for index in (kinds if include_pilots else omissions.without_pilots(kinds))]
    chosen = []
    for namesakes in _grouped(sorted(sessions, key=_name), _name):
        if fault := _ambiguity(namesakes):
            names = some([str(file.path) for session in namesakes for file in session])
            omissions.add_unreadable(f"{names} are left out: {fault}. Move away those that should not count.")
        else:
            chosen += namesakes
    join = functools.partial(_person, settings=settings, scoring=scoring)
    withdrawn = {result for result in results if isinstance(result, str)}
    people = [*few_at_a_time(join, chosen, label="Joining"), *map(Withdrawn, withdrawn)]
    return omissions.people_among(people), scoring


def _score_file(
    path: Path,
    *,
    nearby: NearbySessions,
    screen: Document,
    changes: Changes,
    scoring: Scoring,
    skip_ms: float,
) -> _ScoredFile | UserError | str:
    """Score one file. If its participant has withdrawn, return only the code that their visits share."""
    try:
        if (owner := nearby.session_holding(path)) and owner.status == "withdrawn":
            return owner.person_id or owner.session_id
        file = read_file(path)
        identity = identify(file)
        if identity.session and (own := nearby.session_with(identity.session.session_id)):
            owner = own  # A file that has strayed into another's folder is still its own session's.
            identity = replace(identity, participant=own.participant)
        if (
            not owner
            and (first_id := identity.assignment.first_session_id)
            and (first := nearby.session_with(first_id))
        ):
            # This visit's folder is not here, but the first visit's withdrawal or new ID holds for it too.
            owner = first if first.status == "withdrawn" else None
            identity = replace(identity, participant=first.participant)
        if owner and owner.status == "withdrawn":
            return owner.person_id or identity.person_id or owner.session_id
        game, game_notices = _game_of(identity, changes)
        require_scorable(file, identity)
        recording = _on_screen(file.recording(scoring.samples.eye), identity, screen)
        trials, trial_notices = _score([recording], [path], game, scoring, skip_ms)
    except UserError as error:
        return UserError(str(error))  # Without its traceback, which would keep the file's samples in memory.
    except OSError as error:
        return UserError(f"{path} cannot be read: {error.strerror or error}. Check that you may open it.")
    return _ScoredFile(
        path,
        replace(identity, attempts=[]),
        owner.status if owner else "included",
        trials,
        trial_notices,
        file_notices(file, identity) + game_notices,
        sum(map(len, recording.blocks)),
        np.array([np.nansum(block.x) / max(np.isfinite(block.x).sum(), 1) for block in recording.blocks]),
        game,
    )


def _game_of(identity: Identity, changes: Changes) -> tuple[Game, list[str]]:
    """The game of the file's condition, and a notice if the config lacks it. The stakes are the file's own."""
    keys, source = changes
    if not (name := identity.assignment.condition):
        return resolve_game(keys, source=source), []
    own = resolve_conditions(keys, source=source).get(name)
    layers = [{"protocol": {"game": game}} for game in (own.model_dump() if own else {}, identity.stakes)]
    notice = (
        f"the condition {name} is not in {source}, so only its stakes are known. "
        "Before fitting models, give the study's config.yaml with --config"
    )
    return resolve_game(keys, *layers, source=source), [notice] if own is None else []


def _on_screen(recording: Recording, identity: Identity, screen: Document) -> Recording:
    return replace(recording, px_per_degree=px_per_degree(screen, _pixels(identity)))


def _pixels(identity: Identity) -> dict[str, int]:
    """The file knows the screen's pixels; only the config knows its size and distance."""
    return dict(zip(("width_px", "height_px"), identity.screen_px or (), strict=False))


def _score(
    recordings: Iterable[Recording], paths: Sequence[Path], game: Game, scoring: Scoring, skip_ms: float
) -> tuple[list[ScoredTrial], list[TrialNotice]]:
    try:
        return score_recordings(recordings, game=game, settings=scoring, skip_ms=skip_ms)
    except UserError as error:
        raise UserError(f"{some(paths)}: {error}") from None


def _without_copies(files: list[_ScoredFile], notices: list[str]) -> list[_ScoredFile]:
    """Keep the fullest copy of each recording. If an EDF and an ASC are equally full, keep the EDF."""
    files.sort(
        key=lambda file: (-len(file.identity.signature), -file.samples, file.path.suffix.lower() != ".edf")
    )
    kept, copies = [], []
    for candidates in _grouped(files, lambda file: file.identity.signature[:4]):
        distinct: list[_ScoredFile] = []
        for file in candidates:
            if original := next(filter(file.repeats, distinct), None):
                copies.append(f"{file.path.name} repeats {original.path.name}")
            else:
                distinct.append(file)
        kept += distinct
    if copies:
        notices.append(f"Counted once: {some(copies)}.")
    return kept


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _name(session: _Session) -> str:
    return next(filter(None, (file.identity.participant for file in session)), bare_name(session[0].path))


def _ambiguity(namesakes: Sequence[_Session]) -> str | None:
    leading = [_leading(session).identity for session in namesakes]
    is_one_person = len({one.person_id for one in leading}) == 1
    if not is_one_person or len({one.assignment.visit for one in leading}) < len(leading):
        return f"they are different sessions of one participant, {_name(namesakes[0])}"
    for session in namesakes:
        if len({file.identity.participant for file in session} - {None}) > 1:
            return "they name one session but different participants"
        if len({file.part for file in session}) < len(session):
            return "two of them claim to be the same part of one session, but they differ"
    return None


def _leading(session: _Session) -> _ScoredFile:
    """The part that speaks for the session. One with no trial does not give the condition or the visit."""
    return next((file for file in session if file.trials), session[0])


def _person(session: _Session, *, settings: Document, scoring: Scoring) -> Person | UserError:
    first, paths, name, eye = (
        _leading(session),
        [file.path for file in session],
        _name(session),
        scoring.samples.eye,
    )
    trials, trial_notices, game = first.trials, first.trial_notices, first.game
    sent = (attempt.variables.get(CURRENCY_VARIABLE) for attempt in first.identity.attempts)
    currency = next(filter(None, sent), settings["protocol"]["currency"])
    settings = merged(settings, {"protocol": {"game": game.model_dump(mode="json"), "currency": currency}})
    if len(session) > 1:
        screen = settings["rig"]["screen"]
        parts = (_on_screen(read_recording(file.path, eye=eye), file.identity, screen) for file in session)
        try:
            trials, trial_notices = _score(parts, paths, game, scoring, drift_skip_ms(settings))
        except UserError as error:
            return error
    notices: list[TrialNotice | str] = [*(one for file in session for one in file.notices), *trial_notices]
    if not trials:
        reason = "; ".join(map(str, notices)) or "the session ended before its first trial"
        return UserError(f"{some(paths)} has no trial that reached its baseline: {reason}.")
    for trial in trials:
        trial.row["participant"] = name

    mark, numbers = first.identity.session, {trial.row["trial"] for trial in trials}
    scheduled = mark.scheduled_trials if mark else game.rounds * len(game.partners)
    absent = [number for number in range(1, scheduled + 1) if number not in numbers]
    if skipped := [number for number in absent if number < max(numbers)]:
        notices.append(f"the files have no row for trial {some(skipped)}; is a part of the session missing?")
    facts = {
        "participant": name,
        **first.identity.assignment.columns,
        "session_kind": first.identity.kind,
        "finished": int(not absent),
        "operator_excluded": any(file.status == "excluded" for file in session),
    } | quality_cells([trial.quality for trial in trials])
    row = participant_row(facts, [trial.row for trial in trials], game=game, settings=scoring.participants)
    read_parts, session_id = (
        functools.partial(_read_parts, session, eye, settings),
        mark.session_id if mark else "",
    )
    return Person(
        row,
        trials,
        notices,
        None,
        settings,
        read_parts,
        files=paths,
        session_id=session_id,
        person_id=first.identity.person_id or "",
    )


def _read_parts(session: _Session, eye: Eye, settings: Document) -> list[Part]:
    screen = settings["rig"]["screen"]
    return [part_of(read_file(file.path), eye, screen | _pixels(file.identity)) for file in session]
