"""The one learning rule behind all four models, compiled.

An outcome is 1 for a net gain, -1 for a net loss, and 0 where nothing is learned. Parameters are in the order
of `PARAMETERS`, and within their bounds. Partners are learned about separately, so trials come partner by
partner, and `opens` marks each one's first.
"""

import math

import numpy as np
from numpy.typing import NDArray

from analysis.models.compiling import compiled, inlined
from analysis.recording import Floats

Signs = NDArray[np.int8]
Flags = NDArray[np.bool_]
Belief = tuple[float, float, float]  # The counts of gains and of losses, and the H remembered.

_STRANGER = (1.0, 1.0, -1.0)  # No H is remembered yet.
MIN_GAMMA = 0.01
_SLOTS = 7
_LANES = 128  # Parameter sets that go through the trials side by side, within the fastest cache.
_BITS_PER_NAT = 1 / math.log(2)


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
def trace(point: Floats, opens: Flags, outcomes: Signs, logit: bool) -> Floats:
    """Rows of p(high stake), H and ΔH, before each trial's choice."""
    parameters = _parameters_at(np.append(point, np.zeros(_SLOTS)), 0, 1)
    values = np.empty((3, len(outcomes)))
    belief = _STRANGER
    for trial in range(len(outcomes)):
        belief, p_high, _, _, entropy, change = _play(
            _STRANGER if opens[trial] else belief, parameters, outcomes[trial], len(point) == _SLOTS, logit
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
                for lane in range(_LANES):
                    state[_GAINS + lane], state[_LOSSES + lane], state[_REMEMBERED + lane] = _STRANGER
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
