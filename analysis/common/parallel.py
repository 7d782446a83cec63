"""Spreads work over the processor's cores, and shows a progress bar if the output is a terminal."""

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
    max_workers: int | None = None,
) -> list[Result]:
    """Call `work` on each item, on at most `max_workers` at once, and return the results in the items' order.

    Starting workers takes time, so fewer than `worthwhile_from` items are done one after another.
    """
    workers = min(len(items), joblib.cpu_count(), max_workers or len(items))
    pool = joblib.Parallel(
        workers if len(items) >= worthwhile_from else 1, prefer=using, return_as="generator"
    )
    results = pool(map(joblib.delayed(work), items))
    console = Console(stderr=True)
    return list(
        track(results, label, len(items), console=console, transient=True, disable=not console.is_terminal)
    )
