"""Writes a study as a BIDS 1.11 eye-tracking dataset."""

import contextlib
import functools
import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, PositiveFloat, PositiveInt

from analysis.common.column import Column, Row
from analysis.common.documents import validated
from analysis.common.money import money_of
from analysis.common.output import settings_name
from analysis.common.tables import table, write_csv
from analysis.common.version import trustgaze_version
from analysis.export.bids_runs import Run, runs_of, write_physio
from analysis.messages import counted_attempts
from analysis.recording import Accuracy
from analysis.scoring.columns import BEHAVIOUR_COLUMNS, FLAG, TRIAL, in_currency
from analysis.scoring.data_quality import overall_accuracy
from analysis.session.gaze_sources import GAZE_SOURCES
from analysis.session.visits import planned_visits
from analysis.study import Study
from analysis.study.scored_people import Person, few_at_a_time

BIDS_VERSION = "1.11.0"
TASK = "trustgame"

_ABOUT_THE_PERSON = (
    "participant",
    "session_kind",
    "condition",
    "high_stake_side",
    "anxiety_group",
    "doubted_partners",
)
_SCORED = Column("scored", "integer", FLAG, "This attempt at the trial is the one in trials.csv")
_EVENT_COLUMNS = (
    Column("onset", "number", "s", "From the run's first sample"),
    Column("duration", "number", "s", "Until the next phase's onset"),
    Column("trial_type", "text", "", "The phase of the trial"),
    TRIAL,
    _SCORED,
    *(
        Column(f"bar_{edge}_px", "number", "px", f"The bar's {edge} edge")
        for edge in ("left", "top", "right", "bottom")
    ),
    *BEHAVIOUR_COLUMNS[2:],
)
_PHYSIO_COLUMNS = {
    "timestamp": {"Description": "The tracker's clock", "Units": "ms"},
    "x_coordinate": {"Description": "Raw gaze, from the left. Add the events' drift_dx_px", "Units": "pixel"},
    "y_coordinate": {"Description": "Raw gaze, from the top. Add the events' drift_dy_px", "Units": "pixel"},
    "pupil_size": {"Description": "Pupil area; squared, if it was recorded otherwise", "Units": "arbitrary"},
}
_README = """The gaze-contingent trust game, exported by trustgaze {version}.

Kinds of session: {kinds}.
Simulated sessions hold no real eyes, and in a pilot the gaze is a mouse pointer and the pupil is synthetic.

Each run has one eye's raw samples, and the phases of its trials as events. Where nothing was recorded, as
between trials, rows of n/a keep the samples evenly spaced. The scores are in trials.csv and participants.csv,
which codebook.csv explains, and {settings} holds the settings that made them.
"""


class _Screen(BaseModel):
    width_px: PositiveInt
    height_px: PositiveInt
    width_cm: PositiveFloat
    height_cm: PositiveFloat
    distance_cm: PositiveFloat
    refresh_hz: PositiveFloat


def write_bids(study: Study, root: Path) -> None:
    """Add the dataset's files to a folder that holds the study's CSV tables."""
    version, settings = trustgaze_version(), settings_name("export")
    (root / ".bidsignore").write_text(f"/*.csv\n/{settings}\n", encoding="utf-8")
    kinds = ", ".join(sorted({person.row.get("session_kind") or "unknown" for person in study.people}))
    readme = _README.format(version=version, kinds=kinds, settings=settings)
    (root / "README").write_text(readme, encoding="utf-8")
    description = {
        "Name": "Gaze-contingent trust game" + (" (simulated data)" if kinds == "simulated" else ""),
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "trustgaze", "Version": version}],
    }
    _write_json(description, root / "dataset_description.json")
    names = list(study.participants["participant"].unique())
    subjects = dict(zip(names, subject_names(names), strict=True))
    rows = study.participants.copy()
    rows.insert(0, "participant_id", rows["participant"].map(subjects))
    columns = study.participant_columns
    has_visits = any(
        person.row["visit"] > 1 or planned_visits(person.config or {}) > 1 for person in study.people
    )
    if has_visits:
        columns = [column for column in columns if column.name in _ABOUT_THE_PERSON]
        _write_sessions(rows, [column for column in study.participant_columns if column not in columns], root)
        rows = rows[["participant_id", *(column.name for column in columns)]].drop_duplicates(
            "participant_id"
        )
    _write_tsv(rows, root / "participants.tsv")
    _write_json(_described(columns), root / "participants.json")
    levels = [
        (subjects[person.row["participant"]], *([f"ses-{person.row['visit']}"] if has_visits else []))
        for person in study.people
    ]
    few_at_a_time(
        functools.partial(_write_subject, root),
        list(zip(levels, study.people, strict=True)),
        label="Writing BIDS",
    )


def _write_sessions(rows: pd.DataFrame, columns: Sequence[Column], root: Path) -> None:
    """Write each subject's table of visits, which BIDS calls sessions."""
    for subject, own in rows.groupby("participant_id"):
        (folder := root / str(subject)).mkdir()
        visits = own[[column.name for column in columns]].copy()
        visits.insert(0, "session_id", "ses-" + visits["visit"].astype(str))
        _write_tsv(visits, folder / f"{subject}_sessions.tsv")
        _write_json(_described(columns), folder / f"{subject}_sessions.json")


