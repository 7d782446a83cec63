"""Faults are rejected, and what real eyes do is not."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.messages import read_attempts
from analysis.recording import Message, Recording
from analysis.scoring.review import review_trial
from analysis.settings import resolve_game, resolve_scoring
from analysis.visual_angle import PxPerDegree
from tests.scoring.trials import PHASES, dip, eye, messages, samples, score, score_all

RATES = st.sampled_from([250, 500, 1000, 2000])
SEEDS = st.integers(0, 1000)
each_rate = pytest.mark.parametrize("rate", [250, 500, 1000, 2000])


def between(start, end, factor):
    return lambda time: np.where((time >= start) & (time < end), factor, 1)


@given(RATES, st.integers(3300, 6600), st.integers(100, 300), st.floats(0.2, 0.8), SEEDS)
def test_a_half_blink_barely_moves_the_pupils_score(rate, start, length, depth, seed):
    row = score(eye(area=dip(start, length, depth), rate=rate, seed=seed))
    assert row["pupil_area_change_pct"] == pytest.approx(10, abs=0.6)
    assert 0 < row["pupil_rejected"] < 0.12


@each_rate
def test_a_small_noisy_pupil_loses_its_half_blink_and_nothing_else(rate):
    assert score(eye(rate=rate, size=100, noise=0.03))["pupil_rejected"] == 0
    row = score(eye(area=dip(3600, 200, 0.6), rate=rate, size=100, noise=0.03))
    assert row["pupil_area_change_pct"] == pytest.approx(10, abs=1.5)
    assert row["pupil_rejected"] < 0.08


@each_rate
def test_a_pupil_that_halves_at_a_flash_of_light_is_left_alone(rate):
    def light(time):
        since = np.maximum(time - 4700, 0)
        return 1 - 0.65 * (1 - np.exp(-((since / 300) ** 2))) * np.exp(-since / 2000)

    row = score(eye(area=light, rate=rate))
    assert (row["pupil_rejected"], row["pupil_exclusion"]) == (0, None)


@pytest.mark.parametrize("factor", [0.5, 1.6])
@pytest.mark.parametrize("length", [4, 80, 400, 1000])
def test_a_false_area_that_ends_is_filled_in(factor, length):
    row = score(eye(area=between(5000, 5000 + length, factor)))
    assert row["pupil_area_change_pct"] == pytest.approx(10, abs=0.1)


@pytest.mark.parametrize("factor", [0.7, 1.4])
@pytest.mark.parametrize(("start", "exclusion"), [(3200, None), (3800, "area_step"), (6000, "area_step")])
def test_a_lasting_step_excludes_the_pupil_if_it_falls_in_what_is_scored(factor, start, exclusion):
    row = score(eye(area=between(start, 9000, factor)))
    assert row["pupil_exclusion"] == exclusion
    assert row["pupil_area_change_pct"] == (None if exclusion else pytest.approx(10, abs=0.1))


def test_a_half_blink_does_not_count_as_a_look():
    lid = dip(2000, 250, 0.6)
    block = eye([(0, 620, 450)], lid)
    hidden = 1 - lid(block.time_ms)
    row = score(dataclasses.replace(block, x=block.x - 130 * hidden, y=block.y + 250 * hidden))
    assert row["h_gaze"] == 0 and row["eu_gaze"] < 0.003 and row["h_gaze_paper"] > 0.2


@given(RATES, st.integers(40, 900), st.integers(0, 300), SEEDS)
def test_a_glance_there_and_back_is_never_rejected(rate, distance, stay, seed):
    back = 2000 + 21 + 2.2 * distance / 40 + stay
    block = eye([(0, 150, 500), (2000, 150 + distance, 500), (back, 150, 500)], rate=rate, seed=seed)
    # Turning from the camera shrinks the measured area, here by 0.8% a degree.
    row = score(dataclasses.replace(block, pupil_area=block.pupil_area * np.exp((150 - block.x) / 5000)))
    assert row["gaze_rejected"] == 0 and row["eu_gaze"] == pytest.approx(row["eu_gaze_paper"])


@each_rate
@pytest.mark.parametrize(("px", "length"), [(-80, 4), (-500, 4), (-500, 40)])
def test_gaze_that_jumps_and_returns_is_rejected_for_gaze_and_pupil(rate, px, length):
    block = eye(rate=rate)
    row = score(dataclasses.replace(block, x=block.x + px * ((block.time_ms + 100) % 400 < length)))
    assert row["eu_gaze"] < 0.001
    assert (row["gaze_rejected"], row["pupil_rejected"]) == pytest.approx((length / 400,) * 2)


@pytest.mark.parametrize(
    ("x", "y", "source", "exclusion"),
    [
        (1040, 500, "eyelink", None),
        (1080, 500, "eyelink", "looked_away"),
        (590, 705, "eyelink", None),
        (590, 722, "eyelink", "looked_away"),
        (1080, 500, "mouse", None),
    ],
)
def test_gaze_five_degrees_from_the_outcomes_text_excludes_the_pupil(x, y, source, exclusion):
    assert score(eye([(0, 590, 500), (5000, x, y)]), gaze_source=source)["pupil_exclusion"] == exclusion


def test_degrees_are_the_trials_own_or_else_the_recordings():
    block, far = eye([(0, 590, 500), (4100, 590, 800)]), PxPerDegree(80, 80)
    told = [messages()[0], Message(1, "PX_PER_DEGREE 40 40"), *messages()[1:]]
    assert score_all(Recording(messages(), [block], far))[0][0]["pupil_exclusion"] is None
    assert score_all(Recording(told, [block], far))[0][0]["pupil_exclusion"] == "looked_away"


def test_the_baseline_is_its_last_half_second():
    row = score(eye(area=lambda time: np.interp(time, (3100, 3450), (0.9, 1))))
    assert row["pupil_area_change_pct"] == pytest.approx(10, abs=0.05)
    assert row["pupil_area_change_pct_paper"] == pytest.approx(22.2, abs=0.2)


def test_a_phase_after_the_feedback_is_no_part_of_the_pupils_window():
    phases = PHASES | {"rating": 6000, "end": 7000}
    phases["end"] = phases.pop("end")
    row = score(
        samples(pupil=lambda time: np.interp(time, (3999, 4000, 6000, 7000), (1000, 1100, 1100, 1500))),
        phases=phases,
    )
    assert (row["pupil_area_change_pct"], row["pupil_area_change_pct_paper"]) == pytest.approx((10, 10))


def test_a_review_gives_every_sample_its_verdict():
    block = eye([(0, 600, 500), (1250, 900, 500), (2800, 900, 900), (3100, 600, 500)], dip(5000, 200, 0.5))
    block.pupil_area[6000:6100], block.x[2000] = 0, 100
    (trial,) = read_attempts(messages())
    review = review_trial(trial, block, game=resolve_game(), settings=resolve_scoring())
    assert review.scored.row == score(block)
    assert [stretch.verdict for stretch in review.gaze] == [
        *("before_first_look", "scored", "gaze_jump", "scored", "off_bar")
    ]
    assert [stretch.verdict for stretch in review.pupil] == [
        *("early_baseline", "scored", "lid", "scored", "blink", "missing", "blink", "scored")
    ]
    assert sum(last - first + 1 for first, last, _ in review.pupil) == 4000
    assert review.filled[1] == (5940, 6300)
    assert sum(end - start for start, end in review.filled) == round(
        3000 * (1 - review.scored.row["pupil_reliable"])
    )


def lowered(start, end, depth):
    """A lid that falls in 60 ms, stays down, and lifts in 150 ms."""
    return lambda time: 1 - depth * np.interp(time, (start, start + 60, end, end + 150), (0, 1, 1, 0))


@each_rate
@pytest.mark.parametrize("lid", [dip(5000, 600, 0.3), lowered(5000, 5800, 0.17), lowered(5000, 5800, 0.3)])
def test_a_lid_that_stays_low_for_longer_than_a_dip_is_filled_in(rate, lid):
    assert score(eye(area=lid, rate=rate))["pupil_area_change_pct"] == pytest.approx(10, abs=0.6)


@each_rate
@pytest.mark.parametrize(
    ("lid", "exclusion"),
    [
        (dip(3300, 900, 0.3), "no_baseline"),
        (lowered(3450, 3900, 0.17), "no_baseline"),
        (lowered(2000, 3900, 0.3), "area_step"),
    ],
)
def test_a_lid_that_is_low_throughout_the_baseline_excludes_the_pupil(rate, lid, exclusion):
    assert score(eye(area=lid, rate=rate))["pupil_exclusion"] == exclusion


@pytest.mark.parametrize(("back", "exclusion"), [(3450, None), (4050, "looked_away")])
def test_a_baseline_spent_looking_at_the_keyboard_excludes_the_pupil(back, exclusion):
    assert score(eye([(0, 590, 500), (3000, 590, 1000), (back, 590, 500)]))["pupil_exclusion"] == exclusion


@pytest.mark.parametrize(("factor", "exclusion"), [(1.15, None), (1.35, "area_step")])
def test_a_step_hidden_by_a_blink_excludes_the_pupil_if_no_pupil_widens_that_fast(factor, exclusion):
    block = samples(x=590, pupil=lambda time: 1000 * between(5050, 9000, factor)(time), blinks=[(5000, 5120)])
    assert score(block)["pupil_exclusion"] == exclusion
