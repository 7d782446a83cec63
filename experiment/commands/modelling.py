"""Commands that fit models to choices."""

import typer

app = typer.Typer()
