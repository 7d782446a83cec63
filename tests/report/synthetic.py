"""Scored trials of pure noise, to which a test adds the one effect that it looks for."""

import functools

import numpy as np
import pandas as pd

from analysis.report.variables import Tables, code_design
from analysis.settings import resolve_game
from analysis.task.schedule import make_schedule

GAME = resolve_game()


@functools.cache
def _noise(people):
    random = np.random.default_rng(0)
    trials = pd.DataFrame(
        planned.model_dump()
        | {"participant": f"p{n}", "visit": 1, "anxiety_group": "high" if n % 2 else "low"}
        for n in range(people)
        for planned in make_schedule(GAME, seed=n)
    )
    size = len(trials)
    stake = random.choice([1.0, 10.0], size)
    h, eu, pupil = random.uniform(0, 1, size), random.uniform(0, 0.2, size), random.normal(0, 1, size)
    return trials.assign(
        investment=stake,
        optimal_choice=np.where(
            trials.valence == "neutral", np.nan, (stake == 10) == (trials.valence == "gain")
        ),
        predicted_return=2 * stake * random.uniform(0, 1, size),
        h_gaze=h,
        eu_gaze=eu,
        h_gaze_trimmed=h,
        eu_gaze_trimmed=eu,
        h_gaze_paper=h,
        eu_gaze_paper=eu,
        pupil_area_change_pct_paper=pupil,
        gaze_bins=random.integers(5, 60, size),
        pupil_area_change_pct=pupil,
        pupil_area_change_pct_late_baseline=pupil,
        model_h_averaged=random.uniform(0, 1, size),
        model_kl_averaged=random.uniform(0, 1, size),
        gamma0_pos=random.uniform(0, 1, size),
        gamma0_neg=random.uniform(0, 1, size),
        doubted_partners=0,
        predicted_return_paper=lambda trials: trials.predicted_return,
        pupil_baseline=random.uniform(900, 1100, size),
        prediction_rt_s=random.uniform(1, 3, size),
        h_of_position=0.0,
        shuffled_slope=0.0,
    )


def noise_trials(people=12):
    return _noise(people).copy()


def tables_of(trials):
    parameters = trials.groupby("participant")[["gamma0_pos", "gamma0_neg"]].mean()
    less_position = {
        "h_gaze_less_position": trials.h_gaze - trials.h_of_position,
        "eu_gaze_less_position": trials.eu_gaze,
    }
    return Tables(code_design(trials.assign(**less_position), GAME), parameters)
