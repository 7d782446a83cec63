"""Works out from a tracker file's messages whose recording it is."""

import zlib
from dataclasses import dataclass

from analysis.errors import UserError, some
from analysis.eyelink.contents import TrackerFile
from analysis.messages import (
    STAKE_VARIABLES,
    TASK_WORDS,
    SessionMark,
    TrialMessages,
    read_assignment,
    read_attempts,
    screen_size,
    session_marks,
    without_delay,
)
from analysis.task.assignment import Assignment

_KIND_OF_SOURCE = {"mouse": "pilot", "simulated": "simulated"}


@dataclass(frozen=True)
class Identity:
    """What a tracker file's messages say about the session that it recorded.

    `signature` has a checksum of four bytes for each of the task's messages. So if a copy of the file was cut
    off, its signature is the beginning of the whole file's.
    """

    session: SessionMark | None
    participant: str | None
    kind: str | None
    screen_px: tuple[int, int] | None
    signature: bytes
    attempts: list[TrialMessages]
    assignment: Assignment
    stakes: dict[str, str]  # By their keys in a config. Only a session with a condition sends them.

    @property
    def person_id(self) -> str | None:
        """What all of a person's visits share: the first one's session ID."""
        return self.assignment.first_session_id or (self.session.session_id if self.session else None)


def identify(file: TrackerFile) -> Identity:
    timed = [(time, " ".join(text.split())) for time, text in map(without_delay, file.messages)]
    marks = set(session_marks(file.messages))
    try:
        attempts = read_attempts(file.messages)
        variables = {name: value for attempt in attempts for name, value in attempt.variables.items()}
        assignment = read_assignment(variables)
    except UserError as error:
        raise UserError(f"{file.path}: {error}") from None
    names = sorted({name for attempt in attempts if (name := attempt.variables.get("participant"))})
    if len(names) > 1 or len(marks) > 1:
        several = f"participant ({some(names)})" if len(names) > 1 else "SESSION message"
        raise UserError(f"{file.path} has more than one {several}. Give each session's original files.")
    session = next(iter(marks), None)
    sources = (_KIND_OF_SOURCE.get(attempt.variables.get("gaze_source", "")) for attempt in attempts)
    return Identity(
        session,
        names[0] if names else None,
        session.kind if session else next(filter(None, sources), None),
        screen_size(file.messages),
        b"".join(
            zlib.crc32(f"{time:.0f} {text}".encode()).to_bytes(4)
            for time, text in timed
            if text.startswith(TASK_WORDS)
        ),
        attempts,
        assignment,
        {name: variables[name] for name in STAKE_VARIABLES if name in variables},
    )


def require_scorable(file: TrackerFile, identity: Identity) -> None:
    """Refuse a file that has no trials of this task, or no samples.

    A part of a session that ended before its first trial is accepted, since nothing is wrong with it.
    """
    if not any(attempt.phases for attempt in identity.attempts):
        if identity.session:
            return
        fault = "is cut off before any trial of this task" if file.cut_off and not file.starts else ""
        kind = "" if file.blocks else "events-only "
        fault = fault or f"is an {kind}EyeLink recording without this task's messages (TRIALID n, PHASE ...)"
        raise UserError(
            f"{file.path} {fault}, so it has nothing to score. `trustgaze inspect` can summarise it."
        )
    if not file.blocks and any(attempt.reached_baseline for attempt in identity.attempts):
        raise UserError(
            f"{file.path} is events-only: it holds no samples. "
            "Use the EDF itself, or convert it again with samples and events."
        )


def file_notices(file: TrackerFile, identity: Identity) -> list[str]:
    notices = [f"{file.path.name}: {warning}" for warning in file.warnings]
    if file.cut_off:
        last = identity.attempts[-1] if identity.attempts else None
        place = f" {'in' if last.closed_ms == float('inf') else 'after'} trial {last.number}" if last else ""
        notices.append(f"{file.path.name} is cut off{place}; all that it holds was read")
    return notices
