"""What H and EU would be from the place of a participant's gaze alone, or from its shape alone.

H is high wherever gaze rests near the bar's midpoint, and gaze that spreads further crosses the midpoint more
often. To measure both, each trial's gaze is moved along the bar, unchanged in shape, to the mean position of
each of that participant's other trials. A shape then says nothing about the place where it is put.
"""

import numpy as np
import pandas as pd
from scipy import special

from analysis.recording import Floats

_MIN_TRIALS = 4  # Half of them must still leave a shape other than a trial's own.
_COLUMNS = ["h_of_position", "eu_of_position", "h_moved", "eu_moved", "shuffled_slope"]


def with_moved_gaze(trials: pd.DataFrame, traces: pd.DataFrame) -> pd.DataFrame:
    """Add these columns to each trial that has gaze. `traces` are the study's gaze traces.

    `h_of_position` and `eu_of_position` are the means of other trials' shapes at this trial's position,
    and `h_gaze_less_position` and `eu_gaze_less_position` are what is left of H and EU without them.
    `shuffled_slope` is the participant's slope of EU on H over all such moves, in bar widths per bit, and
    `h_moved` and `eu_moved` are one of them, drawn at random.
    """
    positions = traces["position"].to_numpy()
    bins = traces.groupby(["participant", "visit", "trial"], observed=True).indices
    keys = list(zip(trials["participant"], trials["visit"], trials["trial"], strict=True))
    has_gaze, found = trials["h_gaze"].notna().to_numpy(), np.full((len(trials), len(_COLUMNS)), np.nan)
    for rows in trials.groupby(["participant", "visit"]).indices.values():
        if len(own := rows[has_gaze[rows]]) >= _MIN_TRIALS:
            found[own] = _one_person([positions[bins[keys[row]]] for row in own])
    moved = trials.assign(**dict(zip(_COLUMNS, found.T, strict=True)))
    return moved.assign(
        h_gaze_less_position=moved["h_gaze"] - moved["h_of_position"],
        eu_gaze_less_position=moved["eu_gaze"] - moved["eu_of_position"],
    )


def at_every_position(looks: list[Floats]) -> tuple[Floats, Floats]:
    """Give H and EU with a row for each look's shape, and a column for each look's mean position.

    Positions are clipped to the bar, as in scoring.
    """
    centres = np.array([look.mean() for look in looks])
    gain, eu = np.empty((2, len(looks), len(looks)))
    for row, look in enumerate(looks):
        moved = (look + (centres - centres[row])[:, None]).clip(0, 1)
        gain[row], eu[row] = (moved > 0.5).mean(axis=1), moved.std(axis=1)
    return (special.entr(gain) + special.entr(1 - gain)) / np.log(2), eu


def _one_person(looks: list[Floats]) -> Floats:
    h, eu = at_every_position(looks)
    # The bar's ends flatten the looks beside them, and moving such a shape cannot undo that. So only the half
    # of the shapes that lay nearest the middle are used.
    whole = np.argsort([abs(look.mean() - 0.5) for look in looks], kind="stable")[: len(looks) // 2]
    places = np.arange(len(looks))
    means = [measure[whole].mean(axis=0, where=whole[:, None] != places) for measure in (h, eu)]
    centred = (h[whole] - h[whole].mean()).ravel()
    slope = centred @ eu[whole].ravel() / (centred @ centred) if np.ptp(centred) else 0.0
    drawn = np.random.default_rng(0).choice(whole, len(looks))
    return np.column_stack([*means, h[drawn, places], eu[drawn, places], np.full(len(looks), slope)])
