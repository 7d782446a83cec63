"""Writes a study's tables, with their codebook."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

import pandas as pd
import pyarrow as pa

from analysis.common.column import Column
from analysis.common.output import output_folder
from analysis.common.tables import table, write_csv
from analysis.export.bids import remove_empty_subjects, write_bids
from analysis.scoring.columns import ALONG_BAR, FLAG, PARTICIPANT, TRIAL, TRIAL_COLUMNS, VISIT, in_currency
from analysis.scoring.trial import TrialNotice
from analysis.settings import resolve_game
from analysis.study import TRACE_VALUES, Study, traces
from analysis.study.edf_comparison import CELL_COLUMNS, COMPARISON_COLUMNS

Format = Literal["csv", "parquet", "bids"]

TRACE_COLUMNS = {
    "gaze_traces": (
        PARTICIPANT,
        TRIAL,
        Column("time_ms", "number", "ms", "The bin's start, from the prediction's onset"),
        Column(TRACE_VALUES["gaze"], "number", ALONG_BAR, "Corrected gaze, from the bar's left edge"),
        VISIT,
    ),
    "pupil_traces": (
        PARTICIPANT,
        TRIAL,
        Column("time_ms", "number", "ms", "The bin's start, from the feedback's onset"),
        Column(TRACE_VALUES["pupil"], "number", "%", "Change in area from pupil_baseline, with gaps filled"),
        Column("filled", "integer", FLAG, "1 if the bin held no good sample, and was filled in"),
        VISIT,
    ),
}


def export_study(
    study: Study, folder: Path | str, *, format: Format = "csv", with_traces: bool = False
) -> None:
    """Write a study's trials and participants tables, with codebook.csv, which gives each column's unit and meaning.

    Args:
        study: The result of `load_study`.
        folder: Where to write. It is made if need be, and an earlier export in it is replaced.
        format: "csv", "parquet" or "bids". A BIDS dataset holds the raw samples as well as the CSV tables.
        with_traces: Whether also to write each trial's gaze and pupil over time.

    Raises:
        UserError: If the folder is inside a session, or a file there is open elsewhere or is another command's.
    """
    folder = Path(folder)
    tables = {"trials": study.trials, "participants": study.participants}
    columns: dict[str, Sequence[Column]] = {}
    if comparisons := [person.comparison for person in study.people if person.comparison]:
        columns = {"edf_comparison": COMPARISON_COLUMNS, "edf_differences": CELL_COLUMNS}
        rows = [row for one in comparisons for row in one.trials]
        tables["edf_comparison"] = table(rows, COMPARISON_COLUMNS)
        tables["edf_differences"] = table([row for one in comparisons for row in one.cells], CELL_COLUMNS)
    # Only notices about trials are saved. The others can hold dates, and name people who are left out.
    provenance = {
        "format": format,
        "from_edf": bool(comparisons),
        "scoring": study.scoring.model_dump(),
        "game": study.game.model_dump(),
        "conditions": {
            name: resolve_game(person.config or {}).model_dump()
            for name, person in {person.row["condition"]: person for person in study.people}.items()
            if name
        },
        "notices": [notice for person in study.people for notice in person.worded_notices(TrialNotice)],
        "unreadable_inputs": len(study.problems),
    }
    write, suffix = (_write_parquet, "parquet") if format == "parquet" else (_write_csv, "csv")
    with output_folder(folder, command="export", provenance=provenance) as scratch:
        for name, frame in tables.items():
            write(iter([frame]), scratch / f"{name}.{suffix}")
        if with_traces:
            columns |= TRACE_COLUMNS
            for signal in TRACE_VALUES:
                pieces = (traces([person], signal).astype({"participant": "str"}) for person in study.people)
                write(pieces, scratch / f"{signal}_traces.{suffix}")
        write_csv(codebook(study, columns), scratch / "codebook.csv")
        if format == "bids":
            write_bids(study, scratch)
    remove_empty_subjects(folder)


def codebook(study: Study, others: Mapping[str, Sequence[Column]] | None = None) -> pd.DataFrame:
    trial_columns = in_currency(TRIAL_COLUMNS, study.participants["currency"].tolist())
    tables = {"trials": trial_columns, "participants": study.participant_columns, **(others or {})}
    return pd.DataFrame(
        [(name, *column) for name, columns in tables.items() for column in columns],
        columns=["table", "column", "type", "unit", "meaning"],
    )


def _write_csv(pieces: Iterator[pd.DataFrame], path: Path) -> None:
    """Write a piece at a time, so that a study's traces are never all in one table."""
    for number, piece in enumerate(pieces):
        write_csv(piece, path, append=number > 0)


def _write_parquet(pieces: Iterator[pd.DataFrame], path: Path) -> None:
    from pyarrow import parquet  # Slow to import, and seldom needed.

    first = pa.Table.from_pandas(next(pieces), preserve_index=False)
    with path.open("wb") as file, parquet.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for piece in pieces:
            writer.write_table(pa.Table.from_pandas(piece, first.schema, preserve_index=False))
