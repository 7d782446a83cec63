"""Turns a planned hypothesis into the form that is fitted: a `Hypothesis`, and rows that hold only numbers.

Every name in the result is made here, from letters, digits and underscores. None of a plan's text goes further.
"""

import dataclasses
import itertools
import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from analysis.errors import some
from analysis.report.hypothesis import Hypothesis
from analysis.report.mixed import CannotFit
from analysis.report.plan.columns import MEASURES, is_category, labelled, session_keys
from analysis.report.plan.document import SIGNS, Planned
from analysis.report.plan.formula import MAX_TERMS, Term, Variable, as_in, crossed, variables_in
from analysis.report.results import MIN_IN_GROUP
from analysis.report.subsets import is_text, read_condition, subset
from analysis.study.delta_epsilon import z_scored

MAX_SLOPES = 11
_RESERVED = ("participant", "if", "else", "repeat", "while", "function", "for", "in", "next", "break")  # R's.
_VISIT = Variable("visit", "factor")


@dataclass(frozen=True)
class Coded:
    """`rows` are what `test` is fitted to. `shown` are the same rows before coding, by each variable's name.

    `meanings` say what each coded column is, where its name does not. `notes` are cautions for the reader.
    """

    test: Hypothesis
    rows: pd.DataFrame
    shown: pd.DataFrame
    meanings: list[str]
    notes: list[str]
    is_between_sessions: bool


def code(planned: Planned, table: pd.DataFrame, measures: str) -> Coded:
    """Code a hypothesis that has passed `check_plan`. Raises `CannotFit` if the data cannot support it."""
    formula, entry = planned.formula, planned.entry
    notes = _unmatched_values(entry.subset, table) + _other_scoring(planned, measures)
    slopes = [tuple(as_in(formula, variable) for variable in term) for term in formula.slopes or []]
    variables = list(dict.fromkeys([formula.outcome, *formula.predictors, *variables_in(slopes)]))
    rows = _complete_rows(subset(table, entry.subset), [variable.column for variable in variables], notes)
    rows = _one_row_for_each_outcome(planned, rows, notes)
    slopes = _default_slopes(planned, rows) if formula.slopes is None else _possible(slopes, rows, notes)
    if not slopes and _default_slopes(planned, rows):
        notes.append("The term varies within participants but has no random slope, so p may be too small.")

    coder = _Coder(planned, rows)
    names = {variable: coder.add(variable) for variable in dict.fromkeys([*variables, *variables_in(slopes)])}
    fixed, random = _expanded(formula.terms, names), _expanded(slopes, names)
    if len(fixed) > MAX_TERMS or len(random) > MAX_SLOPES:
        raise CannotFit(
            f"it has {len(fixed)} coefficients and {len(random)} random slopes, and the limits are "
            f"{MAX_TERMS} and {MAX_SLOPES}. Use a subset with fewer levels, or name fewer random_slopes"
        )
    notes += _held_at_zero(planned, rows)
    # Written as a product, slopes can be simplified step by step if they cannot all be fitted.
    plain = [name for name in random if ":" not in name]
    is_product = len(random) == 2 ** len(plain) - 1 and set(":".join(random).split(":")) == set(plain)
    test = Hypothesis(
        entry.id,
        f"{names[formula.outcome][0]} ~ {' + '.join(fixed)}",
        _expanded([planned.term.variables], names)[0],
        " * ".join(plain) if is_product else " + ".join(random),
        SIGNS[entry.direction or "either"],
        table=entry.table,
    )
    is_between = not any(_varies(rows, one.column, session_keys(rows)) for one in planned.term.variables)
    return Coded(test, coder.coded, coder.shown, coder.meanings, notes, is_between)


@dataclass
class _Coder:
    planned: Planned
    rows: pd.DataFrame
    meanings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.coded, self.shown = self.rows[["participant"]], self.rows[["participant"]]

    def add(self, variable: Variable) -> list[str]:
        """Code a variable, and return the names of its columns. A category's tested comparison comes first."""
        cells = self.rows[variable.column]
        if is_category(self.planned, variable, self.rows):
            return self._add_category(variable, labelled(cells))
        values = cells.astype(float)
        if variable.function == "log":
            if (values <= 0).any():
                raise CannotFit(f"{variable} needs values above 0. Add the subset {variable.column} > 0")
            values = pd.Series(np.log(values))
        elif variable.function == "scale":
            values = z_scored(values)
        self.shown[str(variable)] = values
        name = self._store(f"{variable.function}_{variable.column}", values)
        if variable.function == "scale":
            self.meanings.append(
                f"{name} is {variable.column} in SDs of {cells.std(ddof=0):.3g} from its mean"
            )
        return [name]

    def _add_category(self, variable: Variable, cells: pd.Series) -> list[str]:
        """Each column is one level minus the reference. Each is centred, so other terms average over the levels."""
        column, present = variable.column, list(cells.cat.categories)
        named = self.planned.term.levels.get(variable, [])
        if absent := [level for level in named if level not in present]:
            raise CannotFit(f"no row has “{absent[0]}” as its {column}, which here is {some(present)}")
        if len(present) < 2:
            raise CannotFit(f"{column} has the same value in every row")
        reference = named[1] if len(named) == 2 else next(level for level in present if level not in named)
        others = [level for level in dict.fromkeys([*named, *present]) if level != reference]
        if variable in self.planned.term.variables:
            for level in (others[0], reference):
                if (people := self.rows["participant"][cells == level].nunique()) < MIN_IN_GROUP:
                    raise CannotFit(
                        f"it needs {MIN_IN_GROUP} participants with {column} “{level}”, and has {people}"
                    )
        self.shown[str(variable)] = (
            cells if others[1:] else cells.cat.reorder_categories([reference, *others])
        )
        names = [self._store(f"{column}_{level}", (cells == level) - 1 / len(present)) for level in others]
        self.meanings += [
            f"{name} is {level} minus {reference}" for name, level in zip(names, others, strict=True)
        ]
        return names

    def _store(self, wanted: str, values: pd.Series) -> str:
        name = re.sub(r"[^a-z0-9]+", "_", wanted.lower()).strip("_")
        name = name if name[:1].isalpha() else f"x{name}"
        while name in (*_RESERVED, *self.coded.columns):
            name += "_"
        self.coded[name] = values
        return name


