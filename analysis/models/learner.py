"""A learning model that plays trial by trial."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from analysis.models.definitions import model_named
from analysis.models.rules.choices import Choices, Link, outcome_signs


class Learner:
    """A model that chooses and learns one trial at a time.

    Making one compiles or loads its rule, so that no later call is slow.

    Args:
        model: The model's name, such as "DBRL-2".
        parameters: Each of its parameters, by name.
        link: Whether the decay γ is "linear" or goes through a "logit".

    Raises:
        UserError: If the model or link is unknown, or a parameter is missing or outside its bounds.
    """

    def __init__(self, model: str, parameters: Mapping[str, float], *, link: Link = "linear") -> None:
        self._model, self._link = model_named(model), link
        self._point = self._model.vector(parameters)
        self._outcomes: defaultdict[str, list[int]] = defaultdict(list)
        self.p_high("")

    def p_high(self, partner: str) -> float:
        """Give the chance, from 0 to 1, of choosing the high stake with this partner now."""
        outcomes = np.array([*self._outcomes[partner], 0], dtype=np.int8)
        rows = np.arange(len(outcomes))
        choices = Choices(rows, rows == 0, outcomes, 0 * outcomes, self._link)
        return float(self._model.rule.trace(self._model.parameters, self._point, choices)[0, -1])

    def observe(self, partner: str, *, investment: float, returned: float) -> None:
        """Learn from a trial with this partner. Both amounts are in dollars, and a missed trial invests 0."""
        self._outcomes[partner].append(int(outcome_signs(investment, returned)))
