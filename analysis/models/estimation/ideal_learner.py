"""The ideal learner, and how far a fitted one is from it."""

import functools
import itertools

import numpy as np
from scipy import special

from analysis.common.parallel import in_parallel
from analysis.models.definitions import MAIN_MODEL, MODELS
from analysis.models.rules import bayesian
from analysis.models.rules.choices import Choices, Link, outcome_signs
from analysis.models.search.optimiser import minimise
from analysis.recording import Floats
from analysis.task.game import Game
from analysis.task.schedule import make_schedule

# Near break-even the noise decides between gain and loss, so earnings are averaged over many draws of it.
SIMULATED_TRIALS = 3072


def ideal_parameters(game: Game, link: Link = "linear") -> dict[str, float]:
    """Find the DBRL-2 parameters, by name, that have the highest expected earnings in this game."""
    return dict(zip(MODELS[MAIN_MODEL].parameters, _ideal_point(game, link), strict=True))


@functools.lru_cache(maxsize=8)
def _ideal_point(game: Game, link: Link) -> tuple[float, ...]:
    trials = [
        trial
        for seed in range(max(SIMULATED_TRIALS // (game.rounds * len(game.partners)), 1))
        for trial in sorted(make_schedule(game, seed=seed), key=lambda trial: trial.partner)
    ]
    high, low = game.high_stake_dollars, game.low_stake_dollars
    opens = np.array([trial.partner_round == 1 for trial in trials])
    returned = np.array([game.returned_cents(high, trial.return_rate) / 100 for trial in trials])
    outcomes, model = outcome_signs(high, returned), MODELS[MAIN_MODEL]
    unanswered = Choices(np.arange(len(trials)), opens, outcomes, np.zeros_like(outcomes), link)
    # A trial's noise is not known at its choice, so the mean rate is what that choice can expect.
    costs = np.array([(high - low) * (1 - game.multiplier * trial.mean_return_rate) for trial in trials])

    def mean_cost(points: Floats) -> Floats:
        return bayesian.nll(model.parameters, points, unanswered, costs) / len(costs)

    def search(ends: tuple[int, ...]) -> tuple[Floats, float]:
        box = model.box
        box[ends, [model.parameters.index("gamma1_pos"), model.parameters.index("gamma1_neg")]] = 0
        return minimise(mean_cost, box, np.random.default_rng(0))

    # Quite different learners earn almost the same, so each pairing of γ1's signs gets a search of its own.
    quadrants = list(itertools.product((0, 1), repeat=2))
    found = in_parallel(search, quadrants, label="Finding the ideal learner", using="threads")
    point, _ = min(found, key=lambda result: result[1])
    return tuple(point.tolist())


def divergence_bits(p_ideal: Floats, p_fitted: Floats) -> Floats:
    """Give KL(ideal ‖ fitted), in bits, between two chances of choosing the high stake."""
    nats = special.rel_entr(p_ideal, p_fitted) + special.rel_entr(1 - p_ideal, 1 - p_fitted)
    return np.asarray(np.maximum(nats, 0) / np.log(2))
