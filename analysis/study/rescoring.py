"""Scores session folders afresh, from their raw samples or from their EDFs."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from analysis.common.documents import differences
from analysis.errors import UserError, some
from analysis.scoring.data_quality import quality_cells
from analysis.scoring.participant import participant_row, session_facts
from analysis.scoring.trial import ScoredTrial, TrialNotice
from analysis.session.duplicate_ids import without_twins
from analysis.session.events import PartStarted
from analysis.session.finding import Found, visit_of
from analysis.session.folder import Session, current_header, has_declined, open_session, require_found
from analysis.session.header import Header
from analysis.session.validations import logged_accuracies
from analysis.session.withdrawals import explain_doubt
from analysis.settings import Changes, Scoring, resolve_game, resolve_scoring
from analysis.study.edf_comparison import compare
from analysis.study.saved_scores import read_scores, scores_key
from analysis.study.scored_people import Omissions, Person, Withdrawn, few_at_a_time
from analysis.study.session_edfs import read_session_parts
from analysis.study.verifying import Verified, verify

# Every header is held at once, and these parts would take 150 kB for each session.
_WITHOUT_BULK: dict[str, object] = {"schedule": [], "texts": {}, "questionnaires": {}, "pictures": {}}


def rescore_sessions(
    path: Path,
    omissions: Omissions,
    *,
    changes: Changes,
    include_pilots: bool,
    from_edf: bool,
    saved: Path | None = None,
) -> tuple[list[Person], Scoring]:
    """Score the sessions under `path`, and return the people with the settings that were used."""
    found, chosen, scoring = choose_sessions(path, omissions, changes=changes, include_pilots=include_pilots)
    score = functools.partial(score_session, found=found, scoring=scoring, from_edf=from_edf, saved=saved)
    results = few_at_a_time(score, chosen, label="Scoring")
    # A withdrawal in one visit's log covers the others, even if the study's own record of it is lost.
    people = [Withdrawn(visit_of(folder)[0] or "") for folder in chosen]
    gone: dict[object, Withdrawn] = {result: result for result in results if isinstance(result, Withdrawn)}
    results = [gone.get(person, result) for person, result in zip(people, results, strict=True)]
    return omissions.people_among(results), scoring


def choose_sessions(
    path: Path, omissions: Omissions, *, changes: Changes, include_pilots: bool
) -> tuple[Found, list[Path], Scoring]:
    """Choose the sessions that count, and their settings, from the headers alone. Some may have withdrawn."""
    found, headers = require_found(path), {}
    omissions.notices.extend(found.notices)
    later_refusals = 0
    for folder in found.folders:
        try:
            if not has_declined(folder):
                headers[folder] = current_header(folder).model_copy(update=_WITHOUT_BULK)
            elif visit_of(folder)[1] == 1:
                omissions.counts["declined"] += 1
            else:  # The person is already counted, by their first visit.
                later_refusals += 1
        except (UserError, OSError) as error:
            omissions.add_unreadable(error)
    if declined := omissions.counts["declined"]:
        omissions.notices.append(f"Left out: {declined} participant(s) who did not consent.")
    if later_refusals:
        omissions.notices.append(f"Left out: {later_refusals} later visit(s) at which consent was refused.")
    kinds = {folder: (header.participant, header.kind) for folder, header in headers.items()}
    chosen = list(kinds) if include_pilots else omissions.without_pilots(kinds)
    without_twins({folder: headers[folder].participant for folder in chosen})
    return found, chosen, _shared_scoring([headers[folder] for folder in chosen], changes, omissions.notices)


def _shared_scoring(headers: list[Header], changes: Changes, notices: list[str]) -> Scoring:
    keys, source = changes
    used = {resolve_scoring(header.config, keys, source=source): header.participant for header in headers}
    scoring, *others = used or [resolve_scoring(keys, source=source)]
    if others:
        raise UserError(
            f"{used[scoring]} and {used[others[0]]} were scored with different settings "
            f"({some(differences(scoring.model_dump(), others[0].model_dump()))}). "
            "Set those keys under 'scoring' in the study's config.yaml, or in a --config file."
        )
    if headers and (
        changed := differences(resolve_scoring(headers[0].config).model_dump(), scoring.model_dump())
    ):
        notices.append(f"Rescored with the settings of {source}: {some(changed)}.")
    return scoring


def score_session(
    folder: Path, *, found: Found, scoring: Scoring, from_edf: bool, saved: Path | None = None
) -> Person | Withdrawn | UserError:
    """Score one session. `saved` is a folder in which `save_scores` may have kept its scores."""
    comparison = None
    try:
        session = open_session(folder, found.copies[folder])
        if session.doubt:
            return UserError(explain_doubt(session.doubt, folder))
        if session.status == "withdrawn":
            return Withdrawn(
                session.header.person_id, session.header.assignment.cell, is_lab=session.header.kind == "lab"
            )
        game = resolve_game(session.header.config)
        key = scores_key(folder, scoring) if saved and not from_edf and not session.log_faults else ""
        kept = read_scores(saved, key) if saved and key else None
        verified = Verified(session, [], *kept, [], [], []) if kept else verify(session, scoring)
        session, trials, problems = verified.session, verified.trials, verified.problems
        notices: Sequence[TrialNotice | str] = verified.notices
        if from_edf:
            trials, comparison = compare(session, verified.recordings, trials, game=game, settings=scoring)
            # The EDF may hold the end of a trial that a crash took from the log.
            whole = {trial.row["trial"] for trial in trials if not trial.row["interrupted"]}
            standing = [n for n in verified.notices if n.trial not in whole or n.kind == "no_investment"]
            notices, problems = [*standing, *comparison.notices], problems + comparison.problems
    except (UserError, OSError) as error:
        return UserError(f"{folder.name} is left out. {error}")
    edf_parts = comparison.parts_from_edf if comparison else ()
    read_parts = functools.partial(read_session_parts, folder, scoring.samples.eye, edf_parts)
    rows = [trial.row for trial in trials]
    trials = _with_logged_accuracy(trials, session)
    facts = session_facts(session) | quality_cells([trial.quality for trial in trials])
    row = participant_row(facts, rows, game=game, settings=scoring.participants)
    return Person(
        row,
        trials,
        notices,
        folder,
        session.header.config,
        read_parts,
        problems,
        comparison,
        started_parts=session.all(PartStarted),
        scores_key="" if problems else key,
    )


def _with_logged_accuracy(trials: list[ScoredTrial], session: Session) -> list[ScoredTrial]:
    """A trial that was scored from an EDF keeps the accuracy that the tracker itself wrote there."""
    logged = logged_accuracies(session)
    return [
        replace(trial, quality=trial.quality._replace(accuracy=accuracy))
        if not trial.quality.accuracy and (accuracy := logged.get(trial.row["trial"]))
        else trial
        for trial in trials
    ]
