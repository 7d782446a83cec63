"""The learning models, as data. A model is a name, a learning rule, and bounds for the rule's parameters."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np

from analysis.errors import UserError, require_one_of, some
from analysis.models.model_file.declaration import ModelFile
from analysis.models.rules import bayesian
from analysis.models.rules.choices import Choices
from analysis.recording import Floats

Method = Literal["posterior", "ml"]
MAIN_MODEL = "DBRL-2"


class Rule(Protocol):
    """What a learning rule provides. It is usually a module, such as rules/bayesian.py.

    `PARAMETERS` names every parameter that it knows, and `REQUIRED` those that each of its models must have.
    """

    PARAMETERS: tuple[str, ...]
    REQUIRED: tuple[str, ...]

    def nll(self, names: tuple[str, ...], points: Floats, choices: Choices) -> Floats:
        """Give the negative log likelihood of the choices for each row of `points`, whose columns are `names`."""

    def trace(self, names: tuple[str, ...], point: Floats, choices: Choices) -> Floats:
        """Give rows of values before each choice, with p(high stake) first. They must not depend on the stakes."""


@dataclass(frozen=True)
class Model:
    """A learning model.

    Attributes:
        name: What the model is called in the tables.
        bounds: Each parameter's lowest and highest value, by name and in any order.
        rule: The learning rule that uses these parameters.
        file: For a lab's own model, the file that it came from.

    Raises:
        UserError: If the rule does not know a parameter or needs another, or if bounds are not low to high.
    """

    name: str
    bounds: Mapping[str, tuple[float, float]]
    rule: Rule = bayesian
    file: ModelFile | None = None

    def __post_init__(self) -> None:
        for name, (low, high) in self.bounds.items():
            require_one_of(f"A parameter of {self.name}", name, self.rule.PARAMETERS)
            if not low < high:
                raise UserError(
                    f"{self.name} has {name} from {low:g} to {high:g}. Give the lower bound first."
                )
        if absent := [name for name in self.rule.REQUIRED if name not in self.bounds]:
            raise UserError(f"{self.name} needs bounds for {some(absent)}.")

    def __reduce__(self) -> tuple[Any, ...]:
        # The built-in rule is a module, which cannot be pickled. Saved fits and other processes find it by name.
        if MODELS.get(self.name) is self:
            return model_named, (self.name,)
        return Model, (self.name, self.bounds, self.rule, self.file)

    @functools.cached_property
    def parameters(self) -> tuple[str, ...]:
        """The parameters' names. Every array of parameters has this order, which is the rule's own."""
        return tuple(name for name in self.rule.PARAMETERS if name in self.bounds)

    @property
    def beliefs(self) -> list[str]:
        """For a lab's own model, the names of the rows of `trace` that follow p(high stake)."""
        return list(self.file.start) if self.file else []

    @property
    def box(self) -> Floats:
        """A row of the lower bounds, and a row of the upper bounds."""
        return np.array([self.bounds[name] for name in self.parameters], dtype=float).T.copy()

    def vector(self, parameters: Mapping[str, float]) -> Floats:
        """Turn named values into an array. Names that are not this model's parameters are passed over.

        Raises:
            UserError: If a parameter is missing, or is outside its bounds.
        """
        for name, (low, high) in self.bounds.items():
            if name not in parameters or not low <= parameters[name] <= high:
                raise UserError(
                    f"{self.name} needs {name} from {low:g} to {high:g}, but got {parameters.get(name)}."
                )
        return np.array([parameters[name] for name in self.parameters], dtype=float)

    def nll(self, choices: Choices, points: Floats) -> Floats:
        """Give the negative log likelihood of one person's choices, for each row of parameters in `points`."""
        return self.rule.nll(self.parameters, points, choices)

    def trace(self, choices: Choices, point: Floats) -> Floats:
        """Give the rule's rows of values at one `vector` of parameters, in the order of the person's table."""
        return self.rule.trace(self.parameters, point, choices)[:, np.argsort(choices.rows)]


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

_MEAN_AND_SD = {"zeta": (9.5, 4.0), "psi": (0.52, 0.16)}


def model_named(name: str | Model) -> Model:
    """Give the built-in model with this name, or the model itself. A UserError lists the names if there is none."""
    if isinstance(name, Model):
        return name
    require_one_of("model", name, tuple(MODELS))
    return MODELS[name]


def with_built_in(lab_models: Iterable[Model]) -> dict[str, Model]:
    """Give the built-in models and then a lab's own, by name. A UserError says if two have one name."""
    models = dict(MODELS)
    for model in lab_models:
        if not isinstance(model, Model) or not model.file:
            raise UserError(f"lab_models has {model!r}. Give the result of load_models.")
        if models.setdefault(model.name, model) is not model:
            raise UserError(f"Two models are called {model.name}. Change the NAME of one.")
    return models


def all_parameters(models: Iterable[Model] = MODELS.values()) -> list[str]:
    """Name each parameter that any of the models has, in the order of the columns of fits.csv."""
    return list(dict.fromkeys(name for model in models for name in model.parameters))


def file_records(models: Iterable[Model]) -> list[dict[str, str]]:
    """Give each lab's model's name, file name and whole text, to be saved with its results."""
    return [
        {"name": model.name, "file": model.file.source.path.name, "text": model.file.source.text}
        for model in models
        if model.file
    ]


def draw_parameters(
    model: str | Model, random: np.random.Generator, *, from_prior: bool = False
) -> dict[str, float]:
    """Draw the parameters of one simulated person.

    ζ is drawn from N(9.5, SD 4) and ψ from N(0.52, SD 0.16), and both are clipped to their bounds. The other
    parameters, and all those of a lab's own model, are drawn uniformly.

    Args:
        model: The model's name, such as "DBRL-2", or a model from `load_models`.
        random: The source of random numbers.
        from_prior: Whether to draw ζ and ψ uniformly too.

    Returns:
        Each parameter's value, by name.

    Raises:
        UserError: If there is no such model.
    """
    model = model_named(model)
    bounds, is_uniform = model.bounds, from_prior or model.file is not None
    return {
        name: float(np.clip(random.normal(*_MEAN_AND_SD[name]), *bounds[name]))
        if name in _MEAN_AND_SD and not is_uniform
        else random.uniform(*bounds[name])
        for name in model.parameters
    }
