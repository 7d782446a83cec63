"""Fills in the report's templates, and formats its numbers."""

from typing import Any

import pandas as pd

from analysis.common.templates import templates_in

MISSING = "–"


def number(value: float | None, digits: int = 2) -> str:
    return MISSING if pd.isna(value) else f"{value:z.{digits}f}".replace("-", "−")


def figures(value: float | None) -> str:
    """Format a number to three significant figures. This suits numbers whose scale is not known."""
    return MISSING if pd.isna(value) else f"{value:#.3g}".rstrip(".").replace("-", "−")


def p_value(p: float | None) -> str:
    if p is None or pd.isna(p):
        return MISSING
    return "< .001" if p < 0.001 else f"{p:.3f}".removeprefix("0")


def percent(share: float | None, digits: int = 1) -> str:
    return MISSING if pd.isna(share) else f"{share:.{digits}%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


_TEMPLATES = templates_in("analysis.report", "templates")
_TEMPLATES.filters |= {
    "number": number,
    "figures": figures,
    "p_value": p_value,
    "percent": percent,
    "counted": counted,
    "plain": "{:g}".format,
}


def fill(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
