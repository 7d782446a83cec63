"""The command that opens the viewer."""

from pathlib import Path
from typing import Annotated

import typer

from experiment.commands import options

app = typer.Typer()


@app.command()
def view(
    path: Annotated[
        Path | None,
        typer.Argument(
            help="A study, a session, an .asc or .edf file, or a folder of those. [default: this study]"
        ),
    ] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="[default: any free port]")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    config: options.Config = None,
    include_pilots: options.IncludePilots = False,
) -> None:
    """Replay any trial in your browser, and see how it was scored."""
    from experiment.design.loading import find_study
    from experiment.viewer.serving import view

    view(
        find_study(path),
        port=port or 0,
        config=config,
        include_pilots=include_pilots,
        in_browser=not no_browser,
    )
