"""Synthetic files with one fault each. In all of them the pupil grows by 10%, and gaze stays at x = 501."""

import gzip
from pathlib import Path

import pandas as pd
import pytest

from analysis.study import load_study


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
def test_a_fault_is_cleaned_or_excluded_by_name(tmp_path, name, exclusion):
    path = tmp_path / "fault.asc"
    path.write_bytes(gzip.decompress((Path(__file__).parent / "faults" / f"{name}.asc.gz").read_bytes()))
    row = load_study(path).trials.iloc[0]
    if exclusion:
        assert row["pupil_exclusion"] == exclusion and pd.isna(row["pupil_area_change_pct"])
    else:
        assert row["pupil_area_change_pct"] == pytest.approx(10, abs=0.05)
    assert pd.notna(row["pupil_area_change_pct_paper"])
    assert row["h_gaze"] == 0 and row["eu_gaze"] < 0.01
    assert row["predicted_return"] == pytest.approx(20 * (501 - 177.5) / 925, abs=0.02)
