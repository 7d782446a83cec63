"""The one form in which a test is declared, whether it is the paper's or a lab's own."""

import re
from dataclasses import KW_ONLY, dataclass
from typing import Literal

Table = Literal["trials", "stacked", "slopes", "blocks", "decay", "reversals"]


@dataclass(frozen=True)
class Hypothesis:
    """A prediction about one coefficient of a mixed model.

    `fixed` is the model's fixed part, and `term` is the coefficient that is tested. `slopes` are the terms
    that may vary by participant. `sign` is the sign that `term` is predicted to have, or 0 if either will do.
    `where` selects the rows of `table`, in a syntax that `subset` and R both understand.
    """

    id: str
    fixed: str
    term: str
    slopes: str
    sign: Literal[-1, 0, 1]
    _: KW_ONLY
    table: Table = "trials"
    where: str = ""

    @property
    def outcome(self) -> str:
        return self.columns[0]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"[A-Za-z]\w*", self.fixed)))

    def formulas(self) -> list[str]:
        """List the full model's formula, and then ever simpler ones to try if it cannot be fitted."""
        slopes = dict.fromkeys([self.slopes, self.slopes.replace(" * ", ":"), ""])
        return [f"{self.fixed} + ({f'1 + {slope}' if slope else '1'} | participant)" for slope in slopes]
