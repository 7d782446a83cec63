"""Starts or resumes a session in a real window."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from analysis.common.documents import differences
from analysis.common.output import require_outside_sessions
from analysis.errors import UserError, quoted, some
from analysis.session import events as log
from analysis.session.folder import Session, open_session, require_sessions
from analysis.session.header import Kind
from analysis.settings import read_changes
from experiment.design.loading import Design, config_files, load_design, require_font, stored_design
from experiment.interruptions import Interruption
from experiment.lab import intake
from experiment.lab.closing import close_session, run_to_an_end
from experiment.lab.commentary import comment_on
from experiment.rig.checks import Check, check_disk, check_refresh, check_window, failures
from experiment.rig.clock import RealClock
from experiment.rig.marker_port import MarkerPort
from experiment.rig.mouse import MouseGaze
from experiment.rig.opening import open_window, require_display
from experiment.rig.protocols import CalibrationScreens, GazeSource, NoGaze, Rig, Tracker, no_screens
from experiment.rig.signals import deferring_interrupts
from experiment.rig.trackers import open_tracker
from experiment.rig.windows import clicks_ignored_by_console
from experiment.storage.journal import Journal, create_session, open_journal
from experiment.storage.participant_ids import require_free
from experiment.task.bonus import require_current_rule
from experiment.task.legibility import require_legible
from experiment.task.session import SessionRunner
from experiment.task.start_records import new_header
from experiment.terminal import ask, never_waiting, report, warn
from stimuli.screens import SCREENS_VERSION

_TRACKED_KINDS = ("lab", "test")


def start(
    study: Path,
    design: Design,
    kind: Kind,
    *,
    participant: str | None,
    trials: int | None = None,
    seed: int | None = None,
    skip_intro: bool = False,
    windowed: bool = False,
    visit: int = 1,
    condition: str | None = None,
) -> None:
    require_outside_sessions(study)
    report(filter(None, [design.notice]))
    for variant in design.variants.values():
        require_current_rule(variant.config.protocol)
        require_legible(variant)
    if visit > 1:
        if condition is not None:
            raise UserError("A later visit is in the first one's condition. Leave out --condition.")
        participant, assignment = intake.later_visit(study, kind, design, participant, visit)
    else:
        assignment = intake.new_assignment(study, kind, design, condition)
    whole_design, design = design, design.variants[assignment.cell]
    game = design.config.protocol.game
    if trials and trials > (most := game.rounds * len(game.partners)):
        raise UserError(f"--trials is {trials}, but the schedule has {most}. Give a number from 1 to {most}.")
    if participant is not None:
        require_free(study, participant, visit)
    with _tracker(design, kind) as tracker, contextlib.ExitStack() as stack:
        _check_before_the_window(study, design, tracker)
        intake.confirm_markers(design)
        changes = intake.confirm_protocol(study, kind, whole_design, assignment.cell)
        participant = participant or intake.participant_id(study, kind, design, may_ask=not skip_intro)
        notes = "" if skip_intro else ask("Notes (no names; Enter for none)")
        header = new_header(
            design, participant, kind, seed=seed, trials=trials, skip_intro=skip_intro, assignment=assignment
        )

        def begin() -> Journal:
            journal = stack.enter_context(open_journal(create_session(study, header)))
            if changes:
                journal.add(log.Trouble(text=changes))
            if notes:
                journal.add(log.Noted(text=notes))
            return journal

        _play(design, tracker, begin, tracks=tracker is not None, windowed=windowed)


def resume(
    path: Path,
    *,
    config: Path | None,
    tracker_address: str | None,
    skip_intro: bool,
    windowed: bool,
    choices_only: bool,
) -> None:
    with open_journal(_unfinished(path)) as journal:
        session = journal.session
        _require_resumable(session)
        design = design_to_resume(session, config, tracker_address)
        require_font(design.config.protocol.layout.font_file)
        is_lab = session.header.kind in _TRACKED_KINDS
        last_part = session.last(log.PartStarted)
        has_trials = not session.finished and not session.last(log.Ended)
        gave_up = choices_only or (last_part is not None and last_part.gaze_source == "none")
        tracks = is_lab and has_trials and not gave_up
        with _tracker(design, session.header.kind, connect=tracks) as tracker:
            if has_trials and session.header.screens_version != SCREENS_VERSION:
                warn(
                    "Note: trustgaze was upgraded since this session began, and draws the screens differently. "
                    "The session will count as a protocol of its own."
                )
            _check_before_the_window(session.folder, design, tracker if tracks else None)
            _play(
                design,
                tracker,
                lambda: journal,
                tracks=tracks,
                windowed=windowed and not is_lab,
                skip_intro=skip_intro,
            )


def design_to_resume(session: Session, config: Path | None, tracker_address: str | None) -> Design:
    """Give the session's own protocol, together with the equipment that the study's config describes now."""
    study, last_part = session.folder.resolve().parent, session.last(log.PartStarted)
    layers = [{"rig": last_part.rig}] if last_part else []
    if files := config_files(study, config):
        try:
            now = load_design(study, config)
        except UserError as error:
            warn(f"Note: the study's files are passed over, as the session has its own copy. {error}")
        else:
            layers.append(read_changes(*files).keys)
            now = now.variants.get(session.header.assignment.cell, now)
            if changes := differences(stored_design(session.header).protocol, now.protocol):
                warn(f"Note: the session keeps the protocol it began with. Not applied: {some(changes)}")
    if tracker_address is not None:
        layers.append({"rig": {"tracker": {"address": tracker_address}}})
    return stored_design(session.header, *layers)


def _play(
    design: Design,
    tracker: Tracker | None,
    begin: Callable[[], Journal],
    *,
    tracks: bool,
    windowed: bool,
    skip_intro: bool = False,
) -> None:
    """Open the window and play.

    `begin` makes the session's folder, and is called only once the window has passed its checks.
    """
    config, clock = design.config, RealClock()
    with clicks_ignored_by_console(), never_waiting(), deferring_interrupts():
        with (
            open_window(config, clock, windowed=windowed) as (display, keyboard),
            contextlib.closing(MarkerPort(config.rig.markers)) as markers,
        ):
            gaze: GazeSource = NoGaze()
            reconnect, screen_fault = None, ""
            if tracker and tracks:
                _require([check_window(display.layout, display.framebuffer_px, config.rig.screen)])
                gaze = tracker.gaze(display.calibration_screens)
                reconnect = functools.partial(reconnect_to, tracker, display.calibration_screens)
            journal = begin()
            if journal.session.header.kind == "lab":
                rate, _ = check_refresh([display.frame_s], vsync=display.vsync, screen=config.rig.screen)
                screen_fault = failures([rate])
            if not tracker:
                display.show_pointer()
                gaze = MouseGaze(clock, display.pointer, config.rig.mouse, journal.session.header.seed)
            journal.listener = functools.partial(comment_on, money=config.protocol.money)
            rig = Rig(clock, display, keyboard, gaze, display.focus, markers, display.typing)
            runner = SessionRunner(
                rig, journal, design, skip_intro=skip_intro, reconnect=reconnect, screen_fault=screen_fault
            )
            problems = run_to_an_end(runner, journal)
        notices, more_problems = close_session(journal, tracker)
    report(notices, problems + more_problems)


def reconnect_to(tracker: Tracker, calibration_screens: CalibrationScreens = no_screens) -> GazeSource:
    tracker.close_file()
    tracker.close()
    return tracker.gaze(calibration_screens)


@contextlib.contextmanager
def _tracker(design: Design, kind: Kind, *, connect: bool = True) -> Iterator[Tracker | None]:
    if kind not in _TRACKED_KINDS:
        yield None
        return
    with open_tracker(design.config.rig, RealClock(), is_test=kind == "test") as tracker:
        try:
            if connect:
                tracker.connect()
            yield tracker
        except Interruption as error:
            raise UserError(str(error)) from None


def _check_before_the_window(folder: Path, design: Design, tracker: Tracker | None) -> None:
    _require([check_disk(folder, design.config), *(tracker.checks() if tracker else ())])
    require_display()


def _require(checks: list[Check]) -> None:
    if failed := failures(checks):
        raise UserError(f"The session cannot start.\n{failed}")
    for check in checks:
        if check.passed is None:
            warn(f"Note: {check.name}: {check.found}. {check.remedy}")


def _unfinished(path: Path) -> Path:
    folders = require_sessions(path)
    if folders == [path]:
        return path
    unfinished = []
    for folder in folders:
        try:
            session = open_session(folder)
        except UserError as error:
            warn(f"Note: {error}")
            continue
        if not session.closed and session.status != "withdrawn" and session.header.kind != "simulated":
            unfinished.append(folder)
    if not unfinished:
        raise UserError(f"{path} has no unfinished session. `trustgaze status` lists its sessions.")
    if len(unfinished) > 1:
        commands = "".join(f"\n  trustgaze resume {quoted(folder)}" for folder in unfinished)
        raise UserError(f"{path} has several unfinished sessions. Choose one:{commands}")
    return unfinished[0]


def _require_resumable(session: Session) -> None:
    if session.closed:
        how = "is complete" if session.finished else "was ended on purpose"
        raise UserError(f"{session.folder} {how}, so it cannot be resumed. Start a new session instead.")
    if session.status == "withdrawn":
        raise UserError(f"{session.folder} is marked as withdrawn, so it cannot be resumed.")
    if session.header.kind == "simulated":
        raise UserError(
            f"{session.folder} is simulated, so it cannot be resumed. Delete it and simulate again."
        )
