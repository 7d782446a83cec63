"""The bonus, from the outcomes in the log."""

import numpy as np

from analysis.session.events import BonusDrawn, Outcome
from analysis.session.folder import Session
from experiment.config import Bonus

_STREAM = 1  # Keeps this draw apart from the schedule's, which has the same seed.


def draw_bonus(session: Session, settings: Bonus) -> BonusDrawn:
    """The draw follows from the session's seed, so drawing again could not change it."""
    if settings.rule == "none":
        return BonusDrawn(rule=settings.rule, trial=None, cents=0)
    outcomes = session.all(Outcome)
    trial, cents = None, 0
    if outcomes and settings.rule == "random_trial":
        drawn = outcomes[np.random.default_rng([session.header.seed, _STREAM]).integers(len(outcomes))]
        trial, cents = drawn.trial, drawn.returned_cents
    elif outcomes:
        cents = round(sum(outcome.returned_cents for outcome in outcomes) / len(outcomes))
    cents = min(max(cents, round(100 * settings.min_dollars)), round(100 * settings.max_dollars))
    return BonusDrawn(rule=settings.rule, trial=trial, cents=cents)
