"""session.json: what was fixed before the first trial."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from analysis.common.documents import Strict, optional
from analysis.common.study_layout import HEADER_NAME
from analysis.errors import UserError, require_file
from analysis.session.faults import Fault, UnreadableSession
from analysis.task.assignment import Assignment, visit_label
from analysis.task.schedule import ScheduledTrial

FORMAT_VERSION = 2

Kind = Literal["lab", "test", "pilot", "simulated"]


class StoredPicture(Strict):
    """A partner's picture as it was shown, in base64, with the checksum of the file that it was made from."""

    source_sha256: str
    png: str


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
    assignment: Assignment = optional(Assignment())
    pictures: dict[str, StoredPicture] = optional({})  # By the partner's name.

    @property
    def person_id(self) -> str:
        """What all of a person's visits share, whatever they are renamed to: the first one's session ID."""
        return self.assignment.first_session_id or self.session_id

    @property
    def label(self) -> str:
        return visit_label(self.participant, self.assignment.visit)

    @property
    def protocol(self) -> dict[str, Any]:
        """All that shapes what a participant goes through."""
        return protocol_of(self.config, self.texts, self.questionnaires, self.screens_version, self.pictures)


def protocol_of(
    config: dict[str, Any],
    texts: dict[str, Any],
    questionnaires: dict[str, Any],
    screens_version: int,
    pictures: dict[str, StoredPicture],
) -> dict[str, Any]:
    # The first screens go unnamed, so that the fingerprints of format-1 sessions stay as they were exported.
    screens = {"screens_version": screens_version} if screens_version > 1 else {}
    shown = {"pictures": {name: one.source_sha256 for name, one in pictures.items()}} if pictures else {}
    return (
        screens | shown | {"protocol": config["protocol"], "texts": texts, "questionnaires": questionnaires}
    )


def header_text(header: Header) -> str:
    """The text of session.json. Its checksum is of the values, so indentation and line ends may change."""
    document = json.loads(header.model_dump_json())
    return json.dumps(document | {"checksum": _checksum(document)}, indent=1, ensure_ascii=False)


def read_header(folder: Path) -> Header:
    """The header as it was written. `open_session` gives it with the participant's current ID."""
    path = folder / HEADER_NAME
    if not path.exists():
        raise UnreadableSession(Fault(path, "missing"))
    require_file(path, max_mb=20)
    try:
        document = json.loads(path.read_bytes())
        if document["format_version"] > FORMAT_VERSION:
            raise UserError(
                f"{folder} has format version {document['format_version']}, and this trustgaze reads up to "
                f"{FORMAT_VERSION}. Upgrade trustgaze."
            )
        has_checksum = document["format_version"] > 1 or "checksum" in document
        if has_checksum and document.pop("checksum", None) != _checksum(document):
            raise UnreadableSession(Fault(path, "edited"))
        header = Header.model_validate(document)
        if not _has_its_sections(header):
            raise UnreadableSession(Fault(path, "damaged"))
        return header
    except (ValidationError, ValueError, KeyError, TypeError, RecursionError):
        raise UnreadableSession(Fault(path, "damaged")) from None


def _has_its_sections(header: Header) -> bool:
    """Whether the keys that every reader needs are there. In format 1, one damaged letter can take one away."""
    items = (item for form in header.questionnaires.values() for item in form["items"])
    return {"protocol", "rig", "scoring"} <= header.config.keys() and all("id" in item for item in items)


def _checksum(document: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()[:16]
