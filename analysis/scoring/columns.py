"""Every exported column, with its type, unit and meaning. The codebook is written from this."""

from analysis.common.column import Column

FLAG = "0 or 1"
SHARE = "fraction"
ALONG_BAR = "bar widths"

# fmt: off
PARTICIPANT = Column("participant", "text", "", "The participant's ID")
TRIAL = Column("trial", "integer", "", "The trial's place in the session, from 1")

BEHAVIOUR_COLUMNS = (
    PARTICIPANT,
    TRIAL,
    Column("gaze_source", "text", "", "eyelink, mouse, simulated, or none (choices only)"),
    Column("partner", "text", "", "The partner's name on screen"),
    Column("trajectory", "text", "", "How the partner starts: trustworthy, neutral or untrustworthy"),
    Column("partner_round", "integer", "", "The round with this partner, from 1"),
    Column("block", "integer", "", "The block of rounds, from 1"),
    Column("block_type", "text", "", "stable if the block's mean rates are all equal, else drifting"),
    Column("policy_period", "text", "", "adjust, hold, exploit or neutral"),
    Column("valence", "text", "", "gain, loss or neutral: the mean rate against break-even"),
    Column("mean_return_rate", "number", SHARE, "The trajectory's rate in this round"),
    Column("return_rate", "number", SHARE, "The mean rate plus noise, as scheduled; on missed trials too"),
    Column("investment", "number", "dollars", "The stake; 0 if missed"),
    Column("returned", "number", "dollars", "What the partner sent back; 0 if missed"),
    Column("net", "number", "dollars", "returned - investment"),
    Column("missed", "integer", FLAG, "No choice was made in time"),
    Column("optimal_choice", "integer", FLAG, "High stake in a gain or low stake in a loss; empty if neutral or missed"),
    Column("choice_rt_s", "number", "s", "From the choice screen's flip to the key"),
    Column("prediction_rt_s", "number", "s", "From the bar's flip to the space bar"),
    Column("drift_dx_px", "number", "px", "Added to raw gaze x"),
    Column("drift_dy_px", "number", "px", "Added to raw gaze y, which runs down"),
    Column("drift_error_px", "number", "px", "From the cross to corrected gaze, in the last drift test"),
    Column("drift_attempts", "integer", "", "Drift corrections run for this trial"),
    Column("drift_failed", "integer", FLAG, "The operator went on with the last good offset"),
    Column("interrupted", "integer", FLAG, "Cut off after the outcome counted as shown"),
    Column("dropped_frames", "integer", "", "Screen refreshes missed within the trial's phases"),
    Column("lost_samples", "integer", "", "Samples that never came over the link"),
)

GAZE_COLUMNS = (
    Column("gaze_dropout", "number", SHARE, "Samples missing or absent in the prediction phase"),
    Column("gaze_rejected", "number", SHARE, "Samples of the prediction phase that were recorded but rejected, blink margins included"),
    Column("gaze_scored_from_ms", "number", "ms", "From the bar's onset to the first saccade's landing; 0 if none left in time"),
    Column("gaze_on_bar", "number", SHARE, "Reliable gaze, from then on, within the margin of the bar or its labels"),
    Column("gaze_bins", "integer", "", "How many gaze bins the measures rest on"),
    Column("gaze_start", "number", ALONG_BAR, "The first scored bin's position, from the left edge"),
    Column("predicted_return", "number", "dollars", "Mean position x 2 x investment"),
    Column("final_prediction", "number", "dollars", "Where gaze rested at the key press; empty if off the bar or unseen"),
    Column("prediction_error", "number", "dollars", "returned - predicted_return"),
    Column("p_gain", "number", SHARE, "Bins right of the midpoint"),
    Column("h_gaze", "number", "bits", "Policy uncertainty H: the entropy of p_gain"),
    Column("eu_gaze", "number", ALONG_BAR, "Epistemic uncertainty EU: the SD of position, divisor n"),
    Column("h_gaze_trimmed", "number", "bits", "H without the phase's first trim_ms"),
    Column("eu_gaze_trimmed", "number", ALONG_BAR, "EU without the phase's first trim_ms"),
    Column("gaze_exclusion", "text", "", "Empty, damaged, missed, not_tracked, drift_failed, dropout, off_bar or too_few_bins"),
    Column("predicted_return_paper", "number", "dollars", "predicted_return by the paper's procedure"),
    Column("h_gaze_paper", "number", "bits", "H by the paper's procedure"),
    Column("eu_gaze_paper", "number", ALONG_BAR, "EU by the paper's procedure"),
)

