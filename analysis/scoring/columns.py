"""Every exported column, with its type, unit and meaning. The codebook is written from this."""

from collections.abc import Collection, Sequence

from analysis.common.column import Column

FLAG = "0 or 1"
SHARE = "fraction"
ALONG_BAR = "bar widths"

# fmt: off
PARTICIPANT = Column("participant", "text", "", "The participant's ID")
TRIAL = Column("trial", "integer", "", "The trial's number in the session, counting from 1")

VISIT = Column("visit", "integer", "", "Which of the participant's visits this is, counting from 1")
DESIGN_COLUMNS = (
    VISIT,
    Column("condition", "text", "", "The condition that the participant was dealt. Empty if the study has none"),
    Column("high_stake_side", "text", "", "The side of the screen, left or right, that had the high stake and its key"),
)

BEHAVIOUR_COLUMNS = (
    PARTICIPANT,
    TRIAL,
    Column("gaze_source", "text", "", "Where gaze came from: eyelink, mouse, simulated, or none if only choices were recorded"),
    Column("partner", "text", "", "The partner's name on screen"),
    Column("trajectory", "text", "", "The name of the partner's trajectory. The paper's are named for how they start: trustworthy, neutral or untrustworthy"),
    Column("partner_round", "integer", "", "How many trials there have been with this partner, including this one"),
    Column("block", "integer", "", "The number of the block of rounds, counting from 1"),
    Column("block_type", "text", "", "stable if the partner's mean rate is the same throughout the block, and drifting if not"),
    Column("policy_period", "text", "", "adjust just after the partner turns to gains or to losses, exploit at the end of that run, hold otherwise, and neutral at break-even"),
    Column("valence", "text", "", "gain, loss or neutral, as the mean rate is above, below or at break-even"),
    Column("mean_return_rate", "number", SHARE, "The share of the multiplied stake that this partner returns on average in this round"),
    Column("return_rate", "number", SHARE, "The mean rate plus this trial's noise. A missed trial has the rate that was scheduled"),
    Column("investment", "number", "dollars", "The amount invested, or 0 if the trial was missed"),
    Column("returned", "number", "dollars", "The amount that the partner sent back, or 0 if the trial was missed"),
    Column("net", "number", "dollars", "The amount returned minus the amount invested"),
    Column("missed", "integer", FLAG, "1 if no choice was made in time"),
    Column("optimal_choice", "integer", FLAG, "1 for the high stake in a gain or the low stake in a loss. Empty if the trial was neutral or missed"),
    Column("choice_rt_s", "number", "s", "The time from the choice screen's appearance to the key press"),
    Column("prediction_rt_s", "number", "s", "The time from the bar's appearance to the press of the space bar"),
    Column("drift_dx_px", "number", "px", "The drift correction that is added to raw gaze x"),
    Column("drift_dy_px", "number", "px", "The drift correction that is added to raw gaze y, which runs down the screen"),
    Column("drift_error_px", "number", "px", "The distance from the cross to corrected gaze in the last drift test"),
    Column("drift_attempts", "integer", "", "How many drift corrections were run for this trial"),
    Column("drift_failed", "integer", FLAG, "1 if the drift correction failed, and the operator went on with the last good one"),
    Column("interrupted", "integer", FLAG, "1 if the trial was cut off at a point when the outcome may have been seen"),
    Column("dropped_frames", "integer", "", "How many screen refreshes were missed during the trial's phases"),
    Column("lost_samples", "integer", "", "How many of the tracker's samples never came over the link"),
)

GAZE_COLUMNS = (
    Column("gaze_dropout", "number", SHARE, "The share of the prediction phase's samples that are missing or never came"),
    Column("gaze_rejected", "number", SHARE, "The share of the prediction phase's samples that were recorded but rejected, including those around blinks"),
    Column("gaze_scored_from_ms", "number", "ms", "How long after the bar appeared the first saccade landed and scoring began. 0 if no saccade left in time"),
    Column("gaze_on_bar", "number", SHARE, "The share of usable gaze, after scoring began, that was on or near the bar and its labels"),
    Column("gaze_bins", "integer", "", "How many time bins of gaze the measures were computed from"),
    Column("gaze_start", "number", ALONG_BAR, "Where gaze was in the first scored bin, from 0 at the bar's left edge to 1 at its right"),
    Column("n_fixations", "integer", "", "How many fixations there were from when scoring began to the key press. A saccade of 1 degree or more begins a new one"),
    Column("n_midpoint_crossings", "integer", "", "How often gaze went from one half of the bar to the other, by more than 0.25 degrees on each side"),
    Column("predicted_return", "number", "dollars", "The amount that mean gaze pointed to: mean position on the bar x 2 x investment"),
    Column("final_prediction", "number", "dollars", "The amount that gaze rested on at the key press. Empty if gaze was off the bar or not seen"),
    Column("prediction_error", "number", "dollars", "The amount returned minus predicted_return"),
    Column("p_gain", "number", SHARE, "The share of gaze bins to the right of the bar's midpoint, where the return is a gain"),
    Column("h_gaze", "number", "bits", "Policy uncertainty H, the entropy of p_gain: 0 if gaze kept to one half of the bar, and 1 if it was split evenly"),
    Column("eu_gaze", "number", ALONG_BAR, "Epistemic uncertainty EU: the standard deviation of gaze along the bar, with divisor n"),
    Column("h_gaze_trimmed", "number", "bits", "H without the start of the prediction phase (the setting trim_ms)"),
    Column("eu_gaze_trimmed", "number", ALONG_BAR, "EU without the start of the prediction phase (the setting trim_ms)"),
    Column("gaze_exclusion", "text", "", "Why gaze was excluded: damaged, missed, not_tracked, drift_failed, dropout, off_bar or too_few_bins. Empty if it was scored"),
    Column("predicted_return_paper", "number", "dollars", "predicted_return as the paper's procedure scores it"),
    Column("h_gaze_paper", "number", "bits", "H as the paper's procedure scores it"),
    Column("eu_gaze_paper", "number", ALONG_BAR, "EU as the paper's procedure scores it"),
)

