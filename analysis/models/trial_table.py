"""The one table of every value on every trial: behaviour, gaze, pupil, learning models and Kalman model."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from analysis.common.column import Column
from analysis.common.tables import write_csv
from analysis.models.definitions import MAIN_MODEL, Model
from analysis.scoring.columns import PARTICIPANT_COLUMNS, TRIAL_COLUMNS
from analysis.study import Study

TABLE_FILE = "all-trials.csv"
CODEBOOK_FILE = "all-trials-codebook.csv"

_KEYS = ["participant", "visit", "trial"]
_GROUP = next(column for column in PARTICIPANT_COLUMNS if column.name == "anxiety_group")

# Each name is the one in model-trials.csv. Here it gets model_ before it, since `h` alone could be gaze's H.
_LEARNING = {
    "p_high": ("probability", f"The fitted {MAIN_MODEL}'s chance of the high stake, before the choice"),
    "h": ("bits", "The entropy of model_p_high. It comes from choices, whereas h_gaze comes from gaze"),
    "delta_h": (
        "bits",
        "model_h minus its value at the last update with this partner, or 0 before the first",
    ),
    "p_high_ideal": ("probability", "The ideal learner's chance of the high stake, after the same outcomes"),
    "kl": ("bits", "The KL divergence of model_p_high from model_p_high_ideal"),
}
_LEARNING |= {
    f"{name}_averaged": (unit, f"The mean of model_{name} over the posterior. Empty with --method ml")
    for name, (unit, _) in _LEARNING.items()
    if name != "p_high_ideal"
}
_KALMAN = {
    "kalman_v": (
        "dollars",
        "V before the choice: the high stake's expected net reward minus the low stake's",
    ),
    "kalman_ru": (
        "dollars",
        "RU before the choice: the SD of the belief about the high stake minus the low's",
    ),
    "kalman_tu": (
        "dollars",
        "TU before the choice: the square root of the sum of the two beliefs' variances",
    ),
    "kalman_v_over_tu": ("", "kalman_v divided by kalman_tu"),
}


def lab_column(model: str, value: str) -> str:
    """Name the column of one value of a lab's model, such as model_rw_p_high. It can stand in a formula."""
    return f"model_{model.lower().replace('-', '_')}_{value}"


def model_columns(lab_models: Iterable[Model] = ()) -> list[Column]:
    """List the columns that the models add to the exported ones. Nothing needs to be fitted for this."""
    about = {f"model_{name}": entry for name, entry in _LEARNING.items()} | _KALMAN
    for model in lab_models:
        fitted = f"The fitted {model.name}'s"
        entries = [("probability", f"{fitted} chance of the high stake, before the choice")]
        entries += [
            ("", f"{fitted} belief `{name}` about this partner, before the choice") for name in model.beliefs
        ]
        about |= zip(lab_columns(model), entries, strict=True)
    return [Column(name, "number", *entry) for name, entry in about.items()]


def lab_columns(model: Model) -> list[str]:
    """Name a column for each row of a lab's model's `trace`."""
    return [lab_column(model.name, value) for value in ("p_high", *model.beliefs)]


def model_values(values: pd.DataFrame, lab_models: Iterable[Model] = ()) -> pd.DataFrame:
    """Turn `Fits.trials` into a table with the participant, the trial and each of `model_columns`."""
    named = values.rename(columns={name: f"model_{name}" for name in _LEARNING})
    named["kalman_v_over_tu"] = named["kalman_v"] / named["kalman_tu"]
    return named.reindex(columns=[*_KEYS, *(column.name for column in model_columns(lab_models))])


def all_trials(study: Study, values: pd.DataFrame) -> pd.DataFrame:
    """Join the models' values to every exported trial.

    Args:
        study: The result of `load_study`.
        values: The result of `model_values`. Someone who was not fitted gets empty cells.

    Returns:
        A row for each row of `study.trials`, in its order.
    """
    groups = study.participants[["participant", "visit", _GROUP.name]]
    trials = study.trials.merge(groups, on=["participant", "visit"], how="left", validate="many_to_one")
    return trials.merge(values, on=_KEYS, how="left", validate="one_to_one")


def write_all_trials(table: pd.DataFrame, lab_models: Iterable[Model], folder: Path) -> None:
    """Write the result of `all_trials` into an existing folder, with a codebook of its own."""
    columns = {column.name: column for column in (*TRIAL_COLUMNS, _GROUP, *model_columns(lab_models))}
    codebook = pd.DataFrame([columns[name] for name in table], columns=["column", "type", "unit", "meaning"])
    write_csv(table, folder / TABLE_FILE)
    write_csv(codebook, folder / CODEBOOK_FILE)
