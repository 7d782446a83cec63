"""Works out, from a trial's messages, which screens the participant saw and when."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from analysis.common.column import Row
from analysis.messages import STAKE_VARIABLES, TrialMessages, read_assignment
from experiment.design.loading import Design
from experiment.task.session_screens import trial_screens
from experiment.task.trial import SEARCH_SHARE
from stimuli import palette
from stimuli.elements import Screen
from stimuli.first_screens import FirstScreens
from stimuli.layout import Layout
from stimuli.screens import TrialScreens

_OVERRUN_MS = 500  # A drift phase that lasts this much too long was followed by an operator's menu.


class Scene(NamedTuple):
    """`screen` is None if the messages do not tell what was shown. The onset is on the tracker's clock."""

    name: str
    onset_ms: float
    screen: Screen | None


def scenes_of(trial: TrialMessages, row: Row, design: Design, kind: str, layout: Layout) -> list[Scene]:
    """The screens of a trial with this scored `row`, in order. They never have the participant's username."""
    screens, timing = _screens(trial, row, design, kind, layout), design.config.protocol.timing
    partner, stake, returned = row["partner"], row["investment"], row["returned"]
    builders: dict[str, Callable[[], Screen]] = {
        "drift_fixation": lambda: screens.cross("drift_fixation"),
        "drift_test": lambda: screens.cross("drift_test"),
        "ready": screens.ready,
        "pairing": screens.searching,
        "missed": screens.missed,
        "end": screens.blank,
    }
    if partner:
        builders |= {"paired": lambda: screens.paired(partner), "choice": lambda: screens.choice(partner)}
    if stake is not None:
        builders["prediction"] = lambda: screens.prediction(round(stake))
    if partner and stake is not None and returned is not None:
        builders["baseline"] = lambda: screens.baseline(partner, round(stake))
        builders["feedback"] = lambda: screens.feedback(partner, round(stake), round(100 * returned))

    planned_ms = {"drift_fixation": 1000 * timing.drift_fixation_s, "drift_test": 1000 * timing.drift_test_s}
    phases = [phase for phase in trial.phases if phase[0] != "saving"]  # The screen stays up while it saves.
    onsets = []
    for (name, onset), (_, end) in zip(phases, phases[1:] + phases[-1:], strict=True):
        onsets.append((name, onset))
        if name == "pairing":
            onsets.append(("paired", onset + SEARCH_SHARE * (end - onset)))
        elif name in planned_ms and end - onset > planned_ms[name] + _OVERRUN_MS:
            onsets.append(("operator", onset + planned_ms[name]))
    return [Scene(name, onset, builders[name]() if name in builders else None) for name, onset in onsets]


def _screens(trial: TrialMessages, row: Row, design: Design, kind: str, layout: Layout) -> TrialScreens:
    """Where the trial's own messages and the design differ, as for a lone tracker file, the messages win."""
    screens = trial_screens(design, kind, layout)
    if bar := trial.bar:
        size = (bar.right - bar.left) / layout.scale, (bar.bottom - bar.top) / layout.scale
        screens = replace(screens, bar_size=(round(size[0], 1), round(size[1], 1)))
    sent = read_assignment(trial.variables)
    if sent.cell != design.cell:
        stakes = [
            float(trial.variables.get(name, stake))
            for name, stake in zip(STAKE_VARIABLES, screens.stakes, strict=True)
        ]
        is_left = sent.high_stake_side == "left"
        keys = screens.keys if is_left == screens.high_on_left else (screens.keys[1], screens.keys[0])
        screens = replace(
            screens, stakes=(round(stakes[0]), round(stakes[1])), keys=keys, high_on_left=is_left
        )
    if row["partner"] and row["partner"] not in screens.partners:
        screens = replace(screens, partners={row["partner"]: palette.near(screens.look.grey, 60)})
    return screens if trial.labels_in_bar else FirstScreens(**vars(screens))
