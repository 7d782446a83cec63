"""The columns that a plan may name, and the check that it names no others."""

import dataclasses
import difflib
import functools
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from analysis.errors import some
from analysis.models.definitions import Model
from analysis.models.trial_table import model_columns
from analysis.report.applicability import inapplicable
from analysis.report.findings import make_tables
from analysis.report.learning import Learning
from analysis.report.plan.document import Mistakes, Plan, Planned, in_key
from analysis.report.plan.formula import Variable, variables_in
from analysis.report.sample import Sample
from analysis.report.subsets import is_text, read_condition, subset
from analysis.report.tokens import Mistake
from analysis.report.variables import PAPER_MEASURES, Measures, Tables, code_design
from analysis.session.header import read_header
from analysis.study.delta_epsilon import z_scored

MEASURES = {"default": Measures(), "paper": PAPER_MEASURES}
MAX_LEVELS = 20
_FIXED_LEVELS = {
    "anxiety_group": ["low", "high"],
    "block_type": ["stable", "drifting"],
    "high_stake_side": ["left", "right"],
    "policy_period": ["adjust", "exploit", "hold", "neutral"],
    "valence": ["gain", "loss", "neutral"],
}


def session_keys(rows: pd.DataFrame) -> list[str]:
    return [key for key in ("participant", "visit") if key in rows]


@dataclass(frozen=True)
class Columns:
    """The report's tables, each with the columns of the participants table beside its own."""

    sample: Sample
    tables: Tables

    def table_of(self, planned: Planned, measures: str) -> pd.DataFrame:
        """Give all rows of a hypothesis's table. Missed trials are among them only if it names `missed`."""
        rows = getattr(self.tables.scored_as(MEASURES[measures]), planned.entry.table)
        if planned.entry.table == "trials" and "missed" in planned.columns:
            games = self.sample.trials_by_game().items()
            played = pd.concat(code_design(trials, game) for game, trials in games)
            rows = pd.concat([rows, played[played["missed"] == 1]], ignore_index=True)
            # Without a time of their own, missed trials would drop out of a model that allows for time.
            rows["time_z"] = z_scored(rows["trial"].astype(float), rows["missed"] == 0)
        keys = [key for key in session_keys(rows) if key in self._people]
        people = self._people[[*keys, *self._people.columns.difference([*rows.columns, "visit"])]]
        if people.duplicated(
            keys
        ).any():  # The table joins a person's visits, so only what they share applies.
            visits = people.groupby(keys)
            people = visits.first().where(visits.nunique() == 1).reset_index()
        joined: pd.DataFrame = rows.astype(people[keys].dtypes).merge(people, on=keys, how="left")
        return joined

    @functools.cached_property
    def inapplicable(self) -> dict[str, str]:
        """The reason, by its ID, for each of the paper's tests that this study's game cannot address."""
        return inapplicable(self.sample.trials_by_game())

    @functools.cached_property
    def levels(self) -> dict[str, list[str]]:
        """Every value that a category can have, for the categories of which that is known."""
        trajectories = list(self.sample.study.trials["trajectory"].dropna().unique())
        known = _FIXED_LEVELS | {"trajectory": trajectories} | self._questions
        return {column: levels for column, levels in known.items() if levels}

    @functools.cached_property
    def _people(self) -> pd.DataFrame:
        """A question that nobody has answered yet has no exported column, but is no mistake in a plan."""
        people = self.sample.included
        empty = {
            column: pd.Series(index=people.index, dtype="str" if levels else float)
            for column, levels in self._questions.items()
            if column not in people or people[column].isna().all()
        }
        return pd.concat([people.drop(columns=list(empty), errors="ignore"), pd.DataFrame(empty)], axis=1)

    @functools.cached_property
    def _questions(self) -> dict[str, list[str]]:
        """The column of each questionnaire's total and items, with its options if those are words."""
        folders = {person.row["protocol"]: person.folder for person in self.sample.study.people}
        found: dict[str, list[str]] = {}
        for folder in filter(None, folders.values()):
            for name, form in read_header(folder).questionnaires.items():
                if form.get("total") == "sum":
                    found.setdefault(name, [])
                for item in form["items"]:
                    options = (
                        [] if item.get("number_from_to") else item.get("options") or form.get("options", [])
                    )
                    if pd.to_numeric(pd.Series(list(options)), errors="coerce").notna().all():
                        options = []
                    column = f"{name}_{item['id']}"
                    found[column] = list(dict.fromkeys([*found.get(column, []), *options]))
        return found