def _expanded(terms: list[Term], names: dict[Variable, list[str]]) -> list[str]:
    """Name each coefficient as R does, with an interaction's variables in the order in which they first appear."""
    order = list(names)
    return [
        ":".join(columns)
        for term in terms
        for columns in itertools.product(*(names[variable] for variable in sorted(term, key=order.index)))
    ]


def _unmatched_values(where: str, table: pd.DataFrame) -> list[str]:
    return [
        f"The subset names “{value.text}”, but no row has that as its {comparison.column}."
        for comparison in (read_condition(where).comparisons() if where else ())
        if is_text(cells := table[comparison.column])
        for value in comparison.values
        if value.text and not (cells == value.text).any()
    ]


def _other_scoring(planned: Planned, measures: str) -> list[str]:
    """`measures` does not change an exported column, which a plan that asks for the paper's may not expect."""
    return [
        f"{column} always has the default scoring. For the paper's, write {column}_paper."
        for column in (*dataclasses.astuple(MEASURES["default"]), "delta_epsilon")
        if measures == "paper" and column in planned.columns
    ]


def _complete_rows(rows: pd.DataFrame, columns: list[str], notes: list[str]) -> pd.DataFrame:
    if rows.empty:
        raise CannotFit(" ".join(["no row is selected.", *notes]).removesuffix("."))
    if empty := [column for column in columns if rows[column].isna().all()]:
        raise CannotFit(f"no selected row has a value of {some(empty)}")
    complete = rows[list(dict.fromkeys([*session_keys(rows), *columns]))].dropna()
    if complete.empty:
        raise CannotFit(f"no row has all of {', '.join(columns)}")
    if lost := rows["participant"].nunique() - complete["participant"].nunique():
        notes.append(f"It leaves out {lost} participant(s) who have no row with all of {', '.join(columns)}.")
    return complete.reset_index(drop=True)


def _varies(rows: pd.DataFrame, column: str, within: list[str]) -> bool:
    return bool((rows.groupby(within)[column].nunique() > 1).any())


def _one_row_for_each_outcome(planned: Planned, rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """An outcome such as a questionnaire's total was measured once, and must not count once for every trial."""
    outcome = planned.formula.outcome.column
    for keys in (["participant"], session_keys(rows)):
        if not _varies(rows, outcome, keys):
            break
    else:
        return rows
    varying = [one for one in planned.formula.predictors if _varies(rows, one.column, keys)]
    if categories := [str(one) for one in varying if is_category(planned, one, rows)]:
        raise CannotFit(
            f"{outcome} does not vary within a participant, so it cannot depend on {some(categories)}"
        )
    averaged = list(dict.fromkeys(one.column for one in varying))
    if averaged:
        notes.append(f"{outcome} has one value for many rows, so {some(averaged)} was averaged over those.")
    how = {column: "mean" if column in averaged else "first" for column in rows.columns.difference(keys)}
    return rows.groupby(keys, as_index=False).agg(how)


def _default_slopes(planned: Planned, rows: pd.DataFrame) -> list[Term]:
    """Let each participant have their own value of as much of the tested term as varies within them."""
    within = [one for one in planned.term.variables if _varies(rows, one.column, ["participant"])]
    by_trial = [one for one in within if _varies(rows, one.column, session_keys(rows))]
    if by_trial != within:  # Whatever changes between visits only is measured once a visit.
        by_trial.append(next((one for one in planned.formula.predictors if one.column == "visit"), _VISIT))
    slopes = crossed([(one,)] for one in by_trial)
    return slopes if len(rows) > (1 + len(slopes)) * rows["participant"].nunique() else []


def _possible(slopes: list[Term], rows: pd.DataFrame, notes: list[str]) -> list[Term]:
    fixed = [one for one in variables_in(slopes) if not _varies(rows, one.column, ["participant"])]
    if fixed:
        notes.append(f"No participant has two values of {some(fixed)}, so it has no random slope.")
    return [term for term in slopes if set(fixed).isdisjoint(term)]


def _held_at_zero(planned: Planned, rows: pd.DataFrame) -> list[str]:
    """Warn if an interaction makes the tested term the effect at a value that nobody has."""
    tested = set(planned.term.variables)
    above = [term for term in planned.formula.terms if tested < set(term)]
    return [
        f"This is the effect where {one} is 0, since the two interact. For the effect at its mean, "
        f"write scale({one.column})."
        for one in variables_in(above)
        if one not in tested
        and not (one.function or is_category(planned, one, rows))
        and rows[one.column].min() != -rows[one.column].max()  # A contrast's 0 is its average.
        and abs(rows[one.column].mean()) > 0.5 * rows[one.column].std()
    ]
