"""The four learning models, as data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from analysis.errors import UserError
from analysis.recording import Floats

Link = Literal["linear", "logit"]
Method = Literal["posterior", "ml"]

# The rule reads parameters in this order. A model has the first few, and the rest are 0.
PARAMETERS = ("zeta", "psi", "gamma0_pos", "gamma0_neg", "gamma1_pos", "gamma1_neg", "phi")
MAIN_MODEL = "DBRL-2"


@dataclass(frozen=True)
class Model:
    """`bounds` gives each parameter's lowest and highest value."""

    name: str
    bounds: Mapping[str, tuple[float, float]]

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(self.bounds)

    @property
    def box(self) -> Floats:
        """The lower bounds, over the upper bounds."""
        return np.array(list(self.bounds.values()), dtype=float).T.copy()

    def vector(self, parameters: Mapping[str, float]) -> Floats:
        """This model's parameters in the rule's order. Other keys are passed over."""
        for name, (low, high) in self.bounds.items():
            if name not in parameters or not low <= parameters[name] <= high:
                raise UserError(
                    f"{self.name} needs {name} from {low:g} to {high:g}, but got {parameters.get(name)}."
                )
        return np.array([parameters[name] for name in self.bounds], dtype=float)


_STATIC = {"zeta": (1.0, 20.0), "psi": (0.1, 1.0), "gamma0_pos": (0.1, 1.0), "gamma0_neg": (0.1, 1.0)}
_SIGNED = _STATIC | {"gamma1_pos": (-2.0, 2.0), "gamma1_neg": (-2.0, 2.0)}

MODELS = {
    model.name: model
    for model in (
        Model("BRL", _STATIC),
        Model("DBRL-1", _STATIC | {"gamma1_pos": (-2.0, 0.0), "gamma1_neg": (-2.0, 0.0)}),
        Model("DBRL-2", _SIGNED),
        Model("DBRL-phi", _SIGNED | {"phi": (0.0, 1.0)}),
    )
}

_COHORT_MEAN_AND_SD = {"zeta": (9.5, 4.0), "psi": (0.52, 0.16)}


def require_one_of(name: str, given: object, allowed: tuple[str, ...]) -> None:
    if given not in allowed:
        raise UserError(f"{name} must be one of {', '.join(allowed)}, but is {given!r}.")


def model_named(name: str) -> Model:
    require_one_of("model", name, tuple(MODELS))
    return MODELS[name]


def is_logit(link: Link) -> bool:
    require_one_of("link", link, get_args(Link))
    return link == "logit"


def draw_parameters(model: str, random: np.random.Generator) -> dict[str, float]:
    """One simulated person: ζ and ψ are normal, clipped to their bounds, and the rest are uniform."""
    return {
        name: float(np.clip(random.normal(*_COHORT_MEAN_AND_SD[name]), *bounds))
        if name in _COHORT_MEAN_AND_SD
        else random.uniform(*bounds)
        for name, bounds in model_named(model).bounds.items()
    }
