"""Δε, which says whether policy uncertainty (H) or epistemic uncertainty (EU) dominates on a trial."""

import pandas as pd


def z_scored(values: pd.Series, among: pd.Series | None = None) -> pd.Series:
    """Standardise values with divisor n. A constant gives zeros.

    The mean and SD come from the rows that `among` marks, or from all rows if it marks none.
    """
    reference = values[among] if among is not None and among.any() else values
    spread = reference.std(ddof=0)
    return (values - reference.mean()) / spread if spread > 1e-12 else values * 0


def delta_epsilon(h: pd.Series, eu: pd.Series, among: pd.Series | None = None) -> pd.Series:
    """Return z(H) - z(EU) for each trial. It is missing throughout unless both H and EU vary."""
    h_z, eu_z = z_scored(h, among), z_scored(eu, among)
    return h_z - eu_z if h_z.any() and eu_z.any() else h * float("nan")
