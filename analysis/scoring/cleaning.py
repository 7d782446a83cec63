"""Decides which of a trial's samples to trust. What it rejects is rejected for gaze and pupil alike."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from analysis.messages import Window
from analysis.recording import Samples
from analysis.scoring.gaze_jumps import find_gaze_jumps
from analysis.scoring.pupil_faults import Change, find_pupil_faults, with_margins
from analysis.scoring.signal import blinks, shortfall, without
from analysis.settings import Scoring
from analysis.visual_angle import PxPerDegree

Reason = Literal["blink", "lid", "false_pupil", "gaze_jump"]


class Rejection(NamedTuple):
    """The samples from one time to another, both included. Rejections may overlap."""

    first_ms: float
    last_ms: float
    reason: Reason


@dataclass(frozen=True)
class Cleaned:
    """A trial's samples at three stages of cleaning.

    `seen` leaves out the missing samples. `unblinking` also leaves out those beside a blink, as the paper
    does. `kept` leaves out everything that is rejected. `steps` are sudden, lasting changes in area.
    """

    seen: Samples
    unblinking: Samples
    kept: Samples
    rejections: list[Rejection]
    steps: list[Change]

    def dropout(self, window: Window) -> float:
        """The share of the window's expected samples that had no eye in them, or never arrived."""
        return shortfall(self.seen.count(*window), window, self.seen.rate_hz)

    def rejected(self, window: Window) -> float:
        """The share of the window's expected samples that had an eye in them, but are not trusted."""
        count = self.seen.count(*window) - self.kept.count(*window)
        return 1 - shortfall(count, window, self.seen.rate_hz)


def clean(samples: Samples, scale: PxPerDegree, settings: Scoring) -> Cleaned:
    missing = samples.missing
    shut = blinks(samples.time_ms, missing, settings.samples)
    seen = samples[~missing] if shut else samples
    settling = [(first, last + settings.cleaning.blink_settling_ms) for first, last in shut]
    faults = find_pupil_faults(seen, settling, scale, settings.cleaning)
    found = [Rejection(*blink, "blink") for blink in settling]
    found += [
        Rejection(*with_margins(fault, settings.cleaning), "lid" if fault.size < 0 else "false_pupil")
        for fault in faults.passing
    ]
    found += [Rejection(*jump, "gaze_jump") for jump in find_gaze_jumps(seen, scale, settings.cleaning)]
    kept = without(seen, [(first, last) for first, last, _ in found])
    return Cleaned(seen, without(seen, shut), kept, found, faults.steps)
