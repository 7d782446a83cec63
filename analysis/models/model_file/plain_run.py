"""Plays a model file in plain Python. That is slow, but it can tell on which line a mistake lies."""

import math
import sys
from collections.abc import Callable, Mapping
from numbers import Real
from types import FrameType
from typing import Any

import numpy as np

from analysis.errors import UserError
from analysis.models.model_file.declaration import ModelFile
from analysis.models.rules.choices import FACTS, Choices
from analysis.recording import Floats

ROUNDING = 1e-9  # A probability may stray this far outside 0 to 1.

_LARGEST_EXPONENT = math.log(sys.float_info.max)
_BOUNDS_HINT = (
    "Change the formula, or narrow the bounds in PARAMETERS: a fit tries the bounds themselves too."
)


class PlainRun:
    def __init__(self, file: ModelFile) -> None:
        self._file = file
        self._functions = file.source.rebound(file.defined, {math.exp: _exp, np.exp: _exp})

    def trace(self, point: Floats, choices: Choices) -> Floats:
        """Give a row of p(high stake) before each choice, and then a row for each belief.

        Raises:
            UserError: If the file fails, or gives something that is not a probability or a belief.
        """
        known = dict(zip(self._file.bounds, point.tolist(), strict=True))
        start = {
            name: known[first] if isinstance(first, str) else float(first)
            for name, first in self._file.start.items()
        }
        rows = []
        with np.errstate(all="raise", under="ignore"):
            for opens, stake, facts in zip(
                choices.opens, choices.stakes, choices.facts.tolist(), strict=True
            ):
                known |= start if opens else {}
                rows.append([self._p_high(known), *(known[name] for name in start)])
                if stake:
                    known |= self._updated(known | dict(zip(FACTS, facts, strict=True)))
        return np.array(rows).T

    def _p_high(self, known: Mapping[str, float]) -> float:
        chance = self._call("p_high", known)
        if not _is_number(chance) or not -ROUNDING <= chance <= 1 + ROUNDING:
            remedy = "Return a probability from 0 to 1, such as 1 / (1 + exp(-x))."
            raise self._wrong_result("p_high", known, chance, remedy)
        return min(max(float(chance), 0.0), 1.0)

    def _updated(self, known: Mapping[str, float]) -> dict[str, float]:
        result, names = self._call("update", known), self._file.start
        beliefs = result if isinstance(result, tuple) else (result,)
        if len(beliefs) != len(names) or not all(map(_is_number, beliefs)):
            remedy = f"Return a number for each belief in START, as in `return {', '.join(names)}`."
            raise self._wrong_result("update", known, result, remedy)
        if not all(map(math.isfinite, beliefs)):
            raise self._wrong_result("update", known, result, f"A belief must stay finite. {_BOUNDS_HINT}")
        return dict(zip(names, map(float, beliefs), strict=True))

    def _call(self, function: str, known: Mapping[str, float]) -> Any:
        try:
            return self._functions[function](*[known[name] for name in self._file.arguments[function]])
        except Exception as error:
            problem, remedy = f"{type(error).__name__}: {error}", "Correct it."
            if isinstance(error, ZeroDivisionError):
                problem, remedy = "This divides by zero", _BOUNDS_HINT
            elif isinstance(error, ArithmeticError) or "math domain" in str(error):
                problem, remedy = "This has no finite result (the log of 0 has none, for one)", _BOUNDS_HINT
            elif isinstance(error, UnboundLocalError):
                problem, remedy = (
                    "This uses a name that has no value yet",
                    "Set it in every case, with an `else`.",
                )
            line = self._file.source.line_of(error)
            raise self._file.source.fault(
                line, f"{problem}{self._given(function, known)}. {remedy}"
            ) from None

    def _wrong_result(
        self, function: str, known: Mapping[str, float], result: object, remedy: str
    ) -> UserError:
        shown = (
            "nothing" if result is None else f"{result:.6g}" if isinstance(result, float) else repr(result)
        )
        if any(isinstance(part, complex) for part in (result if isinstance(result, tuple) else [result])):
            shown, remedy = (
                "a complex number",
                "A negative number was raised to a power. Use -(abs(x) ** power).",
            )
        line = _last_line(lambda: self._call(function, known), self._functions[function])
        return self._file.source.fault(
            line, f"{function} returned {shown}{self._given(function, known)}. {remedy}"
        )

    def _given(self, function: str, known: Mapping[str, float]) -> str:
        values = ", ".join(f"{name} = {known[name]:.4g}" for name in self._file.arguments[function])
        return values and f" when {values}"


def _last_line(call: Callable[[], object], function: Any) -> int | None:
    """Make the call again, to see from which line `function` returns."""
    lines, earlier = [], sys.getprofile()

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "return" and frame.f_code is function.__code__:
            lines.append(frame.f_lineno)

    sys.setprofile(watch)
    try:
        call()
    finally:
        sys.setprofile(earlier)
    return lines[-1] if lines else None


def _is_number(value: object) -> bool:
    return isinstance(value, float | Real | np.bool_)


def _exp(x: float) -> float:
    """As in the compiled model, this overflows to infinity, so that a steep sigmoid gives 0 and no error."""
    return math.inf if x > _LARGEST_EXPONENT else math.exp(x)
