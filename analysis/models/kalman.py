"""The Kalman filter over two options, and the terms of the exploration model that follow from it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.errors import UserError
from analysis.models.compiling import compiled
from analysis.models.inputs.checked_table import MAX_MAGNITUDE
from analysis.models.rules.choices import Flags, Signs
from analysis.recording import Floats
from analysis.settings import KalmanSettings


@dataclass(frozen=True)
class Kalman:
    """A Kalman filter's settings. The mean is in the outcome's units, and the variances in their square.

    Attributes:
        prior_mean: The outcome that is expected before any is seen.
        prior_variance: The uncertainty about an option's mean before any trial.
        noise_variance: The spread of outcomes around an option's mean.
        process_variance: How much both options' variances grow after each trial.

    Raises:
        UserError: If a value is out of range. Only the process variance may be 0.
    """

    prior_mean: float
    prior_variance: float
    noise_variance: float
    process_variance: float = 0.0

    def __post_init__(self) -> None:
        least = {"prior_mean": -MAX_MAGNITUDE, "process_variance": 0}
        for name, value in vars(self).items():
            if not (lowest := least.get(name, 1 / MAX_MAGNITUDE)) <= value <= MAX_MAGNITUDE:
                raise UserError(
                    f"The {name.replace('_', ' ')} must be from {lowest:g} to {MAX_MAGNITUDE:g}, "
                    f"but is {value:g}."
                )

    @classmethod
    def of(cls, settings: KalmanSettings) -> Self:
        """Make the filter that `scoring.models.kalman` describes for the trust game."""
        return cls(
            settings.prior_mean_dollars,
            settings.prior_variance,
            settings.noise_variance,
            settings.process_variance,
        )

    def components(
        self, opens: Flags, choices: Signs, outcomes: Floats, *, costs: bool = False
    ) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """Work out the exploration model's terms on each trial.

        Args:
            opens: True on each trial where beliefs start afresh.
            choices: 1 for the target, -1 for the other option, and 0 for a missed trial, which teaches nothing.
            outcomes: Each trial's outcome.
            costs: Whether a smaller outcome is better.

        Returns:
            The arrays `v`, `ru`, `tu` and `v_over_tu` before each choice, and the same after each outcome.
        """
        before, after = _filter(opens, choices, outcomes, *map(float, vars(self).values()))
        return _terms(before, costs), _terms(after, costs)


def _terms(beliefs: Floats, costs: bool) -> dict[str, Floats]:
    target_mean, other_mean, target_variance, other_variance = beliefs
    value = other_mean - target_mean if costs else target_mean - other_mean
    total = np.sqrt(target_variance + other_variance)
    relative = np.sqrt(target_variance) - np.sqrt(other_variance)
    return {"v": value, "ru": relative, "tu": total, "v_over_tu": value / total}


@compiled
def _filter(
    opens: Flags, choices: Signs, outcomes: Floats, mean: float, variance: float, noise: float, process: float
) -> tuple[Floats, Floats]:
    """Rows of the two options' means and then their variances, before and after each trial."""
    before, after = np.empty((4, len(choices))), np.empty((4, len(choices)))
    belief = np.empty(4)
    for trial in range(len(choices)):
        for row in range(4):
            if opens[trial]:
                belief[row] = mean if row < 2 else variance
            before[row, trial] = belief[row]
        if choices[trial]:
            option = 0 if choices[trial] > 0 else 1
            gain = belief[2 + option] / (belief[2 + option] + noise)
            belief[option] += gain * (outcomes[trial] - belief[option])
            belief[2 + option] = gain * noise  # (1 − gain) × variance, without its loss of digits.
        for row in range(4):
            if row >= 2:
                belief[row] += process
            after[row, trial] = belief[row]
    return before, after
