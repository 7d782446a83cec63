import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import UserError
from analysis.messages import Window
from analysis.recording import Message, Recording
from analysis.scoring.signal import reliable
from analysis.settings import resolve_scoring
from tests.scoring.trials import PHASES, messages, samples, score, score_all

SPANS = st.lists(
    st.tuples(st.integers(0, 7000), st.integers(1, 2500)).map(lambda s: (s[0], sum(s))), max_size=4
)


def step_up(time):
    return np.where(time >= 4000, 1100, 1000)


def test_steady_gaze_predicts_its_place_on_the_bar():
    row = score(returned=12)
    assert (row["predicted_return"], row["prediction_error"]) == pytest.approx((15, -3))
    assert (row["h_gaze"], row["eu_gaze"], row["gaze_bins"], row["net"]) == (0, 0, 50, 2)


def test_gaze_split_between_the_halves_has_one_bit():
    row = score(samples(x=lambda time: np.where(time < 2000, 340, 840)))
    assert (row["p_gain"], row["h_gaze"], row["eu_gaze"]) == pytest.approx((0.5, 1, 0.25))


def test_a_pupil_that_steps_from_1000_to_1100_scores_ten_percent():
    row = score(samples(pupil=step_up))
    assert row["pupil_area_change_pct"] == pytest.approx(10)
    assert row["pupil_diameter_change_pct"] == pytest.approx(100 * (1.1**0.5 - 1))


@pytest.mark.parametrize(("gap", "exclusion"), [((3000, 3700), None), ((2900, 4000), "no_baseline")])
def test_a_gap_in_the_baseline_gives_a_score_or_a_named_exclusion(gap, exclusion):
    row = score(samples(pupil=step_up, gaps=[gap]))
    assert row["pupil_exclusion"] == exclusion
    assert row["pupil_area_change_pct"] == (None if exclusion else pytest.approx(10))


@pytest.mark.parametrize("blink", [(2900, 2990), (2950, 3100), (3020, 3200)])
def test_a_blink_at_the_baselines_onset_barely_moves_the_score(blink):
    assert score(samples(pupil=step_up, blinks=[blink]))["pupil_area_change_pct"] == pytest.approx(
        10, abs=0.01
    )


def test_blink_margins_line_up_in_every_recording_of_a_file():
    starts = (0, 50_000, 61_234)
    said = [message for number, start in enumerate(starts, 1) for message in messages(number, start)]
    rows, _ = score_all(
        Recording(said, [samples(start, pupil=step_up, blinks=[(5000, 5100)]) for start in starts])
    )
    # From 60 ms before 5000 to 200 ms after 5099: 36 whole bins of the 300.
    assert [row["pupil_reliable"] for row in rows] == pytest.approx([264 / 300] * 3)
    assert [row["pupil_area_change_pct"] for row in rows] == pytest.approx([10] * 3)


@given(blinks=SPANS, gaps=SPANS)
def test_a_measure_is_either_scored_or_excluded_by_name(blinks, gaps):
    row = score(samples(x=lambda time: 600 + 400 * np.sin(time / 300), blinks=blinks, gaps=gaps))
    assert (row["h_gaze"] is None) == bool(row["gaze_exclusion"])
    assert (row["pupil_area_change_pct"] is None) == bool(row["pupil_exclusion"])
    assert (
        0 <= row["gaze_dropout"] <= 1 and 0 <= (row["h_gaze"] or 0) <= 1 and 0 <= (row["eu_gaze"] or 0) <= 0.5
    )


@given(blinks=SPANS, gaps=SPANS)
def test_reliable_samples_are_those_of_the_definition(blinks, gaps):
    block = samples(blinks=blinks, gaps=gaps)
    missing = block.time_ms[block.missing]
    inside = block.between(3000, 3400).time_ms
    expected = [t for t in inside if not np.any((missing - 60 <= t) & (t <= missing + 150))]
    assert reliable(block, Window(3000, 3400), resolve_scoring().samples).time_ms.tolist() == expected


@pytest.mark.parametrize(
    ("variables", "gaze", "pupil"),
    [
        ({"investment": 0, "gaze_source": "none"}, "missed", "not_tracked"),
        ({"gaze_source": "none", "drift_failed": 1}, "not_tracked", "not_tracked"),
        ({"drift_failed": 1}, "drift_failed", None),
    ],
)
def test_the_first_exclusion_that_holds_is_named(variables, gaze, pupil):
    row = score(**variables)
    assert (row["gaze_exclusion"], row["pupil_exclusion"]) == (gaze, pupil)


def test_the_last_attempt_to_reach_the_baseline_counts():
    cut = {"prediction": 1000}
    said = (
        messages(1, 0)
        + messages(1, 10_000, investment=1)
        + messages(1, 20_000, cut)
        + messages(2, 30_000, cut)
    )
    rows, notices = score_all(Recording(said, [samples(0), samples(10_000)]))
    assert [row["investment"] for row in rows] == [1]
    assert notices == ["trial 2 was cut off before its baseline, and is left out"]


def test_a_trial_with_no_end_keeps_its_row_and_its_gaze():
    row = score(phases={name: time for name, time in PHASES.items() if name != "end"})
    assert (row["interrupted"], row["pupil_exclusion"], row["predicted_return"]) == (1, "interrupted", 15)


def test_a_delay_before_the_text_dates_the_message_back():
    late = [
        Message(time + 7, f"7 {text}") if "PHASE" in text else Message(time, text)
        for time, text in messages()
    ]
    assert score_all(Recording(late, [samples(pupil=step_up)]))[0] == [score(samples(pupil=step_up))]


def test_labels_are_derived_only_where_the_trajectory_was_the_configured_one():
    sent = {"trajectory": "trustworthy", "partner_round": 13}
    assert score(**sent, mean_return_rate=0.21)["policy_period"] == "adjust"
    other = score(**sent, mean_return_rate=0.4)
    assert (other["policy_period"], other["valence"], other["optimal_choice"]) == (None, "gain", 1)


def test_a_stake_that_is_no_number_is_named():
    with pytest.raises(UserError, match="Trial 1 gives investment as 'ten'"):
        score(investment="ten")
