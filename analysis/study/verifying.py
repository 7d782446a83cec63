"""Scores what is intact of a session, and finds every fault in its files."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from analysis.common.column import Row
from analysis.common.study_layout import LOG_NAME
from analysis.errors import UserError, some
from analysis.messages import TRIAL_START
from analysis.recording import Recording
from analysis.scoring.columns import BEHAVIOUR_COLUMNS, SCORED_COLUMNS
from analysis.scoring.data_quality import drift_skip_ms
from analysis.scoring.measure import Measure
from analysis.scoring.trial import ScoredTrial, TrialNotice, score_recordings
from analysis.session import events as log
from analysis.session.faults import Fault, UnreadableSession
from analysis.session.folder import Session, open_session
from analysis.settings import Scoring, resolve_game, resolve_scoring

_BEHAVIOUR = [column.name for column in BEHAVIOUR_COLUMNS if column.name != "participant"]
# What version 0.1.0 logged and can be computed again. A name's `_paper` column is used where it has one.
_MEASURES = (
    "predicted_return",
    "h_gaze",
    "eu_gaze",
    "pupil_area_change_pct",
    "gaze_dropout",
    "pupil_dropout",
)


@dataclass(frozen=True)
class Verified:
    """What is intact of a session, and the faults that were found in it.

    Any questionnaire result that the logged answers contradict has been removed from `session`.
    The trials in `choices_only` have lost their gaze and pupil, and those in `lost` have no row at all.
    """

    session: Session
    recordings: list[Recording]
    trials: list[ScoredTrial]
    notices: list[TrialNotice]
    faults: list[Fault]
    choices_only: list[int]
    lost: list[int]

    @property
    def problems(self) -> list[str]:
        if not self.faults:
            return []
        losses = {"Left out": self.lost, "Kept without gaze and pupil": self.choices_only}
        cost = " ".join(
            f"{words}: trial {some(numbers, most=20)}." for words, numbers in losses.items() if numbers
        )
        if kinds := sorted({place.was or "unknown" for place in self.session.damage}):
            cost += f" The kinds of event that were lost: {some(kinds)}."
        whole = f"{len(self.trials) - len(self.choices_only)} trial(s) are intact"
        return [
            f"{self.session.header.label}: {' '.join(map(str, self.faults))} {whole}. {cost.strip()}".strip()
        ]


def verify(session: Session, settings: Scoring) -> Verified:
    """Score the session under `settings`. Data with no checksum are compared with the scores logged in the lab."""
    parts = list(session.intact_samples())
    recordings = [part.recording for part in parts]
    faults = [*session.log_faults, *(fault for part in parts for fault in part.faults)]
    trials, notices = _score(session, recordings, settings)
    logged = {event.row.get("trial"): event.row for event in session.all(log.Scored)}
    spoiled = {number for part in parts for number in part.lost_trials}
    contradicted: set[int] = set()
    played = range(1, min(session.trials_played, len(session.header.schedule)) + 1)
    if session.unsealed:
        own = resolve_scoring(session.header.config)
        as_in_the_lab = trials if own == settings else _score(session, recordings, own)[0]
        other_measures, contradicted = _unlike_the_log(session, as_in_the_lab)
        contradicted |= trials.keys() - set(played)
        spoiled |= other_measures
        summary = session.folder / "scores.csv"
        is_open = not faults and not session.closed
        if is_open and summary.is_file() and len(summary.read_bytes().splitlines()) - 1 > len(played):
            faults.append(Fault(session.folder / LOG_NAME, "ends_early", detail=summary.name))

    kept, choices_only, lost = [], [], []
    for number in sorted({*played, *trials}):
        if number in trials and number not in spoiled | contradicted:
            kept.append(trials[number])
        elif number not in contradicted and (number in trials or number in logged):
            kept.append(_without_measures(logged.get(number) or trials[number].row))
            choices_only.append(number)
        else:
            lost.append(number)
    for trial in kept:
        trial.row["participant"] = session.header.participant
    if (affected := sorted(choices_only + lost)) and not faults:
        faults.append(Fault(session.folder, "disagrees", detail=f"trial {some(affected)}"))
    notices = [notice for notice in notices if notice.trial not in affected]
    if names := list(_contradicted_questionnaires(session)):
        faults.append(Fault(session.folder, "disagrees", detail=f"the answers to {some(names)} (left out)"))
        doubted = [done for done in session.all(log.QuestionnaireDone) if done.questionnaire in names]
        session = replace(session, events=[event for event in session.events if event not in doubted])
    return Verified(session, recordings, kept, notices, faults, choices_only, lost)


def faults_in(folder: Path) -> list[Fault]:
    """List every fault that can be found in a session's folder, in its EDFs too."""
    try:
        session = open_session(folder)
        if session.unsealed:
            faults = verify(session, resolve_scoring(session.header.config)).faults
        else:
            faults = session.faults()
    except UnreadableSession as error:
        return [error.fault]
    return [*faults, *session.lost_edfs.values(), *filter(None, map(session.changed_edf, session.edfs))]


