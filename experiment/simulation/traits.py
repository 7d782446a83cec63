"""Who a simulated participant is. These are saved with the session as its truth."""

from dataclasses import dataclass

import numpy as np

from analysis.models.definitions import draw_parameters

MODEL = "DBRL-2"


@dataclass(frozen=True)
class Traits:
    anxiety_group: str
    gad7: int
    stai_trait: int
    doubts_partners: bool
    model: str
    parameters: dict[str, float]
    miss_rate: float


def draw_traits(random: np.random.Generator, *, null: bool) -> Traits:
    is_high = random.random() < 0.5
    return Traits(
        anxiety_group="high" if is_high else "low",
        gad7=int(random.integers(6, 19) if is_high else random.integers(0, 9)),
        stai_trait=int(random.integers(40, 66) if is_high else random.integers(22, 40)),
        doubts_partners=bool(random.random() < 0.15),
        model=MODEL,
        parameters=draw_parameters(MODEL, random),
        miss_rate=random.uniform(0.005, 0.03),
    )
