"""Writes a study's tables, with their codebook."""

from pathlib import Path

import pandas as pd

from analysis.columns import TRIAL_COLUMNS
from analysis.output import output_folder
from analysis.study import Study
from analysis.tables import write_csv


def export_study(study: Study, folder: Path | str) -> None:
    """Write trials.csv, participants.csv and codebook.csv."""
    provenance = {"scoring": study.scoring.model_dump(), "notices": study.notices, "problems": study.problems}
    with output_folder(Path(folder), command="export", provenance=provenance) as scratch:
        write_csv(study.trials, scratch / "trials.csv")
        write_csv(study.participants, scratch / "participants.csv")
        write_csv(codebook(study), scratch / "codebook.csv")


def codebook(study: Study) -> pd.DataFrame:
    tables = {"trials": TRIAL_COLUMNS, "participants": study.participant_columns}
    return pd.DataFrame(
        [(name, *column) for name, columns in tables.items() for column in columns],
        columns=["table", "column", "type", "unit", "meaning"],
    )
