"""The server behind the monitor and the viewer. It only reads, and only this computer can reach it."""

import contextlib
from collections.abc import Callable, Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from analysis.errors import UserError
from analysis.web.pages import ASSETS, asset

_LOOPBACK = "127.0.0.1"
_TEXT_TYPES = {".css": "text/css", ".js": "text/javascript"}


class Reply(NamedTuple):
    body: bytes
    content_type: str = "text/html; charset=utf-8"


# Takes an address's path and its query, and gives None if there is nothing at that address.
Answer = Callable[[str, dict[str, str]], Reply | None]


def asset_reply(name: str, text: str) -> Reply:
    return Reply(text.encode(), f"{_TEXT_TYPES[PurePosixPath(name).suffix]}; charset=utf-8")


class LocalServer(ThreadingHTTPServer):
    @property
    def url(self) -> str:
        return f"http://{_LOOPBACK}:{self.server_port}/"


@contextlib.contextmanager
def local_server(answer: Answer, port: int, *, name: str) -> Iterator[LocalServer]:
    """Listen, ready for `serve_forever`. Ctrl-C ends the block quietly. `name` is "monitor" or "viewer"."""
    assets = {f"/assets/{file}": asset_reply(file, asset(file)) for file in ASSETS}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            # Another site could otherwise read these pages, by pointing its own name at loopback.
            if self.headers.get("Host", "").partition(":")[0] not in (_LOOPBACK, "localhost"):
                return self.send_error(HTTPStatus.FORBIDDEN)
            address = urlsplit(self.path)
            reply = assets.get(address.path) or answer(address.path, dict(parse_qsl(address.query)))
            if reply is None:
                return self.send_error(HTTPStatus.NOT_FOUND)
            version = f'"{hash(reply.body)}"'
            is_known = self.headers.get("If-None-Match") == version
            self.send_response(HTTPStatus.NOT_MODIFIED if is_known else HTTPStatus.OK)
            self.send_header("Content-Type", reply.content_type)
            self.send_header("Cache-Control", "no-store")  # No participant's data stay in a browser's cache.
            self.send_header("X-Content-Type-Options", "nosniff")
            self.send_header("Cross-Origin-Resource-Policy", "same-origin")
            self.send_header("ETag", version)
            with contextlib.suppress(ConnectionError):
                self.end_headers()
                self.wfile.write(b"" if is_known else reply.body)
            return None

        def log_message(self, format: str, *args: object) -> None:
            return

    try:
        server = LocalServer((_LOOPBACK, port), Handler)
    except OSError as error:
        raise UserError(
            f"Port {port} cannot be used ({error.strerror}). A {name} may be running already, "
            f"at http://{_LOOPBACK}:{port}/ ; if not, give another with --port."
        ) from None
    with server, contextlib.suppress(KeyboardInterrupt):
        yield server
