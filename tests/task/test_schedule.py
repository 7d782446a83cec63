from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from analysis.settings import resolve_game
from analysis.task.schedule import make_schedule

GAME = resolve_game()


@given(seed=st.integers(0, 2**32))
def test_every_seed_gives_a_balanced_schedule(seed):
    schedule = make_schedule(GAME, seed=seed, pairing_s=(2, 4))
    assert schedule == make_schedule(GAME, seed=seed, pairing_s=(2, 4))
    assert [trial.trial for trial in schedule] == list(range(1, 97))
    assert all(
        len({trial.partner for trial in schedule[start : start + 3]}) == 3 for start in range(0, 96, 3)
    )
    assert len({(trial.partner, trial.trajectory) for trial in schedule}) == 3
    assert all(
        abs(t.return_rate - t.mean_return_rate) <= 0.025 + 1e-9 and 2 <= t.pairing_s <= 4 for t in schedule
    )
    periods = Counter(trial.policy_period for trial in schedule)
    assert periods == {"adjust": 24, "exploit": 24, "hold": 24, "neutral": 24}


def test_every_assignment_of_trajectories_occurs():
    firsts = (make_schedule(GAME, seed=seed)[:3] for seed in range(60))
    assert len({frozenset((trial.partner, trial.trajectory) for trial in first) for first in firsts}) == 6


def test_the_trustworthy_trajectorys_labels():
    blocks = GAME.rounds_of("trustworthy")[::4]
    assert (
        " ".join(r.policy_period for r in blocks) == "hold exploit neutral adjust hold exploit neutral adjust"
    )
    assert " ".join(r.valence for r in blocks) == "gain gain neutral loss loss loss neutral gain"
    assert [r.block_type for r in blocks] == ["stable", "drifting"] * 4


def test_labels_follow_a_replaced_trajectory():
    rates = {"trustworthy": [30, 30, 10], "neutral": [25] * 3, "untrustworthy": [5] * 3}
    game = resolve_game(
        {"protocol": {"game": {"rounds": 3, "rounds_per_block": 2, "trajectories_pct": rates}}}
    )
    assert [r.policy_period for r in game.rounds_of("trustworthy")] == ["exploit", "exploit", "adjust"]


def test_money_is_whole_cents():
    assert [GAME.returned_cents(*bet) for bet in ((10, 0.25), (1, 0.4268), (1, 0.23625), (0, 0.4))] == [
        1000,
        171,
        95,
        0,
    ]
