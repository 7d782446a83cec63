"""What a model file declares, with the checks that need no trial to be played."""

import ast
import builtins
import dis
import functools
import hashlib
import inspect
import keyword
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from types import ModuleType
from typing import Any

from analysis.errors import UserError, some
from analysis.models.model_file.source import MANUAL, Source, suggestion
from analysis.models.rules.choices import FACTS

MAX_NAMES = 12  # Of parameters, and of beliefs.
MAX_MAGNITUDE = 1e6

_MODEL_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,19}")
_VALUE_NAME = re.compile(r"[^\W\d_]\w{0,39}")
_EXAMPLES = {
    "NAME": 'NAME = "RW"',
    "PARAMETERS": 'PARAMETERS = {"learning_rate": (0, 1)}',
    "START": 'START = {"value": 0}',
    "p_high": "def p_high(value, beta):",
    "update": "def update(value, learning_rate, net):",
}


@dataclass(frozen=True, eq=False)
class ModelFile:
    """A model file that has been run. `defined` holds everything in it, by name."""

    source: Source
    tree: ast.Module
    defined: Mapping[str, Any]

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process cannot import the file, and the file may have been edited since. So the text travels.
        return _declared_once, (self.source,)

    @property
    def name(self) -> str:
        return str(self.defined["NAME"])

    @functools.cached_property
    def bounds(self) -> dict[str, tuple[float, float]]:
        return {name: (float(low), float(high)) for name, (low, high) in self.defined["PARAMETERS"].items()}

    @property
    def start(self) -> dict[str, float | str]:
        """Each belief's first value, or the name of the parameter that gives it."""
        return dict(self.defined["START"])

    @functools.cached_property
    def arguments(self) -> dict[str, tuple[str, ...]]:
        """The names that `p_high` and `update` each ask for."""
        return {
            name: tuple(inspect.signature(self.defined[name]).parameters) for name in ("p_high", "update")
        }

    @functools.cached_property
    def fingerprint(self) -> str:
        """A hash of the text, and of its constants, which it may have read from elsewhere."""
        constants = {
            name: value.tolist() if hasattr(value, "tolist") else value
            for name, value in self.defined.items()
            if not (name.startswith("__") or callable(value) or isinstance(value, ModuleType))
        }
        return hashlib.sha256(f"{self.source.text}{constants!r}".encode()).hexdigest()

    def fault(self, name: str, problem: str, *, key: object = None) -> UserError:
        """Point to the line that defines `name`, or to that of one key in its dictionary."""
        node = self.node(name)
        lines = [own.lineno for own in _keys(node) if own.value == key]
        return self.source.fault(lines[-1] if lines else getattr(node, "lineno", None), problem)

    def node(self, name: str) -> ast.stmt | None:
        return next((node for node in reversed(self.tree.body) if name in _names_set_by(node)), None)


def declared(source: Source) -> ModelFile:
    """Run a model file and check what it declares. A UserError names the line of any mistake."""
    file = ModelFile(source, *source.run())
    _check_parts(file)
    _check_parameters(file)
    _check_start(file)
    _check_arguments(file)
    _check_outside_names(file)
    _check_slips(file)
    _check_all_used(file)
    _check_order_of_results(file)
    return file


@functools.lru_cache(maxsize=32)
def _declared_once(source: Source) -> ModelFile:
    return declared(source)


def _check_parts(file: ModelFile) -> None:
    for part, example in _EXAMPLES.items():
        if part not in file.defined:
            near = next(
                (name for name in file.defined if suggestion(name, [part.lower()]) and file.node(name)), ""
            )
            raise file.fault(near, f"The file has no {part}. It needs a line such as `{example}`. {MANUAL}")
        if len(nodes := [node for node in file.tree.body if part in _names_set_by(node)]) > 1:
            raise file.fault(
                part, f"{part} is also defined on line {nodes[0].lineno}. Remove one of the two."
            )
    for part in ("p_high", "update"):
        if not file.source.owns(file.defined[part]) or not isinstance(file.node(part), ast.FunctionDef):
            raise file.fault(part, f"{part} must be a plain function, such as `{_EXAMPLES[part]}`.")
    if not isinstance(file.defined["NAME"], str) or not _MODEL_NAME.fullmatch(file.name):
        raise file.fault(
            "NAME", "NAME must be a letter and then up to 19 letters, digits, - or _. Change it."
        )
    for part in ("PARAMETERS", "START"):
        if not isinstance(entries := file.defined[part], dict) or not 0 < len(entries) <= MAX_NAMES:
            raise file.fault(part, f"{part} must have 1 to {MAX_NAMES} entries, as in `{_EXAMPLES[part]}`.")
        typed = [key.value for key in _keys(file.node(part))]
        for name in entries:
            if not isinstance(name, str) or not _VALUE_NAME.fullmatch(name):
                problem = f"{name!r} must be a letter and then up to 39 letters, digits or _. Rename it."
            elif (spelling := unicodedata.normalize("NFKC", name)) != name:
                problem = f"Python reads {name} as {spelling}. Spell it that way."
            elif keyword.iskeyword(name):
                problem = f"Python keeps the word {name} for itself. Choose another name."
            elif name in (*FACTS, "p_high", "update"):
                problem = f"The name {name} already has a meaning in a model file. Choose another."
            elif typed.count(name) > 1 or (part == "START" and name in file.defined["PARAMETERS"]):
                problem = f"The name {name} is given twice. Rename or remove one of the two."
            else:
                continue
            raise file.fault(part, problem, key=name)


