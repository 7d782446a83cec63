"""Builds a session's screens from its design. The task shows them, and the viewer builds the same ones again."""

from experiment.design.avatars import avatars
from experiment.design.loading import Design
from experiment.task.start_records import bar_size
from stimuli import palette
from stimuli.layout import Layout
from stimuli.screens import Backdrop, TrialScreens
from stimuli.typesetting import runs_right_to_left
from stimuli.wording import filled


def backdrop(design: Design, kind: str, layout: Layout) -> Backdrop:
    words = design.texts.operator
    badge = words.badges.get(kind, "")
    if badge and layout.scale < 1:
        badge = filled(words.shrunk, badge=badge, size_pct=round(100 * layout.scale))
    # The texts themselves tell the direction, so a translation needs no setting for it.
    is_right_to_left = runs_right_to_left(design.texts.trial.choose)
    return Backdrop(design.config.protocol.layout.background_grey, badge, is_right_to_left)


def trial_screens(
    design: Design, kind: str, layout: Layout, *, username: str = "", is_practice: bool = False
) -> TrialScreens:
    protocol = design.config.protocol
    game, keys = protocol.game, protocol.keys
    partners = avatars(game.seats, design.pictures)
    return TrialScreens(
        backdrop(design, kind, layout),
        design.texts.trial,
        {protocol.practice.partner: palette.PRACTICE_GREEN} if is_practice else partners,
        stakes=(game.low_stake_dollars, game.high_stake_dollars),
        keys=(keys.low_stake, keys.high_stake),
        bar_size=bar_size(design.config, layout),
        money=protocol.money,
        key_names=design.texts.key_names,
        username=username,
        is_practice=is_practice,
        high_on_left=design.cell.high_stake_side == "left",
    )
