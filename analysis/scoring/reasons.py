"""The words for each reason to exclude a trial's gaze or pupil, or a participant."""

TRIAL_REASONS = {
    "damaged": "its stored samples are damaged",
    "missed": "no choice was made in time",
    "not_tracked": "the eyes were not tracked",
    "drift_failed": "drift correction failed",
    "dropout": "too many samples were missing",
    "off_bar": "gaze was mostly off the bar",
    "too_few_bins": "gaze was too briefly on the bar",
    "interrupted": "the trial was interrupted",
    "no_baseline": "the end of the baseline had too few reliable samples",
    "unreliable": "too little of the feedback was reliable",
    "looked_away": "gaze was far from the outcome for most of the baseline or the feedback",
    "area_step": "the pupil's area made a sudden, lasting step",
}
PARTICIPANT_REASONS = {
    "one_stake": "the same stake was chosen on every trial",
    "gaze": "too many trials lost their gaze",
    "pupil": "too many trials lost their pupil response",
    "unfinished": "the session was not finished",
    "operator": "the operator marked the session as excluded",
}


def reason_words(code: str) -> str:
    """Put an exclusion cell of the trials or the participants table into words that can follow "because"."""
    known = TRIAL_REASONS | PARTICIPANT_REASONS
    return ", and ".join(known.get(reason, reason.replace("_", " ")) for reason in code.split("+"))
