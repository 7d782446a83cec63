"""Reads a condition such as `trajectory == 'neutral' and block > 1`, and selects the rows that meet it."""

import functools
import operator
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from analysis.report.tokens import Mistake, Token, Tokens

_EXAMPLE = "Write it like this: trajectory == 'neutral' and (block > 1 or choice_rt_s < 0.5)"
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Comparison:
    """`sign` is `==` or an ordering. With `==`, the column may have any of the values."""

    column: str
    sign: str
    values: tuple[Token, ...]

    def holds(self, rows: pd.DataFrame) -> pd.Series:
        """Say for each row whether it holds. That is unknown where a cell is empty, unless '' is asked for."""
        cells = rows[self.column]
        return functools.reduce(operator.or_, (self._compare(cells, value, rows) for value in self.values))

    def comparisons(self) -> Iterator["Comparison"]:
        yield self

    def _compare(self, cells: pd.Series, value: Token, rows: pd.DataFrame) -> pd.Series:
        if value.text == "" and self.sign == "==":
            return cells.isna().astype("boolean")
        compare = _ORDERINGS.get(self.sign, operator.eq)
        if is_text(cells):
            if self.sign != "==":
                raise Mistake(f"{self.column} holds text, which has no order. Use ==, != or in.")
            return (cells == value.text).astype("boolean").mask(cells.isna())
        return pd.Series(compare(cells.astype("Float64"), self._number(value, rows)), dtype="boolean")

    def _number(self, value: Token, rows: pd.DataFrame) -> float | pd.Series:
        if value.kind == "number":
            return float(value.text)
        if value.kind != "text" and (name := value.text.lower()) in rows and not is_text(rows[name]):
            return rows[name].astype("Float64")
        raise Mistake(
            f"{self.column} holds numbers, but is compared with “{value.text}”. "
            "Give a number, without quotes, or another column of numbers."
        )


@dataclass(frozen=True)
class Combination:
    word: str
    parts: tuple["Comparison | Combination", ...]

    def holds(self, rows: pd.DataFrame) -> pd.Series:
        join = operator.or_ if self.word == "or" else operator.and_
        joined: pd.Series = functools.reduce(join, (part.holds(rows) for part in self.parts))
        return ~joined if self.word == "not" else joined

    def comparisons(self) -> Iterator[Comparison]:
        for part in self.parts:
            yield from part.comparisons()


def is_text(cells: pd.Series) -> bool:
    """Tell whether a column holds text. One of a table with no rows has no type, and counts as numbers."""
    return not pd.api.types.is_numeric_dtype(cells) and (cells.dtype != object or bool(cells.count()))


def subset(rows: pd.DataFrame, where: str) -> pd.DataFrame:
    """Select the rows that are known to meet a condition, as R's `subset` does. An empty one selects all."""
    return rows[read_condition(where).holds(rows).to_numpy(bool, na_value=False)] if where else rows


def read_condition(text: str) -> Combination:
    tokens = Tokens(text, example=_EXAMPLE)
    condition = _either(tokens)
    tokens.finish()
    return condition


def _either(tokens: Tokens) -> Combination:
    def both() -> Combination:
        return Combination("and", tuple(tokens.several(lambda: _single(tokens), "and", "&", "&&")))

    return Combination("or", tuple(tokens.several(both, "or", "|", "||")))


def _single(tokens: Tokens) -> Comparison | Combination:
    is_negated = bool(tokens.skip("not", "!"))
    found: Comparison | Combination
    if tokens.skip("("):
        found = _either(tokens)
        tokens.require(")")
    else:
        found = _comparison(tokens)
    return Combination("not", (found,)) if is_negated else found


def _comparison(tokens: Tokens) -> Comparison | Combination:
    def value() -> Token:
        return tokens.take("number", "text", "word", "name", expected="a value")

    column = tokens.column()
    sign = tokens.skip("==", "=", "!=", *_ORDERINGS, "in", "%in%", "not") or tokens.fail("==, !=, <, > or in")
    if sign == "not":
        tokens.require("in")
    if sign in ("in", "%in%", "not"):
        tokens.skip("c")
        closing = {"[": "]", "(": ")"}[tokens.require("[", "(")]
        values = tokens.several(value, ",")
        tokens.require(closing)
    else:
        values = [value()]
    found = Comparison(column, sign if sign in _ORDERINGS else "==", tuple(values))
    return Combination("not", (found,)) if sign in ("!=", "not") else found