def _score(
    session: Session, recordings: Sequence[Recording], settings: Scoring
) -> tuple[dict[int, ScoredTrial], list[TrialNotice]]:
    """A trial whose messages make no sense is left out, so that it does not cost the others."""
    config = session.header.config
    score = functools.partial(
        score_recordings, game=resolve_game(config), settings=settings, skip_ms=drift_skip_ms(config)
    )
    try:
        trials, notices = score(recordings)
    except UserError:
        trials, notices = [], []
        for attempt in itertools.chain.from_iterable(map(_attempts, recordings)):
            try:
                trials += score([attempt])[0]
            except UserError:
                continue
    return {trial.row["trial"]: trial for trial in trials}, notices


def _attempts(recording: Recording) -> Iterator[Recording]:
    """Give one recording for each attempt at a trial, with the messages that open the part in front."""
    messages = list(recording.messages)
    starts = [index for index, message in enumerate(messages) if message.text.startswith(TRIAL_START)]
    for start, end in itertools.pairwise([*starts, len(messages)]):
        yield replace(recording, messages=messages[: starts[0]] + messages[start:end])


def _unlike_the_log(session: Session, trials: dict[int, ScoredTrial]) -> tuple[set[int], set[int]]:
    """Return two sets of trials: those whose measures differ from the log's, and those whose choices do."""
    measures, choices = set(), set()
    for event in session.events[: session.unsealed]:
        if isinstance(event, log.Scored) and (number := event.row.get("trial", 0)) in trials:
            row, logged = trials[number].row, event.row
            if not all(_same(logged[name], row[name]) for name in _BEHAVIOUR if name in logged):
                choices.add(number)
            elif not all(_same(logged.get(name), row.get(f"{name}_paper", row[name])) for name in _MEASURES):
                measures.add(number)
    return measures, choices


def _same(logged: object, scored: object) -> bool:
    if isinstance(logged, int | float) and isinstance(scored, int | float):
        return math.isclose(logged, scored, rel_tol=1e-9, abs_tol=1e-9)  # Computers round differently.
    return logged == scored


def _without_measures(row: Row) -> ScoredTrial:
    cells = {name: row.get(name) for name in _BEHAVIOUR} | dict.fromkeys(
        ("gaze_exclusion", "pupil_exclusion"), "damaged"
    )
    return ScoredTrial(
        {column.name: cells.get(column.name) for column in SCORED_COLUMNS}, Measure({}), Measure({})
    )


def _contradicted_questionnaires(session: Session) -> Iterator[str]:
    """Format 1 logged each answer twice, and a total that is a plain sum can be added up again."""
    events = session.events[: session.unsealed]
    given = {(one.questionnaire, one.item): one.answer for one in events if isinstance(one, log.ItemAnswered)}
    if session.closed and all(end.stage != "early" for end in session.all(log.Ended)):
        yield from sorted({name for name, _ in given} - session.questionnaires.keys())  # Its result is gone.
    for name, done in session.questionnaires.items():
        if done.source == "screen" and done in events:
            form = session.header.questionnaires.get(name, {})
            numbers = [answer for answer in done.answers.values() if isinstance(answer, float)]
            is_plain_sum = (
                form.get("total") == "sum"
                and len(numbers) == len(done.answers)
                and not any(item.get("reverse") for item in form.get("items", ()))
            )
            answers = {item: answer for (form_name, item), answer in given.items() if form_name == name}
            if done.answers | answers != done.answers or (
                is_plain_sum and not _same(done.score, sum(numbers))
            ):
                yield name