def subject_names(participants: Sequence[str]) -> list[str]:
    """Turn IDs into BIDS names, which have only letters and digits. Names that would clash get a checksum added."""
    plain = [re.sub("[^A-Za-z0-9]", "", participant)[:64] for participant in participants]
    uses = Counter(label.lower() for label in plain)
    return [
        f"sub-{label}"
        if label and uses[label.lower()] == 1
        else f"sub-{label}x{hashlib.sha256(participant.encode(errors='replace')).hexdigest()[:8]}"
        for participant, label in zip(participants, plain, strict=True)
    ]


def remove_empty_subjects(root: Path) -> None:
    """Remove the empty folders that an earlier export leaves for someone who has since withdrawn."""
    for pattern in ("sub-*/ses-*/beh", "sub-*/ses-*", "sub-*/beh", "sub-*"):
        for folder in root.glob(pattern):
            with contextlib.suppress(OSError):
                (folder / ".DS_Store").unlink(missing_ok=True)  # macOS leaves this file behind.
                folder.rmdir()


def _write_subject(root: Path, pair: tuple[tuple[str, ...], Person]) -> None:
    levels, person = pair
    runs = [run for part in person.read_parts() for run in runs_of(part)]
    rows = {trial.row["trial"]: trial.row for trial in person.trials}
    counted = counted_attempts((attempt, run) for run in runs for attempt in run.attempts)
    scored = {id(attempt): rows[number] for number, (attempt, _) in counted.items() if number in rows}
    quality = {trial.row["trial"]: trial.quality for trial in person.trials}
    folder = root.joinpath(*levels, "beh")
    for number, run in enumerate(runs, start=1):
        folder.mkdir(parents=True, exist_ok=True)
        stem = f"{'_'.join(levels)}_task-{TASK}_run-{number}"
        _write_tsv(table(_events(run, scored), _EVENT_COLUMNS), folder / f"{stem}_events.tsv")
        _write_json(
            _events_sidecar(run, money_of(person.config or {}).currency), folder / f"{stem}_events.json"
        )
        if run.blocks:
            write_physio(run, folder / f"{stem}_recording-eye1_physio.tsv.gz")
            accuracy = overall_accuracy(quality[one.number] for one in run.attempts if id(one) in scored)
            _write_json(_physio_sidecar(run, accuracy), folder / f"{stem}_recording-eye1_physio.json")


def _events(run: Run, scored: Mapping[int, Row]) -> list[Row]:
    events = []
    for attempt in run.attempts:
        shared = {"trial": attempt.number, "scored": int(id(attempt) in scored)}
        if attempt.bar:
            shared |= {f"bar_{edge}_px": place for edge, place in attempt.bar._asdict().items()}
        ends = [*(time for _, time in attempt.phases[1:]), None]
        for (phase, time), end in zip(attempt.phases, ends, strict=False):
            duration = None if end is None or end < time else (end - time) / 1000
            timing = {"onset": (time - run.start_ms) / 1000, "duration": duration, "trial_type": phase}
            events.append(scored.get(id(attempt), {}) | shared | timing)
    return events


def _events_sidecar(run: Run, currency: str) -> dict[str, Any]:
    screen = validated(_Screen, run.screen, source="The config", section="rig.screen")
    return {
        "TaskName": TASK,
        "StimulusPresentation": {
            "SoftwareName": "trustgaze",
            "ScreenOrigin": ["top", "left"],
            "ScreenResolution": [screen.width_px, screen.height_px],
            "ScreenSize": [screen.width_cm / 100, screen.height_cm / 100],
            "ScreenDistance": screen.distance_cm / 100,
            "ScreenRefreshRate": screen.refresh_hz,
        },
        **_described(in_currency(_EVENT_COLUMNS[2:], [currency])),
    }


def _physio_sidecar(run: Run, accuracy: Accuracy | None) -> dict[str, Any]:
    # A file that names no source was read as an ASC or an EDF, which only an EyeLink writes.
    names = (attempt.variables.get("gaze_source", "") for attempt in run.attempts)
    source = next(filter(None, map(GAZE_SOURCES.get, names)), GAZE_SOURCES["eyelink"])
    return {
        "TaskName": TASK,
        "PhysioType": "eyetrack",
        "Manufacturer": source.manufacturer,
        "RecordedEye": run.eye,
        "SampleCoordinateSystem": "gaze-on-screen",
        "SamplingFrequency": run.blocks[0].rate_hz,
        "StartTime": 0,
        **dict(zip(("AverageCalibrationError", "MaximalCalibrationError"), accuracy or (), strict=False)),
        "Columns": list(_PHYSIO_COLUMNS),
        **_PHYSIO_COLUMNS,
    }


def _described(columns: Sequence[Column]) -> dict[str, Any]:
    return {
        name: {"Description": meaning} | ({"Units": unit} if unit and kind == "number" else {})
        for name, kind, unit, meaning in columns
    }


def _write_tsv(frame: pd.DataFrame, path: Path) -> None:
    one_line = {
        name: frame[name].str.replace(r"[\t\r\n]", " ", regex=True) for name in frame.select_dtypes("str")
    }
    write_csv(frame.assign(**one_line), path)  # It guards text that a spreadsheet would run.
    cells = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""])
    cells.to_csv(path, sep="\t", na_rep="n/a", index=False, lineterminator="\n", encoding="utf-8")


def _write_json(document: Mapping[str, Any], path: Path) -> None:
    path.write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")
