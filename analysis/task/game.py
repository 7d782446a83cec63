"""The rules of the trust game, and the labels that each round gets from a partner's course of return rates."""

import itertools
import math
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from analysis.common.documents import Strict

MAX_ROUNDS = 1000
TRAJECTORIES = ("trustworthy", "neutral", "untrustworthy")
PERIOD_ROUNDS = 4

Valence = Literal["gain", "loss", "neutral"]
PolicyPeriod = Literal["adjust", "exploit", "hold", "neutral"]
PartnerName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,15}$")]


class Trajectories(Strict):
    trustworthy: tuple[float, ...]
    neutral: tuple[float, ...]
    untrustworthy: tuple[float, ...]


class Round(Strict):
    """One round of a trajectory, with its labels."""

    partner_round: int
    block: int
    block_type: Literal["stable", "drifting"]
    policy_period: PolicyPeriod
    valence: Valence
    mean_return_rate: float


class Game(Strict):
    low_stake_dollars: int = Field(ge=1)
    high_stake_dollars: int = Field(le=49)  # Twice this must fit the feedback's two digits.
    multiplier: float = Field(ge=2, le=20)
    rounds: int = Field(ge=1, le=MAX_ROUNDS)
    rounds_per_block: int = Field(ge=1)
    noise_pct: float = Field(ge=0, le=25)
    partners: tuple[PartnerName, PartnerName, PartnerName]
    trajectories_pct: Trajectories

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.low_stake_dollars >= self.high_stake_dollars:
            raise ValueError("low_stake_dollars must be under high_stake_dollars.")
        if len(set(self.partners)) < len(self.partners):
            raise ValueError("partners must be three different names.")
        for name, rates in self.trajectories_pct:
            if len(rates) != self.rounds:
                raise ValueError(
                    f"trajectories_pct.{name} has {len(rates)} rates, but rounds is {self.rounds}. "
                    "Give one rate for each round."
                )
            self.check_rates(rates, f"trajectories_pct.{name}")
        return self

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
        rates = [round(rate / 100, 6) for rate in getattr(self.trajectories_pct, trajectory)]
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
