"""The paper's effects, as they are planted in a simulated participant. With `--null` every one is 0."""

import dataclasses
from dataclasses import dataclass

import numpy as np

# The report's tests at which these effects are aimed.
PLANTED_TESTS = (
    *("2B", "2C", "2D-a", "2D-b"),
    *("3A-a", "3A-b", "3B", "3C-a", "3C-b", "3D-a", "3D-b", "3E", "3F-a", "3F-b"),
    *("4D", "S1B-a", "S1C", "S2-a"),
)

_PERSONAL_SPREAD = (
    0.25  # SD of the log of the factor by which one person's effect differs from their group's.
)


@dataclass(frozen=True)
class Effects:
    """A partner is settled once four outcomes in a row have fallen clearly on one side of break-even."""

    # Added to γ0.
    keeps_gains: float = 0
    keeps_losses: float = 0
    # Added to the chance of wavering about the bar's midpoint.
    wavers_if_unsettled: float = 0
    wavers_if_loss_expected: float = 0
    wavers_if_stake_conflicts: float = 0
    wavers_with_choice_doubt: float = 0
    # Added to the SD of fixations, in bar widths, when the partner is settled and the stake fits.
    scans_if_settled: float = 0
    # Added to the peak of the pupil's response, as a share of its area.
    dilates_with_wavering: float = 0
    dilates_with_wavering_if_wrong: float = 0
    dilates_with_scanning_if_right: float = 0
    dilates_at_change: float = 0
    dilates_at_change_to_loss: float = 0
    dilates_at_loss: float = 0


_LOW_ANXIETY = Effects(
    keeps_gains=-0.08,
    keeps_losses=0.04,
    wavers_if_unsettled=0.2,
    wavers_if_loss_expected=0.08,
    wavers_if_stake_conflicts=0.15,
    wavers_with_choice_doubt=0.6,
    scans_if_settled=0.08,
    dilates_with_wavering=0.015,
    dilates_with_wavering_if_wrong=0.04,
    dilates_with_scanning_if_right=0.35,
    dilates_at_change=0.015,
    dilates_at_change_to_loss=0.04,
)
_HIGH_ANXIETY = dataclasses.replace(
    _LOW_ANXIETY,
    keeps_gains=0.16,
    keeps_losses=-0.1,
    wavers_if_loss_expected=0.55,
    wavers_with_choice_doubt=-0.7,
    scans_if_settled=0.055,
    dilates_with_wavering=-0.02,
    dilates_at_change=-0.015,
    dilates_at_change_to_loss=0,
    dilates_at_loss=-0.02,
)


def draw_effects(random: np.random.Generator, *, is_high: bool) -> Effects:
    group = dataclasses.asdict(_HIGH_ANXIETY if is_high else _LOW_ANXIETY)
    return Effects(**{name: size * random.lognormal(0, _PERSONAL_SPREAD) for name, size in group.items()})
