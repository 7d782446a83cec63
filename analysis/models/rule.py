"""The one learning rule behind all four models, compiled.

An outcome is 1 for a net gain, -1 for a net loss, and 0 where nothing is learned. Parameters are in the order
of `PARAMETERS`, and within their bounds. Partners are learned about separately, so trials come partner by
partner, and `opens` marks each one's first.
"""

import math

import numpy as np
from numpy.typing import NDArray

from analysis.models.compiling import compiled, inlined
from analysis.models.definitions import Floats

Signs = NDArray[np.int8]
Flags = NDArray[np.bool_]

MIN_GAMMA = 0.01
_SLOTS = 7
_LANES = 128  # Parameter sets that go through the trials side by side, within the fastest cache.
_BITS_PER_NAT = 1 / math.log(2)

# A call to the C library's exp or log cannot be vectorised, and makes a fit ten times slower.
# The bounds keep arguments within ±20, where these series are good to 13 digits.
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(11, -1, -1))
_ATANH_SERIES = tuple(1 / power for power in range(27, 0, -2))


@inlined
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@inlined
def _exp(x: float) -> float:
    power = _polynomial(_EXP_SERIES, x / 128)
    for _ in range(7):
        power *= power
    return power


@inlined
def _log1p(x: float) -> float:
    """For x from 0 to 1."""
    ratio = x / (2 + x)
    return 2 * ratio * _polynomial(_ATANH_SERIES, ratio * ratio)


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
    state: Floats, lane: int, outcome: int, thresholded: bool, logit: bool
) -> tuple[float, float, float, float, float]:
    """One trial for one parameter set: `_policy` and ΔH before the choice, and then the update."""
    gains, losses, remembered = state[_GAINS + lane], state[_LOSSES + lane], state[_REMEMBERED + lane]
    p_high, log_odds, surprise, entropy = _policy(gains, losses, state[_ZETA + lane], state[_PSI + lane])
    change = entropy - remembered if remembered >= 0 else 0.0
    above_threshold = max(change - state[_PHI + lane], 0.0)
    drive = above_threshold if thresholded else change
    kept_gains = _decay(state[_GAMMA0_POS + lane], state[_GAMMA1_POS + lane], drive, logit)
    kept_losses = _decay(state[_GAMMA0_NEG + lane], state[_GAMMA1_NEG + lane], drive, logit)
    if outcome != 0:
        state[_GAINS + lane] = (gains + (outcome > 0)) * kept_gains
        state[_LOSSES + lane] = (losses + (outcome < 0)) * kept_losses
        state[_REMEMBERED + lane] = entropy
    return p_high, log_odds, surprise, entropy, change


# Where each quantity's lanes start in the state. Fixed offsets show the compiler that they do not overlap.
_ZETA, _PSI, _GAMMA0_POS, _GAMMA0_NEG, _GAMMA1_POS, _GAMMA1_NEG, _PHI = range(0, _SLOTS * _LANES, _LANES)
_GAINS, _LOSSES, _REMEMBERED, _TOTAL, _STATE_SIZE = range(_SLOTS * _LANES, (_SLOTS + 5) * _LANES, _LANES)


@inlined
def _meet_partner(state: Floats) -> None:
    state[_GAINS:_REMEMBERED] = 1.0
    state[_REMEMBERED:_TOTAL] = -1.0  # No entropy yet.


@compiled
def trace(parameters: Floats, opens: Flags, outcomes: Signs, logit: bool) -> Floats:
    """Rows of p(high stake), H and ΔH, before each trial's choice."""
    state = np.zeros(_STATE_SIZE)
    for slot in range(len(parameters)):
        state[slot * _LANES] = parameters[slot]
    values = np.empty((3, len(outcomes)))
    for trial in range(len(outcomes)):
        if opens[trial]:
            _meet_partner(state)
        p_high, _, _, entropy, change = _play(state, 0, outcomes[trial], len(parameters) == _SLOTS, logit)
        values[0, trial], values[1, trial], values[2, trial] = p_high, entropy, change
    return values


@inlined
def _play_lanes(
    state: Floats, outcome: int, choice: float, stake: float, thresholded: bool, logit: bool
) -> None:
    for lane in range(_LANES):
        p_high, log_odds, surprise, _, _ = _play(state, lane, outcome, thresholded, logit)
        state[_TOTAL + lane] += abs(choice) * surprise + max(-choice * log_odds, 0.0) + stake * p_high


@compiled
def total_cost(
    points: Floats, opens: Flags, outcomes: Signs, choices: Signs, high_stake_costs: Floats, logit: bool
) -> Floats:
    """For each row of parameters: the NLL of `choices`, plus what the high stake is expected to cost.

    A choice is 1 for the high stake, -1 for the low one, and 0 if it does not count. A fit has no costs,
    and the search for the ideal agent has no choices.
    """
    count, size = points.shape
    totals = np.empty(count)
    state = np.zeros(_STATE_SIZE)
    for first in range(0, count, _LANES):
        used = min(_LANES, count - first)
        for lane in range(used):
            for slot in range(size):
                state[slot * _LANES + lane] = points[first + lane, slot]
        state[_TOTAL:] = 0.0
        for trial in range(len(outcomes)):
            if opens[trial]:
                _meet_partner(state)
            outcome, choice, cost = outcomes[trial], float(choices[trial]), high_stake_costs[trial]
            if logit:  # A constant link lets each loop drop the other's arithmetic.
                _play_lanes(state, outcome, choice, cost, size == _SLOTS, True)
            else:
                _play_lanes(state, outcome, choice, cost, size == _SLOTS, False)
        for lane in range(used):
            totals[first + lane] = state[_TOTAL + lane]
    return totals


def outcome_signs(investment: Floats | float, returned: Floats | float) -> Signs:
    """A missed trial teaches nothing, nor does getting the stake back. Rounding removes binary error."""
    net = np.round(np.subtract(returned, investment), 6)
    return np.where(np.equal(investment, 0), 0, np.sign(net)).astype(np.int8)
