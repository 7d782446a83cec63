"""Fills the report's templates, and words its numbers."""

from typing import Any

import jinja2
import pandas as pd

MISSING = "–"


def number(value: float | None, digits: int = 2) -> str:
    return MISSING if pd.isna(value) else f"{value:z.{digits}f}".replace("-", "−")


def figures(value: float | None) -> str:
    """Three significant figures, for numbers whose scale is not known."""
    return MISSING if pd.isna(value) else f"{value:#.3g}".rstrip(".").replace("-", "−")


def p_value(p: float | None) -> str:
    if p is None or pd.isna(p):
        return MISSING
    return "< .001" if p < 0.001 else f"{p:.3f}".removeprefix("0")


def percent(share: float | None, digits: int = 1) -> str:
    return MISSING if pd.isna(share) else f"{share:.{digits}%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("analysis.report"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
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
