"""How many pixels make a degree of visual angle."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import Field

from analysis.common.documents import Strict, validated


class PxPerDegree(NamedTuple):
    """Pixels per degree at the screen's centre, across and down. The two differ if pixels are not square."""

    x: float
    y: float


class _ScreenSize(Strict):
    width_px: float = Field(gt=0)
    height_px: float = Field(gt=0)
    width_cm: float = Field(gt=0)
    height_cm: float = Field(gt=0)
    distance_cm: float = Field(gt=0)


def px_per_degree(
    screen: Any, window: Mapping[str, int] | None = None, *, source: object = "The config"
) -> PxPerDegree:
    """Work out the pixels per degree from `screen`, which has the keys of rig.screen in a config.

    `window` gives the width_px and height_px that were really used, if they are known.
    """
    keys = screen
    if isinstance(screen, Mapping):
        keys = {key: screen.get(key) for key in _ScreenSize.model_fields} | dict(window or {})
    size = validated(_ScreenSize, keys, source=source, section="rig.screen")
    degree_cm = size.distance_cm * math.tan(math.radians(1))
    return PxPerDegree(degree_cm * size.width_px / size.width_cm, degree_cm * size.height_px / size.height_cm)
