"""The tracker messages that describe a trial, and reading trials back from them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from analysis.errors import UserError
from analysis.recording import Message
from analysis.visual_angle import PxPerDegree

_DELAY = re.compile(r"([-+]?[0-9]{1,9})\s+(.*)", re.DOTALL)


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
    """What the messages say of one attempt at a trial."""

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
        """When the phase last began."""
        return next((time for name, time in reversed(self.phases) if name == phase), None)

    def window(self, phase: str) -> Window | None:
        """From the phase's last onset to the next phase's."""
        for index in reversed(range(len(self.phases) - 1)):
            if self.phases[index][0] == phase:
                return Window(self.phases[index][1], self.phases[index + 1][1])
        return None

    @property
    def reached_baseline(self) -> bool:
        return self.onset("baseline") is not None


def variable_message(name: str, value: object) -> str:
    return f"!V TRIAL_VAR {name} {value}"


def without_delay(message: Message) -> Message:
    """The message at the time of its event: an integer before the text is how late it was sent."""
    text = message.text.strip()
    if delayed := _DELAY.fullmatch(text):
        return Message(message.time_ms - int(delayed[1]), delayed[2])
    return Message(message.time_ms, text)


def read_attempts(messages: Iterable[Message]) -> list[TrialMessages]:
    """Every attempt at a trial, in order. Messages of other kinds are passed over."""
    attempts: list[TrialMessages] = []
    trial: TrialMessages | None = None
    bar: Rectangle | None = None
    for message in messages:
        time, text = without_delay(message)
        match text.split():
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
            case ["PHASE", name] if trial:
                trial.phases.append((name, time))
            case ["!V", "TRIAL_VAR", name, *value] if trial:
                trial.variables[name] = " ".join(value)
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
