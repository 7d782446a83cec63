"""How a table's column is declared. It needs no pandas, so a running session can import it."""

from typing import Any, Literal, NamedTuple

Row = dict[str, Any]


class Column(NamedTuple):
    name: str
    kind: Literal["text", "integer", "number"]
    unit: str
    meaning: str
