"""The operator's menus. Every choice is logged."""

import contextlib
from dataclasses import dataclass
from typing import NamedTuple

from analysis.common.money import Money
from analysis.session.events import Calibrated, Ended, GazeLessonTried, OperatorChose
from analysis.session.presence import Waiting
from experiment.interruptions import Interruption
from experiment.storage.journal import CannotSave, Journal
from experiment.task.stage import ESCAPE, Stage
from experiment.terminal import warn
from stimuli import pages
from stimuli.screens import Backdrop
from stimuli.wording import OperatorWords, filled

_KEYS = {
    "carry_on": "n",
    "try_again": "r",
    "reconnect": "r",
    "recalibrate": "c",
    "accept": "g",
    "abandon": "q",
    "go_on": "g",
    "ask_to_stop_tracking": "t",
    "choices_only": "y",
    "back": "n",
    "ask_to_end": "e",
    "end": "y",
    "quit": "q",
}
# Each menu's choices. What cannot be undone takes two keys: a choice that has a menu's name opens that menu.
MENUS = {
    "drift_failed": ("recalibrate", "try_again", "go_on", "ask_to_stop_tracking", "ask_to_end"),
    "paused": ("carry_on", "recalibrate", "ask_to_end", "quit"),
    "calibration_doubtful": ("recalibrate", "accept", "ask_to_stop_tracking", "ask_to_end"),
    "lesson_failed": ("try_again", "recalibrate", "accept", "ask_to_end"),
    "screen_doubtful": ("quit", "accept"),
    "tracker_stopped": ("try_again", "recalibrate", "ask_to_stop_tracking", "ask_to_end"),
    "link_lost": ("reconnect", "ask_to_stop_tracking", "ask_to_end"),
    "cannot_save": ("try_again", "abandon"),
    "ask_to_end": ("back", "end", "quit"),
    "ask_to_stop_tracking": ("back", "choices_only"),
}


class DriftFault(NamedTuple):
    """Why a drift check failed. `kind` is a key of operator.drift_faults in texts.yaml."""

    kind: str
    px: float = 0
    limit: float = 0

    def worded(self, words: OperatorWords, money: Money) -> str:
        return filled(words.drift_faults[self.kind], px=round(self.px), limit=money.number(self.limit))


def menu_labels(menu: str, words: OperatorWords) -> dict[str, str]:
    """The words of each of a menu's choices, by its key."""
    return {_KEYS[choice]: words.choices[choice] for choice in MENUS[menu]}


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
    words: OperatorWords
    money: Money

    def drift_failed(self, fault: DriftFault) -> str:
        return self._ask("drift_failed", reason=fault.worded(self.words, self.money))

    def paused(self) -> str:
        return self._ask("paused")

    def doubt_calibration(self, outcome: Calibrated) -> str:
        reason = self.words.calibrations.get(outcome.result, self.words.calibrations["not understood"])
        if outcome.mean_error_deg is not None and outcome.max_error_deg is not None:
            mean, most = (
                self.money.number(round(one, 2)) for one in (outcome.mean_error_deg, outcome.max_error_deg)
            )
            reason += " " + filled(self.words.calibration_error, mean=mean, most=most)
        return self._ask("calibration_doubtful", reason=reason)

    def lesson_failed(self, lesson: GazeLessonTried) -> str:
        sentences = (
            filled(self.words.lesson_off_bar, asked=self.money.exact(asked))
            if looked is None
            else filled(
                self.words.lesson_looked, asked=self.money.exact(asked), looked=self.money.exact(looked)
            )
            for asked, looked in zip(lesson.asked_dollars, lesson.looked_dollars, strict=True)
        )
        return self._ask("lesson_failed", reason=" ".join(sentences))

    def doubt_screen(self, fault: str) -> None:
        self._ask("screen_doubtful", details=fault)

    def tracker_stopped(self, reason: str) -> str:
        return self._ask("tracker_stopped", details=reason)

    def link_lost(self, reason: str) -> str:
        return self._ask("link_lost", details=reason)

    def wait_for_disk(self, failure: CannotSave) -> None:
        """Ask the operator to free some disk space, and return once everything that was waiting has been saved."""
        warn(
            f"The data cannot be saved. {failure}. Nothing is lost yet. Free some space on this computer's disk."
        )
        text = filled(self.words.menus["cannot_save"].body, details=f"{failure}.")
        while self._show("cannot_save", text) == "try_again":
            with contextlib.suppress(CannotSave):
                return self.journal.record(
                    OperatorChose(cause="cannot_save", details=text, choice="try_again")
                )
        raise failure

    def _ask(self, cause: str, *, reason: str = "", details: str = "") -> str:
        """`details` is a technical message in English, which a translated menu may leave to the terminal."""
        text, choice = filled(self.words.menus[cause].body, reason=reason, details=details), "back"
        if details:
            warn(details)
        while choice == "back":
            choice = self._show(cause, text)
            if choice in MENUS:
                choice = self._show(choice, self.words.menus[choice].body)
        logged = text if details in text else f"{text} {details}"
        self.journal.record(OperatorChose(cause=cause, details=logged, choice=choice))
        if choice == "quit":
            raise Quit
        if choice == "end":
            self.journal.record(Ended(stage="early"))
            raise StepAbandoned
        if choice == "choices_only":
            raise TrackingGivenUp
        return choice

    def _show(self, name: str, text: str) -> str:
        choices, title, keys = MENUS[name], self.words.menus[name].title, menu_labels(name, self.words)
        by_key = {_KEYS[choice]: choice for choice in choices}
        screen = pages.menu(self.look, name, title, text, keys, self.words.hint)
        # Escape backs out of the question, or else asks it; it never ends a session by itself.
        if escapes := [choice for choice in choices if choice in ("carry_on", "back", "ask_to_end")]:
            by_key[ESCAPE] = escapes[0]
        with self.journal.presence.waiting_at(Waiting(screen=name, title=title, text=text, keys=keys)):
            return by_key[self.stage.menu(screen, by_key)]
