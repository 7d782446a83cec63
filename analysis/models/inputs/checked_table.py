"""Checks a table of trials, from a file or from Python, and names the row of anything wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.common.sheets import read_sheet
from analysis.errors import UserError, some

MAX_PARTICIPANTS = 20_000
MAX_TRIALS_EACH = 20_000
MAX_MAGNITUDE = 1e12


@dataclass(frozen=True)
class CheckedTable:
    """`frame` is indexed by position in the source, and `places` has the source's name for each position."""

    frame: pd.DataFrame
    source: str
    places: Sequence[Any]

    @classmethod
    def of(
        cls,
        data: pd.DataFrame | Path | str,
        *,
        texts: Sequence[str],
        numbers: Sequence[str],
        optional: Sequence[str] = (),
    ) -> Self:
        """Read the columns named in `texts` and `numbers`, which must be there unless they are `optional`.

        A blank text becomes '', and a blank number becomes NaN. A UserError names the row of any fault.
        """
        required = [name for name in (*texts, *numbers) if name not in optional]
        if isinstance(data, pd.DataFrame):
            checked = cls._of_frame(data, texts, numbers, required)
        else:
            sheet = read_sheet(Path(data), required=[[name] for name in required], keep={*texts, *numbers})
            columns: dict[str, Any] = {name: sheet.numbers(name) for name in sheet.header if name in numbers}
            columns |= {name: [*map(_unguarded, sheet.texts(name))] for name in sheet.header if name in texts}
            checked = cls(pd.DataFrame(columns), str(data), sheet.row_numbers)
        if checked.frame.empty:
            raise UserError(f"{checked.source} has no trials. Give one row for each trial.")
        for name in checked.frame.columns.intersection(numbers):
            checked.refuse(
                checked.frame[name].abs() > MAX_MAGNITUDE,
                f"{name} is {{{name}:g}}, over the limit of {MAX_MAGNITUDE:g}. Correct it.",
            )
        checked.require_filled("participant", "trial")
        checked._require_within_limits()
        return checked

    @classmethod
    def _of_frame(
        cls, data: pd.DataFrame, texts: Sequence[str], numbers: Sequence[str], required: Sequence[str]
    ) -> Self:
        if absent := [name for name in required if name not in data]:
            raise UserError(f"The table has no column {some(absent)}. Add or rename it.")
        frame = data[[name for name in (*texts, *numbers) if name in data]].reset_index(drop=True)
        if frame.columns.has_duplicates:
            twin = frame.columns[frame.columns.duplicated()][0]
            raise UserError(f"The table has two columns called '{twin}'. Remove or rename one.")
        checked = cls(frame, "The table", data.index)
        for name in frame.columns.intersection(texts):
            frame[name] = [as_text(cell) for cell in frame[name]]
        for name in frame.columns.intersection(numbers):
            values = pd.to_numeric(frame[name], errors="coerce").astype(float)
            checked.refuse(
                values.isna() & frame[name].notna(), f"{name} is '{{{name}}}'. Give a plain number."
            )
            frame[name] = values
        return checked

    def refuse(self, wrong: "pd.Series[bool]", problem: str | Callable[[int], str]) -> None:
        """Stop at the first wrong row. `problem` is filled in from its cells, or called with its position."""
        if wrong.any():
            at = int(wrong[wrong].index.min())
            text = problem.format(**self.frame.loc[at]) if isinstance(problem, str) else problem(at)
            others = f" {wrong.sum() - 1} more row(s) have this fault." if wrong.sum() > 1 else ""
            raise UserError(f"{self.source}, row {self.places[at]}: {text}{others}")

    def require_filled(self, *names: str) -> None:
        """Refuse an empty cell in any of these columns."""
        for name in names:
            self.refuse(self.frame[name].isna() | (self.frame[name] == ""), f"{name} is empty. Fill it in.")

    def require_one_spelling(self, name: str, *, within: str) -> None:
        """Refuse a label that is typed in two letter cases, since that is probably a slip."""
        labels = self.frame[name]
        first = labels.groupby([self.frame[within], labels.str.casefold()]).transform("first")
        self.refuse(
            labels != first,
            lambda at: f"{name} is '{labels[at]}', but '{first[at]}' in an earlier row. Spell it one way.",
        )

    def in_order(self, within: list[str], *, if_skipped: str) -> pd.DataFrame:
        """Sort the rows by `within` and trial. Refuse a repeated trial, or a gap with the remedy `if_skipped`."""
        trial = self.frame["trial"]
        self.refuse(
            (trial % 1 != 0) | (trial < 0), "trial is {trial:g}. Number the trials 1, 2, 3 and so on."
        )
        ordered = self.frame.sort_values([*within, "trial"], kind="stable").astype({"trial": "int64"})
        step = ordered.groupby(within)["trial"].diff()

        def whose(at: int) -> str:
            return ", ".join(f"{name} {self.frame.at[at, name]}" for name in within)

        def repeated(at: int) -> str:
            twin = self.places[ordered.index[ordered.index.get_loc(at) - 1]]
            return (
                f"trial {trial[at]:.0f} of {whose(at)} is repeated: it is also in row {twin}. "
                "Remove or renumber one."
            )

        self.refuse(step == 0, repeated)
        self.refuse(
            step > 1,
            lambda at: (
                f"trial {trial[at] - step[at] + 1:.0f} of {whose(at)} is skipped: "
                f"{trial[at]:.0f} follows {trial[at] - step[at]:.0f}. {if_skipped}"
            ),
        )
        return ordered

    def by_participant(self, name: str, values: "pd.Series[Any]") -> "pd.Series[Any]":
        """Give each participant's one value of a column. Their rows must agree, though some may be blank."""
        first = values.groupby(self.frame["participant"]).first()
        self.refuse(
            values.notna() & (values != self.frame["participant"].map(first)),
            f"{name} differs from that in the earlier rows of participant {{participant}}. Make them agree.",
        )
        return first

    def _require_within_limits(self) -> None:
        counts = self.frame["participant"].value_counts()
        if len(counts) > MAX_PARTICIPANTS:
            raise UserError(
                f"{self.source} has {len(counts):,} participants, over the limit of {MAX_PARTICIPANTS:,}. "
                "Check the participant column, or split the table."
            )
        if counts.max() > MAX_TRIALS_EACH:
            raise UserError(
                f"{self.source} has {counts.max():,} trials of participant {counts.idxmax()}, over the limit "
                f"of {MAX_TRIALS_EACH:,} each. Check the participant column."
            )


def as_text(cell: object) -> str:
    """Give a cell as text. 1.0 becomes '1', since pandas turns whole numbers with a blank into floats."""
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))
    return "" if pd.isna(cell) else str(cell).strip()


def _unguarded(text: str) -> str:
    """Without the apostrophe that `write_csv` puts before text that looks like a formula."""
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text
