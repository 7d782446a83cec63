"""Commands that turn recordings into tables."""

from pathlib import Path
from typing import Annotated

import typer

from experiment.commands import options
from experiment.terminal import report, say

app = typer.Typer()


@app.command()
def export(
    path: Annotated[Path, typer.Argument(help="A session folder or a study folder.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: export, in the study]")] = None,
    config: options.Config = None,
    include_pilots: options.IncludePilots = False,
    with_notes: Annotated[
        bool, typer.Option("--with-notes", help="Add dates and the operator's notes.")
    ] = False,
) -> None:
    """Rescore from raw samples, and write trials, participants and a codebook."""
    from analysis.export import export_study
    from analysis.study import load_study

    study = load_study(path, config=config, include_pilots=include_pilots, with_notes=with_notes)
    out = out or options.default_out(path, "export")
    export_study(study, out)
    say(f"Exported {len(study.trials)} trials of {len(study.participants)} participant(s) to {out}")
    report(study.notices, study.problems)
