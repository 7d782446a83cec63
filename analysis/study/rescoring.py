"""Session folders, rescored from their raw samples or from their EDFs."""

import functools
from pathlib import Path

from analysis.common.documents import differences
from analysis.errors import UserError, some
from analysis.scoring.participant import participant_row, session_facts
from analysis.session.duplicate_ids import without_twins
from analysis.session.finding import Found
from analysis.session.folder import current_header, open_session, require_found
from analysis.session.header import Header
from analysis.session.withdrawals import explain_doubt
from analysis.settings import Changes, Scoring, resolve_game, resolve_scoring
from analysis.study.edf_comparison import compare
from analysis.study.scored_people import Person, ScoredPeople, Withdrawn, few_at_a_time, kept_apart
from analysis.study.session_edfs import edf_parts, link_parts
from analysis.study.verifying import verify


def rescore_sessions(path: Path, *, changes: Changes, include_pilots: bool, from_edf: bool) -> ScoredPeople:
    found = require_found(path)
    notices = found.notices
    problems: list[str] = []
    headers = _chosen_sessions(found, include_pilots, notices, problems)
    scoring = _shared_scoring(list(headers.values()), changes, notices)
    score = functools.partial(_score_session, found=found, scoring=scoring, from_edf=from_edf)
    results = few_at_a_time(score, list(headers), label="Scoring")
    return ScoredPeople.of(results, scoring=scoring, notices=notices, problems=problems)


def _chosen_sessions(
    found: Found, include_pilots: bool, notices: list[str], problems: list[str]
) -> dict[Path, Header]:
    headers = {}
    for folder in found.folders:
        try:
            headers[folder] = current_header(folder)
        except (UserError, OSError) as error:
            problems.append(str(error))
    kinds = {folder: (header.participant, header.kind) for folder, header in headers.items()}
    headers = {folder: headers[folder] for folder in kept_apart(kinds, include_pilots, notices)}
    without_twins({folder: header.participant for folder, header in headers.items()})
    return headers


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


def _score_session(
    folder: Path, *, found: Found, scoring: Scoring, from_edf: bool
) -> Person | Withdrawn | UserError:
    comparison = None
    try:
        session = open_session(folder, found.copies[folder])
        if session.doubt:
            return UserError(explain_doubt(session.doubt, folder))
        if session.status == "withdrawn":
            return Withdrawn()
        game = resolve_game(session.header.config)
        verified = verify(session, scoring)
        session, link, trials = verified.session, verified.recordings, verified.trials
        notices, problems = verified.notices, verified.problems
        read_parts = functools.partial(link_parts, folder)
        if from_edf:
            trials, comparison = compare(session, link, trials, game=game, settings=scoring)
            # The EDF may hold the end of a trial that a crash took from the log.
            whole = tuple(
                f"trial {trial.row['trial']} was cut" for trial in trials if not trial.row["interrupted"]
            )
            notices = [notice for notice in notices if not notice.startswith(whole)] + comparison.notices
            problems += comparison.problems
            read_parts = functools.partial(edf_parts, folder, scoring.samples.eye, comparison.parts_from_edf)
    except (UserError, OSError) as error:
        return UserError(f"{folder.name} is left out. {error}")
    rows = [trial.row for trial in trials]
    row = participant_row(session_facts(session), rows, game=game, settings=scoring.participants)
    return Person(row, trials, notices, folder, session.header.config, read_parts, problems, comparison)
