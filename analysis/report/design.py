"""The report's part on conditions, sides and visits: who was lost from each, and whether they differ."""

import itertools
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.common.column import Column, Row
from analysis.common.tables import table
from analysis.models.definitions import MAIN_MODEL, MODELS
from analysis.report.applicability import inapplicable
from analysis.report.learning import Learning
from analysis.report.reliability import retest
from analysis.report.results import MIN_IN_GROUP, holm
from analysis.report.sample import Sample
from analysis.report.variables import Tables
from analysis.report.verdicts import records
from analysis.study.visits import by_label, visit_labels
from analysis.task.assignment import Cell

# Shares stand for the choices, since conditions can have different stakes.
MEASURES = {
    "high_stake": "Share of high stakes",
    "optimal_choice": "Share of optimal choices",
    "h": "H (bits)",
    "eu": "EU (bar widths)",
    "delta": "Δε (z)",
    "pupil": "Pupil response (%)",
}

CONTRAST_COLUMNS = (
    Column("factor", "text", "", "condition, high_stake_side or visit"),
    Column("level", "text", "", "The level whose mean comes first"),
    Column("reference", "text", "", "The level whose mean is subtracted"),
    Column("measure", "text", "", "What each person's mean is of"),
    Column("n_level", "integer", "", "People with the measure at the level"),
    Column("n_reference", "integer", "", "People with the measure at the reference"),
    *(
        Column(name, "number", "", "Of the difference")
        for name in ("estimate", "low", "high", "t", "df", "p")
    ),
    Column("p_holm", "number", "", "Holm-adjusted over the factor's tests"),
)
RETEST_COLUMNS = (
    Column("measure", "text", "", "A person's mean over a visit's trials, or a parameter of DBRL-2"),
    Column("n", "integer", "", "People who have it in their first two visits, and are included in both"),
    Column("icc", "number", "", "ICC(A,1), the absolute agreement of one visit with the other"),
    Column("low", "number", "", "The lower end of its 95% confidence interval"),
    Column("high", "number", "", "The upper end"),
)


class CellCount(NamedTuple):
    """How one cell's people fared. `excluded` counts those with no included visit, and `reasons` says why."""

    cell: Cell
    included: int
    excluded: int
    withdrawn: int
    reasons: Counter[str]


@dataclass(frozen=True)
class DesignFindings:
    """`visits` has the number of people who made each visit, and of those who are included in it."""

    cells: list[CellCount]
    visits: dict[int, tuple[int, int]]
    contrasts: pd.DataFrame
    retest: pd.DataFrame
    inapplicable: dict[str, str]

    measures = MEASURES
    records = staticmethod(records)

    @property
    def is_dealt(self) -> bool:
        return [count.cell for count in self.cells] != [Cell()]

    @property
    def has_visits(self) -> bool:
        return list(self.visits) != [1]

    @property
    def is_shown(self) -> bool:
        return self.is_dealt or self.has_visits or bool(self.inapplicable)


def analyse_design(sample: Sample, tables: Tables, learning: Learning) -> DesignFindings:
    trials = tables.trials.assign(high_stake=tables.trials["stake"] + 0.5)
    keys = ["participant", "visit", "condition", "high_stake_side"]
    means = trials.groupby(keys, dropna=False)[list(MEASURES)].mean().astype(float).reset_index()
    contrasts = table([*_between_people(means), *_between_visits(means)], CONTRAST_COLUMNS)
    contrasts["p_holm"] = contrasts.groupby("factor")["p"].transform(holm)
    is_included = sample.study.participants["participant_excluded"] == 0
    made = is_included.groupby(sample.study.participants["visit"])
    visits = {int(str(visit)): (len(own), int(own.sum())) for visit, own in made}
    return DesignFindings(
        _cell_counts(sample),
        visits,
        contrasts,
        table(list(_retests(means, learning)), RETEST_COLUMNS),
        inapplicable(sample.trials_by_game()),
    )


def _cell_counts(sample: Sample) -> list[CellCount]:
    cells: dict[Cell, dict[str, list[str]]] = {cell: {} for cell in sample.study.withdrawn_cells}
    for person in sample.study.people:
        row = person.row
        people = cells.setdefault(Cell(row["condition"] or "", row["high_stake_side"]), {})
        people.setdefault(row["participant"], []).append(row["exclusion_reason"])
    counts = []
    for cell, people in sorted(cells.items()):
        lost = [sorted(set("+".join(visits).split("+"))) for visits in people.values() if all(visits)]
        reasons = Counter(itertools.chain.from_iterable(lost))
        counts.append(
            CellCount(cell, len(people) - len(lost), len(lost), sample.study.withdrawn_cells[cell], reasons)
        )
    return counts


def _between_people(means: pd.DataFrame) -> Iterator[Row]:
    """Welch's t test of each pair of conditions, and of the sides. A person's visits are averaged first."""
    for factor in ("condition", "high_stake_side"):
        people = means.groupby([factor, "participant"])[list(MEASURES)].mean()
        for level, reference in itertools.combinations(people.index.unique(factor), 2):
            for measure in MEASURES:
                first, second = (people.loc[name][measure].dropna() for name in (level, reference))
                about = {"factor": factor, "level": level, "reference": reference, "measure": measure}
                yield about | _difference(first, second, is_paired=False)


def _between_visits(means: pd.DataFrame) -> Iterator[Row]:
    """A paired t test of each later visit against the first, in the people who have both."""
    for visit in sorted(set(means["visit"]) - {1}):
        for measure in MEASURES:
            pairs = _pairs(means, measure, visit)
            about = {"factor": "visit", "level": str(visit), "reference": "1", "measure": measure}
            yield about | _difference(pairs[visit], pairs[1], is_paired=True)


def _retests(means: pd.DataFrame, learning: Learning) -> Iterator[Row]:
    if not (means["visit"] == 2).any():
        return
    parameters = list(MODELS[MAIN_MODEL].bounds)
    fitted = by_label(learning.fits[learning.fits["model"] == MAIN_MODEL])[parameters]
    both = means.assign(label=visit_labels(means)).join(fitted, on="label")
    for measure in (*MEASURES, *parameters):
        found = retest(_pairs(both, measure, 2).to_numpy(float))
        yield dict(zip((column.name for column in RETEST_COLUMNS), (measure, *found), strict=True))


def _pairs(means: pd.DataFrame, measure: str, visit: int) -> pd.DataFrame:
    return (
        means.pivot(index="participant", columns="visit", values=measure).reindex(columns=[1, visit]).dropna()
    )


def _difference(first: pd.Series, second: pd.Series, *, is_paired: bool) -> Row:
    from scipy import stats  # Slow to import, and a plain study does not need it.

    counts = {"n_level": len(first), "n_reference": len(second)}
    if min(counts.values()) < MIN_IN_GROUP:
        return counts
    with warnings.catch_warnings(action="ignore"):  # Values that do not vary give no t, as is checked below.
        test = (
            stats.ttest_rel(first, second) if is_paired else stats.ttest_ind(first, second, equal_var=False)
        )
        low, high = test.confidence_interval()
    found = {"low": low, "high": high, "t": test.statistic, "df": test.df, "p": test.pvalue}
    return (
        counts | {"estimate": first.mean() - second.mean()} | (found if np.isfinite(test.statistic) else {})
    )
