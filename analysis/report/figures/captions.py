"""Completes a figure's caption from the panels that were drawn: what the marks are, and how many people."""

from collections.abc import Sequence

import pandas as pd

from analysis.report.figures import one_off_panels, plots
from analysis.report.figures.style import LEVELS

_MEAN_MARKS = ("Small marks are participants, and large ones are their means.", "Bars")
# For each kind of panel: what it shows, and what shows its 95% intervals.
_KEYS: dict[object, tuple[str, str]] = {
    plots.dots: _MEAN_MARKS,
    plots.course: ("Thin lines are participants, and thick ones are their means.", "Bands"),
    plots.slopes: (
        "Thin lines are participants' own regressions, and marks are means in bins along the horizontal axis.",
        "Bars",
    ),
    one_off_panels.evidence: _MEAN_MARKS,
    one_off_panels.regression: ("Marks are participants, and lines are regressions through them.", "Bands"),
}


def key_to_marks(panels: Sequence[tuple[object, str, pd.DataFrame]]) -> str:
    """Say what the marks are, and how many participants there are. A panel is its kind, its hue and its rows."""
    keys = [_KEYS[kind] for kind, _, _ in panels if kind in _KEYS]
    sentences = list(dict.fromkeys(marks for marks, _ in keys))
    people = pd.concat(
        table.filter(["participant", "anxiety"]).drop_duplicates("participant") for _, _, table in panels
    )
    people = people.drop_duplicates("participant")
    largest = max(own["participant"].nunique() for _, hue, rows in panels for own in _series(rows, hue))
    if keys and largest >= plots.MIN_FOR_INTERVAL:
        intervals = " and ".join(dict.fromkeys(shape for _, shape in keys)).capitalize()
        sentences.append(
            f"{intervals} are 95% confidence intervals, where there are {plots.MIN_FOR_INTERVAL} or more participants."
        )
    return " ".join([*sentences, f"N = {len(people)}{_by_group(people)}."])


def _series(rows: pd.DataFrame, hue: str) -> list[pd.DataFrame]:
    return [own for _, own in rows[["participant", hue]].groupby(hue)] if hue else [rows]


def _by_group(people: pd.DataFrame) -> str:
    if "anxiety" not in people or not people["anxiety"].any():
        return ""
    counts = {
        look.label.lower(): (people["anxiety"] == code).sum() for code, look in LEVELS["anxiety"].items()
    }
    return f" ({', '.join(f'{label}: {count}' for label, count in counts.items() if count)})"
