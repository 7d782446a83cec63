"""Accuracy, precision, data loss, fixations and crossings."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.eyelink.files import read_file
from analysis.messages import Window
from analysis.recording import Recording, Samples
from analysis.scoring.cleaning import clean
from analysis.scoring.data_quality import precision, quality_cells
from analysis.scoring.saccades import count_fixations, saccades_around
from analysis.scoring.trial import score_recordings
from analysis.settings import resolve_game, resolve_scoring
from analysis.visual_angle import PxPerDegree
from tests.scoring.trials import PHASES, eye, messages, samples, score
from tests.support import reference

SCORING = resolve_scoring()


@given(st.sampled_from([250, 500, 1000, 2000]), st.floats(0.01, 0.5), st.integers(400, 1500), st.booleans())
def test_white_noise_has_its_known_precision_whatever_a_blink_or_gap_hides(rate, sd_deg, hidden_ms, is_gap):
    random, time = np.random.default_rng(0), np.arange(0, 8000, 1000 / rate)
    x, y = 40 * random.normal(0, sd_deg, len(time)), 20 * random.normal(0, sd_deg, len(time))
    is_hidden = (time >= hidden_ms) & (time < hidden_ms + 100)
    if not is_gap:
        y[(time >= hidden_ms - 50) & (time < hidden_ms + 200)] += 400  # The lid.
        x[is_hidden] = np.nan
    seen = Samples(time, x, y, np.ones_like(time), rate)[~(is_hidden & is_gap)]
    found = precision(seen, Window(0, 8000), PxPerDegree(40, 20), SCORING.samples)
    assert found == pytest.approx((2 * sd_deg, 2**0.5 * sd_deg), rel=0.05)


def test_a_move_during_a_blink_is_no_step_and_a_mostly_shut_eye_has_no_precision():
    def measured(blink):
        seen = samples(x=lambda time: np.where(time < 500, 0, 40.0), blinks=[blink])
        return precision(seen, Window(0, 1000), PxPerDegree(40, 40), SCORING.samples)

    assert measured((450, 550)).rms_deg == 0 and measured((200, 800)) is None


def test_precision_skips_the_start_of_the_fixation_and_data_loss_counts_excluded_trials():
    phases = {"drift_fixation": 10, "drift_test": 900} | PHASES
    first = samples(x=lambda time: np.where(time < 310, 0, 840 + time % 2), blinks=[(1200, 2700)])
    recording = Recording(messages(phases=phases), [first], PxPerDegree(50, 50))
    (trial,), _ = score_recordings([recording], game=resolve_game(), settings=SCORING, skip_ms=300)
    assert trial.row["gaze_exclusion"] == "dropout"
    assert quality_cells([trial.quality]) == pytest.approx(
        {"precision_rms_deg": 1 / 50, "precision_sd_deg": 0.5 / 50, "data_loss": 1500 / 6000}
    )


@pytest.mark.parametrize(
    ("places", "counts"),
    [([840], (1, 0)), ([840, 300, 900, 1000], (4, 2)), ([590], (1, 0)), ([300, 590, 300], (3, 0))],
)
def test_fixations_and_crossings_are_counted_from_the_first_look(places, counts):
    """The midpoint is at 590, where noise takes a resting eye to both sides."""
    row = score(eye([(0, 700, 500), *((1200 + 400 * index, x, 500) for index, x in enumerate(places))]))
    assert (row["n_fixations"], row["n_midpoint_crossings"]) == counts


def test_a_real_file_gives_each_eye_the_validation_that_it_was_recorded_with():
    def held(name, side):
        return [accuracy for _, accuracy in read_file(reference(name)).recording(side).accuracies]

    # A poor validation of 3.58 degrees came between these two, and was followed by a new calibration.
    assert held("recordings/sye_left_eye.asc", "left") == [(0.43, 0.71)] * 2 + [(0.27, 0.45)] * 2
    assert held("recordings/pm_binocular_example.asc", "right") == [(0.31, 0.84)]


def test_real_fixations_agree_with_the_eyelinks_own_parser():
    path, scale = reference("recordings/sye_left_eye.asc"), PxPerDegree(58, 58)
    recording, text = read_file(path).recording("left"), path.read_text(encoding="utf-8")
    lines = [line.split() for line in re.findall(r"^ESACC.*", text, re.MULTILINE)]
    theirs = [(int(line[2]), int(line[3])) for line in lines if "." not in line[5:9] and float(line[9]) >= 1]
    for block in recording.blocks:
        window = Window(block.time_ms[0], block.time_ms[-1])
        saccades = saccades_around(clean(block, scale, SCORING).kept, window, scale, first_within_ms=0)
        expected = 1 + sum(window.start_ms <= leaves and lands < window.end_ms for leaves, lands in theirs)
        assert count_fixations(saccades, window) == pytest.approx(expected, rel=0.15)
