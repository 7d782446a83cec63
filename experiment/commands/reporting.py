"""The command that gives the paper's results."""

import typer

app = typer.Typer()
