"""What the operator reads."""

import contextlib
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TextIO

_printers: list[ThreadPoolExecutor] = []


def say(text: str) -> None:
    _write(text, sys.stdout)


def warn(text: str) -> None:
    _write(text, sys.stderr)


def ask(question: str, default: str = "", *, unattended: str | None = None) -> str:
    """Ask on the terminal, where Enter takes the default.

    With nobody there, the answer is `unattended`, or else the default.
    """
    if not sys.stdin.isatty():
        return default if unattended is None else unattended
    return input(f"{question} [{default}]: " if default else f"{question}: ").strip() or default


def confirm(question: str, *, unattended: bool) -> bool:
    """Ask a question to which Enter means no. With nobody at the terminal, the answer is `unattended`."""
    return ask(f"{question} (yes/no)", "no", unattended="yes" if unattended else "no").lower() in ("y", "yes")


def report(notices: Iterable[str], problems: Iterable[str] = ()) -> None:
    """Say what was left out; if anything could not be done, end with a non-zero status."""
    for notice in notices:
        warn(f"Note: {notice}")
    if problems := list(problems):
        for problem in problems:
            warn(f"Error: {problem}")
        raise SystemExit(1)


@contextlib.contextmanager
def never_waiting() -> Iterator[None]:
    """Print from another thread, so that a terminal that is held up cannot hold up the task."""
    with ThreadPoolExecutor(max_workers=1) as printer:
        _printers.append(printer)
        try:
            yield
        finally:
            _printers.pop()


def _write(text: str, stream: TextIO) -> None:
    """Text from files must not steer the terminal, and a closed terminal must not stop the saving."""
    printable = "".join(
        character if character.isprintable() or character == "\n" else " " for character in text
    )
    if _printers:
        _printers[-1].submit(_print, printable, stream)
    else:
        _print(printable, stream)


def _print(text: str, stream: TextIO) -> None:
    with contextlib.suppress(OSError):
        print(f"{text}\n", end="", file=stream, flush=True)  # In one write, as other threads print too.
