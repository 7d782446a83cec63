"""The trustgaze command. Commands import their work when they run, so that --help is quick."""

import errno
import io
import os
import sys

import typer

from analysis.errors import UserError
from experiment.commands import (
    exporting,
    importing,
    managing,
    modelling,
    planning,
    reporting,
    running,
    simulating,
    viewing,
)
from experiment.terminal import say, warn

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for group in (simulating, running, managing, importing, exporting, viewing, modelling, reporting, planning):
    app.add_typer(group.app)


def _show_version(asked: bool) -> None:
    if asked:
        from analysis.common.version import trustgaze_version

        say(f"trustgaze {trustgaze_version()}")
        raise typer.Exit


@app.callback()
def _root(
    version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version."),
) -> None:
    """Run and analyse the gaze-contingent trust game."""


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The matrices are small, and idle threads spin.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A Windows pipe cannot take every character.
    try:
        app()
    except UserError as error:
        warn(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        warn("Error: The computer ran out of memory. Close other programs, or work on less data at a time.")
        sys.exit(1)
    except OSError as error:
        warn(f"Error: {explain_os_error(error)}")
        sys.exit(1)


def explain_os_error(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "The disk is full. Free some space, then run the command again. What was saved before is safe."
    place = f"{error.filename}: " if error.filename else ""
    return (
        f"{place}{error.strerror or error}. Check the path, that you may write there, "
        "and that no other program has the file open."
    )
