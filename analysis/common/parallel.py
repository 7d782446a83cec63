"""Spreads work over the cores, with a progress bar where someone is watching."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

import joblib
from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    label: str,
    using: Literal["threads", "processes"] = "processes",
    worthwhile_from: int = 2,
) -> list[Result]:
    """Results in the items' order. Fewer than `worthwhile_from` items do not repay starting workers."""
    workers = min(len(items), joblib.cpu_count()) if len(items) >= worthwhile_from else 1
    results = joblib.Parallel(max(workers, 1), prefer=using, return_as="generator")(
        map(joblib.delayed(work), items)
    )
    console = Console(stderr=True)
    return list(
        track(results, label, len(items), console=console, transient=True, disable=not console.is_terminal)
    )
