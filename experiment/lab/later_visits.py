"""Starts a later visit of someone who has been before, and keeps track of the debrief that they are owed."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from analysis.errors import UserError
from analysis.session.events import Marked, StepDone
from analysis.session.finding import find_sessions
from analysis.session.folder import Session, open_session
from analysis.session.header import Kind
from analysis.session.visits import DEBRIEF_ELSEWHERE, by_person, has_left, is_debriefed, planned_visits
from analysis.task.assignment import Assignment
from experiment.design.loading import Design, stored_design
from experiment.lab.people import sessions_named
from experiment.storage.journal import open_journal
from experiment.storage.participant_ids import require_free


def require_planned(visit: int, design: Design) -> None:
    if visit > (planned := design.config.protocol.visits):
        raise UserError(
            f"--visit is {visit}, but the study plans {planned} visit(s), and the debrief at the last one reveals "
            "the partners. To plan more, set protocol.visits in config.yaml before the first participant."
        )


def returning(
    study: Path, participant: str, visit: int, kind: Kind, design: Design
) -> tuple[Session, Assignment]:
    """Check that this person can make this visit. Gives their last visit, and the new one's assignment."""
    visits = [open_session(one, find_sessions(one).copies[one]) for one in sessions_named(participant, study)]
    last, name = visits[-1], visits[-1].header.participant
    if any(one.withdrawals for one in visits):
        raise UserError(f"{name} has withdrawn, or may have, so no visit was started. Check the ID.")
    if last.declined:
        raise UserError(f"{name} did not consent, so no visit was started. Check the ID.")
    require_free(study, name, visit)
    if last.header.kind != kind:
        raise UserError(
            f"{name} is a {last.header.kind} session, so a {kind} session cannot follow it. Check the ID."
        )
    if (made := last.header.assignment.visit) != visit - 1:
        raise UserError(
            f"The last visit of {name} was number {made}. Check the ID, or give --visit {made + 1}."
        )
    if is_debriefed(visits):
        raise UserError(
            f"{name} has had the debrief, and knows that the partners are not people, so no visit was started. "
            "Check the ID."
        )
    if any(map(has_left, visits)):  # The debrief may have been read, though its last page was never turned.
        raise UserError(f"A visit of {name} was ended for good, so no visit was started. Check the ID.")
    if (cell := last.header.assignment.cell) not in design.variants:
        raise UserError(
            f"{name} was dealt '{cell}', which the study no longer has. "
            "Put protocol.conditions and protocol.counterbalance_sides back as they were."
        )
    undone = {token for one in visits for mark in one.all(Marked) for token in mark.undoes}
    return last, Assignment(
        **cell._asdict(),
        visit=visit,
        first_session_id=last.header.person_id,
        undone_withdrawals=tuple(sorted(undone)),
    )


def owed_debriefs(sessions: Iterable[Session]) -> list[str]:
    """Name each participant who is owed the debrief, even if they withdrew, and say how far they came."""
    owed = []
    for visits in by_person(
        one for one in sessions if one.header.kind == "lab" and not one.header.skip_intro
    ):
        if not (played := [one for one in visits if not one.declined]):
            continue
        last = played[-1]
        if not is_debriefed(visits):
            planned, day = planned_visits(last.header.config), last.header.started[:10]
            made = f"visit {last.header.assignment.visit} of {planned} on {day}"
            state = "withdrawn" if last.status == "withdrawn" else made if last.closed else "unfinished"
            owed.append(f"{last.header.participant} ({state})")
        elif _may_be_anothers_debrief(visits):
            owed.append(f"{last.header.participant} (only at an excluded visit, so check that it was they)")
    return sorted(owed)


def _may_be_anothers_debrief(visits: Sequence[Session]) -> bool:
    """A later visit that was run under the wrong ID is marked excluded, while the first is not."""
    is_logged = any(done.step == DEBRIEF_ELSEWHERE for one in visits for done in one.all(StepDone))
    kept = [one for one in visits if one.status != "excluded"]
    return visits[0].status != "excluded" and not is_logged and not is_debriefed(kept)


def debrief_text(folder: Path) -> str:
    """The debrief in the words that this session would have shown."""
    pages = stored_design(open_session(folder).header).texts.whole_debrief
    return "\n\n".join(f"{page.title}\n{page.body}".strip() for page in pages)


def record_debrief(visits: Sequence[Path]) -> str:
    """Log that the person was debriefed outside a session. Gives their ID."""
    with open_journal(visits[-1]) as journal:
        journal.record(StepDone(step=DEBRIEF_ELSEWHERE))
        return journal.session.header.participant
