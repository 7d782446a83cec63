"""Draws the data behind one of a lab's hypotheses, in the style of the paper's figures."""

import pandas as pd

from analysis.report.figures import plots
from analysis.report.figures.canvas import DrawnFigure, FigurePlan, Panel, draw
from analysis.report.figures.one_off_panels import regression
from analysis.report.figures.style import AXIS_LABELS, LEVELS
from analysis.report.plan.testing import Tested
from analysis.report.subsets import is_text


def draw_hypothesis(tested: Tested, *, stamp: str) -> DrawnFigure | None:
    """Draw the outcome against the tested term's variables. One that was not fitted has no figure."""
    if not (tested.coded and "p" in tested.result):
        return None
    shown, outcome = tested.coded.shown, str(tested.planned.formula.outcome)
    by_person = shown.groupby("participant")
    is_between = {
        name: by_person[name].nunique().max() == 1 for name in map(str, tested.planned.term.variables)
    }
    is_grouped = {name: is_text(shown[name]) or shown[name].nunique() <= 2 for name in is_between}
    along, *others = sorted(is_between, key=lambda name: (is_between[name], is_grouped[name]))
    rows = shown[["participant"]].assign(
        y=shown[outcome],
        x=_grouped(shown, along) if is_grouped[along] else shown[along],
        **{role: _grouped(shown, name) for role, name in zip(("hue", "panel"), others, strict=False)},
    )
    plot = plots.dots if is_grouped[along] else regression if is_between[along] else plots.slopes
    tables = {str(title): own for title, own in rows.groupby("panel")} if len(others) > 1 else {"": rows}
    labels = _label(along), _label(outcome)
    panels = [
        Panel(plot, title, "x", "y", "hue" if others else "", title=title, labels=labels) for title in tables
    ]
    caption = (
        f"{outcome} by {' and '.join([along, *others[:2]])}, not adjusted for the formula's other terms."
    )
    return draw(
        FigurePlan("plan", f"Hypothesis {tested.planned.entry.id}", caption, panels), tables, stamp=stamp
    )


def _grouped(shown: pd.DataFrame, name: str) -> pd.Series:
    """Give a variable as a category whose levels are its labels. A number is split at its median."""
    cells = shown[name]
    if cells.nunique() > 2 and not is_text(cells):
        median = cells.median()
        is_high, signs = (cells > median, "≤>") if cells.max() > median else (cells >= median, "<≥")
        labels = [_plain(f"{name} {sign} {median:.3g}") for sign in signs]
        return pd.Series(pd.Categorical.from_codes(is_high.astype(int), pd.Index(labels)), cells.index)
    known = LEVELS.get(name, {})

    def label(level: object) -> str:
        if level in known:
            return known[level].label
        text = f"{level:.10g}" if isinstance(level, float) else str(level)
        return _plain(text if text[:1].isalpha() else f"{name} {text}")

    return cells.astype("category").cat.rename_categories(label)


def _label(name: str) -> str:
    return AXIS_LABELS.get(name, _plain(name))


def _plain(text: str) -> str:
    """Matplotlib takes text between dollar signs for mathematics."""
    return text.replace("$", r"\$")
