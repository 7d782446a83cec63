"""The ideal learner, and how far a fitted one is from it."""

import functools

import numpy as np
from scipy import special

from analysis.game import Game
from analysis.models import rule
from analysis.models.definitions import MAIN_MODEL, MODELS, Floats, Link, is_logit
from analysis.models.optimiser import minimise
from analysis.schedule import make_schedule

# Near break-even the noise decides between gain and loss, so earnings are averaged over many draws of it.
SIMULATED_TRIALS = 3072


def ideal_parameters(game: Game, link: Link = "linear") -> dict[str, float]:
    """The DBRL-2 parameters with the highest expected earnings in this game."""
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
    outcomes = rule.outcome_signs(high, returned)
    # A trial's noise is not known at its choice, so the mean rate is what that choice can expect.
    costs = np.array([(high - low) * (1 - game.multiplier * trial.mean_return_rate) for trial in trials])
    point, _ = minimise(
        lambda points: rule.total_cost(
            points, opens, outcomes, np.zeros_like(outcomes), costs / len(costs), is_logit(link)
        ),
        MODELS[MAIN_MODEL].box,
        np.random.default_rng(0),
    )
    return tuple(point.tolist())


def divergence_bits(p_ideal: Floats, p_fitted: Floats) -> Floats:
    """KL(ideal ‖ fitted) between two chances of the high stake."""
    nats = special.rel_entr(p_ideal, p_fitted) + special.rel_entr(1 - p_ideal, 1 - p_fitted)
    return np.asarray(np.maximum(nats, 0) / np.log(2))
