"""The one place that chooses the lab's tracker."""

import contextlib

from experiment.design.config import RigSettings
from experiment.rig.eyelink.station import Station
from experiment.rig.protocols import Clock, Tracker


def open_tracker(
    rig: RigSettings, clock: Clock, *, is_test: bool = False
) -> contextlib.AbstractContextManager[Tracker]:
    """Give the tracker for the length of a `with` block. It does not connect until it is asked to."""
    return contextlib.closing(Station(rig, clock, allow_mouse=is_test))
