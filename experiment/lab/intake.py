"""What the operator is asked on the terminal before the window opens."""

import sys
from pathlib import Path

from analysis.common.documents import differences
from analysis.errors import UserError, some
from analysis.session.folder import session_folders
from analysis.session.header import Kind, read_header
from experiment.design.loading import Design
from experiment.rig.checks import failures
from experiment.rig.marker_port import check_port
from experiment.storage.participant_ids import next_free_ids, require_free
from experiment.terminal import ask, warn


def participant_id(study: Path, kind: Kind, design: Design, *, may_ask: bool) -> str:
    (free,) = next_free_ids(study, kind, digits=design.config.lab.id_digits)
    while True:
        participant = ask("Participant ID", free) if may_ask else free
        try:
            require_free(study, participant)
        except UserError as error:
            if not (may_ask and sys.stdin.isatty()):
                raise
            warn(str(error))
        else:
            return participant


def confirm_markers(design: Design) -> None:
    """A port that fails never stops a session, so the time to put it right is before one begins."""
    if fault := failures(check_port(design.config.rig.markers)):
        warn(fault)
        if ask("Go on without event markers? (yes/no)", "no", unattended="yes").lower() not in ("y", "yes"):
            raise UserError("No session was started. `trustgaze check` tests the port again.")


def confirm_protocol(study: Path, kind: Kind, design: Design) -> str | None:
    """Say what has changed since the last session of this kind, and give the same words for the log."""
    headers = []
    for folder in session_folders(study):
        try:
            headers.append(read_header(folder))
        except UserError as error:
            warn(f"Note: {error}")  # An old session's fault must not keep a participant waiting.
    earlier = [header for header in headers if header.kind == kind]
    if not earlier:
        return None
    last = max(earlier, key=lambda header: (header.started, header.participant))
    now = design.protocol | {"rig": design.stored()["config"]["rig"]}
    if not (changes := differences(last.protocol | {"rig": last.config["rig"]}, now)):
        return None
    text = f"The protocol has changed since participant {last.participant}:\n  " + some(
        changes, most=40, separator="\n  "
    )
    if now["screens_version"] != last.screens_version:
        text += "\nThis version of trustgaze draws the screens differently. Its changelog says how."
    warn(text)
    if kind == "lab" and ask("Go on with these changes? (yes/no)", "no", unattended="yes").lower() not in (
        "y",
        "yes",
    ):
        raise UserError(
            "No session was started. Put the study's files back as they were, or ask whoever changed them."
        )
    return text
