"""Advice that follows from the latest trials, practice included. A new calibration starts the count again."""

import math
from collections.abc import Callable, Iterator, Sequence

from analysis.common.column import Row
from analysis.quality.advice import Advice
from analysis.session import events as log
from analysis.session.folder import Session

# A fault is a habit if it was in _OFTEN of the last _RECENT trials. _RUN trials without it end the warning.
_OFTEN, _RECENT, _RUN = 3, 8, 3
_POOR_DROPOUT = 0.25
_POOR_SHARE_ON_BAR = 0.6
_HASTY_S = 0.6
_NEAR_LIMIT = 0.6
_DROPPED_FRAMES_IN_A_RUN = 10
_RECALIBRATE = "press P, then C to recalibrate"
_NO_NEW_CALIBRATION = ("skipped", "aborted")  # After these, the tracker goes on with the one that it had.


def _has_blinks(row: Row) -> bool:
    if row["gaze_source"] == "none":
        return False
    dropout = max(row["gaze_dropout"] or 0, row["pupil_dropout"] or 0)
    return dropout > _POOR_DROPOUT or row["pupil_exclusion"] in ("dropout", "no_baseline", "unreliable")


def _is_hasty(row: Row) -> bool:
    """A key press can come before the eye has even reached the bar."""
    is_quick = (row["prediction_rt_s"] or math.inf) < _HASTY_S
    return row["gaze_exclusion"] == "too_few_bins" or (row["gaze_exclusion"] == "off_bar" and is_quick)


def _is_off_bar(row: Row) -> bool:
    if _is_hasty(row):
        return False
    return row["gaze_exclusion"] == "off_bar" or (row.get("gaze_on_bar") or 1) < _POOR_SHARE_ON_BAR


def _is_poor(row: Row) -> bool:
    reasons = {row["gaze_exclusion"], row["pupil_exclusion"]}
    return _has_blinks(row) or bool(reasons - {None, "missed", "not_tracked", "interrupted"})


# Each habit has its test, the words for the fault, and what to do.
_HABITS: dict[str, tuple[Callable[[Row], bool], str, str]] = {
    "blinking": (
        _has_blinks,
        "Blinking hid the eye for too long",
        "Press P. Ask them to blink while they wait for a partner, and not during the bar or the outcome. "
        "Then press N. If they were not blinking, the camera is losing the eye: press C instead.",
    ),
    "off_bar": (
        _is_off_bar,
        "Gaze was off the bar for much of the prediction",
        "Press P. Remind them to rest the dot on the bar, at their prediction. Then press N. "
        "If they were looking at the bar, press C instead, to recalibrate.",
    ),
    "hasty": (
        _is_hasty,
        "The prediction was too quick to be scored",
        "Press P. Ask them to look at their prediction before they press Space. Then press N.",
    ),
    "looked_away": (
        lambda row: row["pupil_exclusion"] == "looked_away",
        "Gaze left the outcome",
        "Press P. Remind them to keep looking at the outcome until it goes. Then press N.",
    ),
    "missed": (
        lambda row: bool(row["missed"]),
        "No choice was made in time",
        "Press P, and ask whether they need a rest. Then press N.",
    ),
    "drift_repeated": (
        lambda row: (row["drift_attempts"] or 0) > 1,
        "The drift check had to be repeated",
        f"Remind them to look at the cross until it goes. If they do, {_RECALIBRATE}.",
    ),
}


def trial_advice(session: Session) -> list[Advice]:
    """Advice for a session that still has trials to play."""
    recent = _since_calibration(session)[-_RECENT:]
    habits = [
        Advice(rule, "warning", f"{fault} in {count} of the last {len(recent)} trials.", action)
        for rule, (test, fault, action) in _HABITS.items()
        if (count := _habit(recent, test))
    ]
    if not habits and (count := _habit(recent, _is_poor)):
        matter = f"The data were poor in {count} of the last {len(recent)} trials."
        habits = [Advice("poor", "warning", matter, f"Check the head's position, and {_RECALIBRATE}.")]
    equipment = [*_equipment(recent[-_RUN:]), *_calibration(session)]
    return [*habits, *_drift(session, recent), *equipment, *_losses(session)]


def equipment_advice(session: Session) -> Iterator[Advice]:
    """Advice for the next session, from the whole of one that has no trials left to play."""
    rows = [event.row for event in session.all(log.Scored)]
    dropped, lost = (sum(row[name] or 0 for row in rows) for name in ("dropped_frames", "lost_samples"))
    if dropped >= _DROPPED_FRAMES_IN_A_RUN * max(len(rows) / _RUN, 1):
        matter = f"The screen dropped {dropped:,} frames in this session."
        action = "Before the next session, close other programs on this computer, and run:"
        yield Advice("session_dropped_frames", "warning", matter, action, "trustgaze check")
    if lost:
        matter = f"The link to the tracker lost {lost:,} of its samples in this session."
        action = "Tell the study's owner. Before the next session, check the network cable, and run:"
        yield Advice("session_lost_samples", "warning", matter, action, "trustgaze check")


