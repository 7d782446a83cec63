"""Every check of the rig, the slow ones included."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from analysis.errors import UserError
from analysis.eyelink.edf import require_edf_library
from experiment.design.config import Config
from experiment.rig.checks import Check, check_disk, check_refresh, check_window
from experiment.rig.clock import RealClock
from experiment.rig.eyelink.driver import load_pylink
from experiment.rig.eyelink.station import Station
from experiment.rig.opening import open_window
from experiment.task.bonus import require_current_rule
from experiment.task.start_records import screen_geometry

_FRAMES = 240


def check_rig(study: Path, config: Config) -> Iterator[Check]:
    clock = RealClock()
    if not (rule := _passes("Bonus rule", lambda: require_current_rule(config.protocol))).passed:
        yield rule
    yield check_disk(study, config)
    try:
        with open_window(config, clock) as (display, _):
            size = screen_geometry(display, config)
            degrees = (
                f"{size.px_per_degree:g} px to the degree; the bar is {size.bar_width_deg:g} x {size.bar_height_deg:g} "
                f"degrees, and the drift limit {config.protocol.drift.max_error_px / size.px_per_degree:.2f}"
            )
            window = check_window(display.layout, display.framebuffer_px, config.rig.screen)
            intervals = display.frame_intervals(_FRAMES if display.vsync else 0)
    except UserError as error:
        yield Check("Window and keyboard", False, str(error), "")
    else:
        yield Check("Keyboard", True, "the ptb backend, with exact time stamps", "")
        yield window._replace(found=f"{window.found} ({degrees})")
        yield from check_refresh(intervals, vsync=display.vsync, screen=config.rig.screen)
    yield _passes("SR Research's EDF library", require_edf_library)
    yield (pylink := _passes("SR Research's pylink", load_pylink))
    if pylink.passed:
        with contextlib.closing(Station(config.rig, clock)) as station:
            yield from station.checks()


def _passes(name: str, step: Callable[[], object]) -> Check:
    try:
        step()
    except UserError as error:
        return Check(name, False, str(error), "")
    return Check(name, True, "it is in order", "")
