"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from analysis.models.definitions import Model

Config = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Settings to lay over the study's config.yaml and the defaults."),
]
IncludePilots = Annotated[
    bool, typer.Option("--include-pilots", help="Keep pilot, test and simulated sessions beside lab ones.")
]
ModelFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--model",
        metavar="FILE",
        help="Run this Python file, and fit its learning model too. Give it once for each file that you trust.",
    ),
]
Plan = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A plan to use in place of the study's analysis.yaml.")
]
PoolProtocols = Annotated[
    bool, typer.Option("--pool-protocols", help="Analyse sessions of different protocols together.")
]
STUDY_HELP = "The study folder. [default: this folder if it is a study, else trustgaze-study]"
StudyOrSession = Annotated[
    Path | None, typer.Argument(help="A study folder or a session folder. [default: this study]")
]


def default_out(path: Path, name: str) -> Path:
    """A folder called `name` in a study, or beside a file or a session, whose raw data it must not join."""
    from analysis.common.study_layout import home_of, is_session

    if path.is_file() or is_session(path):
        return home_of(path) / f"{name}-{path.stem if path.is_file() else path.resolve().name}"
    return path / name


def lab_models(files: list[Path] | None, *, near: Path) -> "list[Model]":
    """Load the files of --model. Others in the study are only mentioned, since someone else may have sent it."""
    from analysis.common.study_layout import MODELS_FOLDER, home_of
    from analysis.errors import some
    from analysis.models.lab_models import load_models
    from experiment.terminal import report

    if not files and (found := sorted((home_of(near) / MODELS_FOLDER).glob("[!._]*.py"))):
        report(
            [f"Not run: {some(found)}. To fit a model file that you wrote or have read, add --model FILE."]
        )
    return load_models(*files or ())
