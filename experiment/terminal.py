"""What the operator reads."""

import contextlib
import sys
from collections.abc import Iterable
from typing import TextIO


def say(text: str) -> None:
    _write(text, sys.stdout)


def warn(text: str) -> None:
    _write(text, sys.stderr)


def ask(question: str, default: str = "", *, unattended: str | None = None) -> str:
    """Enter takes the default. With nobody at the terminal, nothing is asked."""
    if not sys.stdin.isatty():
        return default if unattended is None else unattended
    return input(f"{question} [{default}]: " if default else f"{question}: ").strip() or default


def report(notices: Iterable[str], problems: Iterable[str] = ()) -> None:
    """Say what was left out; if anything could not be done, end with a non-zero status."""
    for notice in notices:
        warn(f"Note: {notice}")
    if problems := list(problems):
        for problem in problems:
            warn(f"Error: {problem}")
        raise SystemExit(1)


def _write(text: str, stream: TextIO) -> None:
    """Text from files must not steer the terminal, and a closed terminal must not stop the saving."""
    printable = "".join(
        character if character.isprintable() or character == "\n" else " " for character in text
    )
    with contextlib.suppress(OSError):
        print(printable, file=stream, flush=True)
