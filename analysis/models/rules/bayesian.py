"""The Bayesian learning rule behind the paper's four models, compiled.

The learner counts gains and losses with each partner, and lets both counts decay. docs/models.md gives the
equations. A model may leave out any of the last three parameters. A γ1 that is left out is 0, and without φ
there is no threshold.
"""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from analysis.models.compiling import compiled, inlined
from analysis.models.rules.choices import Choices, Flags, Signs
from analysis.recording import Floats

PARAMETERS: tuple[str, ...] = ("zeta", "psi", "gamma0_pos", "gamma0_neg", "gamma1_pos", "gamma1_neg", "phi")
REQUIRED: tuple[str, ...] = PARAMETERS[:4]

Slots = NDArray[np.intp]  # For each of a model's parameters, its position in PARAMETERS.
Belief = tuple[float, float, float]  # The counts of gains and of losses, and the H remembered.

_STRANGER = (1.0, 1.0, -1.0)  # No H is remembered yet.
MIN_GAMMA = 0.01
_SLOTS, _PHI = len(PARAMETERS), PARAMETERS.index("phi")
_LANES = 128  # Parameter sets that go through the trials side by side, within the fastest cache.
_BITS_PER_NAT = 1 / math.log(2)


def nll(names: tuple[str, ...], points: Floats, choices: Choices, costs: Floats | None = None) -> Floats:
    """Give the negative log likelihood of the choices for each row of `points`, whose columns are `names`.

    `costs` is for finding the ideal learner. It gives the dollars that the high stake would lose on each
    trial, and the learner's expected loss is then added to the result.
    """
    costs = np.zeros(len(choices.rows)) if costs is None else costs
    logit = choices.link == "logit"
    return _total_cost(points, _slots(names), choices.opens, choices.outcomes, choices.stakes, costs, logit)


def trace(names: tuple[str, ...], point: Floats, choices: Choices) -> Floats:
    """Give three rows of values before each choice: p(high stake), H in bits, and ΔH in bits."""
    values = np.zeros(_SLOTS)
    values[_slots(names)] = point
    return _trace(values, choices.opens, choices.outcomes, "phi" in names, choices.link == "logit")


@functools.cache
def _slots(names: tuple[str, ...]) -> Slots:
    return np.array([PARAMETERS.index(name) for name in names])


# A call to the C library's exp or log, or a loop over terms, cannot be vectorised and makes a fit ten times
# slower. The bounds keep arguments within ±20, where these two series are good to 12 digits.
@inlined
def _exp(x: float) -> float:
    x *= 1 / 1024
    root = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    return _to_the_32nd(_to_the_32nd(root))


@inlined
def _to_the_32nd(x: float) -> float:
    x *= x
    x *= x
    x *= x
    x *= x
    return x * x


@inlined
def _log1p(x: float) -> float:
    """For x from 0 to 1, as 2 atanh(x / (2 + x))."""
    ratio = x / (2 + x)
    y = ratio * ratio
    y2 = y * y  # The terms go in pairs, which the processor works out at once.
    first = (2 + y * (2 / 3)) + y2 * (2 / 5 + y * (2 / 7))
    second = (2 / 9 + y * (2 / 11)) + y2 * (2 / 13 + y * (2 / 15))
    third = (2 / 17 + y * (2 / 19)) + y2 * (2 / 21 + y * (2 / 23))
    return ratio * (first + y2 * y2 * (second + y2 * y2 * third))


@inlined
def _policy(gains: float, losses: float, zeta: float, psi: float) -> tuple[float, float, float, float]:
    """The high stake's probability and log odds, -ln p of the likelier stake, and the entropy in bits."""
    log_odds = zeta * (gains / (gains + losses) - psi)
    odds_against = _exp(-abs(log_odds))
    p_rarer = odds_against / (1 + odds_against)
    surprise = _log1p(odds_against)
    entropy = (surprise + abs(log_odds) * p_rarer) * _BITS_PER_NAT
    return 1 - p_rarer if log_odds > 0 else p_rarer, log_odds, surprise, entropy


