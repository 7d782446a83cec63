"""Split-half reliability against its known value, and data quality in the report's words."""

import math
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from analysis.report.reliability import reliabilities
from analysis.report.templating import fill
from analysis.report.tracking import tracking_spreads


def trials_of(people, *, level_sd, effect_sd):
    """Each person has 20 adjust and 20 exploit trials with noise of SD 1. Everyone shares an effect of 3."""
    random, adjust = np.random.default_rng(1), np.tile([0.5, -0.5], 20)
    level, effect = (random.normal(0, sd, (people, 1)) for sd in (level_sd, effect_sd))
    values = (level + (3 + effect) * adjust + random.normal(0, 1, (people, 40))).ravel()
    periods = np.tile(np.where(adjust > 0, "adjust", "exploit"), people)
    return pd.DataFrame(
        {"participant": np.arange(people).repeat(40), "policy_period": periods, "missed": 0}
        | {"h_gaze": values, "eu_gaze": 0.1, "pupil_area_change_pct": np.nan}
    )


@pytest.mark.parametrize(("level_sd", "effect_sd"), [(0.3, 0), (0, 0.5), (0.15, 0.3)])
def test_reliability_is_the_share_of_variance_that_is_true(level_sd, effect_sd):
    h, eu, pupil = reliabilities(trials_of(1500, level_sd=level_sd, effect_sd=effect_sd))
    assert h.mean.value == pytest.approx(level_sd**2 / (level_sd**2 + 1 / 40), abs=0.07)
    assert h.contrast.value == pytest.approx(effect_sd**2 / (effect_sd**2 + 2 / 20), abs=0.07)
    assert h.mean.low < h.mean.value < h.mean.high
    assert math.isnan(eu.mean.value) and math.isnan(eu.contrast.value) and pupil.mean.people == 0


def test_the_report_says_what_is_known_and_for_how_many():
    figures = dict.fromkeys(("validation_max_error_deg", "validated_share"), np.nan) | {
        "validation_error_deg": [0.4, np.nan, 0.6],
        "precision_rms_deg": [0.01, 0.02, 0.04],
        "precision_sd_deg": 0.1,
        "data_loss": [0, 0.015, 0.2],
    }
    included, measured = pd.DataFrame(figures), reliabilities(trials_of(30, level_sd=9, effect_sd=9))
    sample = SimpleNamespace(
        people=[1], included=included, tracking=tracking_spreads(included), reliabilities=measured
    )
    text = " ".join(fill("methods_quality.txt", sample=sample).split())
    assert "was 0.50° (range 0.40° to 0.60°), in the 2 sessions for which it was known." in text
    assert "0.020° (range 0.010° to 0.040°)" in text and "1.5% (range 0.0% to 20.0%)" in text
    assert text.endswith("was 1.00 for H (1.00 for its adjust-minus-exploit contrast).")
    page = fill("tracking.html", sample=sample)
    assert ">0.020<" in page and "1.00 [1.00, 1.00]" in page and "nan" not in page
