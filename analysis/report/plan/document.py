"""Reads analysis.yaml, and finds every mistake in it that can be found without the data."""

import contextlib
import dataclasses
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from analysis.common.documents import Strict, read_document, require_known_keys, validated
from analysis.common.study_layout import PLAN_NAME, home_of
from analysis.errors import UserError, some
from analysis.report.catalogue import BY_ID, PaperTest
from analysis.report.hypothesis import Table
from analysis.report.plan.formula import Formula, TestedTerm, read_formula, read_slopes, read_term
from analysis.report.subsets import read_condition
from analysis.report.tokens import Mistake
from analysis.settings import AnyCase

MAX_HYPOTHESES = 100
SIGNS: dict[str, Literal[-1, 0, 1]] = {"positive": 1, "negative": -1, "either": 0}

_Text = Annotated[str, Field(max_length=1000)]
_MODEL_KEYS = ("formula", "term", "direction", "random_slopes", "subset", "table")
_PAPER_IDS = {id.lower(): id for id in BY_ID}


def _as_list(given: Any) -> Any:
    return [part.strip() for part in given.split(",")] if isinstance(given, str) else given


def _as_sum(given: Any) -> Any:
    return " + ".join(map(str, given)) or "none" if isinstance(given, list) else given


class Entry(Strict):
    """One hypothesis, as the file words it."""

    id: str
    claim: _Text = ""
    formula: _Text = ""
    term: _Text = ""
    direction: Annotated[Literal["positive", "negative", "either"], AnyCase] | None = None
    random_slopes: Annotated[_Text, BeforeValidator(_as_sum)] = ""
    subset: _Text = ""
    table: Annotated[Table, AnyCase] = "trials"
    size: float | None = None

    @field_validator("id")
    @classmethod
    def _names_a_file(cls, id: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,39}", id, re.ASCII):
            raise ValueError("use up to 40 letters, digits, hyphens or underscores, such as H1.")
        return _PAPER_IDS.get(id.lower(), id)


class _Document(Strict):
    hypotheses: list[Entry] = Field(min_length=1, max_length=MAX_HYPOTHESES)
    holm_family: Annotated[list[str], BeforeValidator(_as_list)] = Field(default=["all"])
    measures: Annotated[Literal["default", "paper"], AnyCase] = "default"


@dataclass(frozen=True)
class Planned:
    """A hypothesis that has been read. `paper` is the paper's test, if the plan only names one of those."""

    entry: Entry
    formula: Formula
    term: TestedTerm
    paper: PaperTest | None = None

    @property
    def columns(self) -> set[str]:
        """The columns that its formula and its subset name."""
        compared = read_condition(self.entry.subset).comparisons() if self.entry.subset else ()
        return {one.column for one in (self.formula.outcome, *self.formula.predictors)} | {
            one.column for one in compared
        }


@dataclass(frozen=True)
class Plan:
    """`family` has the IDs of the hypotheses that Holm's method adjusts together."""

    path: Path
    content: bytes
    hypotheses: list[Planned]
    family: list[str]
    measures: Literal["default", "paper"]

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


class Mistakes:
    """Collects a plan's mistakes, so that one message can name them all."""

    def __init__(self, path: Path) -> None:
        self._path, self._found = path, list[str]()

    @contextlib.contextmanager
    def of(self, place: str) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            self._found.append(f"{place}: {mistake}")

    def raise_any(self) -> None:
        if self._found:
            raise UserError(f"{self._path} needs correcting:\n  " + some(self._found, separator="\n  "))


def find_plan(path: Path, given: Path | str | None = None) -> Plan | None:
    """Read the plan in `given`, or else the plan of the study that `path` is in, if it has one."""
    if given:
        return read_plan(Path(given))
    home = home_of(path)
    if (home / PLAN_NAME).exists():
        return read_plan(home / PLAN_NAME)
    for file in home.iterdir():
        if re.fullmatch(r"analysis(\.ya?ml)+(\.txt)?", file.name, re.IGNORECASE):
            raise UserError(f"{file} is not read under that name. Rename it to {PLAN_NAME}.")
    return None


def read_plan(path: Path) -> Plan:
    document, mistakes, hypotheses = _read_keys(path), Mistakes(path), []
    ids: dict[str, str] = {}
    for entry in document.hypotheses:
        with mistakes.of(entry.id):
            if entry.id.lower() in ids:
                raise Mistake("two hypotheses have this id. Give each its own.")
            ids[entry.id.lower()] = entry.id
            hypotheses.append(_adopted(entry) if entry.id in BY_ID else _own(entry))
    named = [id.lower() for id in document.holm_family]
    family = list(ids) if named == ["all"] else [] if named == ["none"] else list(dict.fromkeys(named))
    with mistakes.of("holm_family"):
        if unknown := [id for id in document.holm_family if id.lower() in set(family) - set(ids)]:
            raise Mistake(
                f"no hypothesis has the id {some(unknown)}. List ids from hypotheses, or all, or none."
            )
    mistakes.raise_any()
    return Plan(path, path.read_bytes(), hypotheses, [ids[id] for id in family], document.measures)


@contextlib.contextmanager
def in_key(key: str) -> Iterator[None]:
    """Say which key of a hypothesis a mistake is in."""
    try:
        yield
    except Mistake as mistake:
        raise Mistake(f"in {key}, {mistake}") from None


def _read_keys(path: Path) -> _Document:
    document = _without_blanks(read_document(path))
    require_known_keys(document, dict.fromkeys(_Document.model_fields), source=path)
    if not (isinstance(entries := document.get("hypotheses"), list) and entries):
        raise UserError(
            f"{path} lists no hypothesis. Under the line 'hypotheses:', begin each with a dash, as in '- id: H1'. "
            "docs/planning.md has an example."
        )
    entries = [_without_blanks(entry) if isinstance(entry, dict) else {"id": entry} for entry in entries]
    for number, entry in enumerate(entries, 1):
        require_known_keys(entry, dict.fromkeys(Entry.model_fields), source=f"Hypothesis {number} of {path}")
    return validated(_Document, document | {"hypotheses": entries}, source=path)


def _without_blanks(section: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in section.items() if value != ""}


def _adopted(entry: Entry) -> Planned:
    if changed := [key for key in _MODEL_KEYS if key in entry.model_fields_set]:
        raise Mistake(
            f"this id is one of the paper's tests, whose {changed[0]} cannot change. "
            "Give your own hypothesis another id, or keep only id, claim and size."
        )
    test = BY_ID[entry.id]
    declared = {
        "claim": entry.claim or test.sentence(as_in_paper=True),
        "formula": test.fixed,
        "term": test.term,
        "direction": "positive" if test.sign > 0 else "negative",
        "random_slopes": test.slopes or "none",
        "subset": test.where,
        "table": test.table,
    }
    return dataclasses.replace(_own(entry.model_copy(update=declared)), paper=test)


def _own(entry: Entry) -> Planned:
    if missing := [key for key in ("formula", "term", "direction") if not getattr(entry, key)]:
        raise Mistake(f"it has no {' and no '.join(missing)}. Add a line for each, as in docs/planning.md.")
    with in_key("formula"):
        formula = read_formula(entry.formula)
    with in_key("term"):
        term = read_term(entry.term, formula)
    with in_key("random_slopes"):
        if entry.random_slopes:
            if formula.slopes is not None:
                raise Mistake("the formula has a random part too. Keep only one of the two.")
            formula = dataclasses.replace(formula, slopes=read_slopes(entry.random_slopes))
    with in_key("subset"):
        if entry.subset:
            read_condition(entry.subset)
    return Planned(entry, formula, term)
