"""What the operator is asked on the terminal before the window opens."""

import sys
from pathlib import Path

from analysis.common.documents import differences
from analysis.errors import UserError, some
from analysis.session.folder import session_folders
from analysis.session.header import Kind, read_header
from analysis.task.assignment import Assignment, Cell
from experiment.design.loading import Design
from experiment.lab.dealing import next_assignments
from experiment.lab.later_visits import require_planned, returning
from experiment.lab.people import former_holders
from experiment.rig.checks import failures
from experiment.rig.marker_port import check_port
from experiment.storage.participant_ids import next_free_ids, require_free
from experiment.terminal import ask, confirm, warn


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


def new_assignment(study: Path, kind: Kind, design: Design, condition: str | None) -> Assignment:
    """Deal the next place. A `condition` that is asked for, in a pilot or a test, takes none."""
    if condition is None:
        return next(next_assignments(study, kind, design))
    if Cell(condition) not in design.variants:
        names = ", ".join(dict.fromkeys(cell.condition for cell in design.variants)) or "none"
        raise UserError(f"--condition is {condition}, but the study's conditions are: {names}.")
    return Assignment(condition=condition)


def later_visit(
    study: Path, kind: Kind, design: Design, participant: str | None, visit: int
) -> tuple[str, Assignment]:
    """Ask who has come back. A mistyped ID would join two people's data, so the operator confirms the last visit."""
    require_planned(visit, design)
    if not (participant := participant or ask("The participant's ID from their first visit")):
        raise UserError("A later visit needs the ID from the first one. Give --participant ID.")
    last, assignment = returning(study, participant, visit, kind, design)
    header = last.header
    for sentence in former_holders(participant, study):
        warn(f"Note: {sentence}")
    if last.status == "excluded" or not last.closed:
        state = "marked excluded" if last.status == "excluded" else "unfinished"
        warn(f"Note: the last visit of {header.participant} is {state}. The new visit counts by itself.")
    when = header.started[:16].replace("T", " at ")
    if not confirm(f"{header.participant} last came on {when}. Is this that person?", unattended=True):
        raise UserError("No session was started. Look up the ID on their consent form.")
    return header.participant, assignment


def confirm_markers(design: Design) -> None:
    """A port that fails never stops a session, so the time to put it right is before one begins."""
    if fault := failures(check_port(design.config.rig.markers, send=False)):
        warn(fault)
        if not confirm("Go on without event markers?", unattended=True):
            raise UserError("No session was started. `trustgaze check` tests the port again.")


def confirm_protocol(study: Path, kind: Kind, design: Design, cell: Cell | None = None) -> str | None:
    """Say what has changed since the last session of this kind, and give the same words for the log.

    A session is compared with today's design for its own condition and side. The last one in `cell` is compared too.
    """
    headers = []
    for folder in session_folders(study):
        try:
            headers.append(read_header(folder))
        except UserError as error:
            warn(f"Note: {error}")  # An old session's fault must not keep a participant waiting.
    earlier = sorted(
        (one for one in headers if one.kind == kind), key=lambda one: (one.started, one.participant)
    )
    cell = cell or design.cell
    in_cell = [header for header in earlier if header.assignment.cell == cell]
    for last in (*earlier[-1:], *in_cell[-1:]):
        today = design.variants.get(last.assignment.cell, design.variants[cell])
        now = today.protocol | {"rig": today.stored()["config"]["rig"], "condition": today.cell.condition}
        then = last.protocol | {"rig": last.config["rig"], "condition": last.assignment.condition}
        if changes := differences(then, now):
            break
    else:
        return None
    text = f"The protocol has changed since participant {last.participant}:\n  " + some(
        changes, most=40, separator="\n  "
    )
    if now["screens_version"] != last.screens_version:
        text += "\nThis version of trustgaze draws the screens differently. Its changelog says how."
    warn(text)
    if kind == "lab" and not confirm("Go on with these changes?", unattended=True):
        raise UserError(
            "No session was started. Put the study's files back as they were, or ask whoever changed them."
        )
    return text
