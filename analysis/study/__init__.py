"""Scores a study's sessions or tracker files from their raw samples, and makes its tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.common.column import Column, Row
from analysis.common.money import money_of
from analysis.common.tables import table
from analysis.errors import UserError, some
from analysis.eyelink.files import find_tracker_files
from analysis.scoring.columns import (
    DESIGN_COLUMNS,
    PARTICIPANT_COLUMNS,
    PRIVATE_COLUMNS,
    TRIAL_COLUMNS,
    in_currency,
)
from analysis.scoring.measure import Measure
from analysis.scoring.participant import free_text_cells
from analysis.session.finding import find_sessions
from analysis.session.folder import open_session
from analysis.settings import Scoring, find_config, read_changes, resolve_game
from analysis.study.delta_epsilon import delta_epsilon
from analysis.study.protocols import rival_protocols
from analysis.study.rescoring import rescore_sessions
from analysis.study.scored_people import Omissions, Person
from analysis.study.tracker_files import score_files
from analysis.study.visits import as_whole_people
from analysis.task.assignment import Cell
from analysis.task.game import Game

__all__ = ["TRACE_VALUES", "Person", "Study", "load_study", "traces"]

TRACE_VALUES = {"gaze": "position", "pupil": "area_change_pct"}


@dataclass(frozen=True)
class Study:
    """A scored study, as `load_study` returns it.

    Attributes:
        trials: The export's table with a row for each trial.
        participants: The export's table with a row for each participant and visit.
        participant_columns: The name, type, unit and meaning of each column of `participants`.
        scoring: The scoring settings that were used.
        game: The rules of the game that the first participant played.
        people: Each participant's scored data, from which the tables were made.
        notices: Sentences that say what was left out on purpose.
        problems: Sentences that name what could not be read.
        left_out: How many sessions are in neither table, by reason: "withdrawn", "declined", "not_lab" or
            "unreadable". "withdrawn_not_lab" says how many of the withdrawn were pilots, tests or simulations.
        withdrawn_cells: How many people withdrew from each condition and side.
    """

    trials: pd.DataFrame
    participants: pd.DataFrame
    participant_columns: Sequence[Column]
    scoring: Scoring
    game: Game
    people: Sequence[Person] = field(repr=False)
    notices: list[str]
    problems: list[str]
    left_out: Counter[str]
    withdrawn_cells: Counter[Cell] = field(default_factory=Counter)

    def gaze_traces(self) -> pd.DataFrame:
        """Return the gaze's position along the bar (0 to 1) in each time bin, in ms from the prediction's onset."""
        return traces(self.people, "gaze")

    def pupil_traces(self) -> pd.DataFrame:
        """Return the change in pupil area (%) in each time bin, in ms from the feedback's onset.

        `filled` is 1 for a bin that held no good sample, and was filled in from its neighbours.
        """
        return traces(self.people, "pupil")


def traces(people: Sequence[Person], signal: str) -> pd.DataFrame:
    """Make a table with a row for each time bin of `signal`, "gaze" or "pupil". An excluded trial has no rows."""
    trials = [trial for person in people for trial in person.trials]
    names = [person.row["participant"] for person in people for _ in person.trials]
    measures: list[Measure] = [getattr(trial, signal) for trial in trials]
    lengths = [len(measure.values) for measure in measures]
    frame = pd.DataFrame(
        {
            "participant": pd.Categorical(pd.Series(names, dtype="str")).repeat(lengths),
            "trial": np.array([trial.row["trial"] for trial in trials], np.int32).repeat(lengths),
            "time_ms": np.concatenate([[], *(measure.time_ms for measure in measures)]),
            TRACE_VALUES[signal]: np.concatenate([[], *(measure.values for measure in measures)]),
        },
        copy=False,
    )
    if signal == "pupil":
        frame["filled"] = np.concatenate([np.empty(0, np.int8), *(measure.filled for measure in measures)])
    visits = [person.row["visit"] for person in people for _ in person.trials]
    frame["visit"] = np.array(visits, np.int8).repeat(lengths)
    return frame


def load_study(
    path: Path | str,
    *,
    config: Path | str | None = None,
    include_pilots: bool = False,
    with_notes: bool = False,
    from_edf: bool = False,
    saved_scores: Path | None = None,
) -> Study:
    """Score a study from its raw samples, and return its tables.

    Scoring starts from the settings that each session ran with. The study's config.yaml overrides those, and
    `config` overrides both.

    Args:
        path: A study folder, a session folder, an ASC or EDF file, or a folder of such files.
        config: A YAML file with scoring settings to change.
        include_pilots: Whether to keep pilot, test and simulated sessions when there are lab sessions too.
        with_notes: Whether to add the dates, the operator's notes and free-text answers, which could
            identify someone.
        from_edf: Whether to score sessions from their EDFs, and compare those with the samples from the link.
        saved_scores: A folder in which a report kept its scores. They are used for sessions that have not changed.

    Returns:
        The study. Its `problems` name any session or trial that could not be read. The units of the columns
        are in docs/data.md.

    Raises:
        UserError: If nothing in `path` can be scored, a setting is wrong, two sessions have the same
            participant ID, or the sessions' own scoring settings differ.
    """
    path, omitted = Path(path), Omissions()
    sessions, files = require_inputs(path)
    changes = read_changes(find_config(path), Path(config) if config else None)
    notices, problems = omitted.notices, omitted.problems
    if sessions:
        people, scoring = rescore_sessions(
            path,
            omitted,
            changes=changes,
            include_pilots=include_pilots,
            from_edf=from_edf,
            saved=saved_scores,
        )
        if loose := [file.name for file in files if sessions.isdisjoint(file.parents)]:
            notices.append(f"Passed over, as they lie outside the sessions' folders: {some(loose)}.")
    else:
        people, scoring = score_files(files, omitted, changes=changes, include_pilots=include_pilots)
    if not people:
        raise UserError("\n".join([f"Nothing in {path} can be exported.", *notices, *problems]))
    if from_edf and sessions and not any(p.comparison and p.comparison.trials_from_edf for p in people):
        advice = "Leave out --from-edf to score the link."
        raise UserError(
            "\n".join([f"No session in {path} has an EDF that can be scored. {advice}", *problems])
        )

    people = as_whole_people(people, scoring.participants)
    rows = [person.row | {"currency": money_of(person.config or {}).currency} for person in people]
    columns = [
        *in_currency(PARTICIPANT_COLUMNS, [row["currency"] for row in rows]),
        *_questionnaire_columns(rows),
    ]
    if with_notes:
        written = [free_text_cells(open_session(one.folder)) if one.folder else {} for one in people]
        names = dict.fromkeys(name for cells in written for name in cells)
        rows = [row | cells for row, cells in zip(rows, written, strict=True)]
        columns += [*(Column(name, "text", "", "A free-text answer") for name in names), *PRIVATE_COLUMNS]
    notices += [notice for person in people for notice in person.worded_notices()]
    if rival_protocols(people):
        notices.append("These sessions ran under different protocols: see the participants' protocol column.")
    game = resolve_game(people[0].config or {})
    tables = _trials_table(people, scoring), table(rows, columns)
    return Study(
        *tables, columns, scoring, game, people, notices, problems, omitted.counts, omitted.withdrawn_cells
    )


def require_inputs(path: Path) -> tuple[set[Path], list[Path]]:
    """Find the sessions and the tracker files under `path`. Raises `UserError` if there are neither."""
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path.")
    sessions, files = set(find_sessions(path).folders), find_tracker_files(path)
    if not sessions and not files:
        raise UserError(
            f"{path} holds no session, and no .asc or .edf file. "
            "Give a session folder, a tracker file, or the folder that holds them."
        )
    return sessions, files


def _trials_table(people: Sequence[Person], scoring: Scoring) -> pd.DataFrame:
    """Join everyone's trials, and add the columns that depend on the whole study."""
    designs = [{column.name: person.row[column.name] for column in DESIGN_COLUMNS} for person in people]
    trials = table(
        [
            trial.row | design
            for person, design in zip(people, designs, strict=True)
            for trial in person.trials
        ],
        TRIAL_COLUMNS,
    )
    counts = [len(person.trials) for person in people]
    excluded = np.repeat([person.row["participant_excluded"] for person in people], counts)
    in_paper = pd.Series(np.repeat([_paper_includes(one, scoring) for one in people], counts), dtype=bool)
    return trials.assign(
        participant_excluded=pd.array(excluded, "Int64"),
        delta_epsilon=delta_epsilon(trials["h_gaze"], trials["eu_gaze"], pd.Series(excluded == 0)),
        delta_epsilon_paper=delta_epsilon(trials["h_gaze_paper"], trials["eu_gaze_paper"], in_paper),
    )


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


def _paper_includes(person: Person, scoring: Scoring) -> bool:
    """The paper's procedure loses other trials than ours does, so it can include other participants."""
    if set((person.row["exclusion_reason"] or "").split("+")) - {"", "gaze", "pupil"}:
        return False
    return all(
        sum(trial.row[column] is None for trial in person.trials) / max(len(person.trials), 1)
        <= scoring.participants.max_excluded_share
        for column in ("h_gaze_paper", "pupil_area_change_pct_paper")
    )
