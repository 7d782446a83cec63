"""The paper's own procedure, which rejects only the samples beside a blink. It gives the _paper columns."""

import dataclasses

import numpy as np

from analysis.common.column import Row
from analysis.messages import Window
from analysis.scoring.bar import ScoredArea
from analysis.scoring.cleaning import Cleaned
from analysis.scoring.gaze import policy_uncertainty
from analysis.scoring.pupil import Outcome, PupilBins
from analysis.settings import Scoring


def paper_gaze(
    cleaned: Cleaned, window: Window, area: ScoredArea, *, stake: float | None, settings: Scoring
) -> Row:
    """All gaze within the margin of the bar itself counts, from the bar's onset."""
    if cleaned.dropout(window) > settings.samples.max_dropout:
        return {}
    bar_alone = dataclasses.replace(area, edges=area.bar)
    position = bar_alone.trace(cleaned.unblinking.between(*window), window.start_ms, settings.gaze).position
    if len(position) < settings.gaze.min_bins:
        return {}
    return {
        "predicted_return_paper": None if stake is None else float(position.mean()) * 2 * stake,
        "h_gaze_paper": policy_uncertainty(position),
        "eu_gaze_paper": float(position.std()),
    }


def paper_pupil(cleaned: Cleaned, outcome: Outcome, *, settings: Scoring) -> Row:
    """The baseline is the first bin that holds a sample, and the feedback ends with the last such bin."""
    if cleaned.dropout(outcome.window) > settings.samples.max_dropout:
        return {}
    found = PupilBins.of(cleaned.unblinking, outcome, settings.pupil)
    if found.reliable_share < settings.pupil.min_reliable_share or found.present[0] >= 0:
        return {}
    response = np.interp(np.arange(found.present[-1] + 1), found.present, found.area)
    return {"pupil_area_change_pct_paper": 100 * float(response.mean() / found.area[0] - 1)}
