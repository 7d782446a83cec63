"""Who the viewer may show. It looks again whenever a file changes, so that a withdrawal counts at once."""

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path

from analysis.errors import UserError
from analysis.session.finding import sessions_under
from analysis.settings import find_config, read_changes
from analysis.study.scored_people import Person, Withdrawn
from experiment.viewer.replay import Replays
from experiment.viewer.sources import (
    Declined,
    Identity,
    NotShown,
    Source,
    file_stamps,
    find_sources,
    identity_of,
)
from experiment.viewer.summary import Summary, summary_of

_LIST_PATIENCE_S = 0.3  # A list waits this long for sessions that are still unread, and then shows the rest.
_QUIET_S = 0.5  # Work in the background waits for this long a pause in the user's requests.


@dataclass
class Entry:
    """What was known of a source when it had this `stamp`. `identity` is None until it has been read."""

    source: Source
    stamp: Hashable = None
    identity: Identity | NotShown | None = None
    summary: Summary | None = None

    @property
    def is_readable(self) -> bool:
        return isinstance(self.identity, Identity)

    @property
    def is_pending(self) -> bool:
        return self.identity is None or (self.is_readable and self.summary is None)


class Roster:
    """Holds a summary of each person, and the raw samples of only one. Hold `lock` while you use it."""

    def __init__(self, path: Path, *, config: Path | None = None, include_pilots: bool = False) -> None:
        self.path, self._config, self._include_pilots = path, config, include_pilots
        self.lock = threading.Lock()
        self.entries: dict[str, Entry] = {}
        self._visits: dict[str, list[Entry]] = {}
        self._layout: Hashable = None
        self._settings: Hashable = None
        self._opened: tuple[Hashable, Replays] | None = None
        self._asked_at = 0.0
        self.look_again()

    def look_again(self) -> None:
        """Find the people afresh if a session has come or gone, or a config has changed."""
        configs = [file for file in (find_config(self.path), self._config) if file]
        layout, settings = tuple(sessions_under(self.path)), file_stamps(configs)
        if (layout, settings) == (self._layout, self._settings):
            return
        known = self.entries if settings == self._settings else {}
        self.entries, self._opened, self._layout = {}, None, None  # If this fails, nobody is shown.
        people, self.scoring, self.omitted = find_sources(
            self.path, read_changes(*configs), include_pilots=self._include_pilots
        )
        self._visits = {}
        for source in people:
            entry = self.entries[source.key] = known.get(source.key) or Entry(source)
            entry.source = source
            self._visits.setdefault(source.person_id, []).append(entry)
        self._layout, self._settings = layout, settings

    def note_request(self) -> None:
        self._asked_at = time.monotonic()

    def shown(self) -> list[Entry]:
        """The people who are known, as of now, not to have withdrawn."""
        deadline = time.monotonic() + _LIST_PATIENCE_S
        return [
            entry
            for entry in self.entries.values()
            if (entry.identity is not None or time.monotonic() < deadline) and self.may_show(entry)
        ]

    def may_show(self, entry: Entry) -> bool:
        """A withdrawal in any of a person's visits covers them all."""
        visits = self._visits[entry.source.person_id]
        for visit in visits:
            if (stamp := visit.source.stamp()) != visit.stamp:
                visit.stamp, visit.identity, visit.summary = stamp, visit.source.identify(), None
        return entry.is_readable and not any(isinstance(visit.identity, Withdrawn) for visit in visits)

    def left_out(self) -> Counter[str]:
        """How many are not shown, by reason. They are only counted, as any of them may have withdrawn."""
        found = [entry.identity for entry in self.entries.values()]
        withdrawn = len({one for one in found if isinstance(one, Withdrawn)})
        unreadable = sum(isinstance(one, UserError) for one in found)
        declined = sum(isinstance(one, Declined) for one in found)
        return self.omitted.counts + Counter(withdrawn=withdrawn, declined=declined, unreadable=unreadable)

    def open(self, key: str) -> Replays | None:
        """Read a person's samples, unless they are the ones in memory. None if the person may not be shown."""
        if not (entry := self.entries.get(key)) or not self.may_show(entry):
            return None
        wanted = key, (stamp := entry.source.stamp())
        if not self._opened or self._opened[0] != wanted or not entry.summary:
            self._opened = None
            _keep(entry, stamp, person := entry.source.score())
            if not isinstance(person, Person):
                return None
            self._opened = wanted, Replays(person, entry.source.session, self.scoring, self._config)
        return self._opened[1]

    @contextlib.contextmanager
    def scoring_in_the_background(self) -> Iterator[None]:
        stop = threading.Event()
        worker = threading.Thread(target=self._score_everyone, args=(stop,), daemon=True)
        worker.start()
        try:
            yield
        finally:
            stop.set()
            worker.join()

    def _score_everyone(self, stop: threading.Event) -> None:
        pause_s = _QUIET_S  # The first page is about to be asked for.
        while not stop.wait(pause_s):  # Even the shortest pause lets a waiting request take the lock.
            is_quiet = time.monotonic() > self._asked_at + _QUIET_S
            pause_s = 0.001 if is_quiet and self._work_once() else _QUIET_S / 2

    def _work_once(self) -> bool:
        """Identify one more person, or score one if all are identified. False if nothing is left to do."""
        with self.lock:
            pending = [entry for entry in self.entries.values() if entry.is_pending]
            if not pending:
                return False
            entry = next((one for one in pending if one.identity is None), pending[0])
            if entry.identity is None:
                self.may_show(entry)
                return True
            source = entry.source
        stamp, result = source.stamp(), source.score()
        with self.lock:
            if self.entries.get(source.key) is entry:
                _keep(entry, stamp, result)  # If the files changed meanwhile, the old stamp will show it.
        return True


def _keep(entry: Entry, stamp: Hashable, result: Person | NotShown) -> None:
    entry.stamp = stamp
    if isinstance(result, Person):
        entry.identity, entry.summary = identity_of(result), summary_of(result)
    else:
        entry.identity, entry.summary = result, None
