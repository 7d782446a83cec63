"""A study's sessions or tracker files, scored from their raw samples into tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.common.column import Column, Row
from analysis.common.tables import table
from analysis.errors import UserError, some
from analysis.eyelink.files import find_tracker_files
from analysis.scoring.columns import PARTICIPANT_COLUMNS, PRIVATE_COLUMNS, TRIAL_COLUMNS
from analysis.scoring.measure import Measure
from analysis.session.finding import find_sessions
from analysis.settings import Scoring, find_config, read_changes, resolve_game
from analysis.study.rescoring import rescore_sessions
from analysis.study.scored_people import Person
from analysis.study.tracker_files import score_files
from analysis.task.game import Game

__all__ = ["TRACE_VALUES", "Person", "Study", "assemble", "load_study", "traces"]

TRACE_VALUES = {"gaze": "position", "pupil": "area_change_pct"}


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
        return traces(self.people, "gaze")

    def pupil_traces(self) -> pd.DataFrame:
        """Change in pupil area (%) in each pupil bin, by ms from the feedback's onset."""
        return traces(self.people, "pupil")


def traces(people: Sequence[Person], signal: str) -> pd.DataFrame:
    """One row for each bin of the `gaze` or `pupil` measure. An excluded trial has none."""
    trials = [trial for person in people for trial in person.trials]
    names = [person.row["participant"] for person in people for _ in person.trials]
    measures: list[Measure] = [getattr(trial, signal) for trial in trials]
    lengths = [len(measure.values) for measure in measures]
    return pd.DataFrame(
        {
            "participant": pd.Categorical(pd.Series(names, dtype="str")).repeat(lengths),
            "trial": np.array([trial.row["trial"] for trial in trials], np.int32).repeat(lengths),
            "time_ms": np.concatenate([[], *(measure.time_ms for measure in measures)]),
            TRACE_VALUES[signal]: np.concatenate([[], *(measure.values for measure in measures)]),
        },
        copy=False,
    )


def load_study(
    path: Path | str,
    *,
    config: Path | str | None = None,
    include_pilots: bool = False,
    with_notes: bool = False,
    from_edf: bool = False,
) -> Study:
    """Score a session folder, a study folder, an ASC or EDF file, or a folder of such files.

    The settings are the sessions' own, under those of the study's config.yaml, under those of `config`.
    `include_pilots` keeps pilot, test and simulated sessions beside lab ones. `with_notes` adds the
    operator's free text and the dates. `from_edf` scores sessions from their EDFs, and compares the link's.
    """
    path = Path(path)
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path.")
    changes = read_changes(find_config(path), Path(config) if config else None)
    files = find_tracker_files(path)
    if sessions := set(find_sessions(path).folders):
        cohort = rescore_sessions(path, changes=changes, include_pilots=include_pilots, from_edf=from_edf)
        if loose := [file.name for file in files if sessions.isdisjoint(file.parents)]:
            cohort.notices.append(f"Passed over, as they lie outside the sessions' folders: {some(loose)}.")
    elif files:
        cohort = score_files(files, changes=changes, include_pilots=include_pilots)
    else:
        raise UserError(
            f"{path} holds no session, and no .asc or .edf file. "
            "Give a session folder, a tracker file, or the folder that holds them."
        )
    if not cohort.people:
        raise UserError("\n".join([f"Nothing in {path} can be exported.", *cohort.notices, *cohort.problems]))
    if (
        from_edf
        and sessions
        and not any(p.comparison and p.comparison.trials_from_edf for p in cohort.people)
    ):
        advice = (
            f"No session in {path} has an EDF that can be scored. Leave out --from-edf to score the link."
        )
        raise UserError("\n".join([advice, *cohort.problems]))
    return assemble(
        cohort.people,
        scoring=cohort.scoring,
        game=resolve_game(cohort.people[0].config or {}),
        notices=cohort.notices,
        problems=cohort.problems,
        with_notes=with_notes,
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
    trials["delta_epsilon"] = _delta_epsilon(
        trials[["h_gaze", "eu_gaze"]], trials["participant_excluded"] == 0
    )
    trials["delta_epsilon_paper"] = _delta_epsilon(
        trials[["h_gaze_paper", "eu_gaze_paper"]],
        pd.Series(np.repeat([_paper_includes(person, scoring) for person in people], counts), dtype=bool),
    )
    notices = notices + [
        f"{person.row['participant']}: {notice}." for person in people for notice in person.notices
    ]
    if len({row.get("protocol") for row in rows}) > 1:
        notices.append("These sessions ran under different protocols: see the participants' protocol column.")
    return Study(trials, table(rows, columns), columns, scoring, game, people, notices, problems)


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


def _delta_epsilon(h_and_eu: pd.DataFrame, included: pd.Series) -> pd.Series:
    reference = h_and_eu[included] if included.any() else h_and_eu
    spread = reference.std(ddof=0)
    z = (h_and_eu - reference.mean()) / spread.where(spread > 1e-12)
    return z.iloc[:, 0] - z.iloc[:, 1]
