"""Who plays on each trial and what they pay, all fixed by one seed."""

import numpy as np

from analysis.task.game import Game, Round


class ScheduledTrial(Round):
    trial: int
    partner: str
    trajectory: str
    return_rate: float
    pairing_s: float


def make_schedule(game: Game, *, seed: int, pairing_s: tuple[float, float] = (0, 0)) -> list[ScheduledTrial]:
    """Plan a session's trials. In every round the partners come in a fresh random order.

    `pairing_s` is the shortest and the longest wait for a partner, in seconds.
    """
    random = np.random.default_rng(seed)
    shuffled = (game.trajectory_pool[index] for index in random.permutation(len(game.trajectory_pool)))
    trajectories = [seat.trajectory or next(shuffled) for seat in game.seats]
    rounds = [game.rounds_of(trajectory) for trajectory in trajectories]
    schedule: list[ScheduledTrial] = []
    for index in range(game.rounds):
        for seat in random.permutation(len(game.partners)):
            planned = rounds[seat][index]
            rate = planned.mean_return_rate + random.uniform(-game.noise_pct, game.noise_pct) / 100
            schedule.append(
                ScheduledTrial(
                    **planned.model_dump(),
                    trial=len(schedule) + 1,
                    partner=game.partners[seat],
                    trajectory=trajectories[seat],
                    return_rate=round(min(max(rate, 0), 2 * game.break_even), 4),
                    pairing_s=round(random.uniform(*pairing_s), 3),
                )
            )
    return schedule
