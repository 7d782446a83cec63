"""Typed tables, and CSV files that spreadsheets, pandas and R all read alike."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from analysis.columns import Column, Row

_DTYPES = {"text": "str", "integer": "Int64", "number": "float64"}


def table(rows: Sequence[Row], columns: Sequence[Column]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            column.name: pd.Series([row.get(column.name) for row in rows], dtype=_DTYPES[column.kind])
            for column in columns
        }
    )


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    texts = frame.select_dtypes(include=["str", "object"])
    safe = {name: texts[name].replace(r"^(\s*[=+\-@])", r"'\1", regex=True) for name in texts}
    frame.assign(**safe).to_csv(path, index=False, lineterminator="\n", encoding="utf-8")
