"""Who a simulated participant is. These are saved with the session as its truth."""

from dataclasses import dataclass

import numpy as np

from analysis.models.definitions import MAIN_MODEL, MODELS
from experiment.simulation.effects import Effects, draw_effects
from experiment.simulation.habits import Habits, draw_habits

# Narrower than the model's bounds, within which many learners would keep to one stake and be excluded.
_PARAMETER_MEAN_AND_SD = {
    "zeta": (8.0, 2.0),
    "psi": (0.48, 0.06),
    "gamma0_pos": (0.6, 0.07),
    "gamma0_neg": (0.55, 0.07),
    "gamma1_pos": (-0.2, 0.5),
    "gamma1_neg": (-0.2, 0.5),
}


@dataclass(frozen=True)
class Traits:
    """`parameters` are the learner's own, with the effects on γ0 already added."""

    anxiety_group: str
    gad7: int
    stai_trait: int
    doubts_partners: bool
    model: str
    parameters: dict[str, float]
    miss_rate: float
    gaze_spread: float  # The usual SD of fixations along the bar, in bar widths.
    pupil_peak: float  # The usual response to an outcome, as a share of the pupil's area.
    effects: Effects
    habits: Habits


def draw_traits(random: np.random.Generator, *, null: bool) -> Traits:
    is_high = random.random() < 0.5
    effects = Effects() if null else draw_effects(random, is_high=is_high)
    return Traits(
        anxiety_group="high" if is_high else "low",
        gad7=int(random.integers(6, 19) if is_high else random.integers(0, 9)),
        stai_trait=int(random.integers(40, 66) if is_high else random.integers(22, 40)),
        doubts_partners=bool(random.random() < 0.15),
        model=MAIN_MODEL,
        parameters=_draw_parameters(random, effects),
        miss_rate=random.uniform(0.005, 0.03),
        gaze_spread=random.uniform(0.05, 0.075),
        pupil_peak=random.uniform(0.04, 0.09),
        effects=effects,
        habits=draw_habits(random.spawn(1)[0]),
    )


def _draw_parameters(random: np.random.Generator, effects: Effects) -> dict[str, float]:
    shifts = {"gamma0_pos": effects.keeps_gains, "gamma0_neg": effects.keeps_losses}
    return {
        name: float(np.clip(random.normal(*_PARAMETER_MEAN_AND_SD[name]) + shifts.get(name, 0), *bounds))
        for name, bounds in MODELS[MAIN_MODEL].bounds.items()
    }
