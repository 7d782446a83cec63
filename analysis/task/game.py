"""The rules of the trust game, and the labels that each round gets from a partner's course of return rates."""

import itertools
import math
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from analysis.common.documents import Strict, optional
from analysis.task.partners import MAX_PARTNERS, MIN_PARTNERS, Name, Partner, Trajectories

MAX_ROUNDS = 1000
PERIOD_ROUNDS = 4

Valence = Literal["gain", "loss", "neutral"]
PolicyPeriod = Literal["adjust", "exploit", "hold", "neutral"]


class Round(Strict):
    """One round of a trajectory, with its labels."""

    partner_round: int
    block: int
    block_type: Literal["stable", "drifting"]
    policy_period: PolicyPeriod
    valence: Valence
    mean_return_rate: float


class Game(Strict):
    model_config = ConfigDict(serialize_by_alias=True)

    low_stake_dollars: int = Field(ge=1)
    high_stake_dollars: int = Field(le=49)  # Twice this must fit the feedback's two digits.
    multiplier: float = Field(ge=2, le=20)
    rounds: int = Field(ge=1, le=MAX_ROUNDS)
    rounds_per_block: int = Field(ge=1)
    noise_pct: float = Field(ge=0, le=25)
    seats: tuple[Partner, ...] = Field(alias="partners")
    trajectories_pct: Trajectories
    random_trajectories: tuple[Name, ...] = optional(())

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.low_stake_dollars >= self.high_stake_dollars:
            raise ValueError("low_stake_dollars must be under high_stake_dollars.")
        self._check_partners()
        for name, rates in self.played_trajectories.items():
            if len(rates) != self.rounds:
                raise ValueError(
                    f"trajectories_pct.{name} has {len(rates)} rates, but rounds is {self.rounds}. "
                    "Give one rate for each round."
                )
            self.check_rates(rates, f"trajectories_pct.{name}")
        return self

    def _check_partners(self) -> None:
        if not MIN_PARTNERS <= (count := len(self.seats)) <= MAX_PARTNERS:
            raise ValueError(
                f"partners must list {MIN_PARTNERS} to {MAX_PARTNERS} partners, but lists {count}."
            )
        if len(set(self.partners)) < count:
            raise ValueError("partners must all have different names.")
        if both := [seat.name for seat in self.seats if seat.colour and seat.picture]:
            raise ValueError(f"the partner {both[0]} has both a colour and a picture. Remove one.")
        known, fixed = (
            dict(self.trajectories_pct),
            [seat.trajectory for seat in self.seats if seat.trajectory],
        )
        used, waiting = [*fixed, *self.trajectory_pool], count - len(fixed)
        if unknown := [name for name in used if name not in known]:
            raise ValueError(
                f"there is no trajectory {unknown[0]}. Add it to trajectories_pct, or use one of: {', '.join(known)}."
            )
        if len(self.trajectory_pool) != waiting:
            raise ValueError(
                f"{waiting} partner(s) get a trajectory at random, but there are {len(self.trajectory_pool)} "
                f"to give out ({', '.join(self.trajectory_pool)}). Give each partner a trajectory, or list "
                f"exactly {waiting} under random_trajectories."
            )

    @property
    def partners(self) -> tuple[str, ...]:
        """The partners' names."""
        return tuple(seat.name for seat in self.seats)

    @property
    def trajectory_pool(self) -> tuple[str, ...]:
        """The trajectories that are shuffled among the partners who have none of their own."""
        fixed = {seat.trajectory for seat in self.seats}
        if self.random_trajectories or None not in fixed:
            return self.random_trajectories
        return tuple(name for name, _ in self.trajectories_pct if name not in fixed)

    @property
    def played_trajectories(self) -> dict[str, tuple[float, ...]]:
        """The rates in %, by name, of each trajectory that a partner follows."""
        played = {*self.trajectory_pool, *(seat.trajectory for seat in self.seats)}
        return {name: rates for name, rates in self.trajectories_pct if name in played}

    @property
    def break_even(self) -> float:
        """The return rate that gives the stake back, as a fraction."""
        return 1 / self.multiplier

    def check_rates(self, rates_pct: Sequence[float], name: str) -> None:
        most = 200 * self.break_even
        if outside := [rate for rate in rates_pct if not 0 <= rate <= most]:
            raise ValueError(f"{name} holds {outside[0]:g}, but a rate must be from 0 to {most:g}.")
        if rates_pct and 0 < max(rates_pct) < 1:
            raise ValueError(f"{name} looks like fractions. Give percentages: 45, not 0.45.")

    def returned_cents(self, stake_dollars: int, rate: float) -> int:
        """Work out how many cents the partner returns.

        Half a cent rounds up. The inner rounding first removes the tiny errors of floating-point arithmetic.
        """
        return math.floor(round(stake_dollars * 100 * self.multiplier * rate, 6) + 0.5)

    def valence(self, mean_rate: float) -> Valence:
        if math.isclose(mean_rate, self.break_even, abs_tol=5e-5):
            return "neutral"
        return "gain" if mean_rate > self.break_even else "loss"

    def rounds_of(self, trajectory: str) -> list[Round]:
        rates = [round(rate / 100, 6) for rate in dict(self.trajectories_pct)[trajectory]]
        valences = [self.valence(rate) for rate in rates]
        size = self.rounds_per_block
        stable = [len(set(rates[start : start + size])) == 1 for start in range(0, len(rates), size)]
        return [
            Round(
                partner_round=index + 1,
                block=index // size + 1,
                block_type="stable" if stable[index // size] else "drifting",
                policy_period=period,
                valence=valences[index],
                mean_return_rate=rates[index],
            )
            for index, period in enumerate(_policy_periods(valences))
        ]


def _policy_periods(valences: Sequence[Valence]) -> list[PolicyPeriod]:
    periods: list[PolicyPeriod] = []
    for valence, run in itertools.groupby(valences):
        length, opens_task = len(list(run)), not periods
        for position in range(length):
            if valence == "neutral":
                periods.append("neutral")
            elif position < PERIOD_ROUNDS and not opens_task:
                periods.append("adjust")
            else:
                periods.append("exploit" if position >= length - PERIOD_ROUNDS else "hold")
    return periods
