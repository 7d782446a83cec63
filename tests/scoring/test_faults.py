"""Synthetic files with one fault each. In all of them the pupil grows by 10%, and gaze stays at x = 501."""

from pathlib import Path

import pandas as pd
import pytest

from analysis.errors import UserError
from analysis.study import load_study

FAULTS = Path(__file__).parent / "faults"


@pytest.mark.parametrize(
    ("name", "exclusion"),
    [
        ("partial-blink-baseline", None),
        ("partial-blink-feedback", None),
        ("slow-lid-before-blink", None),
        ("spike-baseline", None),
        ("gaze-toggle", None),
        ("pupil-step", "area_step"),
        ("offscreen-feedback", "looked_away"),
    ],
)
def test_a_fault_is_cleaned_or_excluded_by_name(name, exclusion):
    row = load_study(FAULTS / f"{name}.asc.gz").trials.iloc[0]
    if exclusion:
        assert row["pupil_exclusion"] == exclusion and pd.isna(row["pupil_area_change_pct"])
    else:
        assert row["pupil_area_change_pct"] == pytest.approx(10, abs=0.05)
    assert pd.notna(row["pupil_area_change_pct_paper"])
    assert row["h_gaze"] == 0 and row["eu_gaze"] < 0.01
    assert row["predicted_return"] == pytest.approx(20 * (501 - 177.5) / 925, abs=0.02)


def test_a_bare_files_degrees_come_from_the_configs_screen(tmp_path):
    path, config = FAULTS / "offscreen-feedback.asc.gz", tmp_path / "far.yaml"
    config.write_text("rig: {screen: {distance_cm: 500}}", encoding="utf-8")
    assert load_study(path, config=config).trials["pupil_exclusion"].isna().all()
    config.write_text("rig: {screen: {distance_cm: near}}", encoding="utf-8")
    with pytest.raises(UserError, match=r"rig\.screen\.distance_cm"):
        load_study(path, config=config)
