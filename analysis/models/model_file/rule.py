"""A model file as a learning rule, which the fitting can use as it does the built-in one."""

import itertools
from collections.abc import Sequence

import numpy as np

from analysis.models.model_file.compiled_run import MIN_CHANCE, compile_likelihood
from analysis.models.model_file.declaration import ModelFile
from analysis.models.model_file.plain_run import PlainRun
from analysis.models.rules.choices import Choices
from analysis.recording import Floats

_RANDOM_POINTS = 256
_PLAIN_POINTS = 8


class FileRule:
    """It provides what `definitions.Rule` lists. The parameters' `names` are always the file's own, in order."""

    def __init__(self, file: ModelFile) -> None:
        self.file = file
        self.PARAMETERS = self.REQUIRED = tuple(file.bounds)
        self._plain = PlainRun(file)
        self._likelihood = compile_likelihood(file)

    def __reduce__(self) -> tuple[type, tuple[ModelFile]]:
        return FileRule, (self.file,)

    def nll(self, names: tuple[str, ...], points: Floats, choices: Choices) -> Floats:
        """Give the negative log likelihood for each row of `points`. A UserError names a line that fails."""
        try:
            totals = self._likelihood(
                np.ascontiguousarray(points), choices.opens, choices.stakes, choices.facts
            )
        except Exception:  # The file raised it, and plain Python will tell where.
            totals = np.full(len(points), np.nan)
        if (failed := np.isnan(totals)).any():
            for point in points[failed]:
                self._plain.trace(point, choices)
            raise self.file.fault("update", "The model gave NaN. Check each division, power and log in it.")
        return totals

    def trace(self, names: tuple[str, ...], point: Floats, choices: Choices) -> Floats:
        """Give a row of p(high stake) before each choice, and then a row for each belief."""
        return self._plain.trace(point, choices)

    def rehearse(self, people: Sequence[Choices]) -> None:
        """Try the model on everyone's trials, all over its bounds, so that a mistake shows before the fitting."""
        low, high = np.array(list(self.file.bounds.values())).T
        inside = np.random.default_rng(0).uniform(low, high, (_RANDOM_POINTS, len(low)))
        corners = np.array(list(itertools.product(*self.file.bounds.values())))
        for choices in people:
            self.nll(self.PARAMETERS, np.vstack([inside, corners]), choices)
            # Compiled code passes over a division by zero, or a name that one branch of an `if` left unset.
            for point in (low, high):
                self._plain.trace(point, choices)
        longest = max(people, key=lambda choices: np.count_nonzero(choices.stakes))
        self._require_agreement(inside[:_PLAIN_POINTS], longest)

    def _require_agreement(self, points: Floats, choices: Choices) -> None:
        p_high = np.array([self._plain.trace(point, choices)[0] for point in points])
        chances = np.maximum(np.where(choices.stakes > 0, p_high, 1 - p_high), MIN_CHANCE)
        differences = -np.log(chances) @ np.abs(choices.stakes) - self.nll(self.PARAMETERS, points, choices)
        # The median, because a model with feedback can magnify rounding at a few points.
        if np.median(np.abs(differences)) > 1e-3:
            raise self.file.fault(
                "p_high",
                "The model gave different results for the same trials. Use no random numbers in p_high or "
                "update, and remember nothing outside START: p_high gives a probability, and draws no choice.",
            )
