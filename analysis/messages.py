"""Composes and parses the messages that the task sends to the tracker.

A message is a line of text with a time stamp. Each one goes both into the tracker's file (the EDF) and into the
session's log, so either can be scored alone. Messages that begin with !V are for SR Research's Data Viewer.
"""

import contextlib
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from analysis.errors import UserError
from analysis.recording import Message
from analysis.task.assignment import Assignment
from analysis.visual_angle import PxPerDegree

Source = TypeVar("Source")

_DELAY = re.compile(r"([-+]?[0-9]{1,9})\s+(.*)", re.DOTALL)
_SESSION = re.compile(r"SESSION (\S+) (lab|test|pilot|simulated) ([0-9]{1,6}) ([0-9]{1,6})")
_DISPLAY = re.compile(r"DISPLAY_COORDS 0 0 ([0-9]{1,6}) ([0-9]{1,6})")
_OPENING = re.compile("TRIALID ([0-9]{1,9})|PRACTICE")
_ENCODED = "xn--"
PRACTICE = 0  # The trial number of a practice trial.
# The words that begin a trial, that end one, and that begin the messages which only this task sends.
TRIAL_START, TRIAL_END = "TRIALID", "TRIAL_RESULT"
STAKE_VARIABLES = ("low_stake_dollars", "high_stake_dollars")
# These two are sent only where a study differs from the paper's: in its currency, or in a wider outcome line.
CURRENCY_VARIABLE, OUTCOME_WIDTH_VARIABLE = "currency", "outcome_width_px"
USUAL_OUTCOME_WIDTH_PX = 530
_ASSIGNMENT_VARIABLES = ("condition", "high_stake_side", "visit", "first_session_id")
TASK_WORDS = ("SESSION ", "TRIALID ", "DRIFT_OFFSET ", "BAR ", "PHASE ", "!V TRIAL_VAR ")


class SessionMark(NamedTuple):
    """The contents of the SESSION message, which opens each part of a session."""

    session_id: str
    kind: str
    part: int
    scheduled_trials: int


class Rectangle(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Window(NamedTuple):
    start_ms: float
    end_ms: float


@dataclass
class TrialMessages:
    """What the messages say of one attempt at a trial. Times are in ms, and places are in pixels."""

    number: int
    opened_ms: float
    closed_ms: float = math.inf
    bar: Rectangle | None = None
    labels_in_bar: bool = False
    px_per_degree: PxPerDegree | None = None
    drift_offset: tuple[float, float] | None = None
    phases: list[tuple[str, float]] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)

    def onset(self, phase: str) -> float | None:
        """Return the time in ms at which the phase last began, or None if it never did."""
        return next((time for name, time in reversed(self.phases) if name == phase), None)

    def window(self, phase: str) -> Window | None:
        """Return the time from the phase's last onset to the next phase's onset, or None if either is missing."""
        for index in reversed(range(len(self.phases) - 1)):
            if self.phases[index][0] == phase:
                return Window(self.phases[index][1], self.phases[index + 1][1])
        return None

    @property
    def reached_baseline(self) -> bool:
        return self.onset("baseline") is not None


def part_messages(mark: SessionMark, width_px: int, height_px: int) -> list[str]:
    return [f"DISPLAY_COORDS 0 0 {width_px - 1} {height_px - 1}", "SESSION {} {} {} {}".format(*mark)]


def opening_messages(trial: int, scale: PxPerDegree) -> list[str]:
    """A practice trial gets no TRIALID, which keeps it out of the exports."""
    opening = "PRACTICE" if trial == PRACTICE else f"TRIALID {trial}"
    return [opening, "PX_PER_DEGREE {:.3f} {:.3f}".format(*scale)]


def marker_message(code: int) -> str:
    """The same event marker went to the EEG amplifier, so the two recordings can be aligned on it."""
    return f"MARKER {code}"


def bar_messages(bar: Rectangle, grey: int) -> list[str]:
    """Give the bar's place, and give Data Viewer the background and the bar's two halves as areas of interest."""
    middle, area = (bar.left + bar.right) / 2, "!V IAREA RECTANGLE {} {:.0f} {:.0f} {:.0f} {:.0f} {}".format
    return [
        "BAR {:.2f} {:.2f} {:.2f} {:.2f}".format(*bar),
        "LABELS inside",
        f"!V CLEAR {grey} {grey} {grey}",
        area(1, bar.left, bar.top, middle, bar.bottom, "loss"),
        area(2, middle, bar.top, bar.right, bar.bottom, "gain"),
    ]


drift_message = "DRIFT_OFFSET {:.2f} {:.2f}".format  # It takes x and y in pixels.
phase_message = "PHASE {}".format  # It takes the phase's name.
result_message = "TRIAL_RESULT {}".format  # It takes 0 for a whole trial, and -1 for one that was cut off.


def variable_message(name: str, value: object) -> str:
    """The tracker takes only ASCII, so other text is sent as Punycode. Jörg becomes xn--Jrg-sna."""
    text = str(value)
    if not text.isascii() or text.startswith(_ENCODED):
        text = _ENCODED + text.encode("punycode").decode("ascii")
    return f"!V TRIAL_VAR {name} {text}"


def _decoded(text: str) -> str:
    if text.startswith(_ENCODED) and len(text) < 200:
        with contextlib.suppress(UnicodeError):
            return text.removeprefix(_ENCODED).encode("ascii").decode("punycode").encode().decode()
    return text