def _since_calibration(session: Session) -> list[Row]:
    rows: list[Row] = []
    for event in session.events:
        if isinstance(event, log.PartStarted) or (
            isinstance(event, log.Calibrated) and event.result not in _NO_NEW_CALIBRATION
        ):
            rows = []
        elif isinstance(event, log.Scored | log.PracticeScored):
            rows.append(event.row)
    return rows


def _habit(recent: Sequence[Row], test: Callable[[Row], bool]) -> int:
    """How many of the trials had the fault, or 0 if it is no habit."""
    flags = [test(row) for row in recent]
    return sum(flags) if sum(flags) >= _OFTEN and any(flags[-_RUN:]) else 0


def _drift(session: Session, recent: Sequence[Row]) -> Iterator[Advice]:
    action = f"Check the head's position, and {_RECALIBRATE}."
    limit = session.header.config["protocol"]["drift"]["max_offset_px"]
    offsets = [math.hypot(row["drift_dx_px"] or 0, row["drift_dy_px"] or 0) for row in recent[-_RUN:]]
    if len(offsets) == _RUN and min(offsets) > _NEAR_LIMIT * limit:
        yield Advice("drift_near_limit", "warning", "The drift is near its limit.", action)
    is_overruled = False
    for event in session.events:
        if isinstance(event, log.OperatorChose) and event.choice == "go_on":
            is_overruled = True
        elif isinstance(event, log.Calibrated | log.PartStarted) or (
            isinstance(event, log.DriftAttempt) and not event.failure
        ):
            is_overruled = False
    if is_overruled:
        matter = "The last drift check failed, so that trial's gaze cannot be used."
        yield Advice("drift_overruled", "warning", matter, action)


def _equipment(run: Sequence[Row]) -> Iterator[Advice]:
    trials = "the last trial" if len(run) == 1 else f"the last {len(run)} trials"
    if lost := sum(row["lost_samples"] or 0 for row in run):
        yield Advice(
            "lost_samples",
            "warning",
            f"The link to the tracker lost {lost:,} of its samples in {trials}.",
            "Press P. Check the network cable, and close other programs. Then press N.",
        )
    if (dropped := sum(row["dropped_frames"] or 0 for row in run)) >= _DROPPED_FRAMES_IN_A_RUN:
        yield Advice(
            "dropped_frames",
            "warning",
            f"The screen dropped {dropped:,} frames in {trials}.",
            "Press P. Close other programs on this computer, but not this page. Then press N.",
        )


def _calibration(session: Session) -> Iterator[Advice]:
    part, tries = session.last(log.PartStarted), [event.result for event in session.all(log.Calibrated)]
    in_use = next((result for result in reversed(tries) if result not in _NO_NEW_CALIBRATION), None)
    if part and part.gaze_source == "none":
        yield Advice("choices_only", "note", "Tracking was given up, so only the choices are being recorded.")
    elif tries and in_use in (None, "poor", "failed"):
        matter = "The session is going on without a good calibration."
        yield Advice("poor_calibration", "warning", matter, f"As soon as you can, {_RECALIBRATE}.")
    elif in_use in ("not validated", "not understood"):
        matter = "The calibration has no validation that could be read, so its accuracy is not known here."
        yield Advice("unknown_accuracy", "note", matter)


def _losses(session: Session) -> Iterator[Advice]:
    """Warn while the share of lost trials nears the one at which the participant is excluded."""
    rows = [event.row for event in session.all(log.Scored)]
    limit = session.header.config["scoring"]["participants"]["max_excluded_share"]
    for signal, words in (("gaze", "gaze"), ("pupil", "pupil response")):
        reasons = [row[f"{signal}_exclusion"] for row in rows]
        lost = sum(map(bool, reasons))
        if len(rows) >= _RECENT and lost > _NEAR_LIMIT * limit * len(rows):
            matter = (
                f"{lost} of {len(rows)} trials so far have lost their {words}. "
                f"A participant who loses more than {limit:.0%} is excluded."
            )
            if set(reasons[-_RUN:]) - {None, "not_tracked"}:
                action = f"Follow any other advice here. If there is none, {_RECALIBRATE}."
                yield Advice(f"losing_{signal}", "warning", matter, action)
            else:
                yield Advice(f"lost_{signal}", "note", matter)