def check_before_fitting(plan: Plan | None, sample: Sample, lab_models: Sequence[Model] = ()) -> None:
    """Check a plan against the tables as they are before the learning models have been fitted."""
    if plan:
        unfitted = Learning()
        names = dict.fromkeys([*unfitted.trials, *(column.name for column in model_columns(lab_models))])
        learning = dataclasses.replace(unfitted, trials=unfitted.trials.reindex(columns=list(names)))
        check_plan(plan, Columns(sample, make_tables(sample, learning)))


def check_plan(plan: Plan, columns: Columns) -> None:
    """Refuse a plan that does not fit the study's columns. The models' columns may still be empty."""
    mistakes = Mistakes(plan.path)
    for planned in plan.hypotheses:
        with mistakes.of(planned.entry.id):
            _check(planned, columns.table_of(planned, plan.measures), columns)
    mistakes.raise_any()


def is_category(planned: Planned, variable: Variable, rows: pd.DataFrame) -> bool:
    return variable.function == "factor" or variable in planned.term.levels or is_text(rows[variable.column])


def labelled(cells: pd.Series) -> pd.Series:
    """Give a category's cells as text, with its levels in their natural order."""
    levels = cells.astype("category").cat.remove_unused_categories()
    return levels if is_text(cells) else levels.cat.rename_categories("{:.10g}".format)


def _check(planned: Planned, rows: pd.DataFrame, columns: Columns) -> None:
    formula = planned.formula
    with in_key("formula"):
        for variable in (formula.outcome, *formula.predictors):
            _check_variable(planned, variable, rows)
        if is_category(planned, formula.outcome, rows):
            raise Mistake(f"the outcome, {formula.outcome}, is a category. Put a number before the ~.")
    with in_key("random_slopes"):
        for variable in variables_in(formula.slopes or []):
            _check_variable(planned, variable, rows)
    with in_key("subset"):
        for comparison in read_condition(where).comparisons() if (where := planned.entry.subset) else ():
            _require_column(comparison.column, rows)
            if is_text(rows[comparison.column]) and not planned.paper:
                _require_levels(comparison.column, [value.text for value in comparison.values], rows, columns)
        selected = subset(rows, where)
    with in_key("term"):
        for variable in planned.term.variables:
            if is_category(planned, variable, rows):
                _require_levels(variable.column, planned.term.levels.get(variable, []), rows, columns)
                _require_comparison(planned, variable, selected, columns)


def _check_variable(planned: Planned, variable: Variable, rows: pd.DataFrame) -> None:
    column = variable.column
    _require_column(column, rows)
    if column == "participant":
        raise Mistake("participant is not needed, since every model already allows for each participant.")
    if is_category(planned, variable, rows):
        if variable.function in ("scale", "log"):
            raise Mistake(f"{column} is a category, so {variable.function}() cannot be used on it.")
        if (count := rows[column].nunique()) > MAX_LEVELS:
            raise Mistake(
                f"{column} has {count} values, and a category may have {MAX_LEVELS}. Use it as a number."
            )


def _require_column(column: str, rows: pd.DataFrame) -> None:
    if column in rows:
        return
    names = [str(name) for name in rows.columns]
    within = sorted((name for name in names if f"_{column}_" in f"_{name}_"), key=len)
    close = list(dict.fromkeys([*within, *difflib.get_close_matches(column, names, cutoff=0.7)]))[:3]
    advice = (
        f"Did you mean {' or '.join(close)}?" if close else "docs/planning.md says which columns there are."
    )
    raise Mistake(f"there is no column {column}. {advice}")


def _require_levels(column: str, named: list[str], rows: pd.DataFrame, columns: Columns) -> None:
    """Refuse a level that cannot exist. One that only has no participant yet must not stop a report."""
    levels = list(dict.fromkeys([*columns.levels.get(column, []), *labelled(rows[column]).cat.categories]))
    for level in set(named) - {"", *levels}:
        if column in columns.levels or level.lower() in map(str.lower, levels):
            raise Mistake(f"{column} is never “{level}”. Its values are {some(levels)}.")


def _require_comparison(planned: Planned, variable: Variable, rows: pd.DataFrame, columns: Columns) -> None:
    named, column = planned.term.levels.get(variable, []), variable.column
    levels = list(dict.fromkeys([*named, *labelled(rows[column]).cat.categories]))
    if len(named) < 2 and (len(levels) > 2 or not (named or planned.entry.direction == "either")):
        first, second, *_ = dict.fromkeys([*levels, *columns.levels.get(column, []), "a", "b"])
        raise Mistake(
            f"{column} is a category{f' ({some(levels)})' if levels else ''}. Say which two levels are compared, "
            f"as in {column}[{first} vs {second}], which is {first} minus {second}."
        )
