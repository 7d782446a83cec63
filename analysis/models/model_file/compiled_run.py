"""Compiles a model file into a loop that gives the likelihood of many sets of parameters at once."""

import functools
import math
import re
import warnings
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from analysis.errors import UserError
from analysis.models.compiling import inlined
from analysis.models.model_file.declaration import ModelFile
from analysis.models.model_file.plain_run import ROUNDING
from analysis.models.model_file.vector_math import SWAPS
from analysis.models.rules.choices import FACTS, Flags, Signs
from analysis.recording import Floats

Likelihood = Callable[[Floats, Flags, Signs, Floats], Floats]

MIN_CHANCE = 1e-12  # Of a choice that was made. One that the model rules out would otherwise cost infinity.
_TRIALS_TO_A_LOG = 24  # This many chances can be multiplied without underflow, and a log is slow.
_LANES = 128  # Parameter sets that go through the trials side by side.


@functools.lru_cache(maxsize=32)
def compile_likelihood(file: ModelFile) -> Likelihood:
    """Give a function of the points, and of each trial's `opens`, stake and facts.

    Its result is each point's negative log likelihood, or NaN where a probability or a belief was not valid.

    Raises:
        UserError: If the file uses something that cannot be compiled.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", numba.NumbaWarning)
        functions = file.source.rebound(file.defined, SWAPS, functools.partial(inlined, check_indices=True))
        for name, arguments in file.arguments.items():
            try:
                functions[name].compile((numba.float64,) * len(arguments))
            except Exception as error:  # Not all of numba's errors share a class.
                raise _not_compilable(file, name, error) from None
            _check_result(file, name, functions[name].nopython_signatures[0].return_type)
        likelihood = _loop(len(file.bounds), len(file.start), **_lane_functions(file, functions))
        likelihood(np.empty((0, 0)), np.empty(0, bool), np.empty(0, np.int8), np.empty((0, 0)))
    return likelihood


def _not_compilable(file: ModelFile, function: str, error: Exception) -> UserError:
    # numba names the innermost place first, and may shorten its path.
    places = rf"{re.escape(file.source.path.name)}(?:\", line | \(|:)(\d+)"
    problem = (
        "trustgaze cannot turn this into fast code. In a model's functions, use only numbers, arithmetic, if, "
        "min, max, abs, functions from math and other functions in this file. Put imports at the top."
    )
    if found := re.search(places, str(error)):
        return file.source.fault(int(found[1]), problem)
    return file.fault(function, problem)


def _check_result(file: ModelFile, function: str, result: Any) -> None:
    wanted = ["a probability"] if function == "p_high" else list(file.start)
    is_tuple = isinstance(result, numba.types.BaseTuple)
    kinds = list(result) if is_tuple else [result]
    plain = numba.types.Float | numba.types.Integer | numba.types.Boolean
    if (
        is_tuple != (len(wanted) > 1)
        or len(kinds) != len(wanted)
        or not all(isinstance(kind, plain) for kind in kinds)
    ):
        raise file.fault(
            function,
            f"{function} must return {', '.join(wanted)}, as {len(wanted)} plain number(s), whichever way each "
            "`if` goes. Check its return lines.",
        )


def _lane_functions(file: ModelFile, functions: dict[str, Any]) -> dict[str, Any]:
    """Write the three functions that call the file's own on one lane, with the arguments that they ask for.

    They are written as text because numba cannot call by name. None of the text comes from the file.
    """
    cell = {name: f"state[{row * _LANES} + lane]" for row, name in enumerate([*file.bounds, *file.start])}
    cell |= {name: f"facts[{column}]" for column, name in enumerate(FACTS)}
    given = {function: ", ".join(cell[name] for name in names) for function, names in file.arguments.items()}
    beliefs = [cell[name] for name in file.start]
    firsts = [cell[first] if isinstance(first, str) else repr(float(first)) for first in file.start.values()]
    text = f"""
def begin(state, lane):
    {", ".join(beliefs)} = {", ".join(firsts)}
def choose(state, lane):
    return 1.0 * p_high({given["p_high"]})
def learn(state, lane, facts):
    {", ".join(beliefs)} = update({given["update"]})
    return {" & ".join(f"(abs({belief}) < inf)" for belief in beliefs)}
"""
    written = {"p_high": functions["p_high"], "update": functions["update"], "inf": math.inf}
    exec(text, written)
    return {name: inlined(written[name]) for name in ("begin", "choose", "learn")}


def _loop(parameters: int, beliefs: int, *, begin: Any, choose: Any, learn: Any) -> Likelihood:
    # Each quantity has a row of lanes in one array. Fixed offsets show the compiler that no two overlap.
    product = (parameters + beliefs) * _LANES

    @inlined
    def likelihood(points: Floats, opens: Flags, stakes: Signs, facts: Floats) -> Floats:
        totals, state = np.empty(len(points)), np.empty(product + _LANES)
        for first in range(0, len(points), _LANES):
            used = min(_LANES, len(points) - first)
            for lane in range(_LANES):  # Spare lanes repeat the last point.
                for column in range(parameters):
                    state[column * _LANES + lane] = points[first + min(lane, used - 1), column]
                state[product + lane] = 1.0
            for lane in range(used):
                totals[first + lane] = 0.0
            for trial in range(len(stakes)):
                if opens[trial]:
                    for lane in range(_LANES):
                        begin(state, lane)
                if stakes[trial]:
                    is_high = stakes[trial] > 0
                    known = facts[trial, 0], facts[trial, 1], facts[trial, 2], facts[trial, 3]
                    for lane in range(_LANES):
                        p_high = choose(state, lane)
                        is_valid = learn(state, lane, known) & (abs(p_high - 0.5) <= 0.5 + ROUNDING)
                        chance = max(p_high if is_high else 1 - p_high, MIN_CHANCE)
                        state[product + lane] *= chance if is_valid else math.nan
                if (trial + 1) % _TRIALS_TO_A_LOG == 0 or trial + 1 == len(stakes):
                    for lane in range(used):
                        totals[first + lane] -= math.log(state[product + lane])
                    for lane in range(_LANES):
                        state[product + lane] = 1.0
        return totals

    return likelihood
