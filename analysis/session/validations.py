"""Which validation held for each trial of a session, according to its log."""

import re

from analysis.recording import Accuracy
from analysis.session import events as log
from analysis.session.folder import Session

_RESULT = re.compile(r"validation_result:?\s+([0-9]+\.[0-9]+)\s+([0-9]+\.[0-9]+)", re.IGNORECASE)
_CHANGE_NOTHING = ("skipped", "aborted")


def accuracy_in(message: str) -> Accuracy | None:
    """Read the text that pylink gives after a validation."""
    return Accuracy(float(found[1]), float(found[2])) if (found := _RESULT.fullmatch(message)) else None


def logged_accuracies(session: Session) -> dict[int, Accuracy | None]:
    """The accuracy that held for each trial, by its number. It is None where the log does not show it."""
    held: dict[int, Accuracy | None] = {}
    accuracy, last_message = None, ""
    breaks = {place.position for place in session.damage if place.was in (None, "calibrated")}
    for position, event in enumerate(session.events):
        if position in breaks:
            accuracy = None
        match event:
            case log.PartStarted():
                accuracy, last_message = None, ""
            case log.Outcome():
                held[event.trial] = accuracy
            case log.Calibrated() if position < session.unsealed:
                # Format 1 has only pylink's text, which is repeated after a calibration with no validation.
                accuracy = accuracy_in(event.message) if event.message != last_message else None
                last_message = event.message
            case log.Calibrated(mean_error_deg=float(mean), max_error_deg=float(largest)):
                accuracy = Accuracy(mean, largest)
            case log.Calibrated() if event.result not in _CHANGE_NOTHING:
                accuracy = None
    return held
