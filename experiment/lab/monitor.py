"""Serves the quality page of the latest session. It only reads, and only on loopback."""

import contextlib
import functools
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from analysis.common.study_layout import LOG_NAME
from analysis.errors import UserError
from analysis.quality.page import quality_page, waiting_page
from analysis.session.folder import open_session, session_folders
from experiment.terminal import say

_LOOPBACK = "127.0.0.1"


def serve(path: Path, port: int) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            # Another site could otherwise read this page, by pointing its own name at loopback.
            if self.headers.get("Host", "").partition(":")[0] not in (_LOOPBACK, "localhost"):
                return self.send_error(HTTPStatus.FORBIDDEN)
            if self.path != "/":
                return self.send_error(HTTPStatus.NOT_FOUND)
            page = _current_page(path)
            version = f'"{hash(page)}"'
            is_known = self.headers.get("If-None-Match") == version
            self.send_response(HTTPStatus.NOT_MODIFIED if is_known else HTTPStatus.OK)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Cache-Control", "no-store")
            self.send_header("ETag", version)
            with contextlib.suppress(ConnectionError):
                self.end_headers()
                self.wfile.write(b"" if is_known else page)
            return None

        def log_message(self, format: str, *args: object) -> None:
            return

    try:
        server = ThreadingHTTPServer((_LOOPBACK, port), Handler)
    except OSError as error:
        raise UserError(
            f"Port {port} cannot be used ({error.strerror}). A monitor may be running already, "
            f"at http://{_LOOPBACK}:{port}/ ; if not, give another with --port."
        ) from None
    with server, contextlib.suppress(KeyboardInterrupt):
        say(
            f"Open http://{_LOOPBACK}:{server.server_port}/ on the operator's screen. Ctrl-C stops the monitor."
        )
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
