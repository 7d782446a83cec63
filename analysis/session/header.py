"""session.json: what was fixed before the first trial."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from analysis.documents import Strict
from analysis.errors import UserError, require_file
from analysis.schedule import ScheduledTrial

FORMAT_VERSION = 2
HEADER_NAME = "session.json"
LOG_NAME = "events.jsonl"
FOLDER_PREFIX = "session-"

Kind = Literal["lab", "test", "pilot", "simulated"]


class Header(Strict):
    format_version: int
    session_id: str
    participant: str
    kind: Kind
    started: str
    seed: int
    skip_intro: bool
    config: dict[str, Any]
    texts: dict[str, Any]
    questionnaires: dict[str, Any]
    schedule: list[ScheduledTrial]
    simulated_truth: dict[str, Any] | None = None
    screens_version: int = 1

    @property
    def protocol(self) -> dict[str, Any]:
        """All that shapes what a participant goes through."""
        return protocol_of(self.config, self.texts, self.questionnaires, self.screens_version)

    @property
    def protocol_fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(self.protocol, sort_keys=True).encode()).hexdigest()[:8]


def protocol_of(
    config: dict[str, Any], texts: dict[str, Any], questionnaires: dict[str, Any], screens_version: int
) -> dict[str, Any]:
    # The first screens go unnamed, so that the fingerprints of format-1 sessions stay as they were exported.
    screens = {"screens_version": screens_version} if screens_version > 1 else {}
    return screens | {"protocol": config["protocol"], "texts": texts, "questionnaires": questionnaires}


def is_session(folder: Path) -> bool:
    """A folder that has lost its header still counts, so that the loss is reported and its data backed up."""
    try:
        has_data = (folder / LOG_NAME).is_file() and any(folder.glob("samples-*.arrows"))
        return has_data or (folder / HEADER_NAME).is_file()
    except PermissionError:  # A drive's own folders are shut to us too.
        return folder.name.startswith(FOLDER_PREFIX)


def home_of(path: Path) -> Path:
    """The folder that a file or a session lies in, outside any session; any other folder itself."""
    folder = path.resolve().parent if path.is_file() else path.resolve()
    return folder.parent if is_session(folder) else folder


def read_header(folder: Path) -> Header:
    path = folder / HEADER_NAME
    if not path.exists():
        raise UserError(f"{path} is missing. Restore it from the backup.")
    require_file(path, max_mb=20)
    try:
        document = json.loads(path.read_bytes())
        if document["format_version"] > FORMAT_VERSION:
            raise UserError(
                f"{folder} has format version {document['format_version']}, and this trustgaze reads up to "
                f"{FORMAT_VERSION}. Upgrade trustgaze."
            )
        return Header.model_validate(document)
    except (ValidationError, ValueError, KeyError, TypeError, RecursionError):
        raise UserError(f"{path} is damaged. Restore it from the backup.") from None
