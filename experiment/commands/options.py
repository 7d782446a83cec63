"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Config = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Settings to lay over the study's config.yaml and the defaults."),
]
IncludePilots = Annotated[
    bool, typer.Option("--include-pilots", help="Keep pilot, test and simulated sessions beside lab ones.")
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
