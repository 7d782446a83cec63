"""Serves the quality page of the latest session. It only reads, and only on loopback."""

import functools
from pathlib import Path

from analysis.common.study_layout import LOG_NAME
from analysis.errors import UserError
from analysis.quality.page import quality_page, waiting_page
from analysis.session.folder import open_session, session_folders
from experiment.local_server import Reply, local_server
from experiment.terminal import say


def serve(path: Path, port: int) -> None:
    def answer(address: str, _query: dict[str, str]) -> Reply | None:
        return Reply(_current_page(path)) if address == "/" else None

    with local_server(answer, port, name="monitor") as server:
        say(f"Open {server.url} on the operator's screen. Ctrl-C stops the monitor.")
        server.serve_forever()


def _current_page(path: Path) -> bytes:
    """Of the session whose log was last written to."""
    try:
        logs = {folder: (folder / LOG_NAME).stat() for folder in session_folders(path)}
        if not logs:
            return waiting_page(f"Waiting for a session in {path.resolve()}").encode()
        folder = max(logs, key=lambda folder: logs[folder].st_mtime_ns)
        return _page(folder, logs[folder].st_size)
    except (UserError, OSError) as error:
        return waiting_page(str(error)).encode()


@functools.lru_cache(maxsize=1)
def _page(folder: Path, _log_size: int) -> bytes:
    return quality_page(open_session(folder), live=True).encode()