def _check_parameters(file: ModelFile) -> None:
    for name, bounds in file.defined["PARAMETERS"].items():
        if not (isinstance(bounds, tuple | list) and len(bounds) == 2 and all(map(_is_number, bounds))):
            problem = (
                f"Give {name} a lowest and a highest value within ±{MAX_MAGNITUDE:,.0f}, such as (0, 0.5)."
            )
            raise file.fault("PARAMETERS", problem, key=name)
        if not bounds[0] < bounds[1]:
            problem = (
                f"{name} runs from {bounds[0]:g} to {bounds[1]:g}. Give a lower bound, then a higher one."
            )
            raise file.fault("PARAMETERS", problem, key=name)


def _check_start(file: ModelFile) -> None:
    for name, first in file.start.items():
        if not (first in file.bounds if isinstance(first, str) else _is_number(first)):
            problem = (
                f"{name} starts at {first!r}. Give one number, or a parameter's name in quotation marks."
            )
            raise file.fault("START", problem, key=name)


def _check_arguments(file: ModelFile) -> None:
    for function, facts in (("p_high", ()), ("update", FACTS)):
        known = [*file.start, *file.bounds, *facts]
        for name, argument in inspect.signature(file.defined[function]).parameters.items():
            if argument.kind != argument.POSITIONAL_OR_KEYWORD or argument.default != argument.empty:
                problem = f"List the arguments of {function} by their names alone, with no * and no =."
            elif name in known:
                continue
            elif name in FACTS:
                problem = (
                    f"p_high cannot take {name}, which is not known until after the choice. "
                    "To use the last trial's, add a belief to START and let update set it."
                )
            else:
                problem = (
                    f"{function} takes {name}, which is in neither PARAMETERS nor START. "
                    f"{suggestion(name, known)}It can take {some(known, most=30)}."
                )
            raise file.fault(function, problem)


def _check_outside_names(file: ModelFile) -> None:
    """A function may read a name from outside itself only if the name exists, and is not one of the model's."""
    own = [*file.start, *file.bounds, *FACTS]
    for function in filter(file.source.owns, file.defined.values()):
        for step in dis.get_instructions(function):
            name, line = step.argval, step.positions and step.positions.lineno
            if step.opname == "STORE_GLOBAL":
                problem = f"{name} is global, but a model can remember only its beliefs. Add it to START."
            elif step.opname != "LOAD_GLOBAL":
                continue
            elif name in own and not callable(file.defined.get(name)):
                problem = f"{function.__name__} uses {name} but does not take it. Add it to the `def` line."
            elif name in ("print", "input", "breakpoint"):
                problem = f"This {name} would run millions of times in a fit. Remove it."
            elif name in file.defined or hasattr(builtins, name):
                continue
            else:
                problem = (
                    f"{name} is not defined. {_how_to_define(name, [*function.__code__.co_varnames, *own])}"
                )
            raise file.source.fault(line, problem)


def _how_to_define(name: str, known: list[str]) -> str:
    imports = {"math": "import math", "np": "import numpy as np"}
    if statement := f"from math import {name}" if hasattr(math, name) else imports.get(name):
        return f"Add `{statement}` at the top of the file."
    return f"{suggestion(name, known)}Correct the spelling, or define it."


def _check_slips(file: ModelFile) -> None:
    """Two slips that Python allows: ^ for a power, and a result stored under a misspelt name."""
    for function in (node for node in file.tree.body if isinstance(node, ast.FunctionDef)):
        names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
        read = {node.id for node in names if isinstance(node.ctx, ast.Load)}
        for name in names:
            if name.id not in read and (guess := suggestion(name.id, read)):
                raise file.source.fault(
                    name.lineno, f"{name.id} is set but never used. {guess}Correct or remove it."
                )
        for node in ast.walk(function):
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
                raise file.source.fault(node.lineno, "^ is not a power in Python. Write ** instead.")


def _check_all_used(file: ModelFile) -> None:
    """An unused parameter would be fitted without complaint, and its estimate would mean nothing."""
    used = set(file.start.values())
    for function, arguments in file.arguments.items():
        names = [node for node in _within(file.node(function)) if isinstance(node, ast.Name | ast.AugAssign)]
        used |= {
            getattr(node.target, "id", "") if isinstance(node, ast.AugAssign) else node.id
            for node in names
            if isinstance(node, ast.AugAssign) or isinstance(node.ctx, ast.Load)
        } & set(arguments)
    for name in file.bounds:
        if name not in used:
            problem = f"Neither p_high nor update uses the parameter {name}. Use it, or remove it."
            raise file.fault("PARAMETERS", problem, key=name)


def _check_order_of_results(file: ModelFile) -> None:
    beliefs = list(file.start)
    for node in _within(file.node("update")):
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Tuple):
            names = [getattr(item, "id", "") for item in node.value.elts]
            if names != beliefs and sorted(names) == sorted(beliefs):
                raise file.source.fault(
                    node.lineno, f"Return the beliefs in START's order: {', '.join(beliefs)}."
                )


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and abs(float(value)) <= MAX_MAGNITUDE


def _within(node: ast.AST | None) -> Iterator[ast.AST]:
    return ast.walk(node) if node else iter(())


def _keys(node: ast.AST | None) -> list[ast.Constant]:
    dictionaries = [own for own in _within(node) if isinstance(own, ast.Dict)]
    return [key for own in dictionaries for key in own.keys if isinstance(key, ast.Constant)]


def _names_set_by(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef):
        return [node.name]
    targets = getattr(node, "targets", [getattr(node, "target", None)])
    return [target.id for target in targets if isinstance(target, ast.Name)]
