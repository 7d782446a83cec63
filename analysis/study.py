"""A study's sessions, rescored from their raw samples into tables."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.columns import PARTICIPANT_COLUMNS, PRIVATE_COLUMNS, TRIAL_COLUMNS, Column, Row
from analysis.documents import Document, differences
from analysis.errors import UserError, some
from analysis.game import Game
from analysis.participants import participant_row, session_facts
from analysis.progress import in_parallel
from analysis.scoring.measure import Measure
from analysis.scoring.trial import ScoredTrial, score_recordings
from analysis.session.folder import open_session, require_sessions
from analysis.session.header import Header, read_header
from analysis.settings import Scoring, find_config, read_changes, resolve_game, resolve_scoring
from analysis.tables import table


@dataclass(frozen=True)
class Person:
    """One participant's scored data."""

    row: Row
    trials: list[ScoredTrial]
    notices: list[str]
    folder: Path | None = None
    config: Document | None = None


@dataclass(frozen=True)
class Study:
    """`trials` and `participants` are the export's tables.

    `notices` say what was left out by design. `problems` name what could not be read.
    """

    trials: pd.DataFrame
    participants: pd.DataFrame
    participant_columns: Sequence[Column]
    scoring: Scoring
    game: Game
    people: Sequence[Person] = field(repr=False)
    notices: list[str]
    problems: list[str]

    def gaze_traces(self) -> pd.DataFrame:
        """Position along the bar (0 to 1) in each gaze bin, by ms from the prediction's onset."""
        return self._traces("gaze", "position")

    def pupil_traces(self) -> pd.DataFrame:
        """Change in pupil area (%) in each pupil bin, by ms from the feedback's onset."""
        return self._traces("pupil", "area_change_pct")

    def _traces(self, signal: str, name: str) -> pd.DataFrame:
        measures: list[Measure] = [
            getattr(trial, signal) for person in self.people for trial in person.trials
        ]
        lengths = [len(measure.values) for measure in measures]
        return pd.DataFrame(
            {
                "participant": pd.Categorical(self.trials["participant"]).repeat(lengths),
                "trial": self.trials["trial"].to_numpy(np.int32).repeat(lengths),
                "time_ms": np.concatenate([[], *(measure.time_ms for measure in measures)]),
                name: np.concatenate([[], *(measure.values for measure in measures)]),
            },
            copy=False,
        )


def load_study(
    path: Path | str,
    *,
    config: Path | str | None = None,
    include_pilots: bool = False,
    with_notes: bool = False,
) -> Study:
    """Rescore a session folder or a study folder.

    The settings are the sessions' own, under those that `config` (by default the study's config.yaml) sets.
    `include_pilots` keeps pilot, test and simulated sessions beside lab ones. `with_notes` adds the
    operator's free text and the dates.
    """
    path = Path(path)
    config = Path(config) if config else find_config(path)
    changes = read_changes(config)
    notices: list[str] = []
    problems: list[str] = []
    headers = _chosen_sessions(path, include_pilots, notices, problems)
    scoring = _shared_scoring(list(headers.values()), changes, config, notices)
    score = functools.partial(_score_session, scoring=scoring)
    people = []
    for result in in_parallel(score, list(headers), label="Scoring", worthwhile_from=24):
        if isinstance(result, Person):
            people.append(result)
        else:
            (problems if isinstance(result, UserError) else notices).append(str(result))
    if not people:
        raise UserError("\n".join([f"{path} has no session that can be exported.", *notices, *problems]))
    game = resolve_game(people[0].config or {})
    return assemble(
        people, scoring=scoring, game=game, notices=notices, problems=problems, with_notes=with_notes
    )


