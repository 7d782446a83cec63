"""Reads the YAML files that people edit, and says where they are wrong."""

import difflib
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from analysis.errors import UserError, require_file, some

MAX_MB = 0.25
MAX_DEPTH = 16
_FAULTS_SHOWN = 8

Document = dict[str, Any]
Fault = TypeVar("Fault")
Model = TypeVar("Model", bound=BaseModel)


class Strict(BaseModel):
    """The base class for a section of a file. Unknown keys are refused, and nothing can change after loading."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def optional(default: Any, **limits: Any) -> Any:
    """A field that is stored only if it differs from its default, so that a study without it keeps its protocol."""
    return Field(default, exclude_if=lambda value: value == default, **limits)


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as text for pydantic, so that 010 is not octal and `no` stays a word."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        mark: Any = event.start_mark
        if isinstance(event, yaml.AliasEvent):
            raise yaml.MarkedYAMLError(None, None, "write the value out in place of *", mark)
        if (event.tag or "").startswith("!"):  # YAML would drop the ! and the word after it.
            raise yaml.MarkedYAMLError(None, None, "put text that begins with ! in quotes", mark)
        if self.depth >= MAX_DEPTH:
            raise yaml.MarkedYAMLError(None, None, f"nested over {MAX_DEPTH} deep", mark)
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f"'{key.value}' is given twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_document(path: Path) -> Document:
    require_file(path, max_mb=MAX_MB)
    try:
        document = yaml.load(path.read_bytes(), Loader=_TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(
            f"{path}{line}: this is not valid YAML ({error.problem}). Correct that line or the one above. "
            "Indent with spaces, and put a space after each colon."
        ) from None
    except yaml.YAMLError:
        raise UserError(f"{path} is not UTF-8 text. Save it again as plain text, encoded as UTF-8.") from None
    if document and not isinstance(document, dict):
        raise UserError(f"{path} must hold lines of the form 'key: value', with a space after the colon.")
    return document or {}


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Document:
    """Return `base` with the values in `changes` put in. A section keeps the keys that `changes` does not name."""
    result = dict(base)
    for key, value in changes.items():
        is_section = isinstance(base.get(key), Mapping)
        if is_section and isinstance(value, Mapping):
            result[key] = merged(base[key], value)
        elif not (is_section and value == ""):  # A heading with nothing under it changes nothing.
            result[key] = value
    return result


def flattened(document: Mapping[str, Any], prefix: str = "") -> Document:
    """Turn nested sections into one dictionary, with keys such as 'scoring.gaze.bin_ms'."""
    flat: Document = {}
    for key, value in document.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
    return flat


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """List each changed value as 'key: old -> new'."""
    before, after = flattened(old), flattened(new)
    return [
        f"{key}: {_short(before.get(key))} -> {_short(after.get(key))}"
        if _short(before.get(key)) != _short(after.get(key))
        else f"{key}: edited"
        for key in before | after
        if before.get(key) != after.get(key)
    ]


def validated(model: type[Model], document: Mapping[str, Any], *, source: object, section: str = "") -> Model:
    """Check a document against a model and return the model. An error names each fault's place and its remedy."""
    try:
        return model.model_validate(document)
    except ValidationError as error:
        raise _needs_correcting(
            source, error.errors(), lambda fault: _explain(fault, document, section)
        ) from None


def require_known_keys(
    changes: Mapping[str, Any],
    known: Mapping[str, Any],
    *,
    source: object,
    open_sections: Collection[str] = (),
) -> None:
    """Refuse a misspelt key anywhere in a file, even in a section that this command does not use.

    The keys of `open_sections` are names of the user's own.
    """

    def unknown(given: Mapping[str, Any], allowed: Mapping[str, Any], prefix: str) -> Iterator[str]:
        for key, value in given.items():
            if key not in allowed:
                yield prefix + key
            elif (
                isinstance(value, Mapping)
                and isinstance(allowed[key], Mapping)
                and prefix + key not in open_sections
            ):
                yield from unknown(value, allowed[key], f"{prefix}{key}.")

    if places := list(unknown(changes, known, "")):
        raise _needs_correcting(source, places, lambda place: _unknown(place, known))


def _needs_correcting(source: object, faults: list[Fault], explain: Callable[[Fault], str]) -> UserError:
    """Make the error for a file's faults. Only the first few are explained, as finding a likely key is slow."""
    lines = [*map(explain, faults[:_FAULTS_SHOWN]), *faults[_FAULTS_SHOWN:]]
    return UserError(f"{source} needs correcting:\n  " + some(lines, most=_FAULTS_SHOWN, separator="\n  "))


def _unknown(place: str, document: Mapping[str, Any]) -> str:
    paths = (key.split(".") for key in flattened(document))
    places = {".".join(steps[: depth + 1]): step for steps in paths for depth, step in enumerate(steps)}
    by_name = {name: known for known, name in places.items() if not f"{known}.".startswith(f"{place}.")}
    close = difflib.get_close_matches(place.rpartition(".")[2].lower(), by_name, n=1)
    fix = f"Did you mean {by_name[close[0]]}?" if close else "Remove it, or check its indentation."
    return f"{place}: unknown key. {fix}"


def _explain(fault: ErrorDetails, document: Mapping[str, Any], section: str) -> str:
    steps = [
        f"item {step + 1}" if isinstance(step, int) else step for step in fault["loc"] if step != "[key]"
    ]
    place = ".".join([section, *steps]).strip(".") or "the file"
    given = fault["input"]
    match fault["type"]:
        case "extra_forbidden":
            return _unknown(place, document)
        case "missing":
            return f"{place}: missing. Add it."
        case "value_error":
            return f"{place}: {fault['msg'].removeprefix('Value error, ')}"
        case "float_parsing" | "int_parsing":
            kind = "a number, such as 2.5" if fault["type"] == "float_parsing" else "a whole number"
            return f"{place}: should be {kind}, with no comma or unit, but is {_short(given)}."
        case "model_type" | "dict_type":
            return f"{place}: should have indented 'key: value' lines under it, but is {_short(given)}."
    return f"{place}: {fault['msg'].removeprefix('Input ')}, but is {_short(given)}."


def _short(value: object) -> str:
    text = "absent" if value is None else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
