"""Which gaze counts towards the prediction. The bar runs from 100 to 1100, and the drift offset adds 10."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.recording import Message, Recording
from tests.scoring.trials import PHASES, eye, messages, samples, score, score_all

CENTRE, STAKE, AVATAR = (590, 500), (880, 760), (590, 270)


@given(
    st.sampled_from([250, 500, 1000, 2000]), st.integers(1000, 1490), st.sampled_from([200, 540, 570, 900])
)
def test_the_scores_do_not_depend_on_where_gaze_was_when_the_bar_appeared(rate, leaves, first):
    rows = [
        score(eye([(0, *start), (leaves, first, 500), (2200, 760, 500)], rate=rate))
        for start in (CENTRE, STAKE, AVATAR)
    ]
    for column, tolerance in (("predicted_return", 0.25), ("h_gaze", 0.03), ("eu_gaze", 0.01)):
        assert np.ptp([row[column] for row in rows]) < tolerance
    assert all(0 < row["gaze_scored_from_ms"] - (leaves - 1000) < 70 for row in rows)


def test_a_look_held_for_over_half_a_second_was_meant():
    row = score(eye([(0, 340, 500), (1600, 840, 500)]))
    assert row["gaze_scored_from_ms"] == 0 and row["h_gaze"] == row["h_gaze_paper"] > 0.8


@pytest.mark.parametrize("before", [(1100, 590, 518), (1100, 590, 250), (990, 500, 500)])
def test_a_microsaccade_a_look_elsewhere_or_a_saccade_in_flight_is_not_the_first_look(before):
    row = score(eye([(0, *CENTRE), before, (1350, 840, 500)]))
    assert row["predicted_return"] == pytest.approx(15, abs=0.02) and row["h_gaze"] == 0


def test_a_first_saccade_hidden_by_a_blink_counts():
    row = score(samples(x=lambda time: np.where(time < 1400, 300, 840), blinks=[(1350, 1550)]))
    assert (row["predicted_return"], row["h_gaze"]) == pytest.approx((15, 0))


def test_a_mouse_that_moves_frame_by_frame_is_scored_from_where_it_stops():
    moving = samples(x=lambda time: np.interp(time // 17 * 17, (1200, 1450), (300, 840)))
    row = score(moving, gaze_source="mouse")
    assert (row["predicted_return"], row["eu_gaze"], row["gaze_rejected"]) == pytest.approx(
        (15, 0, 0), abs=1e-3
    )


@pytest.mark.parametrize("start", [CENTRE, STAKE, AVATAR])
def test_a_quick_answer_is_scored(start):
    row = score(eye([(0, *start), (2850, 840, 500)]), phases=PHASES | {"prediction": 2600})
    assert (row["predicted_return"], row["final_prediction"]) == pytest.approx((15, 15), abs=0.05)


@pytest.mark.parametrize(("x", "dollars"), [(840, 15), (1150, 20), (30, 0)])
def test_gaze_on_a_label_below_the_bar_counts_where_the_labels_lay_there(x, dollars):
    block = eye([(0, 340, 500), (1200, x, 636)])
    assert score(block)["predicted_return"] == pytest.approx(dollars, abs=0.02)
    assert score(block)["predicted_return_paper"] < 8  # Only the first glance, at $5, and the flight.
    inside = [messages()[0], Message(1, "LABELS inside"), *messages()[1:]]
    assert score_all(Recording(inside, [block]))[0][0]["gaze_exclusion"] == "off_bar"


@pytest.mark.parametrize(("leaves", "exclusion"), [(1800, "off_bar"), (2200, None)])
def test_a_trial_spent_mostly_off_the_bar_is_excluded(leaves, exclusion):
    row = score(eye([(0, 840, 500), (leaves, 840, 900)]))
    assert (row["gaze_exclusion"], row["final_prediction"]) == (exclusion, None)
    assert row["predicted_return_paper"] == pytest.approx(15, abs=0.02)


def test_the_final_prediction_is_where_gaze_rested_at_the_key():
    block = eye([(0, 340, 500), (2500, 840, 500), (2880, 590, 500)])
    assert score(block, prediction_rt_s=1.87)["final_prediction"] == pytest.approx(15, abs=0.02)
    blinking = samples(x=lambda time: np.where(time < 2400, 340, 840), blinks=[(2900, 3050)])
    assert score(blinking)["final_prediction"] == pytest.approx(15)


@pytest.mark.parametrize("start", [STAKE, AVATAR])
def test_a_move_to_the_centre_that_was_planned_before_the_bar_appeared_is_not_the_first_look(start):
    row = score(eye([(0, *start), (1030, 610, 500), (1300, 340, 500)]))
    assert row["predicted_return"] == pytest.approx(5, abs=0.02) and row["h_gaze"] == 0


@pytest.mark.parametrize(("blink", "is_scored_from_landing"), [((950, 1200), True), ((500, 750), False)])
def test_a_blink_over_the_bars_onset_leaves_more_time_for_the_first_saccade(blink, is_scored_from_landing):
    block = eye([(0, 620, 500), (1600, 340, 500)])
    block.pupil_area[slice(*blink)] = 0
    row = score(block)
    assert (row["gaze_scored_from_ms"] > 600) == (row["h_gaze"] == 0) == is_scored_from_landing


@pytest.mark.parametrize("rate", [250, 2000])
@pytest.mark.parametrize("start", [CENTRE, STAKE, AVATAR])
def test_a_key_pressed_as_the_first_saccade_lands_never_scores_where_gaze_began(start, rate):
    def answer(leaves):
        return score(eye([(0, *start), (leaves, 340, 500)], rate=rate), phases=PHASES | {"prediction": 2700})

    assert answer(2940)["predicted_return"] == pytest.approx(5, abs=0.05)
    assert answer(2980)["gaze_exclusion"] == "too_few_bins"


def test_a_look_at_a_label_below_the_bar_may_be_over_a_degree_too_low():
    row = score(eye([(0, *CENTRE), (1200, 340, 500), (2100, 840, 636 + 52)]))
    assert row["final_prediction"] == pytest.approx(15, abs=0.02) and row["h_gaze"] > 0.9
