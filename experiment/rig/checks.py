"""Checks of the rig, each with a verdict, what was found, and the remedy."""

import math
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from analysis.errors import UserError
from experiment.design.config import Config, ScreenSettings
from stimuli.layout import DESIGN_HEIGHT_PX, DESIGN_WIDTH_PX, Layout

_PAPER_BAR_DEG = (22.48, 5.97)  # 925 x 231 px of 1280 x 1024, on a screen of 44 x 37 cm at 80 cm.
_MAX_JITTER_MS = 1.0
_MAX_DROPPED_SHARE = 0.01


class Check(NamedTuple):
    """The result of one check. `passed` is None where the equipment would not say, which is not a failure."""

    name: str
    passed: bool | None
    found: str
    remedy: str

    def __str__(self) -> str:
        verdict = {True: "PASS", False: "FAIL", None: "NOTE"}[self.passed]
        line = f"{verdict}  {self.name}: {self.found}"
        return line if self.passed or not self.remedy else f"{line}\n      {self.remedy}"


def check_that(name: str, step: Callable[[], object]) -> Check:
    """A check that passes unless `step` raises a UserError."""
    try:
        step()
    except UserError as error:
        return Check(name, False, str(error), "")
    return Check(name, True, "it is in order", "")


def failures(checks: Iterable[Check]) -> str:
    return "\n".join(
        f"{check.name}: {check.found.removesuffix('.')}. {check.remedy}".strip()
        for check in checks
        if check.passed is False
    )


def check_disk(study: Path, config: Config) -> Check:
    """Check that the study's disk can be written and has room.

    If the study is new, the nearest folder above it is tried.
    """
    folder = next(path for path in (study.resolve(), *study.resolve().parents) if path.exists())
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(b"trustgaze")
    except OSError as error:
        return Check(
            "Disk", False, f"{study} cannot be written ({error.strerror})", "Give another folder with --out."
        )
    free_mb, needed_mb = shutil.disk_usage(folder).free / 1e6, config.lab.min_free_disk_mb
    found = f"{free_mb:,.0f} MB free for {study}, and {needed_mb:,.0f} MB wanted"
    return Check("Disk", free_mb >= needed_mb, found, "Free some space, or give another disk with --out.")


def check_window(layout: Layout, framebuffer_px: tuple[int, int], screen: ScreenSettings) -> Check:
    """Check that the window has exactly the configured size, because that is the size which the tracker is given."""
    window_px = (layout.width_px, layout.height_px)
    found = "the window is {} x {} px".format(*window_px)
    if framebuffer_px != window_px:
        found += ", but is drawn at {} x {}: the display is scaled".format(*framebuffer_px)
        return Check("Window", False, found, "Use a monitor, or a display mode, that is not Retina or HiDPI.")
    if layout.scale < 1:
        remedy = f"Set the display's scaling to 100%, and its size to {DESIGN_WIDTH_PX} x {DESIGN_HEIGHT_PX} or more."
        return Check("Window", False, f"{found}: the display is scaled, or too small", remedy)
    return Check(
        "Window",
        window_px == (screen.width_px, screen.height_px),
        f"{found}, and the config and the tracker have {screen.width_px} x {screen.height_px}",
        "Set the display's scaling to 100%. If it is, put this monitor's size, in pixels and in cm, under "
        "rig.screen in the study's config.yaml (`trustgaze init` makes one).",
    )


def check_bar(config: Config) -> Check:
    """Compare the bar's visual angle with the paper's. A lab may choose another, so this never fails."""
    screen, layout = config.rig.screen, config.protocol.layout
    width, height = screen.degrees(*config.bar_px, window_px=(screen.width_px, screen.height_px))
    wider, taller = width / _PAPER_BAR_DEG[0] - 1, height / _PAPER_BAR_DEG[1] - 1
    is_settled = max(abs(wider), abs(taller)) < 0.05 or (layout.bar_width_deg and layout.bar_height_deg)
    return Check(
        "Bar",
        True if is_settled else None,
        f"{width:.1f} x {height:.1f} degrees, which differs from the paper's rig by {wider:+z.0%} in width "
        f"and {taller:+z.0%} in height",
        "To match it, set bar_width_deg: {} and bar_height_deg: {} in the config.".format(*_PAPER_BAR_DEG),
    )


def check_refresh(intervals_s: Sequence[float], *, vsync: bool, screen: ScreenSettings) -> list[Check]:
    if not vsync:
        remedy = "Install the graphics card's driver, and switch vertical sync on."
        return [
            Check(name, False, "flips do not wait for the monitor", remedy)
            for name in ("Refresh rate", "Frame jitter")
        ]
    frame_s = statistics.median(intervals_s)
    on_time = [interval for interval in intervals_s if interval < 1.5 * frame_s]
    jitter_ms, dropped = 1000 * statistics.pstdev(on_time), len(intervals_s) - len(on_time)
    return [
        Check(
            "Refresh rate",
            math.isclose(1 / frame_s, screen.refresh_hz, rel_tol=0.02),
            f"{1 / frame_s:.1f} Hz, and the config has {screen.refresh_hz:g}",
            "Change the display's rate, or rig.screen.refresh_hz.",
        ),
        Check(
            "Frame jitter",
            jitter_ms <= _MAX_JITTER_MS and dropped <= _MAX_DROPPED_SHARE * len(intervals_s),
            f"SD {jitter_ms:.2f} ms, and {dropped} of {len(intervals_s)} frames dropped",
            "Close other programs, plug in the power, and do not mirror the displays.",
        ),
    ]
