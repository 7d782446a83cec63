"""The bonus, from the outcomes in the log."""

import statistics
from typing import NamedTuple

import numpy as np

from analysis.errors import UserError
from analysis.session.events import BonusDrawn, Outcome
from analysis.session.folder import Session
from analysis.task.game import Game
from experiment.design.config import RETIRED_BONUS_RULES, Protocol
from stimuli.wording import BonusSums, filled

_STREAM = 1  # Keeps this draw apart from the schedule's, which has the same seed.


class Payoff(NamedTuple):
    """What a trial pays, or the average trial, in cents."""

    endowment: int
    spent: int
    returned: int

    @property
    def total(self) -> int:
        return self.endowment - self.spent + self.returned


def payoff(outcomes: list[Outcome], game: Game) -> Payoff:
    """Work out what these trials pay on average.

    A missed trial costs the low stake and returns nothing, so missing never pays best.
    """
    spent = statistics.fmean(outcome.stake_cents or 100 * game.low_stake_dollars for outcome in outcomes)
    returned = statistics.fmean(outcome.returned_cents for outcome in outcomes)
    # Only the total is rounded, and the parts are made to add up to it.
    return Payoff(100 * game.high_stake_dollars, round(spent), round(returned - spent) + round(spent))


def draw_bonus(session: Session, protocol: Protocol) -> BonusDrawn:
    """Work out the bonus by the session's own rule.

    The draw follows from its seed, so drawing again could not change it.
    """
    settings, outcomes = protocol.bonus, session.all(Outcome)
    if settings.rule == "none":
        return BonusDrawn(rule=settings.rule, trial=None, cents=0)
    trial, cents = None, 0
    if outcomes and settings.rule in ("random_payoff", "random_trial"):
        outcomes = [outcomes[np.random.default_rng([session.header.seed, _STREAM]).integers(len(outcomes))]]
        trial = outcomes[0].trial
    if outcomes and settings.rule in RETIRED_BONUS_RULES:  # A session is paid by the rule that it was shown.
        cents = round(statistics.fmean(outcome.returned_cents for outcome in outcomes))
    elif outcomes:
        cents = payoff(outcomes, protocol.game).total
    cents = min(max(cents, round(100 * settings.min_dollars)), round(100 * settings.max_dollars))
    return BonusDrawn(rule=settings.rule, trial=trial, cents=cents)


def explain_bonus(session: Session, bonus: BonusDrawn, protocol: Protocol, words: BonusSums) -> str:
    """How the amount came about, for the participant."""
    outcomes = [outcome for outcome in session.all(Outcome) if bonus.trial in (None, outcome.trial)]
    if not outcomes or bonus.rule in ("none", *RETIRED_BONUS_RULES):
        return ""
    paid, written = payoff(outcomes, protocol.game), protocol.money.exact
    text = words.missed if bonus.trial and not outcomes[0].stake_cents else getattr(words, bonus.rule)
    text = filled(
        text, turn=bonus.trial, invested=written(paid.spent / 100), returned=written(paid.returned / 100)
    )
    return text if paid.total == bonus.cents else f"{text}\n{words.limited}"


def require_current_rule(protocol: Protocol) -> None:
    if replacement := RETIRED_BONUS_RULES.get(rule := protocol.bonus.rule):
        raise UserError(
            f"No session can start, because the bonus rule {rule} has been replaced. It never deducted the stake, "
            "so always investing the high stake paid best, and learning did not pay.\n"
            f"In the study's config.yaml, under protocol.bonus, change 'rule: {rule}' to 'rule: {replacement}'. "
            "A turn then pays the high stake, minus the investment, plus what came back. The sessions that you have "
            "already run keep their bonuses and their data."
        )
