"""Typed tables, and CSV files that spreadsheets, pandas and R all read alike."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import pandas as pd

from analysis.common.column import Column, Row

_DTYPES = {"text": pd.StringDtype(na_value=math.nan), "integer": pd.Int64Dtype(), "number": "float64"}
_FORMULA = re.compile(r"^\s*[=+\-@]")


def table(rows: Sequence[Row], columns: Sequence[Column]) -> pd.DataFrame:
    arrays = {
        column.name: pd.array([row.get(column.name) for row in rows], _DTYPES[column.kind])
        for column in columns
    }
    return pd.DataFrame(arrays, copy=False)


def write_csv(frame: pd.DataFrame, path: Path, *, append: bool = False) -> None:
    """Write a table, or add its rows to a file. Text that a spreadsheet would run as a formula gets an apostrophe."""
    safe = {
        name: cells.astype(object).replace(_FORMULA, r"'\g<0>", regex=True)
        for name, cells in frame.items()
        if cells.dtype.kind == "O"
        and any(isinstance(cell, str) and _FORMULA.match(cell) for cell in cells.unique())
    }
    mode: Literal["a", "w"] = "a" if append else "w"
    frame.assign(**safe).to_csv(path, mode=mode, header=not append, index=False, lineterminator="\n")
