"""Loads a lab's own learning models from their Python files."""

from collections.abc import Iterable
from pathlib import Path

from analysis.models.definitions import MODELS, Model, all_parameters
from analysis.models.model_file.declaration import ModelFile, declared
from analysis.models.model_file.rule import FileRule
from analysis.models.model_file.source import Source
from analysis.models.trial_table import lab_column, model_columns

# The columns of fits.csv that are not parameters, and those that it has while it is being made.
_FITS_COLUMNS = {
    *("participant", "visit", "condition", "model", "nll", "aic", "log_evidence", "log_evidence_error"),
    *("n_choices", "anxiety_group", "participant_excluded", "compared", "flag"),
    *("draws", "excluded", "one_stake", "no_choices", "few_trials", "imprecise"),
}


def load_models(*paths: Path | str) -> list[Model]:
    """Run each model file, check it and compile it. docs/models.md describes such a file.

    A file runs as any Python program does, so give only files that you wrote or have read.

    Args:
        paths: The Python files. Each holds one model.

    Returns:
        The models, to give as `lab_models` to `fit_study`, `fit_trials`, `recover` or `write_report`.

    Raises:
        UserError: If a file has a mistake, or uses a name that is taken. The message names the line.
    """
    models: list[Model] = []
    for path in {Path(path).resolve(): Path(path) for path in paths}.values():
        file = declared(Source.read(path))
        _require_free_names(file, models)
        models.append(Model(file.name, file.bounds, FileRule(file), file))
    return models


def _require_free_names(file: ModelFile, earlier: list[Model]) -> None:
    for other in [*MODELS.values(), *earlier]:
        if lab_column(other.name, "") == lab_column(file.name, ""):
            where = f"in {other.file.source.path}" if other.file else "built in"
            raise file.fault("NAME", f"The model {other.name} is already {where}. Choose another NAME.")

    columns = {column.name for column in model_columns(earlier)}
    for value in ("p_high", *file.start):
        if (column := lab_column(file.name, value)) in columns:
            raise file.fault("NAME", f"This would give a second column called {column}. Choose another NAME.")

    others = all_parameters([*MODELS.values(), *earlier])
    for name in file.bounds:
        if name in _FITS_COLUMNS | _intervals([*others, *file.bounds]) or _intervals([name]) & {*others}:
            raise file.fault(
                "PARAMETERS",
                f"{name} would clash with another column of fits.csv, where each parameter also has a _low "
                "and a _high column for its interval. Rename it.",
                key=name,
            )


def _intervals(parameters: Iterable[str]) -> set[str]:
    return {f"{name}_{end}" for name in parameters for end in ("low", "high")}
