"""What the operator reads."""

import sys
from collections.abc import Iterable


def say(text: str) -> None:
    print(_printable(text), flush=True)


def warn(text: str) -> None:
    print(_printable(text), file=sys.stderr, flush=True)


def report(notices: Iterable[str], problems: Iterable[str] = ()) -> None:
    """Say what was left out; if anything could not be done, end with a non-zero status."""
    for notice in notices:
        warn(f"Note: {notice}")
    if problems := list(problems):
        for problem in problems:
            warn(f"Error: {problem}")
        raise SystemExit(1)


def _printable(text: str) -> str:
    """Text from files must not steer the terminal."""
    return "".join(character if character.isprintable() or character == "\n" else " " for character in text)
