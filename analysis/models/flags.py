"""The `flag` column of a table of fits."""

import itertools

import pandas as pd

MIN_CHOICES = 20  # Fewer are flagged.


def joined_flags(holds: pd.DataFrame) -> "pd.Series[str]":
    """The names of the columns that are true in each row, joined by +. Empty where none is."""
    flags = ["+".join(itertools.compress(holds.columns, row)) or None for row in holds.to_numpy(bool)]
    return pd.Series(flags, holds.index, dtype="str")


def flagged(fits: pd.DataFrame, flag: str) -> list[str]:
    """The participants who have this flag on any of their fits."""
    return list(fits.loc[fits["flag"].str.contains(flag, na=False), "participant"].unique())
