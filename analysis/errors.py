"""The one error that users are meant to see."""

from collections.abc import Sequence
from pathlib import Path


class UserError(Exception):
    """A problem that the user can put right. Its text names the cause and the remedy."""


def some(items: Sequence[object], *, most: int = 8, separator: str = ", ") -> str:
    """The first few items, for a message."""
    rest = f"{separator}and {len(items) - most} more" if len(items) > most else ""
    return separator.join(map(str, items[:most])) + rest


def quoted(path: Path) -> str:
    """A path as it must be typed in a command."""
    return f'"{path}"' if " " in str(path) else str(path)


def require_one_of(name: str, given: object, allowed: tuple[str, ...]) -> None:
    """Refuse an argument that is not one of the allowed words."""
    if given not in allowed:
        raise UserError(f"{name} must be one of {', '.join(allowed)}, but is {given!r}.")


def require_file(path: Path, *, max_mb: float) -> None:
    """Refuse what is not a file, or is too large to be the file that was meant."""
    if not path.is_file():
        raise UserError(f"{path} is not a file. Check the path.")
    if path.stat().st_size > max_mb * 1e6:
        raise UserError(f"{path} is over the limit of {max_mb:g} MB. Check that it is the right file.")
