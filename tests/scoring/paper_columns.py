"""Compares an export with a table that was scored by the paper's procedure, as version 0.1.0 did."""

import pandas as pd

PAPER_COLUMNS = ("predicted_return", "h_gaze", "eu_gaze", "delta_epsilon", "pupil_area_change_pct")
# These now rest on cleaned samples, and have no _paper twin.
_RESCORED = (
    *("gaze_on_bar", "gaze_bins", "gaze_start", "prediction_error", "p_gain", "gaze_exclusion"),
    *("h_gaze_trimmed", "eu_gaze_trimmed", "pupil_reliable", "pupil_baseline", "pupil_exclusion"),
    *("pupil_diameter_change_pct", "pupil_area_change_pct_late_baseline"),
)


def assert_scores_as_the_paper(found, expected):
    assert {*PAPER_COLUMNS} <= {*expected} <= {*found}
    expected = expected.drop(columns=list(_RESCORED), errors="ignore")
    expected = expected.rename(columns={name: f"{name}_paper" for name in PAPER_COLUMNS})
    pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=1e-9, atol=1e-8)
