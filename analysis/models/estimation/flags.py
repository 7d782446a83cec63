"""The `flag` column of a table of fits."""

import itertools

import pandas as pd

MIN_CHOICES = 20  # Fewer are flagged.


def joined_flags(holds: pd.DataFrame) -> "pd.Series[str]":
    """Join with + the names of the columns that are true in each row. A row with none has an empty cell."""
    flags = ["+".join(itertools.compress(holds.columns, row)) or None for row in holds.to_numpy(bool)]
    return pd.Series(flags, holds.index, dtype="str")


def flagged(fits: pd.DataFrame, flag: str) -> list[str]:
    """List the participants who have this flag on any of their fits."""
    return list(fits.loc[fits["flag"].str.contains(flag, na=False), "participant"].unique())