def assignment_variables(assignment: Assignment, stakes: tuple[float, float]) -> dict[str, object]:
    """The trial variables from which a file alone gives its condition, side and visit. A plain study has none."""
    sent = assignment.model_dump(include=set(_ASSIGNMENT_VARIABLES), exclude_defaults=True)
    return sent | (dict(zip(STAKE_VARIABLES, stakes, strict=True)) if assignment.condition else {})


def read_assignment(variables: Mapping[str, str]) -> Assignment:
    sent = {name: variables[name] for name in _ASSIGNMENT_VARIABLES if name in variables}
    try:
        return Assignment.model_validate(sent)
    except ValueError:
        raise UserError(
            "Its visit or high_stake_side is not valid. The file is damaged: use another copy."
        ) from None


def trial_opened_by(text: str) -> int | None:
    """Return the number of the trial that this message opens, which may be `PRACTICE`, or else None."""
    return int(found[1] or PRACTICE) if (found := _OPENING.fullmatch(text)) else None


def session_marks(messages: Iterable[Message]) -> list[SessionMark]:
    """Return the contents of each SESSION message, in order."""
    return [SessionMark(one[1], one[2], int(one[3]), int(one[4])) for one in _matches(_SESSION, messages)]


def are_from_part(messages: Iterable[Message], session_id: str, part: int) -> bool:
    """Tell whether an EDF's messages are those of this part of this session, and of no other."""
    return {(mark.session_id, mark.part) for mark in session_marks(messages)} == {(session_id, part)}


def screen_size(messages: Iterable[Message]) -> tuple[int, int] | None:
    """Return the screen's width and height in pixels, or None if no message gives them."""
    return next(((int(one[1]) + 1, int(one[2]) + 1) for one in _matches(_DISPLAY, messages)), None)


def _matches(pattern: re.Pattern[str], messages: Iterable[Message]) -> Iterable[re.Match[str]]:
    return filter(None, (pattern.fullmatch(" ".join(without_delay(one).text.split())) for one in messages))


def without_delay(message: Message) -> Message:
    """Move a message back to the time of its event. An integer before the text says how many ms late it was sent."""
    text = message.text.strip()
    if text[:1] in "+-0123456789" and (delayed := _DELAY.fullmatch(text)):  # The first test is quicker.
        return Message(message.time_ms - int(delayed[1]), delayed[2])
    return message if text == message.text else Message(message.time_ms, text)


def counted_attempts(
    attempts: Iterable[tuple[TrialMessages, Source]],
) -> dict[int, tuple[TrialMessages, Source]]:
    """Choose the attempt that counts for each trial number, which is the last one to reach the baseline.

    The attempts must be in the order in which they were played. Each comes with its source, such as its recording.
    """
    return {attempt.number: (attempt, source) for attempt, source in attempts if attempt.reached_baseline}


def read_attempts(messages: Iterable[Message], *, with_practice: bool = False) -> list[TrialMessages]:
    """Read every attempt at a trial from a recording's messages. A trial that is interrupted can be played again.

    Args:
        messages: The messages of one recording, in order. Those that are not about a trial are ignored.
        with_practice: Whether to read practice trials too. They all have the number 0.

    Returns:
        The attempts in the order in which they were played, with times in ms on the tracker's clock.

    Raises:
        UserError: If a message that should give a place or a size does not.
    """
    attempts: list[TrialMessages] = []
    trial: TrialMessages | None = None
    bar: Rectangle | None = None
    for message in messages:
        time, text = without_delay(message)
        match ["TRIALID", str(PRACTICE)] if with_practice and text == "PRACTICE" else text.split():
            case ["PHASE", name] if trial:
                trial.phases.append((name, time))
            case ["!V", "TRIAL_VAR", name, *value] if trial:
                trial.variables[name] = _decoded(" ".join(value))
            case ["TRIALID", *label]:
                if trial:
                    trial.closed_ms = time
                trial = None
                if len(label) == 1 and re.fullmatch("[0-9]{1,9}", label[0]):
                    trial = TrialMessages(int(label[0]), time, bar=bar)
                    attempts.append(trial)
            case ["BAR", *edges] if trial and not trial.reached_baseline:
                trial.bar = bar = Rectangle(*_numbers(message, edges, count=4))
                if bar.right <= bar.left or bar.bottom <= bar.top:
                    raise _malformed(message, "left top right bottom")
            case ["LABELS", "inside"] if trial:
                trial.labels_in_bar = True
            case ["PX_PER_DEGREE", *sizes] if trial:
                trial.px_per_degree = PxPerDegree(*_numbers(message, sizes, count=2))
                if min(trial.px_per_degree) < 0.01:
                    raise _malformed(message, "two positive numbers")
            case ["DRIFT_OFFSET", *offset] if trial:
                if trial.onset("prediction") is None and not trial.reached_baseline:
                    dx, dy = _numbers(message, offset, count=2)
                    trial.drift_offset = (dx, dy)
            case ["TRIAL_RESULT", *_] if trial:
                trial.closed_ms = time
                trial = None
    return attempts


def _numbers(message: Message, words: list[str], *, count: int) -> list[float]:
    try:
        numbers = [float(word) for word in words]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(abs(number) < 1e6 for number in numbers):
        raise _malformed(message, f"{count} numbers")
    return numbers


def _malformed(message: Message, expected: str) -> UserError:
    return UserError(
        f"The message '{message.text[:80]}' at {message.time_ms:.0f} ms should give {expected}. "
        "The file is damaged, or is not of this task: use another copy."
    )
