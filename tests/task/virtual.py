"""Plays a session on a virtual clock, with a simulated participant and a scripted operator."""

import dataclasses
from pathlib import Path

import numpy as np
import yaml

from analysis.session.folder import open_session
from experiment.design.loading import load_design
from experiment.rig.clock import VirtualClock
from experiment.rig.protocols import KeyPress, Markers, Rig
from experiment.simulation.habits import NO_HABITS
from experiment.simulation.participant import SimulatedParticipant
from experiment.simulation.rig import SimulatedGaze, VirtualDisplay, WatchedDisplay
from experiment.simulation.traits import draw_traits
from experiment.storage.journal import create_session, open_journal
from experiment.storage.participant_ids import folder_for
from experiment.task.session import SessionRunner
from experiment.task.start_records import new_header
from stimuli.layout import Layout

BRIEF = {
    "drift_fixation_s": 0.7,
    "drift_test_s": 0.3,
    "pairing_min_s": 0.2,
    "pairing_max_s": 0.4,
    "baseline_s": 0.4,
    "feedback_s": 0.6,
    "missed_s": 0.3,
}


def write_config(path, changes):
    Path(path).write_text(yaml.safe_dump(changes), encoding="utf-8")
    return Path(path)


class VirtualSession:
    """`on(screen, action)` scripts the nth showing of a screen; the participant does the rest.

    The participant is well behaved unless they are given `habits`.
    """

    def __init__(
        self,
        study,
        *,
        participant="001",
        trials=3,
        config=None,
        seed=1,
        skip_intro=True,
        kind="lab",
        habits=NO_HABITS,
        assignment=None,
    ):
        self.study = Path(study)
        self.study.parent.mkdir(parents=True, exist_ok=True)
        path = write_config(self.study.parent / f"{self.study.name}.yaml", config or {})
        self.design = load_design(self.study, path)
        self.design = self.design.variants[assignment.cell] if assignment else self.design
        self.folder = folder_for(self.study, participant, assignment.visit if assignment else 1)
        if not self.folder.exists():
            header = new_header(
                self.design,
                participant,
                kind,
                seed=seed,
                trials=trials,
                skip_intro=skip_intro,
                assignment=assignment,
            )
            create_session(self.study, header)
        self.clock, layout, random = VirtualClock(), Layout(1280, 1024), np.random.default_rng(seed)
        traits = dataclasses.replace(draw_traits(random, null=True), habits=habits)
        self.person = SimulatedParticipant(traits, self.design.config, self.clock, layout, random)
        self.eyes = self.person.eyes
        self.eyes.blinks_per_minute = 1e-6
        self.screen = VirtualDisplay(self.clock, layout, 60)
        self.gaze = SimulatedGaze(self.clock, self.eyes)
        self.markers = Markers()
        self.shown, self._script, self._presses, self._is_scripted = [], {}, [], False

    def on(self, screen, action, *, nth=None, instead=False):
        """`action` is keys to press, as in "escape y", or a function. With no `nth`, it acts every time."""
        self._script[screen, nth] = (action, instead)
        return self

    def press(self, keys, *, after=0.1):
        self._presses += [
            KeyPress(key, self.clock.now() + after + 0.1 * index) for index, key in enumerate(keys.split())
        ]

    def count(self, name):
        return sum(screen.name == name for screen in self.shown)

    def see(self, screen, onset):
        self.shown.append(screen)
        self._onset = onset
        self.person.see(screen, onset)
        key = (screen.name, self.count(screen.name))
        action, self._is_scripted = self._script.get(key) or self._script.get(
            (screen.name, None), (None, False)
        )
        if isinstance(action, str):
            self.press(action)
        elif action:
            action()

    def poll(self):
        assert self.clock.now() < self._onset + 120, f"stuck at {self.shown[-1].name}"
        due = [press for press in self._presses if press.time <= self.clock.now()]
        self._presses = [press for press in self._presses if press not in due]
        return due or (() if self._is_scripted else self.person.poll())

    def runner(self, journal, **options):
        rig = Rig(self.clock, WatchedDisplay(self.screen, self), self, self.gaze, markers=self.markers)
        return SessionRunner(rig, journal, self.design, **options)

    def run(self):
        with open_journal(self.folder) as journal:
            self.runner(journal).run()
        return self.session

    @property
    def session(self):
        return open_session(self.folder)
