"""Reads a hypothesis's formula, its random slopes and the term that it tests."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from analysis.report.tokens import Mistake, Tokens

FUNCTIONS = ("scale", "log", "factor")
MAX_TERMS = 64

_FORMULA = (
    "Write it like this: h ~ loss * scale(stai_trait) + trial. "
    "It may hold columns, +, *, :, brackets, and scale(), log() or factor() of one column."
)
_SLOPES = "Write them like this: loss * adjust + trial. Write none to have none."
_TERM = "Write one term of the formula, like loss, loss:stai_trait or loss:condition[small vs large]."


class Variable(NamedTuple):
    column: str
    function: str = ""

    def __str__(self) -> str:
        return f"{self.function}({self.column})" if self.function else self.column


Term = tuple[Variable, ...]  # One variable, or those of an interaction.


@dataclass(frozen=True)
class Formula:
    """`slopes` is None if the formula has no random part."""

    outcome: Variable
    terms: list[Term]
    slopes: list[Term] | None

    @property
    def predictors(self) -> list[Variable]:
        return variables_in(self.terms)


@dataclass(frozen=True)
class TestedTerm:
    """`levels` has, for a category, the level that is tested and perhaps the one that it is compared with."""

    variables: Term
    levels: Mapping[Variable, list[str]]


def variables_in(terms: Iterable[Term]) -> list[Variable]:
    return list(dict.fromkeys(itertools.chain(*terms)))


def crossed(parts: Iterable[list[Term]]) -> list[Term]:
    """Expand `a * b * ...` into the terms of each part and all their interactions."""
    terms: list[Term] = []
    for part in parts:
        terms = _distinct([*terms, *part, *_interactions(terms, part)])
    return terms


def read_formula(text: str) -> Formula:
    tokens = Tokens(text, example=_FORMULA)
    outcome = _variable(tokens)
    tokens.require("~")
    random_parts: list[list[Term]] = []
    terms = _sum(tokens, random_parts)
    tokens.finish()
    if len(random_parts) > 1:
        raise Mistake("it has two random parts. Join them into one, like (1 + loss + adjust | participant).")
    if not terms:
        raise Mistake(f"it has no predictor. {_FORMULA}")
    if outcome.column in (variable.column for variable in variables_in(terms)):
        raise Mistake(f"{outcome.column} is on both sides of the ~. Take it out of one.")
    return Formula(outcome, terms, random_parts[0] if random_parts else None)


def read_slopes(text: str) -> list[Term]:
    if text.strip().lower() == "none":
        return []
    tokens = Tokens(text, example=_SLOPES)
    slopes = _distinct(itertools.chain(*tokens.several(lambda: _sum(tokens, None), ",")))
    tokens.finish()
    return slopes


def read_term(text: str, formula: Formula) -> TestedTerm:
    """Find a term in its formula. Its variables may come in any order, and without their functions."""
    tokens = Tokens(text, example=_TERM)
    parts = tokens.several(lambda: (_variable(tokens), _levels(tokens)), ":")
    tokens.finish()
    levels = {as_in(formula, variable): named for variable, named in parts}
    if not any(set(term) == set(levels) for term in formula.terms):
        terms = ", ".join(":".join(map(str, term)) for term in formula.terms)
        raise Mistake(f"{text} is not in the formula. Give one of its terms: {terms}.")
    _require_parts(tuple(levels), formula)
    return TestedTerm(tuple(levels), {variable: named for variable, named in levels.items() if named})


def _require_parts(term: Term, formula: Formula) -> None:
    """Without `loss` beside it, `loss:age` is significant whenever `loss` has an effect, whatever age does."""
    present = set(map(frozenset, formula.terms))
    parts = crossed([(variable,)] for variable in term)
    if absent := [":".join(map(str, part)) for part in parts if frozenset(part) not in present]:
        raise Mistake(
            f"the formula lacks {', '.join(absent)}, whose effect would pass for this interaction. "
            f"Write {' * '.join(map(str, term))} in the formula."
        )


def as_in(formula: Formula, variable: Variable) -> Variable:
    """Give a bare column the function that it has in the formula."""
    alike = [other for other in formula.predictors if other.column == variable.column]
    return alike[0] if len(alike) == 1 and not variable.function else variable


def _sum(tokens: Tokens, random_parts: list[list[Term]] | None) -> list[Term]:
    """Read `a + b`. As in R, `:` binds more tightly than `*`, and `*` more tightly than `+`."""

    def single() -> list[Term]:
        if tokens.next == ("number", "1"):
            tokens.take("number", expected="1")
            return []
        if not tokens.skip("("):
            return [(_variable(tokens),)]
        terms = _sum(tokens, None)
        if random_parts is not None and tokens.skip("|"):
            if tokens.column() != "participant":
                raise Mistake("only participant can follow the |. Make any other grouping a predictor.")
            random_parts.append(terms)
            terms = []
        tokens.require(")")
        return terms

    def interaction() -> list[Term]:
        terms, *others = tokens.several(single, ":")
        for other in others:
            terms = _interactions(terms, other)
        return terms

    return _distinct(itertools.chain(*tokens.several(lambda: crossed(tokens.several(interaction, "*")), "+")))


def _variable(tokens: Tokens) -> Variable:
    name = tokens.column()
    if not tokens.skip("("):
        return Variable(name)
    if name not in FUNCTIONS:
        raise Mistake(f"{name}() is not known. Use scale(), log() or factor(), of one column.")
    column = tokens.column()
    tokens.require(")")
    return Variable(column, name)


def _levels(tokens: Tokens) -> list[str]:
    if not tokens.skip("["):
        return []
    levels = tokens.several(lambda: tokens.take("word", "number", "text", expected="a level").text, "vs")
    tokens.require("]")
    if len(levels) > 2 or len(set(levels)) < len(levels):
        raise Mistake(f"a term compares two different levels. {_TERM}")
    return levels


def _interactions(left: list[Term], right: list[Term]) -> list[Term]:
    return _distinct(tuple(dict.fromkeys(one + other)) for one in left for other in right)


def _distinct(terms: Iterable[Term]) -> list[Term]:
    found: dict[frozenset[Variable], Term] = {}
    for term in terms:
        found.setdefault(frozenset(term), term)
    if len(found) > MAX_TERMS:
        raise Mistake(f"it has over {MAX_TERMS} terms. Use fewer interactions.")
    return list(found.values())
