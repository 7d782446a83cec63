"""Sorts a log's messages and batches of samples into the session's parts, leaving out what damage has broken."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from analysis.messages import TRIAL_END, TRIAL_START, phase_message, session_marks
from analysis.recording import Message
from analysis.session import events as log
from analysis.session.header import Header
from analysis.session.log_file import LogDamage


@dataclass
class LoggedPart:
    started: log.PartStarted
    messages: list[Message] = field(default_factory=list)
    recorded: list[log.Recorded] = field(default_factory=list)

    @property
    def samples(self) -> int:
        """How many samples are known to be on disk."""
        return self.recorded[-1].samples if self.recorded else 0


def logged_parts(events: Sequence[log.Event], damage: Sequence[LogDamage]) -> list[LoggedPart]:
    breaks = {place.position for place in damage if place.was in (None, "recorded")}
    parts: list[LoggedPart] = []
    stand_in: list[Message] = []
    for position, event in enumerate([*events, None]):
        if parts and position in breaks:
            _drop_open_trial(parts[-1].messages)
            stand_in = []
        if parts and (event is None or isinstance(event, log.PartStarted)):
            parts[-1].messages += stand_in
        if isinstance(event, log.PartStarted):
            parts.append(LoggedPart(event))
            stand_in = []
        elif isinstance(event, log.Outcome):
            stand_in = [Message(event.time_ms, phase_message("baseline"))]
        elif parts and isinstance(event, log.Recorded):
            # A logged outcome counts as shown, even if a crash took the baseline's own message.
            if not any(message.text == phase_message("baseline") for message in event.messages):
                parts[-1].messages += stand_in
            parts[-1].messages += event.messages
            parts[-1].recorded.append(event)
            stand_in = []
    return parts


def first_lost_part(events: Sequence[log.Event], header: Header) -> tuple[int, log.PartStarted] | None:
    """Find the first part whose `PartStarted` line is lost. Gives its place among the events, and a substitute."""
    number = 0
    for position, event in enumerate(events):
        if isinstance(event, log.PartStarted):
            number = event.part
        elif isinstance(event, log.Recorded) and (part := _part_of(event) or max(number, 1)) > number:
            return position, _stand_in(part, event, header)
    return None


def _part_of(event: log.Recorded) -> int | None:
    if event.batch:
        return event.batch.part
    return next((mark.part for mark in session_marks(event.messages[:3])), None)


def _stand_in(part: int, first: log.Recorded, header: Header) -> log.PartStarted:
    """A substitute `PartStarted`, made from the header's rig. What was measured on the day is NaN or empty."""
    rig = header.config["rig"]
    screen: dict[str, Any] = dict.fromkeys(log.ScreenGeometry.model_fields, math.nan) | {
        name: rig["screen"][name] for name in ("width_px", "height_px", "refresh_hz")
    }
    return log.PartStarted(
        part=part,
        gaze_source={"pilot": "mouse", "simulated": "simulated"}.get(header.kind, "eyelink"),
        rate_hz=first.batch.rate_hz if first.batch else rig["tracker"]["sample_rate_hz"],
        screen=log.ScreenGeometry.model_construct(**screen),
        rig=rig,
        versions={},
    )


def _drop_open_trial(messages: list[Message]) -> None:
    """Remove the messages of an unfinished trial, so that a later trial's end is not taken for its own."""
    for index in reversed(range(len(messages))):
        if messages[index].text.startswith(TRIAL_END):
            return
        if messages[index].text.startswith(TRIAL_START):
            del messages[index:]
            return