PUPIL_COLUMNS = (
    Column("pupil_dropout", "number", SHARE, "The share of the baseline's and feedback's samples that are missing or never came"),
    Column("pupil_rejected", "number", SHARE, "The share of the baseline's and feedback's samples that were recorded but rejected, including those around blinks"),
    Column("pupil_reliable", "number", SHARE, "The share of the feedback's bins that had usable samples, and so were not filled in"),
    Column("pupil_baseline", "number", "tracker area units", "The mean pupil area at the end of the baseline phase (the setting baseline_ms)"),
    Column("pupil_area_change_pct", "number", "%", "The pupil response: the mean change in area during feedback, from pupil_baseline"),
    Column("pupil_diameter_change_pct", "number", "%", "The pupil response as a change in diameter, which is taken as the square root of area"),
    Column("pupil_area_change_pct_late_baseline", "number", "%", "The change in area from a shorter baseline (the setting late_baseline_ms)"),
    Column("pupil_exclusion", "text", "", "Why the pupil was excluded: damaged, not_tracked, interrupted, dropout, no_baseline, unreliable, looked_away or area_step. Empty if it was scored"),
    Column("pupil_area_change_pct_paper", "number", "%", "The change in area as the paper's procedure scores it, from the baseline's first bin"),
)

SCORED_COLUMNS = (*BEHAVIOUR_COLUMNS, *GAZE_COLUMNS, *PUPIL_COLUMNS)

TRIAL_COLUMNS = (
    *SCORED_COLUMNS,
    Column("delta_epsilon", "number", "z", "The z-score of h_gaze minus that of eu_gaze. Both are taken over all trials of the included participants"),
    Column("delta_epsilon_paper", "number", "z", "delta_epsilon from the _paper columns, over the participants whom the paper's procedure includes"),
    Column("participant_excluded", "integer", FLAG, "1 if the participant is excluded. The participants table says why, in exclusion_reason"),
    *DESIGN_COLUMNS,
)

PARTICIPANT_COLUMNS = (
    PARTICIPANT,
    Column("session_kind", "text", "", "The kind of session: lab, test, pilot or simulated"),
    Column("protocol", "text", "", "A code that is the same for all sessions that had the same protocol and texts. Each condition and side can have its own"),
    Column("finished", "integer", FLAG, "1 if every scheduled trial was played"),
    Column("n_trials", "integer", "", "How many rows the participant has in the trials table"),
    Column("n_missed", "integer", "", "How many trials had no choice"),
    Column("high_stake_share", "number", SHARE, "The share of answered trials in which the high stake was chosen"),
    Column("gaze_excluded_share", "number", SHARE, "The share of trials whose gaze was excluded"),
    Column("pupil_excluded_share", "number", SHARE, "The share of trials whose pupil was excluded"),
    Column("validation_error_deg", "number", "degrees", "Accuracy: the mean error of the validation that held for each trial, averaged over the trials"),
    Column("validation_max_error_deg", "number", "degrees", "The largest error at any target of those validations"),
    Column("validated_share", "number", SHARE, "The share of trials whose validation is known, and so counts towards the accuracy"),
    Column("precision_rms_deg", "number", "degrees", "Precision: the root mean square of the distance from each sample to the next. It is the median over the drift fixations"),
    Column("precision_sd_deg", "number", "degrees", "Precision: the square root of the variance of x plus that of y. It is the median over the drift fixations"),
    Column("data_loss", "number", SHARE, "The share of samples that are missing or never came in all predictions, baselines and feedback. Blinks and excluded trials count"),
    Column("participant_excluded", "integer", FLAG, "1 if the participant is left out of the tests and model comparisons"),
    Column("exclusion_reason", "text", "", "Why the participant is excluded: one_stake, gaze, pupil, unfinished or operator. Several reasons are joined by +"),
    Column("gad7", "number", "points", "The total of the GAD-7 anxiety questionnaire, from 0 to 21"),
    Column("stai_trait", "number", "points", "The total of the trait STAI anxiety questionnaire, from 20 to 80"),
    Column("anxiety_group", "text", "", "high or low. Empty if the questionnaire scores do not settle the group"),
    Column("doubted_partners", "integer", FLAG, "1 if the participant did not believe that the partners were people"),
    Column("bonus", "number", "dollars", "The bonus that the participant earned"),
    Column("currency", "text", "ISO 4217", "The currency of all this participant's amounts, in both tables"),
    *DESIGN_COLUMNS,
)

PRIVATE_COLUMNS = (
    Column("started", "text", "ISO 8601", "When the session began"),
    Column("notes", "text", "", "The operator's notes and reasons"),
)
# fmt: on


def in_currency(columns: Sequence[Column], currencies: Collection[str]) -> list[Column]:
    """The columns, with the study's own currency as the unit of each amount."""
    unit = "dollars" if set(currencies) == {"USD"} else " or ".join(sorted(set(currencies)))
    return [column._replace(unit=unit) if column.unit == "dollars" else column for column in columns]
