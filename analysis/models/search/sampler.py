"""The posterior and the evidence under a uniform prior, by sequential Monte Carlo.

A run moves a cloud of points from the prior to the posterior through rising powers of the likelihood. At each
power it resamples, and keeps every step of the chains that follow (waste-free SMC; Dau and Chopin, 2022).
Runs are independent, so their spread measures the Monte Carlo error.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.models.compiling import compiled
from analysis.models.search.optimiser import Cost, keep_better
from analysis.recording import Floats

CHAINS = 256
STEPS = 32
LAST_STEPS = 12  # The last cloud gives only the summaries, which need fewer points than the evidence.
EFFECTIVE_SHARE = 0.3  # Of the cloud, after each rise in the power.
TARGET_ERROR = 0.1
# A few people's posteriors have thin spikes. For them a looser target applies after this many runs.
USUAL_RUNS = 24
TOLERATED_ERROR = 0.15
DRAWS = 256
INTERVAL = (0.05, 0.95)


@dataclass(frozen=True)
class Posterior:
    """`low` and `high` bound the central 90% interval. `error` is the standard error of `log_evidence`."""

    mean: Floats
    low: Floats
    high: Floats
    draws: Floats
    log_evidence: float
    error: float


def sample_posterior(
    nll: Cost, box: Floats, random: np.random.Generator, *, min_runs: int, max_runs: int
) -> Posterior:
    """Sample the posterior, adding runs until the evidence is precise enough.

    Args:
        nll: Gives the negative log likelihood of each row of an array of points.
        box: A row of lower bounds, and a row of upper bounds. The prior is uniform between them.
        random: The source of random numbers.
        min_runs: The fewest runs to make. It takes two to measure the error.
        max_runs: The most runs to make, even if the evidence is still imprecise.

    Returns:
        The posterior's summaries, and the natural log of the evidence.
    """
    clouds, log_evidences = [], []
    for runs in range(1, max(max_runs, min_runs) + 1):
        cloud, log_evidence = _run(nll, box, random)
        clouds.append(cloud)
        log_evidences.append(log_evidence)
        if runs >= min_runs:
            evidences = np.exp(np.array(log_evidences) - max(log_evidences))
            error = evidences.std(ddof=1) / evidences.mean() / math.sqrt(runs)
            if error <= (TARGET_ERROR if runs < USUAL_RUNS else TOLERATED_ERROR):
                break
    # A run that found more of the posterior's mass counts for more.
    points, weights = np.vstack(clouds), np.repeat(evidences, len(clouds[0]))
    low, high = np.quantile(points[_resample(weights, CHAINS * STEPS, random)], INTERVAL, axis=0)
    mean = np.average(points, axis=0, weights=weights)
    draws = points[random.choice(len(points), DRAWS, p=weights / weights.sum())]
    return Posterior(mean, low, high, draws, max(log_evidences) + math.log(evidences.mean()), float(error))


def _run(nll: Cost, box: Floats, random: np.random.Generator) -> tuple[Floats, float]:
    size = box.shape[1]
    cloud = box[0] + (box[1] - box[0]) * random.random((CHAINS * STEPS, size))
    costs = nll(cloud)
    remaining, log_evidence = 1.0, 0.0
    while remaining > 0:
        excess = costs - costs.min()
        rise, weights = _next_rise(excess, remaining)
        log_evidence += math.log(weights.mean()) - rise * costs.min()
        remaining -= rise
        chosen = _resample(weights, CHAINS, random)
        guides, points, point_costs = cloud[chosen], cloud[chosen], costs[chosen]
        steps = STEPS if remaining > 0 else LAST_STEPS
        allowances = random.standard_exponential((steps, CHAINS)) / (1 - remaining)
        for step, chances in enumerate(random.random((steps, CHAINS, 4))):
            proposals = _propose(points, guides, box, chances)
            keep_better(points, point_costs, proposals, nll(proposals), allowances[step])
            place = slice(step * CHAINS, (step + 1) * CHAINS)
            cloud[place], costs[place] = points, point_costs
    return cloud[: LAST_STEPS * CHAINS].copy(), log_evidence


def _next_rise(excess: Floats, remaining: float) -> tuple[float, Floats]:
    """A rise in the power that leaves enough effective points, and the weights that it gives."""
    rise = remaining
    while True:
        weights = np.exp(-rise * excess)
        if weights.mean() ** 2 >= EFFECTIVE_SHARE * np.square(weights).mean():
            return rise, weights
        rise *= 0.7


def _resample(weights: Floats, count: int, random: np.random.Generator) -> NDArray[np.intp]:
    """Systematic resampling, which adds less noise than independent draws."""
    cumulative = weights.cumsum()
    marks: Floats = (random.random() + np.arange(count)) / count * cumulative[-1]
    return np.searchsorted(cumulative[:-1], marks)


@compiled
def _propose(points: Floats, guides: Floats, box: Floats, chances: Floats) -> Floats:
    """Step along the difference between two guides, which has the cloud's own shape, on most of the axes."""
    count, size = points.shape
    proposals = points.copy()
    for chain in range(count):
        one, another = int(chances[chain, 0] * count), int(chances[chain, 1] * count)
        scale = 0.1 + 0.9 * chances[chain, 2] ** 2
        bits = int(chances[chain, 3] * 4**size)  # Two for each axis.
        for axis in range(size):
            if (bits >> 2 * axis) & 3:
                value = points[chain, axis] + scale * (guides[one, axis] - guides[another, axis])
                # Wrapping round the box keeps a step as likely as its reverse. Reflecting would not.
                turns = (value < box[0, axis]) - (value > box[1, axis])
                proposals[chain, axis] = value + turns * (box[1, axis] - box[0, axis])
    return proposals
