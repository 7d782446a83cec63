"""Small made-up trials: the prediction from 1000 to 3000 ms, then 1 s of baseline and 3 s of feedback."""

import itertools
import math

import numpy as np

from analysis.recording import Message, Recording, Samples
from analysis.scoring.trial import score_recordings
from analysis.settings import resolve_game, resolve_scoring

PHASES = {"prediction": 1000, "baseline": 3000, "feedback": 4000, "end": 7000}


def messages(number=1, start=0, phases=PHASES, **variables):
    texts = [(0, f"TRIALID {number}"), (1, "BAR 100 400 1100 600"), (2, "DRIFT_OFFSET 10 0")]
    texts += [(3, f"!V TRIAL_VAR {name} {value}") for name, value in ({"investment": 10} | variables).items()]
    texts += [(time, f"PHASE {name}") for name, time in phases.items()]
    return [Message(start + time, text) for time, text in [*texts, (7200, "TRIAL_RESULT 0")]]


def samples(start=0, x=840.0, pupil=1000.0, blinks=(), gaps=()):
    time = np.arange(7100.0)
    x, y, pupil = (
        np.zeros_like(time) + (value(time) if callable(value) else value) for value in (x, 500, pupil)
    )
    for first, last in blinks:
        pupil[max(first - 30, 0) : last + 60] *= 0.5  # The lid.
        x[first:last], y[first:last], pupil[first:last] = np.nan, np.nan, 0
    kept = np.ones(len(time), bool)
    for first, last in gaps:
        kept[first:last] = False
    return Samples(start + time, x, y, pupil, 1000)[kept]


def score_all(recording):
    trials, notices = score_recordings([recording], game=resolve_game(), settings=resolve_scoring())
    return [trial.row for trial in trials], list(map(str, notices))


def score(block=None, **options):
    return score_all(Recording(messages(**options), [samples() if block is None else block]))[0][0]


def eye(path=((0, 840, 500),), area=1.0, *, rate=1000, size=1000, noise=0.001, seed=0):
    """An eye with noise, and saccades of a real one's speed. Its pupil swells by a tenth in the feedback.

    `path` has the time at which gaze leaves for each place, and `area` is a factor or a function of time.
    """
    random, time = np.random.default_rng(seed), np.arange(0, 7100, 1000 / rate)
    x, y = (start + random.normal(0, 1, len(time)) for start in path[0][1:])
    for (_, x0, y0), (leaves, x1, y1) in itertools.pairwise(path):
        share = np.clip((time - leaves) / (21 + 2.2 * math.hypot(x1 - x0, y1 - y0) / 40), 0, 1)
        way = share**3 * (10 - 15 * share + 6 * share**2)
        x, y = x + way * (x1 - x0), y + way * (y1 - y0)
    pupil = size * np.interp(time, (4000, 4600), (1, 1 + 1 / 9)) * (area(time) if callable(area) else area)
    return Samples(time, x, y, np.round(pupil * (1 + random.normal(0, noise, len(time)))), rate)


def dip(start, length, depth):
    """A factor for the area that falls smoothly by `depth`, and comes back."""
    return lambda time: 1 - depth * np.sin(np.pi * np.clip((time - start) / length, 0, 1)) ** 2
