"""Every check of the rig, the slow ones included."""

from collections.abc import Iterator
from pathlib import Path

from analysis.errors import UserError
from experiment.design.config import Config
from experiment.rig.checks import (
    Check,
    check_bar,
    check_disk,
    check_refresh,
    check_that,
    check_window,
    failures,
)
from experiment.rig.clock import RealClock
from experiment.rig.marker_port import check_port
from experiment.rig.opening import open_window
from experiment.rig.trackers import open_tracker
from experiment.task.bonus import require_current_rule
from experiment.task.start_records import screen_geometry

_FRAMES = 240


def check_rig(study: Path, config: Config) -> Iterator[Check]:
    clock = RealClock()
    if not (rule := check_that("Bonus rule", lambda: require_current_rule(config.protocol))).passed:
        yield rule
    yield check_disk(study, config)
    try:
        with open_window(config, clock) as (display, _):
            size = screen_geometry(display, config)
            degrees = (
                f"{size.px_per_degree:g} px to the degree, which makes the drift limit "
                f"{config.protocol.drift.max_error_px / size.px_per_degree:.2f} degrees"
            )
            window = check_window(display.layout, display.framebuffer_px, config.rig.screen)
            intervals = display.frame_intervals(_FRAMES if display.vsync else 0)
    except UserError as error:
        yield Check("Window and keyboard", False, str(error), "")
    else:
        yield Check("Keyboard", True, "the ptb backend, with exact time stamps", "")
        yield window._replace(found=f"{window.found} ({degrees})")
        yield from check_refresh(intervals, vsync=display.vsync, screen=config.rig.screen)
    yield check_bar(config)
    yield from check_port(config.rig.markers)
    with open_tracker(config.rig, clock) as tracker:
        yield from (libraries := tracker.library_checks())
        yield from () if failures(libraries) else tracker.checks()
