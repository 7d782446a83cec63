"""Splits a formula or a subset into words and signs. They are users' text, so they are read and never run."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple, NoReturn, TypeVar

MAX_DEPTH = 12

Item = TypeVar("Item")

# A word processor turns straight quotes into curly ones.
_TOKEN = re.compile(
    r"""(?P<number>-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?![\w.]))
      | (?P<word>\w+)
      | `(?P<name>[^`]+)`
      | (?P<text>'[^']*'|"[^"]*"|[‘’‚][^‘’]*[‘’]|[“”„][^“”]*[“”])
      | (?P<sign>%in%|[=!<>]=|&&|\|\||\S)""",
    re.VERBOSE,
)


class Mistake(Exception):
    """Raised when a formula, term or subset is wrong. Its text says why, and what to write."""


class Token(NamedTuple):
    kind: Literal["number", "word", "name", "text", "sign", "end"]
    text: str


class Tokens:
    """A text that is being read from left to right. `example` is shown with any mistake."""

    def __init__(self, text: str, *, example: str) -> None:
        self._example, self._depth, self._place = example, 0, 0
        self._tokens = [*map(_token, _TOKEN.finditer(text)), Token("end", "")]

    @property
    def next(self) -> Token:
        return self._tokens[self._place]

    def take(self, *kinds: str, expected: str) -> Token:
        if (token := self.next).kind not in kinds:
            self.fail(expected)
        self._place += 1
        return token

    def column(self) -> str:
        """Take a column's name. Every exported name is in lower case."""
        return self.take("word", "name", expected="a column's name").text.lower()

    def skip(self, *signs: str) -> str:
        """Take the next token if it is one of `signs`, and return it. Otherwise return an empty text."""
        if self.next.kind not in ("sign", "word") or (sign := self.next.text.lower()) not in signs:
            return ""
        self._place += 1
        return sign

    def require(self, *signs: str) -> str:
        return self.skip(*signs) or self.fail(" or ".join(signs))

    def several(self, read: Callable[[], Item], *separators: str) -> list[Item]:
        """Read one or more items, with one of `separators` between each two."""
        if (depth := self._depth) > 4 * MAX_DEPTH:
            raise Mistake("it has too many brackets inside one another. Write it more simply.")
        self._depth += 1
        items = [read()]
        while self.skip(*separators):
            items.append(read())
        self._depth = depth
        return items

    def finish(self) -> None:
        if self.next.kind != "end":
            raise Mistake(f"“{self.next.text}” cannot be understood where it stands. {self._example}")

    def fail(self, expected: str) -> NoReturn:
        found = "it ends" if self.next.kind == "end" else f"it has “{self.next.text}”"
        raise Mistake(f"{found} where {expected} should come. {self._example}")


def _token(match: re.Match[str]) -> Token:
    kind = match.lastgroup
    assert kind in ("number", "word", "name", "text", "sign")
    return Token(kind, match[kind][1:-1] if kind == "text" else match[kind])  # type: ignore[arg-type]
