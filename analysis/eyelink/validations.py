"""Reads the results of validations from the lines that the tracker itself writes into its file."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from analysis.messages import without_delay
from analysis.recording import Accuracy, Eye, Message

_VALIDATION = re.compile(
    r"!CAL VALIDATION\s+(\S+)\s+\S+\s+(LEFT|RIGHT)\s+(\w+)\s+"
    r"ERROR\s+([0-9]{1,9}\.[0-9]+) avg\.\s+([0-9]{1,9}\.[0-9]+) max"
)
_CALIBRATION = re.compile(r"!CAL CALIBRATION\s+\S+\s+\S+\s+(LEFT|RIGHT)\b")


class Validation(NamedTuple):
    time_ms: float
    type: str
    eye: str
    result: str
    mean_error_deg: float
    max_error_deg: float


def validation_in(message: Message) -> Validation | None:
    if not (found := _VALIDATION.match(without_delay(message).text)):
        return None
    kind, eye, result, mean, largest = found.groups()
    return Validation(message.time_ms, kind, eye.lower(), result.lower(), float(mean), float(largest))


def accuracies(
    messages: Iterable[Message], eyes: Iterable[tuple[float, Eye]]
) -> Iterator[tuple[float, Accuracy | None]]:
    """Give the accuracy that held at each of some times, for the eye that was scored then.

    It is that of the eye's last validation, or None if the eye has been calibrated again since.
    """
    changes: list[tuple[float, str, Accuracy | None]] = []
    for message in (message for message in messages if "!CAL" in message.text):
        if one := validation_in(message):
            changes.append((one.time_ms, one.eye, Accuracy(one.mean_error_deg, one.max_error_deg)))
        elif found := _CALIBRATION.search(message.text):
            changes.append((message.time_ms, found[1].lower(), None))
    for time_ms, eye in eyes:
        earlier = (accuracy for at, whose, accuracy in reversed(changes) if at <= time_ms and whose == eye)
        yield time_ms, next(earlier, None)
