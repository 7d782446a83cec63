"""A learning model that plays trial by trial."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from analysis.models.definitions import Link, is_logit, model_named
from analysis.models.rule import outcome_signs, trace


class Learner:
    """Making one compiles or loads the rule, so that no later call has to."""

    def __init__(self, model: str, parameters: Mapping[str, float], *, link: Link = "linear") -> None:
        self._parameters = model_named(model).vector(parameters)
        self._logit = is_logit(link)
        self._outcomes: defaultdict[str, list[int]] = defaultdict(list)
        self.p_high("")

    def p_high(self, partner: str) -> float:
        """The chance of choosing the high stake with this partner now."""
        outcomes = np.array([*self._outcomes[partner], 0], dtype=np.int8)
        opens = np.arange(len(outcomes)) == 0
        return float(trace(self._parameters, opens, outcomes, self._logit)[0, -1])

    def observe(self, partner: str, *, investment: float, returned: float) -> None:
        """Learn from a trial, in dollars. A missed one has an investment of 0."""
        self._outcomes[partner].append(int(outcome_signs(investment, returned)))