def assemble(
    people: Sequence[Person],
    *,
    scoring: Scoring,
    game: Game,
    notices: list[str],
    problems: list[str],
    with_notes: bool = False,
) -> Study:
    """Join scored participants, and add the columns that need the whole cohort."""
    rows = [person.row for person in people]
    columns = [*PARTICIPANT_COLUMNS, *_questionnaire_columns(rows), *(PRIVATE_COLUMNS if with_notes else ())]
    trials = table([trial.row for person in people for trial in person.trials], TRIAL_COLUMNS)
    counts = [len(person.trials) for person in people]
    trials["participant_excluded"] = pd.array(
        np.repeat([row["participant_excluded"] for row in rows], counts), "Int64"
    )
    trials["delta_epsilon"] = _delta_epsilon(trials)
    notices = notices + [
        f"{person.row['participant']}: {notice}." for person in people for notice in person.notices
    ]
    if len({row.get("protocol") for row in rows}) > 1:
        notices.append("These sessions ran under different protocols: see the participants' protocol column.")
    return Study(trials, table(rows, columns), columns, scoring, game, people, notices, problems)


def _chosen_sessions(
    path: Path, include_pilots: bool, notices: list[str], problems: list[str]
) -> dict[Path, Header]:
    headers = {}
    for folder in require_sessions(path):
        try:
            headers[folder] = read_header(folder)
        except UserError as error:
            problems.append(str(error))
    others = [folder for folder, header in headers.items() if header.kind != "lab"]
    if others and len(others) < len(headers) and not include_pilots:
        left_out = [f"{header.participant} ({header.kind})" for header in map(headers.pop, others)]
        notices.append(
            f"Left out, as they are not lab sessions: {some(left_out)}. --include-pilots keeps them."
        )
    for participant, count in Counter(header.participant for header in headers.values()).items():
        if count > 1:
            twins = [folder.name for folder, header in headers.items() if header.participant == participant]
            raise UserError(
                f"{some(twins)} in {path} are all participant {participant}. Move all but one away."
            )
    return headers


def _shared_scoring(
    headers: list[Header], changes: Document, config: Path | None, notices: list[str]
) -> Scoring:
    source = config or "The stored config"
    used = {resolve_scoring(header.config, changes, source=source): header.participant for header in headers}
    scoring, *others = used or [resolve_scoring(changes, source=source)]
    if others:
        raise UserError(
            f"{used[scoring]} and {used[others[0]]} were scored with different settings "
            f"({some(differences(scoring.model_dump(), others[0].model_dump()))}). "
            "Set those keys under 'scoring' in the study's config.yaml, or in a --config file."
        )
    if headers and (
        changed := differences(resolve_scoring(headers[0].config).model_dump(), scoring.model_dump())
    ):
        notices.append(f"Rescored with the settings of {config}: {some(changed)}.")
    return scoring


def _score_session(folder: Path, *, scoring: Scoring) -> Person | UserError | str:
    try:
        session = open_session(folder)
        if session.status == "withdrawn":
            return f"Left out, as the participant withdrew their data: {session.header.participant}."
        game = resolve_game(session.header.config)
        trials, notices = score_recordings(session.recordings(), game=game, settings=scoring)
    except UserError as error:
        return UserError(f"{folder.name} is left out. {error}")
    rows = [trial.row for trial in trials]
    row = participant_row(session_facts(session), rows, game=game, settings=scoring.participants)
    return Person(row, trials, notices, folder, session.header.config)


def _questionnaire_columns(rows: Sequence[Row]) -> list[Column]:
    fixed = {column.name for column in (*PARTICIPANT_COLUMNS, *PRIVATE_COLUMNS)}
    return [
        Column(
            name,
            "text" if any(isinstance(row.get(name), str) for row in rows) else "number",
            "",
            "A questionnaire's total, or the answer to one of its items before any reversal",
        )
        for name in dict.fromkeys(name for row in rows for name in row if name not in fixed)
    ]


def _delta_epsilon(trials: pd.DataFrame) -> pd.Series:
    measures = trials[["h_gaze", "eu_gaze"]]
    included = trials["participant_excluded"] == 0
    reference = measures[included] if included.any() else measures
    spread = reference.std(ddof=0)
    z = (measures - reference.mean()) / spread.where(spread > 1e-12)
    return z["h_gaze"] - z["eu_gaze"]
