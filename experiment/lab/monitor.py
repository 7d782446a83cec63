"""Serves the quality page of the running session, or else of the one that was played last. It only reads."""

import contextlib
import sys
import threading
import time
from pathlib import Path

import psutil

from analysis.common.study_layout import CONFIG_NAME, HEADER_NAME, LOG_NAME
from analysis.errors import UserError
from analysis.quality.advice import Advice
from analysis.quality.page import GazePicture, Live, page_without_session, quality_page
from analysis.session.folder import Session, open_session, session_folders
from analysis.session.presence import PRESENCE_NAME, running_task
from analysis.session.withdrawals import WITHDRAWALS_FOLDER
from experiment.lab.backup_receipt import is_backed_up
from experiment.lab.last_gaze import gaze_picture, last_prediction
from experiment.local_server import Reply, local_server
from experiment.terminal import say, warn

_FileStates = dict[str, tuple[int, float]]  # The size of each file, and when it was last written.


def serve(path: Path, port: int) -> None:
    with local_server(Monitor(path).answer, port, name="monitor") as server:
        with contextlib.suppress(psutil.Error):  # Whenever both want the processor, the task must get it.
            psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 10)
        say(f"Open {server.url} on the operator's screen. Ctrl-C stops the monitor.")
        if not path.is_dir():
            warn(f"Note: there is no folder {path.resolve()}. Check the path.")
        server.serve_forever()


class Monitor:
    """Follows a study or one session. It reads and draws again only what has changed."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self._lock = threading.Lock()
        self._followed: Path | None = None
        self._seen_running_at = 0.0
        self._opened: tuple[object, Session] | None = None
        self._drawn: tuple[object, GazePicture | None] | None = None
        self._shown: tuple[object, bytes] | None = None

    def answer(self, address: str, _query: dict[str, str]) -> Reply | None:
        if address != "/":
            return None
        with self._lock:
            try:
                if folder := self._folder():
                    return Reply(self._page(folder))
                advice = self._why_no_session()
            except (UserError, OSError) as error:
                action = f"Tell the study's owner. {error}"
                advice = Advice("unreadable", "urgent", "The session cannot be read.", action)
        return Reply(page_without_session(advice).encode())

    def _folder(self) -> Path | None:
        if not (self._followed and running_task(self._followed)):
            folders = session_folders(self._path)
            running = [folder for folder in folders if running_task(folder)]
            if not running:
                return max(folders, key=self._played_at, default=None)
            self._followed = max(running, key=self._played_at)
        self._seen_running_at = time.time()
        return self._followed

    def _played_at(self, folder: Path) -> float:
        """The log is no guide to this, because `note` and `mark` write to it too."""
        written = [
            at
            for name, (_, at) in _file_states(folder).items()
            if name in (HEADER_NAME, PRESENCE_NAME) or name.endswith(".arrows")
        ]
        return max([self._seen_running_at if folder == self._followed else 0, *written])

    def _why_no_session(self) -> Advice:
        if (self._path / CONFIG_NAME).is_file():
            return Advice("no_session", "note", f"Waiting for a session in {self._path}")
        matter = "{} holds no study and no session." if self._path.is_dir() else "There is no folder {}."
        action = (
            "This page shows the first session that starts there. If it is the wrong folder, wait until no session "
            "is running, press Ctrl-C in the monitor's terminal, and run the monitor again in the study's folder."
        )
        return Advice("no_study", "urgent", matter.format(self._path), action)

    def _page(self, folder: Path) -> bytes:
        task, files = (
            running_task(folder),
            _file_states(folder),
        )  # In this order, a task that ends is not "stopped".
        alive_at = max(files.get(name, (0, 0))[1] for name in (LOG_NAME, PRESENCE_NAME))
        silent_minutes = max(int(time.time() - alive_at) // 60, 0) if task else 0
        files.pop(PRESENCE_NAME, None)
        with contextlib.suppress(OSError):  # A withdrawal at another visit leaves no trace in this folder.
            files |= _file_states(folder.parent / WITHDRAWALS_FOLDER)
        state = folder, files, task, silent_minutes
        if not self._shown or self._shown[0] != state:
            session = self._session(folder, files)
            live = Live(task, silent_minutes, self._picture(session), [] if task else _backup_advice(session))
            self._shown = state, quality_page(session, live).encode()
        return self._shown[1]

    def _session(self, folder: Path, files: _FileStates) -> Session:
        if not self._opened or self._opened[0] != (folder, files):
            session = open_session(folder)
            # A line that was being written at that moment can look damaged, so damage is read twice.
            self._opened = (folder, files), open_session(folder) if session.damage else session
        return self._opened[1]

    def _picture(self, session: Session) -> GazePicture | None:
        if not (last := last_prediction(session)):
            return None
        if not self._drawn or self._drawn[0] != last:
            self._drawn = last, None
            with contextlib.suppress(UserError, OSError):  # The advice matters more than the picture.
                self._drawn = last, gaze_picture(session, *last)
        return self._drawn[1]


def _file_states(folder: Path) -> _FileStates:
    states = {}
    for file in folder.iterdir():
        with contextlib.suppress(FileNotFoundError):
            state = file.stat()  # On Windows, the folder's own listing lags behind a file that is open.
            states[file.name] = state.st_size, state.st_mtime
    return states


def _backup_advice(session: Session) -> list[Advice]:
    if not session.closed or session.header.kind != "lab" or is_backed_up(session.folder):
        return []
    return [
        Advice(
            "backup",
            "step",
            "This session is not backed up yet.",
            "In the study's folder, run:",
            "trustgaze backup",
        )
    ]
