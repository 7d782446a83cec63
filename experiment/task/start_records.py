"""What is written down when a session, or a new part of one, begins."""

import contextlib
import functools
import platform
import secrets
import uuid
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from analysis.session.events import PartStarted, ScreenGeometry
from analysis.session.header import FORMAT_VERSION, Header, Kind
from analysis.task.assignment import Assignment
from analysis.task.schedule import make_schedule
from experiment.design.config import BESIDE_BAR_PX, Config
from experiment.design.loading import Design
from experiment.rig.protocols import Display, Rig
from experiment.storage.journal import timestamp
from stimuli.layout import Layout
from stimuli.screens import SCREENS_VERSION


def new_header(
    design: Design,
    participant: str,
    kind: Kind,
    *,
    seed: int | None = None,
    trials: int | None = None,
    skip_intro: bool = False,
    assignment: Assignment | None = None,
    simulated_truth: dict[str, Any] | None = None,
) -> Header:
    seed = secrets.randbits(32) if seed is None else seed
    protocol = design.config.protocol
    pairing_s = (protocol.timing.pairing_min_s, protocol.timing.pairing_max_s)
    return Header(
        format_version=FORMAT_VERSION,
        session_id=uuid.uuid4().hex,
        participant=participant,
        kind=kind,
        started=timestamp(),
        seed=seed,
        skip_intro=skip_intro,
        schedule=make_schedule(protocol.game, seed=seed, pairing_s=pairing_s)[:trials],
        simulated_truth=simulated_truth,
        assignment=assignment or Assignment(**design.cell._asdict()),
        **design.stored(),
    )


def part_started(part: int, rig: Rig, config: Config) -> PartStarted:
    return PartStarted(
        part=part,
        gaze_source=rig.gaze.name,
        rate_hz=rig.gaze.rate_hz,
        screen=screen_geometry(rig.display, config),
        rig=config.rig.model_dump(mode="json"),
        versions=_versions(),
        edf_name=rig.gaze.edf_name,
        screens_version=SCREENS_VERSION,
    )


def bar_size(config: Config, layout: Layout) -> tuple[float, float]:
    """The bar's size in the design's pixels. In a pilot on a smaller screen than the lab's, it is cut to fit."""
    width, height = config.bar_px
    return min(width, layout.width_px / layout.scale - BESIDE_BAR_PX), height


def screen_geometry(display: Display, config: Config) -> ScreenGeometry:
    layout = display.layout
    degrees = functools.partial(config.rig.screen.degrees, window_px=(layout.width_px, layout.height_px))
    bar_width, bar_height = degrees(*(side * layout.scale for side in bar_size(config, layout)))
    return ScreenGeometry(
        width_px=layout.width_px,
        height_px=layout.height_px,
        scale=layout.scale,
        refresh_hz=round(1 / display.frame_s, 2),
        vsync=display.vsync,
        px_per_degree=round(1 / degrees(1, 1)[0], 2),
        bar_width_deg=round(bar_width, 2),
        bar_height_deg=round(bar_height, 2),
    )


@functools.cache
def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "system": f"{platform.system()} {platform.release()}"}
    for package in ("trustgaze", "psychopy", "psychtoolbox", "sr-research-pylink", "numpy", "pyarrow"):
        with contextlib.suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions
