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
    cost: Cost, box: Floats, random: np.random.Generator, *, starts: Sequence[Floats] = ()
) -> tuple[Floats, float]:
    """The best point found, and its cost, which is never above that of any of `starts`."""
    size = box.shape[1]
    points = np.vstack([*starts, random.uniform(box[0], box[1], (SCREENED, size))])
    costs = cost(points)
    kept = random.permutation(np.argsort(costs, kind="stable")[:POPULATION])
    points, costs = points[kept], costs[kept]
    for generation in range(MAX_GENERATIONS):
        # At first each point follows only its neighbours on a ring, so that several valleys are searched.
        reach = NEIGHBOURS if generation < EXPLORING_GENERATIONS else POPULATION
        offspring = _breed(points, costs, box, reach, random.random((POPULATION, size + 4)))
        if _keep_better(points, costs, offspring, cost(offspring)) < TOLERANCE:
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
def _keep_better(points: Floats, costs: Floats, offspring: Floats, offspring_costs: Floats) -> float:
    """Replace the points that their offspring beat. Gives how far the mean cost is above the best."""
    for member in range(len(points)):
        if offspring_costs[member] < costs[member]:
            costs[member] = offspring_costs[member]
            for axis in range(points.shape[1]):
                points[member, axis] = offspring[member, axis]
    return float(costs.mean() - costs.min())
