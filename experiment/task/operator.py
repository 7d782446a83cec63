"""The operator's menus. Every choice is logged."""

import contextlib
from dataclasses import dataclass

from analysis.quality.remarks import calibration_sentence, lesson_sentence
from analysis.session.events import Calibrated, Ended, GazeLessonTried, OperatorChose
from analysis.session.presence import Waiting
from experiment.interruptions import Interruption
from experiment.storage.journal import CannotSave, Journal
from experiment.task.stage import ESCAPE, Stage
from experiment.terminal import warn
from stimuli import pages
from stimuli.screens import Backdrop

_CHOICES = {
    "carry_on": ("n", "Carry on"),
    "try_again": ("r", "Try again"),
    "reconnect": ("r", "Reconnect to the tracker"),
    "recalibrate": ("c", "Recalibrate"),
    "accept": ("g", "Go on all the same"),
    "abandon": ("q", "Quit, and lose what is not saved yet"),
    "go_on": ("g", "Go on with the last good offset; flag this trial"),
    "ask_to_stop_tracking": ("t", "Go on with choices only..."),
    "choices_only": ("y", "Yes, give up tracking"),
    "back": ("n", "No, go back"),
    "ask_to_end": ("e", "End the session..."),
    "end": ("y", "End for good, with the debrief and the bonus"),
    "quit": ("q", "Quit for now; it can be resumed"),
}
# What cannot be undone takes two keys.
_SECOND_QUESTIONS = {
    "ask_to_end": ("End the session?", "Every finished trial is saved.", ("back", "end", "quit")),
    "ask_to_stop_tracking": (
        "Give up tracking?",
        "The rest of this session will have choices, but no gaze or pupil data.",
        ("back", "choices_only"),
    ),
}


class Quit(Exception):
    """The operator left a session that can still be resumed."""


class StepAbandoned(Interruption):
    """Leaves the current step without another menu, because the operator has just chosen what comes next."""


class TrackingGivenUp(Interruption):
    pass


@dataclass
class Operator:
    """Each method shows one menu and returns the choice.

    Quitting, ending and giving up tracking raise an exception instead.
    """

    stage: Stage
    journal: Journal
    look: Backdrop

    def drift_failed(self, reason: str) -> str:
        choices = ("recalibrate", "try_again", "go_on", "ask_to_stop_tracking", "ask_to_end")
        return self._ask("drift_failed", "The drift check failed", f"Last time, {reason}.", choices)

    def paused(self) -> str:
        choices = ("carry_on", "recalibrate", "ask_to_end", "quit")
        return self._ask("paused", "Paused", "Every finished trial is saved.", choices)

    def doubt_calibration(self, outcome: Calibrated) -> str:
        text = (
            f"{calibration_sentence(outcome)} Press C here. Then calibrate (C), validate (V) and leave (O)."
        )
        choices = ("recalibrate", "accept", "ask_to_stop_tracking", "ask_to_end")
        return self._ask("calibration_doubtful", "No good calibration was reported", text, choices)

    def lesson_failed(self, lesson: GazeLessonTried) -> str:
        text = f"{lesson_sentence(lesson)} Explain the bar again. If they did look there, recalibrate."
        choices = ("try_again", "recalibrate", "accept", "ask_to_end")
        return self._ask("lesson_failed", "Gaze did not land on the amounts", text, choices)

    def doubt_screen(self, fault: str) -> None:
        self._ask("screen_doubtful", "The screen's timing cannot be trusted", fault, ("quit", "accept"))

    def tracker_stopped(self, reason: str) -> str:
        choices = ("try_again", "recalibrate", "ask_to_stop_tracking", "ask_to_end")
        return self._ask("tracker_stopped", "The tracker is not recording", reason, choices)

    def link_lost(self, reason: str) -> str:
        text = f"{reason} Every finished trial is saved."
        return self._ask(
            "link_lost",
            "The link to the tracker is lost",
            text,
            ("reconnect", "ask_to_stop_tracking", "ask_to_end"),
        )

    def wait_for_disk(self, failure: CannotSave) -> None:
        """Ask the operator to free some disk space, and return once everything that was waiting has been saved."""
        text = f"{failure}. Nothing is lost yet. Free some space on this computer's disk, then try again."
        warn(f"The data cannot be saved. {text}")
        while (
            self._show("cannot_save", "The data cannot be saved", text, ("try_again", "abandon"))
            == "try_again"
        ):
            with contextlib.suppress(CannotSave):
                return self.journal.record(
                    OperatorChose(cause="cannot_save", details=text, choice="try_again")
                )
        raise failure

    def _ask(self, cause: str, title: str, text: str, choices: tuple[str, ...]) -> str:
        choice = "back"
        while choice == "back":
            choice = self._show(cause, title, text, choices)
            if choice in _SECOND_QUESTIONS:
                choice = self._show(choice, *_SECOND_QUESTIONS[choice])
        self.journal.record(OperatorChose(cause=cause, details=text, choice=choice))
        if choice == "quit":
            raise Quit
        if choice == "end":
            self.journal.record(Ended(stage="early"))
            raise StepAbandoned
        if choice == "choices_only":
            raise TrackingGivenUp
        return choice

    def _show(self, name: str, title: str, text: str, choices: tuple[str, ...]) -> str:
        by_key = {_CHOICES[choice][0]: choice for choice in choices}
        keys = dict(_CHOICES[choice] for choice in choices)
        screen = pages.menu(self.look, name, title, text, keys)
        # Escape backs out of the question, or else asks it; it never ends a session by itself.
        if escapes := [choice for choice in choices if choice in ("carry_on", "back", "ask_to_end")]:
            by_key[ESCAPE] = escapes[0]
        with self.journal.presence.waiting_at(Waiting(screen=name, title=title, text=text, keys=keys)):
            return by_key[self.stage.menu(screen, by_key)]
