"""A simulated participant plays a few brisk trials in a real window."""

import contextlib
import dataclasses
import functools
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from analysis.common.documents import merged
from analysis.errors import UserError
from experiment.design.config import Config
from experiment.design.loading import Design
from experiment.lab.commentary import comment_on
from experiment.rig.clock import RealClock
from experiment.rig.opening import NoDisplay, open_window
from experiment.rig.protocols import Keyboard, KeyPress
from experiment.simulation.participant import SimulatedParticipant
from experiment.simulation.rig import seat
from experiment.simulation.traits import draw_traits
from experiment.storage.journal import create_session, open_journal
from experiment.task.operator import Quit
from experiment.task.session import SessionRunner
from experiment.task.stage import ESCAPE
from experiment.task.start_records import new_header
from experiment.terminal import say, warn

TRIALS = 3
_BRISK = {
    "drift_fixation_s": 0.8,
    "drift_test_s": 0.5,
    "pairing_min_s": 0.9,
    "pairing_max_s": 0.9,
    "baseline_s": 0.5,
    "feedback_s": 1.2,
}


@dataclasses.dataclass
class _Onlooker:
    """The participant's keys count. Of the real ones only Escape does, which ends the preview."""

    participant: Keyboard
    keyboard: Keyboard

    def poll(self) -> Sequence[KeyPress]:
        if any(press.name == ESCAPE for press in self.keyboard.poll()):
            raise Quit
        return self.participant.poll()


def preview(design: Design) -> None:
    """Nothing is kept. With no display it says so, and does nothing."""
    config = Config.model_validate(merged(design.config.model_dump(), {"protocol": {"timing": _BRISK}}))
    design, clock, random = dataclasses.replace(design, config=config), RealClock(), np.random.default_rng(0)
    header = new_header(design, "preview", "simulated", seed=0, trials=TRIALS, skip_intro=True)
    try:
        with (
            contextlib.suppress(Quit, KeyboardInterrupt),
            open_window(config, clock, windowed=True) as (display, keyboard),
            tempfile.TemporaryDirectory() as study,
            open_journal(create_session(Path(study), header)) as journal,
        ):
            say(
                f"A simulated participant plays {TRIALS} trials in the window, faster than usual. Escape skips them."
            )
            person = SimulatedParticipant(
                draw_traits(random, null=False), config, clock, display.layout, random
            )
            rig = dataclasses.replace(seat(person, clock, display), keyboard=_Onlooker(person, keyboard))
            journal.listener = functools.partial(comment_on, money=config.protocol.money)
            SessionRunner(rig, journal, design).run()
    except NoDisplay:
        say("There is no display, so no trials are shown.")
    except UserError as error:
        warn(f"Note: no trials are shown. {error}")
