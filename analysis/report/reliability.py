"""Reliability: whether one half of the trials agrees with the other, and a first visit with a second."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from analysis.recording import Floats

SPLITS = 1000
MIN_PEOPLE = 5
_MEASURES = {"h_gaze": "H", "eu_gaze": "EU", "pupil_area_change_pct": "the pupil's response"}


class Estimate(NamedTuple):
    """A reliability with its 95% confidence interval, from this many people. It is NaN if it cannot be told."""

    people: int
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


class Reliability(NamedTuple):
    """Of each participant's mean, and of their mean in adjust periods minus that in exploit periods."""

    measure: str
    mean: Estimate
    contrast: Estimate


class _Halves(NamedTuple):
    """`means` has a row for each half of these trials, and a column for each split."""

    means: Floats
    trials: int


def reliabilities(trials: pd.DataFrame) -> list[Reliability]:
    """`trials` has the export's columns. The splits are seeded, so the same table gives the same result."""
    random, found = np.random.default_rng(0), []
    answered = trials[trials["missed"] == 0]
    for column, name in _MEASURES.items():
        means, contrasts = [], []
        for periods in _split(answered.dropna(subset=column), column, random).values():
            halves, counts = zip(*periods.values(), strict=True)
            means.append(np.average(halves, axis=0, weights=counts))
            if {"adjust", "exploit"} <= periods.keys():
                contrasts.append(periods["adjust"].means - periods["exploit"].means)
        found.append(Reliability(name, _estimate(means), _estimate(contrasts)))
    return found


def _split(trials: pd.DataFrame, column: str, random: np.random.Generator) -> dict[str, dict[str, _Halves]]:
    """Split each person's trials of each kind of period, so that both halves have the same mix of periods."""
    weights: dict[int, Floats] = {}
    people: dict[str, dict[str, _Halves]] = {}
    numbers = trials[column].to_numpy(float)
    for (person, period), places in trials.groupby(["participant", "policy_period"]).indices.items():
        if (count := len(places)) >= 2:
            if count not in weights:
                is_first = random.permuted(np.tile(np.arange(count) < count // 2, (SPLITS, 1)), axis=1)
                weights[count] = np.stack([is_first / (count // 2), ~is_first / (count - count // 2)])
            # People with as many trials share the splits, so each person's trials are shuffled too.
            means = weights[count] @ random.permutation(numbers[places])
            people.setdefault(person, {})[period] = _Halves(means, count)
    return people


def _estimate(halves: list[Floats]) -> Estimate:
    """The mean correlation between the halves, with Fisher's interval, stepped up by Spearman and Brown's formula."""
    if (people := len(halves)) < MIN_PEOPLE:
        return Estimate(people)
    first, second = np.moveaxis(halves - np.mean(halves, axis=0), 1, 0)
    spread = np.sqrt((first**2).sum(axis=0) * (second**2).sum(axis=0))
    if not (varies := spread > 1e-20).any():
        return Estimate(people)
    r = float(np.mean((first * second).sum(axis=0)[varies] / spread[varies]))
    z, margin = math.atanh(min(max(r, -0.999999), 0.999999)), 1.96 / math.sqrt(people - 3)
    # The formula is mirrored for a negative correlation, which it would otherwise take below -1.
    return Estimate(
        people, *(2 * one / (1 + abs(one)) for one in map(math.tanh, (z, z - margin, z + margin)))
    )


def retest(scores: Floats) -> Estimate:
    """ICC(A,1) after McGraw and Wong (1996), from a row for each person and a column for each visit."""
    n, k = scores.shape
    if n < MIN_PEOPLE or not np.ptp(scores, axis=0).all():
        return Estimate(n)
    # The mean squares of a two-way analysis of variance.
    people, visits = k * scores.mean(axis=1).var(ddof=1), n * scores.mean(axis=0).var(ddof=1)
    residuals = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
    error = (residuals**2).sum() / ((n - 1) * (k - 1))
    icc = (people - error) / (people + (k - 1) * error + k * (visits - error) / n)
    if icc > 1 - 1e-12:
        return Estimate(n, 1, 1, 1)
    a = k * icc / (n * (1 - icc))
    b = 1 + a * (n - 1)
    df = (a * visits + b * error) ** 2 / (
        (a * visits) ** 2 / (k - 1) + (b * error) ** 2 / ((n - 1) * (k - 1))
    )
    lower, upper = special.fdtri(n - 1, df, 0.975), special.fdtri(df, n - 1, 0.975)
    rest = k * visits + (k * n - k - n) * error
    low, high = (n * (f * people - error) / (rest + n * f * people) for f in (1 / lower, upper))
    return Estimate(n, icc, low, high)
