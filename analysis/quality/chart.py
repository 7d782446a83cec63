"""Small line charts as SVG coordinates: cheap enough to redraw beside a running session."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 380, 190
LEFT, RIGHT, TOP, BOTTOM = 44, 368, 10, 152

Points = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Line:
    points: Points
    colour: str
    label: str = ""
    faint: bool = False


@dataclass(frozen=True)
class Chart:
    """The axes grow to hold the data, and always span `x_span` and `y_span`."""

    title: str
    x_label: str
    lines: Sequence[Line]
    x_span: tuple[float, float]
    y_span: tuple[float, float]
    guide: float | None = None

    def drawing(self) -> dict[str, object]:
        points = [point for line in self.lines for point in line.points]
        x_ticks = _ticks([*self.x_span, *(x for x, _ in points)])
        y_ticks = _ticks([*self.y_span, *(y for _, y in points)])

        def across(x: float) -> float:
            return round(LEFT + (RIGHT - LEFT) * (x - x_ticks[0]) / (x_ticks[-1] - x_ticks[0]), 1)

        def down(y: float) -> float:
            return round(BOTTOM - (BOTTOM - TOP) * (y - y_ticks[0]) / (y_ticks[-1] - y_ticks[0]), 1)

        return {
            "x_ticks": [(across(x), f"{x:g}") for x in x_ticks],
            "y_ticks": [(down(y), f"{y:g}") for y in y_ticks],
            "guide": None if self.guide is None else down(self.guide),
            "lines": [(line, [(across(x), down(y)) for x, y in line.points]) for line in self.lines],
        }


def _ticks(values: Sequence[float]) -> list[float]:
    low, high = min(values), max(values)
    rough = (high - low) / 5
    magnitude = 10 ** math.floor(math.log10(rough))
    step = next(size * magnitude for size in (1, 2, 2.5, 5, 10) if size * magnitude >= rough - 1e-12)
    return [
        round(index * step, 9)
        for index in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    ]
