"""Finds the minimum of a rugged function in a box, by differential evolution (Storn and Price, 1997).

The likelihood has many local minima, and corners where γ is clipped, so gradients help little. A population
also suits the rule, which scores many points for the price of a few. scipy's version of this search spends
far longer on its own bookkeeping than the rule does on the scores.
"""

from collections.abc import Callable, Sequence

import numpy as np

from analysis.models.compiling import compiled
from analysis.recording import Floats

Cost = Callable[[Floats], Floats]

SCREENED = 4096
POPULATION = 128
NEIGHBOURS = 12
EXPLORING_GENERATIONS = 60
MAX_GENERATIONS = 150
CROSSOVER = 0.9
TOLERANCE = 1e-5


def minimise(
    cost: Cost, box: Floats, random: np.random.Generator, *, starts: Sequence[Sequence[float]] = ()
) -> tuple[Floats, float]:
    """Search a box for the point with the lowest cost.

    Args:
        cost: Gives a cost for each row of an array of points.
        box: A row of lower bounds, and a row of upper bounds.
        random: The source of random numbers.
        starts: Points to try as well. Any that lies outside the box is moved to its edge.

    Returns:
        The best point found, and its cost. That is never above the cost of a start.
    """
    size = box.shape[1]
    points = np.vstack([*starts, random.uniform(box[0], box[1], (SCREENED, size))]).clip(*box)
    costs = cost(points)
    kept = random.permutation(np.argsort(costs, kind="stable")[:POPULATION])
    points, costs = points[kept], costs[kept]
    for generation in range(MAX_GENERATIONS):
        # At first each point follows only its neighbours on a ring, so that several valleys are searched.
        reach = NEIGHBOURS if generation < EXPLORING_GENERATIONS else POPULATION
        offspring = _breed(points, costs, box, reach, random.random((POPULATION, size + 4)))
        if keep_better(points, costs, offspring, cost(offspring), np.zeros(POPULATION)) < TOLERANCE:
            break
    best = costs.argmin()
    return points[best], float(costs[best])


@compiled
def _breed(points: Floats, costs: Floats, box: Floats, reach: int, chances: Floats) -> Floats:
    """Each point steps towards the best one near it, and along the difference between two others."""
    count, size = points.shape
    offspring = points.copy()
    leader = int(costs.argmin())
    for member in range(count):
        nearest = member + count - reach // 2
        if reach < count:
            leader = member
            for other in range(nearest, nearest + reach):
                if costs[other % count] < costs[leader]:
                    leader = other % count
        one = (nearest + int(chances[member, size] * reach)) % count
        another = (nearest + int(chances[member, size + 1] * reach)) % count
        pull, spread = chances[member, size + 2], 0.4 + 0.6 * chances[member, size + 3]
        for axis in range(size):
            if chances[member, axis] < CROSSOVER:
                here = points[member, axis]
                step = pull * (points[leader, axis] - here) + spread * (
                    points[one, axis] - points[another, axis]
                )
                offspring[member, axis] = min(max(here + step, box[0, axis]), box[1, axis])
    return offspring


@compiled
def keep_better(points: Floats, costs: Floats, rivals: Floats, rival_costs: Floats, margins: Floats) -> float:
    """Replace each point with its rival, unless the rival costs more by the point's margin or over.

    With margins of 0 this is selection, and with random ones it is Metropolis's rule. The result is how far
    the mean cost is above the best.
    """
    for member in range(len(points)):
        if rival_costs[member] - costs[member] < margins[member]:
            costs[member] = rival_costs[member]
            for axis in range(points.shape[1]):
                points[member, axis] = rivals[member, axis]
    return float(costs.mean() - costs.min())
