"""A learning model that plays trial by trial."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from analysis.models.definitions import Model, model_named
from analysis.models.rules.choices import Choices, Link, outcome_signs, stake_signs
from analysis.settings import resolve_game
from analysis.task.game import Game


class Learner:
    """A model that chooses and learns one trial at a time.

    Making one compiles or loads its rule, so that no later call is slow.

    Args:
        model: The model's name, such as "DBRL-2", or a model from `load_models`.
        parameters: Each of its parameters, by name.
        link: Whether the decay γ is "linear" or goes through a "logit".
        game: The game, from which a lab's model learns which stake is high. By default it is the shipped config's.

    Raises:
        UserError: If the model or link is unknown, or a parameter is missing or outside its bounds.
    """

    def __init__(
        self,
        model: str | Model,
        parameters: Mapping[str, float],
        *,
        link: Link = "linear",
        game: Game | None = None,
    ) -> None:
        self._model, self._link = model_named(model), link
        self._point = self._model.vector(parameters)
        self._high_stake = (game or resolve_game()).high_stake_dollars
        self._played: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
        self.p_high("")

    def p_high(self, partner: str) -> float:
        """Give the chance, from 0 to 1, of choosing the high stake with this partner now."""
        dollars = np.array([*self._played[partner], (0, 0)], dtype=float).T
        rows = np.arange(dollars.shape[1])
        stakes = stake_signs(dollars[0], self._high_stake)
        choices = Choices(rows, rows == 0, outcome_signs(*dollars), stakes, self._link, dollars)
        return float(self._model.rule.trace(self._model.parameters, self._point, choices)[0, -1])

    def observe(self, partner: str, *, investment: float, returned: float) -> None:
        """Learn from a trial with this partner. Both amounts are in dollars, and a missed trial invests 0."""
        self._played[partner].append((investment, returned))
