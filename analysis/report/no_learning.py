"""How much of test 2A arises with no learning at all.

H and EU come from the same samples, and gaze that spreads further crosses the midpoint more often. So each
trial's gaze is moved along the bar, unchanged in shape, to the mean position of another of that
participant's trials. Where they look then says nothing of the partner, and what is left of 2A is geometry.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.recording import Floats
from analysis.report.catalogue import BY_ID
from analysis.report.results import run_test
from analysis.report.variables import Tables
from analysis.scoring.gaze import policy_uncertainty

SHUFFLES = 10


@dataclass(frozen=True)
class NoLearning:
    """The results of the shuffles. Slopes of EU on H are in bar widths per bit.

    `shuffles` has the `slope` and `t` of each shuffle, and `example` has the trials of the last one.
    """

    observed_slope: float
    shuffles: pd.DataFrame
    example: pd.DataFrame

    @property
    def slope(self) -> float:
        return float(self.shuffles["slope"].mean())


def without_learning(tables: Tables, traces: pd.DataFrame, results: pd.DataFrame) -> NoLearning | None:
    """Repeat test 2A on shuffled gaze, or return None if 2A was not fitted. `traces` are the study's gaze traces."""
    estimate = results.set_index("id")["estimate"]["2A"]
    if pd.isna(estimate):
        return None
    trials = tables.answered.dropna(subset="h_gaze")
    positions = traces["position"].to_numpy()
    places = traces.groupby(["participant", "trial"], observed=True).indices
    looks = [positions[places[key]] for key in zip(trials["participant"], trials["trial"], strict=True)]
    people = list(trials.groupby("participant").indices.values())
    random, rows, example = np.random.default_rng(0), [], None
    for _ in range(SHUFFLES):
        moved = move_looks(looks, people, random)
        shuffled = Tables(
            trials.assign(
                h_gaze=[policy_uncertainty(look) for look in moved], eu_gaze=[look.std() for look in moved]
            ),
            tables.parameters,
        )
        if "t" in (row := run_test(BY_ID["2A"], shuffled)):
            rows.append({"slope": row["estimate"] / shuffled.trials["h"].std(ddof=0), "t": row["t"]})
            example = shuffled.trials
    if example is None:
        return None
    return NoLearning(estimate / trials["h_gaze"].std(ddof=0), pd.DataFrame(rows), example)


def move_looks(looks: list[Floats], people: list[np.ndarray], random: np.random.Generator) -> list[Floats]:
    """Move each trial's gaze to the mean position of another trial of the same participant.

    `people` has the indices of each participant's trials. Positions are clipped to the bar, as in scoring.
    """
    centres = np.array([look.mean() for look in looks])
    shifts = np.empty(len(looks))
    for own in people:
        shifts[own] = centres[random.permutation(own)] - centres[own]
    return [(look + shift).clip(0, 1) for look, shift in zip(looks, shifts, strict=True)]
