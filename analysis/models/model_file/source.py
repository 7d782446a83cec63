"""A model file's text: running it, and pointing to a line of it in a message."""

import ast
import builtins
import difflib
import importlib.util
import traceback
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Self

from analysis.errors import UserError, require_file

MAX_MB = 0.1
MANUAL = "The example in docs/models.md shows how."


@dataclass(frozen=True)
class Source:
    path: Path
    text: str

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a file as Python would, without running it."""
        require_file(path, max_mb=MAX_MB)
        if path.suffix.lower() != ".py":
            raise UserError(f"{path} is not a Python file. Save the model as plain text, in a .py file.")
        try:
            return cls(path, importlib.util.decode_source(path.read_bytes()))
        except (SyntaxError, UnicodeError):
            raise UserError(f"{path} is not UTF-8 text. Save it again, with UTF-8 as its encoding.") from None

    def run(self) -> tuple[ast.Module, dict[str, Any]]:
        """Run the file, and give its syntax tree and everything that it defines."""
        try:
            tree = ast.parse(self.text, str(self.path))
            code = compile(tree, str(self.path), "exec")
        except (SyntaxError, ValueError) as error:
            is_lambda = "lambda" in (getattr(error, "text", None) or "")
            remedy = "Python keeps the word lambda for itself, so choose another name." if is_lambda else ""
            problem = f"Python cannot read this: {getattr(error, 'msg', error)}."
            raise self.fault(getattr(error, "lineno", None), f"{problem} {remedy or 'Correct it.'}") from None
        defined: dict[str, Any] = {"__name__": "lab_model", "__file__": str(self.path)}
        try:
            exec(code, defined)
        except (Exception, SystemExit) as error:
            remedy = "Correct it."
            if isinstance(error, ImportError):
                remedy = "Keep the whole model in this file, and import only from math."
            elif isinstance(error, NameError):
                remedy = "Check the spelling. The names in NAME, PARAMETERS and START need quotation marks."
            raise self.fault(self.line_of(error), f"{type(error).__name__}: {error}. {remedy}") from None
        return tree, defined

    def line_of(self, error: BaseException) -> int | None:
        """Give the line of this file that was running when the error was raised."""
        frames = traceback.extract_tb(error.__traceback__)
        return next((frame.lineno for frame in reversed(frames) if frame.filename == str(self.path)), None)

    def fault(self, line: int | None, problem: str) -> UserError:
        lines = self.text.split("\n")
        if not line or line > len(lines):
            return UserError(f"{self.path}: {problem}")
        return UserError(f"{self.path}, line {line}: {problem}\n    {lines[line - 1].strip()[:200]}")

    def owns(self, value: object) -> bool:
        """Tell whether this is a function that the file itself defines."""
        return isinstance(value, FunctionType) and value.__code__.co_filename == str(self.path)

    def rebound(
        self,
        defined: Mapping[str, Any],
        swaps: Mapping[Any, Any],
        wrap: Callable[[FunctionType], Any] = lambda function: function,
    ) -> dict[str, Any]:
        """Copy what the file defines, so that its functions call each swap's value in place of its key.

        That holds for `exp` and for `math.exp` alike. Each of the file's own functions goes through `wrap`.
        """
        by_id = {id(old): new for old, new in swaps.items()}
        copied: dict[str, Any] = {"__builtins__": builtins}
        for name, value in defined.items():
            if self.owns(value):
                value = wrap(
                    FunctionType(
                        value.__code__, copied, value.__name__, value.__defaults__, value.__closure__
                    )
                )
            elif isinstance(value, ModuleType) and by_id.keys() & map(id, vars(value).values()):
                members = {key: by_id.get(id(member), member) for key, member in vars(value).items()}
                vars(value := ModuleType(value.__name__)).update(members)
            copied[name] = by_id.get(id(value), value)
        return copied


def suggestion(name: str, known: Collection[str]) -> str:
    """Give a sentence that suggests the nearest known name, followed by a space. It is empty if none is near."""
    return "".join(
        f"Did you mean {near}? " for near in difflib.get_close_matches(name.lower(), known, 1, 0.7)
    )
