"""Declares a table's columns. This module needs no pandas, so a running session can import it quickly."""

from typing import Any, Literal, NamedTuple

Row = dict[str, Any]


class Column(NamedTuple):
    name: str
    kind: Literal["text", "integer", "number"]
    unit: str
    meaning: str