@inlined
def _decay(gamma0: float, gamma1: float, drive: float, logit: bool) -> float:
    gamma = gamma0 + gamma1 * drive
    if logit:
        gamma = 1 / (1 + _exp(-gamma))
    return min(max(gamma, MIN_GAMMA), 1.0)


@inlined
def _play(
    belief: Belief, parameters: tuple[float, ...], outcome: int, thresholded: bool, logit: bool
) -> tuple[Belief, float, float, float, float, float]:
    """One trial: the belief after it, then `_policy` and ΔH before its choice."""
    gains, losses, remembered = belief
    zeta, psi, gamma0_pos, gamma0_neg, gamma1_pos, gamma1_neg, phi = parameters
    p_high, log_odds, surprise, entropy = _policy(gains, losses, zeta, psi)
    change = entropy - remembered if remembered >= 0 else 0.0
    drive = max(change - phi, 0.0) if thresholded else change
    gains = (gains + (outcome > 0)) * _decay(gamma0_pos, gamma1_pos, drive, logit)
    losses = (losses + (outcome < 0)) * _decay(gamma0_neg, gamma1_neg, drive, logit)
    return (gains, losses, entropy) if outcome else belief, p_high, log_odds, surprise, entropy, change


@inlined
def _parameters_at(values: Floats, at: int, step: int) -> tuple[float, ...]:
    return (
        values[at],
        values[at + step],
        values[at + 2 * step],
        values[at + 3 * step],
        values[at + 4 * step],
        values[at + 5 * step],
        values[at + 6 * step],
    )


@compiled
def _trace(point: Floats, opens: Flags, outcomes: Signs, thresholded: bool, logit: bool) -> Floats:
    parameters = _parameters_at(point, 0, 1)
    values = np.empty((3, len(outcomes)))
    belief = _STRANGER
    for trial in range(len(outcomes)):
        belief, p_high, _, _, entropy, change = _play(
            _STRANGER if opens[trial] else belief, parameters, outcomes[trial], thresholded, logit
        )
        values[0, trial], values[1, trial], values[2, trial] = p_high, entropy, change
    return values


# Where each quantity's lanes start, after the parameters. Fixed offsets show the compiler that none overlap.
_GAINS, _LOSSES, _REMEMBERED, _TOTAL, _STATE_SIZE = range(_SLOTS * _LANES, (_SLOTS + 5) * _LANES, _LANES)


@inlined
def _play_lanes(
    state: Floats, outcome: int, choice: float, cost: float, thresholded: bool, logit: bool
) -> None:
    for lane in range(_LANES):
        belief = state[_GAINS + lane], state[_LOSSES + lane], state[_REMEMBERED + lane]
        belief, p_high, log_odds, surprise, _, _ = _play(
            belief, _parameters_at(state, lane, _LANES), outcome, thresholded, logit
        )
        state[_GAINS + lane], state[_LOSSES + lane], state[_REMEMBERED + lane] = belief
        state[_TOTAL + lane] += abs(choice) * surprise + max(-choice * log_odds, 0.0) + cost * p_high


@compiled
def _total_cost(
    points: Floats, slots: Slots, opens: Flags, outcomes: Signs, choices: Signs, costs: Floats, logit: bool
) -> Floats:
    count, thresholded = len(points), slots.max() == _PHI
    totals = np.empty(count)
    state = np.zeros(_STATE_SIZE)
    for first in range(0, count, _LANES):
        used = min(_LANES, count - first)
        for lane in range(used):
            for column in range(len(slots)):
                state[slots[column] * _LANES + lane] = points[first + lane, column]
        state[_TOTAL:] = 0.0
        for trial in range(len(outcomes)):
            if opens[trial]:
                for lane in range(_LANES):
                    state[_GAINS + lane], state[_LOSSES + lane], state[_REMEMBERED + lane] = _STRANGER
            outcome, choice, cost = outcomes[trial], float(choices[trial]), costs[trial]
            if logit:  # A constant link lets each loop drop the other's arithmetic.
                _play_lanes(state, outcome, choice, cost, thresholded, True)
            else:
                _play_lanes(state, outcome, choice, cost, thresholded, False)
        for lane in range(used):
            totals[first + lane] = state[_TOTAL + lane]
    return totals
