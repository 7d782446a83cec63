"""A session folder, and the state that its log implies."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from analysis.errors import UserError
from analysis.recording import Message, Recording
from analysis.session import events as log
from analysis.session.header import Header, is_session, read_header

SomeEvent = TypeVar("SomeEvent", bound=log.BaseEvent)


@dataclass(frozen=True)
class Session:
    folder: Path
    header: Header
    events: list[log.Event]

    def all(self, kind: type[SomeEvent]) -> list[SomeEvent]:
        return [event for event in self.events if type(event) is kind]

    def last(self, kind: type[SomeEvent]) -> SomeEvent | None:
        return next((event for event in reversed(self.events) if type(event) is kind), None)

    @property
    def trials_played(self) -> int:
        """Trials whose outcome counts as shown."""
        return outcome.trial if (outcome := self.last(log.Outcome)) else 0

    @property
    def finished(self) -> bool:
        return self.trials_played >= len(self.header.schedule)

    @property
    def closed(self) -> bool:
        return any(event.stage == "closed" for event in self.all(log.Ended))

    @property
    def status(self) -> str:
        """The operator's last word: included, excluded or withdrawn."""
        return mark.status if (mark := self.last(log.Marked)) else "included"

    @property
    def questionnaires(self) -> dict[str, log.QuestionnaireDone]:
        """The latest result of each."""
        return {done.questionnaire: done for done in self.all(log.QuestionnaireDone)}

    @property
    def edfs(self) -> dict[str, Path | None]:
        """Each part's EDF by its name on the Host PC: the local copy, or None if it is still to be fetched."""
        given_up = {event.edf_name for event in self.all(log.EdfGivenUp)}
        fetched = {event.edf_name: self.folder / event.file for event in self.all(log.EdfFetched)}
        return {
            part.edf_name: path if (path := fetched.get(part.edf_name)) and path.is_file() else None
            for part in self.all(log.PartStarted)
            if part.edf_name and part.edf_name not in given_up
        }

    @property
    def missing_edfs(self) -> list[str]:
        return [name for name, path in self.edfs.items() if path is None]

    def parts(self) -> list[tuple[log.PartStarted, list[Message], int]]:
        """Each part with its messages, and the number of its samples that are known to be on disk."""
        starts = [index for index, event in enumerate(self.events) if isinstance(event, log.PartStarted)]
        ends = [*starts[1:], len(self.events)]
        return [
            (part, *_messages_and_count(self.events[start:end]))
            for part, start, end in zip(self.all(log.PartStarted), starts, ends, strict=False)
        ]

    def recordings(self) -> Iterator[Recording]:
        from analysis.session.samples import read_samples, samples_path  # pyarrow is slow to import.

        for part, messages, synced in self.parts():
            path = samples_path(self.folder, part.part)
            yield Recording(messages, read_samples(path, rate_hz=part.rate_hz, synced=synced))


def _messages_and_count(events: list[log.Event]) -> tuple[list[Message], int]:
    messages: list[Message] = []
    synced = 0
    stand_in: list[Message] = []
    for event in events:
        if isinstance(event, log.Outcome):
            stand_in = [Message(event.time_ms, "PHASE baseline")]
        elif isinstance(event, log.Recorded):
            # A logged outcome counts as shown, even if a crash took the baseline's own message.
            if not any(message.text == "PHASE baseline" for message in event.messages):
                messages += stand_in
            messages += event.messages
            synced, stand_in = event.samples, []
    return messages + stand_in, synced


def open_session(folder: Path) -> Session:
    return Session(folder, read_header(folder), log.read_events(folder))


def session_folders(path: Path) -> list[Path]:
    """`path` if it is a session, or else the sessions directly inside it."""
    if is_session(path):
        return [path]
    return sorted(folder for folder in path.glob("[!.]*/") if is_session(folder))


def require_sessions(path: Path) -> list[Path]:
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path.")
    if not (folders := session_folders(path)):
        raise UserError(
            f"{path} holds no session. Give a session folder, or the study folder that holds them."
        )
    return folders
