"""What happened in a session, in the sentences that the terminal and the quality page both show."""

from analysis.common.money import Money
from analysis.session import events as log

_CALIBRATION_RESULTS = {
    "good": "The calibration is good.",
    "poor": "The calibration is poor.",
    "failed": "The calibration failed.",
    "aborted": "The calibration was broken off.",
    "skipped": "The set-up was left without a calibration.",
    "not validated": "The tracker was calibrated, but not validated.",
    "not understood": "The validation's result could not be read. Look at it on the Host PC.",
}


def remark_on(event: log.Event, money: Money) -> str:
    """A sentence for an event that the operator should know of, and an empty text for any other."""
    match event:
        case log.Calibrated():
            return calibration_sentence(event)
        case log.OperatorChose():
            cause, choice = (name.replace("_", " ") for name in (event.cause, event.choice))
            return f"At the menu for {cause!r}, the operator chose {choice!r}. {event.details}"
        case log.FocusChanged(has_focus=False):
            where = f" in trial {event.trial}" if event.trial else ""
            return (
                f"The task's window lost the focus{where}, which can delay its pictures. It takes the focus "
                "back before the next trial. Do not click on other windows during a session."
            )
        case log.FocusChanged():
            return "The task's window has the focus again."
        case log.MarkerPortChanged(fault=""):
            return "Event markers are being sent again."
        case log.MarkerPortChanged():
            return (
                f"Event markers are not reaching the EEG ({event.fault}). The session goes on. Check the trigger "
                "box's cable: the port is tried again before each trial."
            )
        case log.GazeLessonTried():
            return f"Gaze lesson {'passed' if event.passed else 'failed'}. {lesson_sentence(event, money)}"
        case log.Renamed():
            return f"The ID was changed from {event.previous} to {event.participant}: {event.reason}"
        case log.EdfFetched():
            return f"{event.file} is fetched and checked ({event.size:,} bytes)."
    return ""


def history_line(event: log.Event, money: Money) -> str:
    """Like `remark_on`, with the events that only the page lists."""
    match event:
        case log.PartStarted():
            return f"Part {event.part} began, with gaze source {event.gaze_source}."
        case log.DriftAttempt(failure=str(failure)):
            return f"A drift check in {f'trial {event.trial}' if event.trial else 'the practice'} failed: {failure}."
        case log.Noted():
            return f"Note: {event.text}"
        case log.Marked():
            return f"Marked {event.status}: {event.reason}"
        case log.Trouble():
            return event.text.strip().splitlines()[-1]
    return remark_on(event, money)


def calibration_sentence(outcome: log.Calibrated) -> str:
    verdict = _CALIBRATION_RESULTS.get(outcome.result, f"The calibration's result is: {outcome.result}.")
    if outcome.mean_error_deg is not None:
        return (
            f"{verdict} Its error is {outcome.mean_error_deg:.2f} degrees on average, "
            f"and {outcome.max_error_deg:.2f} at most."
        )
    return f"{verdict} The tracker says '{outcome.message}'." if outcome.message else verdict


def lesson_sentence(lesson: log.GazeLessonTried, money: Money) -> str:
    written = Money(currency=lesson.currency).exact
    answers = (
        f"{written(asked)}, gaze was " + ("not on the bar" if looked is None else f"at {written(looked)}")
        for asked, looked in zip(lesson.asked_dollars, lesson.looked_dollars, strict=True)
    )
    return "For " + "; for ".join(answers) + "."