PUPIL_COLUMNS = (
    Column("pupil_dropout", "number", SHARE, "Samples missing or absent from baseline to the feedback's end"),
    Column("pupil_rejected", "number", SHARE, "Samples of that time that were recorded but rejected, blink margins included"),
    Column("pupil_reliable", "number", SHARE, "Feedback bins that needed no filling"),
    Column("pupil_baseline", "number", "tracker area units", "Mean area in the baseline's last baseline_ms"),
    Column("pupil_area_change_pct", "number", "%", "Mean change in area during feedback, from pupil_baseline"),
    Column("pupil_diameter_change_pct", "number", "%", "Mean change in the square root of area"),
    Column("pupil_area_change_pct_late_baseline", "number", "%", "Change in area against the baseline's last late_baseline_ms"),
    Column("pupil_exclusion", "text", "", "Empty, damaged, not_tracked, interrupted, dropout, no_baseline, unreliable, looked_away or area_step"),
    Column("pupil_area_change_pct_paper", "number", "%", "Change in area by the paper's procedure, from the baseline's first bin"),
)

SCORED_COLUMNS = (*BEHAVIOUR_COLUMNS, *GAZE_COLUMNS, *PUPIL_COLUMNS)

TRIAL_COLUMNS = (
    *SCORED_COLUMNS,
    Column("delta_epsilon", "number", "z", "z(h_gaze) - z(eu_gaze), over the included participants' trials"),
    Column("delta_epsilon_paper", "number", "z", "The same from the _paper columns, over the participants whom the paper's procedure includes"),
    Column("participant_excluded", "integer", FLAG, "See exclusion_reason in the participants table"),
)

PARTICIPANT_COLUMNS = (
    PARTICIPANT,
    Column("session_kind", "text", "", "lab, test, pilot or simulated"),
    Column("protocol", "text", "", "A fingerprint that is equal for sessions with the same protocol and texts"),
    Column("finished", "integer", FLAG, "Every scheduled trial was played"),
    Column("n_trials", "integer", "", "Rows in the trials table"),
    Column("n_missed", "integer", "", "Trials with no choice"),
    Column("high_stake_share", "number", SHARE, "Answered trials with the high stake"),
    Column("gaze_excluded_share", "number", SHARE, "Trials with a gaze_exclusion"),
    Column("pupil_excluded_share", "number", SHARE, "Trials with a pupil_exclusion"),
    Column("participant_excluded", "integer", FLAG, "Left out of tests and model comparisons"),
    Column("exclusion_reason", "text", "", "Any of one_stake, gaze, pupil, unfinished and operator, joined by +"),
    Column("gad7", "number", "points", "GAD-7 total, 0 to 21"),
    Column("stai_trait", "number", "points", "Trait STAI total, 20 to 80"),
    Column("anxiety_group", "text", "", "high, low, or empty if the scores do not settle it"),
    Column("doubted_partners", "integer", FLAG, "Did not believe that the partners were people"),
    Column("bonus", "number", "dollars", "The bonus drawn"),
)

PRIVATE_COLUMNS = (
    Column("started", "text", "ISO 8601", "When the session began"),
    Column("notes", "text", "", "The operator's notes and reasons"),
)
# fmt: on
