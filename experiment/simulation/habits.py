"""What real people do that has nothing to do with the paper. `--null` keeps all of it.

The sizes of half-blinks and of gaze errors come from real recordings. The others are our assumptions.
"""

import math
from dataclasses import dataclass

import numpy as np

# The medians of the best and the worst real recording, from benchmarks/real_drift.py.
_ERROR_AT_CROSS_DEG = (0.13, 0.45)
_ERROR_ELSEWHERE_DEG = (0.25, 0.86)


@dataclass(frozen=True)
class Habits:
    """One person's habits. The defaults describe someone who has none, and is tracked perfectly."""

    # The share of trials in which gaze is at each place when the bar appears. The rest start on the stake.
    starts_on_centre: float = 0
    starts_on_avatar: float = 0
    # The shortest and longest wait for the first saccade on a new screen.
    saccade_latency_s: tuple[float, float] = (0.19, 0.19)
    reads_labels: float = 0  # The share of predictions that begin with reading the labels.
    optimism_px: float = 0  # How far right of the return that they have learned to expect they look.
    # From the eye: right, down and ahead. With None, the measured area does not depend on gaze.
    camera_cm: tuple[float, float, float] | None = None
    # In percentage points of the pupil's score.
    pupil_fade_points: float = 0  # From the first trial to the last.
    pupil_stake_points: float = 0  # From the low stake to the high one.
    half_blinks_per_minute: float = 0
    # The median error of gaze after a drift correction.
    error_at_cross_deg: float = 0
    error_elsewhere_deg: float = 0


NO_HABITS = Habits()


def draw_habits(random: np.random.Generator) -> Habits:
    centre, avatar, _ = random.dirichlet((1, 1, 1))
    quickest_s = random.uniform(0.15, 0.25)
    is_optimist, half_blinks_often = random.random() < 0.5, random.random() < 0.1
    unsteadiness = random.random()
    return Habits(
        starts_on_centre=float(centre),
        starts_on_avatar=float(avatar),
        saccade_latency_s=(quickest_s, quickest_s + 0.2),
        reads_labels=random.uniform(0.1, 0.5),
        optimism_px=is_optimist * random.uniform(18, 37),
        # Always on the right, as in one lab. With cameras on both sides, the biases would cancel out.
        camera_cm=(random.uniform(0, 5), 20, 55),
        pupil_fade_points=random.uniform(1, 3),
        pupil_stake_points=random.uniform(0.5, 1.5),
        half_blinks_per_minute=_between((10, 25) if half_blinks_often else (0.2, 2), random.random()),
        error_at_cross_deg=_between(_ERROR_AT_CROSS_DEG, unsteadiness),
        error_elsewhere_deg=_between(_ERROR_ELSEWHERE_DEG, unsteadiness),
    )


def _between(ends: tuple[float, float], share: float) -> float:
    """On a logarithmic scale, so that more people are near the low end."""
    return ends[0] * math.pow(ends[1] / ends[0], share)
