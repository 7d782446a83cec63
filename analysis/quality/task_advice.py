"""Advice that follows from what the task is doing now: stopped, silent, or waiting for the operator."""

from collections.abc import Iterator

from analysis.errors import quoted
from analysis.quality.advice import Advice
from analysis.quality.trial_advice import trial_advice
from analysis.session import events as log
from analysis.session.folder import Session
from analysis.session.presence import CLOSING, SET_UP, Presence, Waiting

_MINUTES_FOR_A_PAGE = 5  # A page of text takes longer than any part of a trial.
# What to try first at each of the operator's menus.
_AT_MENU = {
    "paused": "Press N to carry on. If they have left the chin rest, press C.",
    "drift_failed": "Ask them to look at the cross without blinking, then press R. If it fails again, press C.",
    "lesson_failed": "Press R once you have explained it.",
    "screen_doubtful": "Press Q. Put right what 'trustgaze check' names, and then resume the session.",
    "tracker_stopped": "Check the Host PC, then press R.",
    "link_lost": "Check the cable and the Host PC, then press R.",
    "cannot_save": "Press R once there is space. Do not quit.",
}
_STEPS = {
    "camera": (
        "The participant is waiting for you to set up the camera.",
        "Seat them at the chin rest, then press Space.",
    ),
    SET_UP: (
        "The tracker's set-up is open.",
        "Enter shows the camera, C calibrates and V validates. When the Host PC calls the validation GOOD, press O.",
    ),
    "break": (
        "The participant is on a break.",
        "If they leave the chin rest, press C to recalibrate. Otherwise they press Space.",
    ),
    "goodbye": ("The participant has finished.", "Press Space to close the session."),
    CLOSING: ("The task is closing.", "Leave the terminal open and the Host PC on until it has finished."),
}


def task_advice(session: Session, task: Presence | None, silent_minutes: int = 0) -> Iterator[Advice]:
    """`task` is None if nothing is running the session. `silent_minutes` is how long it has shown no sign of life."""
    if task is None:
        if not session.closed:
            yield _stopped(session)
        return
    waiting = task.waiting
    if waiting and waiting.keys:
        yield _menu(waiting)
    elif waiting and waiting.screen in _STEPS:
        yield Advice(waiting.screen, "step", *_STEPS[waiting.screen])
    elif silent_minutes >= (_MINUTES_FOR_A_PAGE if waiting else 1):
        yield Advice(
            "silent",
            "warning",
            f"Nothing has happened for {silent_minutes} min.",
            "If the screen is waiting for the participant, ask whether they need help. If the task has frozen, "
            "close its terminal, and run this in a new one:",
            _resume(session),
        )
    if session.finished or session.last(log.Ended) or (waiting and waiting.screen in (SET_UP, CLOSING)):
        return
    yield from _faults_of_this_part(session)
    yield from trial_advice(session)


def _stopped(session: Session) -> Advice:
    cause = ""
    for event in session.events:
        if isinstance(event, log.Trouble):
            cause = event.text.strip().rpartition("\n")[2]
        elif not isinstance(event, log.Noted | log.Marked | log.Renamed | log.EdfFetched):
            cause = ""
    if session.status == "withdrawn" or session.header.kind == "simulated":
        return Advice("stopped", "note", "The task has stopped.", "This session cannot be resumed.")
    action = f"{cause} Every finished trial is saved. To go on, run this, and wait for the task's window:"
    return Advice("stopped", "urgent", "The task has stopped.", action.strip(), _resume(session))


def _resume(session: Session) -> str:
    return f"trustgaze resume {quoted(session.folder.resolve())}"


def _menu(menu: Waiting) -> Advice:
    action = f"{menu.text} {_AT_MENU.get(menu.screen, '')}".strip()
    return Advice(
        menu.screen, "urgent", f"A menu is waiting for you: {menu.title}", action, keys=menu.keys or {}
    )


def _faults_of_this_part(session: Session) -> Iterator[Advice]:
    """Faults that the task logs when they begin, and again when they end."""
    standing: dict[str, Advice | None] = {}
    for event in session.events:
        match event:
            case log.PartStarted():
                standing.pop("focus", None)
            case log.FocusChanged():
                action = (
                    "It takes it back before the next trial. If this stays, click once on the task's window."
                )
                advice = Advice("focus", "warning", "The task's window has lost the focus.", action)
                standing["focus"] = None if event.has_focus else advice
            case log.MarkerPortChanged(fault=fault) if fault:
                action = "Check the trigger box's cable. The port is tried again before each trial."
                matter = f"Event markers are not reaching the EEG ({fault})."
                standing["markers"] = Advice("markers", "urgent", matter, action)
            case log.MarkerPortChanged() | log.MarkerSent(delay_ms=float()):
                standing["markers"] = None
    yield from filter(None, standing.values())
