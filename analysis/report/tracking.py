"""The spread of accuracy, precision and data loss over the included sessions."""

from typing import NamedTuple

import pandas as pd

_COLUMNS = (
    "validation_error_deg",
    "validation_max_error_deg",
    "validated_share",
    "precision_rms_deg",
    "precision_sd_deg",
    "data_loss",
)


class Spread(NamedTuple):
    """Over the `sessions` for which the figure is known."""

    sessions: int
    median: float
    least: float
    most: float


def tracking_spreads(participants: pd.DataFrame) -> dict[str, Spread]:
    """By the column's name. A column that is empty for everyone is left out."""
    return {
        name: Spread(len(values), values.median(), values.min(), values.max())
        for name in _COLUMNS
        if len(values := participants[name].dropna())
    }
