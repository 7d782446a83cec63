"""How much of the included participants' data is usable, and why the rest is not."""

import pandas as pd

from analysis.common.column import Row
from analysis.report.sample import Sample
from analysis.scoring.reasons import reason_words

_MEASURES = {
    "missed": "Trials missed (%)",
    "no_gaze": "Trials without usable gaze, missed ones included (%)",
    "no_pupil": "Trials without a usable pupil response (%)",
    "gaze_dropout": "Samples missing during the prediction (%)",
    "drift_error_px": "Error after drift correction (px)",
    "prediction_rt_s": "Time taken to predict (s)",
    "dropped_frames": "Screen refreshes missed in a trial",
}


def quality_by_trial(trials: pd.DataFrame) -> pd.DataFrame:
    """Add the measures of data quality to a table of trials, in percent."""
    return trials.assign(
        missed=100 * trials["missed"].astype(float),
        no_gaze=100.0 * trials["gaze_exclusion"].notna(),
        no_pupil=100.0 * trials["pupil_exclusion"].notna(),
        gaze_dropout=100 * trials["gaze_dropout"],
    )


def quality_rows(sample: Sample) -> list[Row]:
    """Give the median and range of the participants' means, for each measure of data quality."""
    people = quality_by_trial(sample.trials).groupby("participant")[list(_MEASURES)].mean().astype(float)
    return [
        {"label": label, "median": means.median(), "least": means.min(), "most": means.max()}
        for name, label in _MEASURES.items()
        if len(means := people[name].dropna())
    ]


def trial_losses(sample: Sample) -> list[Row]:
    trials = sample.trials
    return [
        {"signal": signal, "reason": reason_words(str(reason)), "count": count, "share": count / len(trials)}
        for signal in ("gaze", "pupil")
        for reason, count in trials[f"{signal}_exclusion"].value_counts().items()
    ]
