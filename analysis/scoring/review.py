"""What the scorer did with each sample of one trial, for showing that trial.

An export never calls this, so it keeps none of these records.
"""

import itertools
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from analysis.messages import TrialMessages, Window
from analysis.recording import Mask, Samples
from analysis.scoring.cleaning import Cleaned, Reason, clean
from analysis.scoring.signal import runs, within
from analysis.scoring.trial import ScoredTrial, outcome_of, scale_of, score_trial, scored_area, scored_span
from analysis.settings import Scoring
from analysis.task.game import Game
from analysis.visual_angle import PxPerDegree

Verdict = Literal["scored", "missing", "before_first_look", "off_bar", "early_baseline", "excluded"] | Reason


class Stretch(NamedTuple):
    """Neighbouring samples with one verdict, by the tracker's times of the first and the last.

    `excluded` samples were good, but the trial's measure is excluded for the reason that its row gives.
    """

    first_ms: float
    last_ms: float
    verdict: Verdict


@dataclass(frozen=True)
class TrialReview:
    """`gaze` covers every sample of the prediction, and `pupil` every one of the baseline and the feedback.

    `filled` are the pupil's bins that held no good sample, and `steps` its sudden, lasting changes.
    """

    scored: ScoredTrial
    gaze: list[Stretch]
    pupil: list[Stretch]
    filled: list[Window]
    steps: list[Window]


def review_trial(
    trial: TrialMessages, samples: Samples, *, game: Game, settings: Scoring, scale: PxPerDegree | None = None
) -> TrialReview:
    """Takes what `score_trial` takes."""
    scored = score_trial(trial, samples, game=game, settings=settings, scale=scale)
    cleaned = clean(samples.between(*scored_span(trial, settings)), scale_of(trial, scale), settings)
    row, gaze, pupil, filled = scored.row, [], [], []

    if row["gaze_dropout"] is not None and (window := trial.window("prediction")):
        shown = samples.between(*window)
        unused: dict[Verdict, Mask] = {
            "before_first_look": shown.time_ms < window.start_ms + (row["gaze_scored_from_ms"] or 0),
            "off_bar": ~scored_area(trial, settings).holds(shown.x, shown.y),
        }
        gaze = _stretches(shown, cleaned, unused, "excluded" if row["gaze_exclusion"] else "scored")

    if row["pupil_dropout"] is not None and (outcome := outcome_of(trial)):
        shown, width = samples.between(*outcome.window), settings.pupil.bin_ms
        unused = {"early_baseline": shown.time_ms < outcome.feedback_ms - settings.pupil.baseline_ms}
        pupil = _stretches(shown, cleaned, unused, "excluded" if row["pupil_exclusion"] else "scored")
        starts = outcome.feedback_ms + scored.pupil.time_ms
        filled = [
            Window(float(starts[first]), float(starts[end - 1]) + width)
            for first, end in runs(scored.pupil.filled)
        ]

    steps = [Window(float(first), float(last)) for first, last, _ in cleaned.steps]
    return TrialReview(scored, gaze, pupil, filled, steps)


def _stretches(
    shown: Samples, cleaned: Cleaned, unused: dict[Verdict, Mask], otherwise: Verdict
) -> list[Stretch]:
    """A sample gets the first verdict that holds for it."""
    holds: list[tuple[Verdict, Mask]] = [
        ("missing", shown.missing),
        *((reason, within(shown.time_ms, [(first, last)])) for first, last, reason in cleaned.rejections),
        *unused.items(),
        (otherwise, np.ones(len(shown), bool)),
    ]
    chosen = np.argmax([mask for _, mask in holds], axis=0)
    verdicts = zip(shown.time_ms.tolist(), (holds[index][0] for index in chosen), strict=True)
    groups = (list(group) for _, group in itertools.groupby(verdicts, key=lambda pair: pair[1]))
    return [Stretch(group[0][0], group[-1][0], group[0][1]) for group in groups]
