"""Sets the tracker up, and reads the settings back, since a command can fail without a word."""

import math
import re
from typing import Any

from experiment.design.config import RigSettings
from experiment.interruptions import TrackerStopped
from experiment.rig.checks import Check
from experiment.rig.protocols import Clock

_REPLY_WITHIN_S = 0.5
_MODE_CHANGE_S = 0.05
_SAMPLE_DATA = "LEFT,RIGHT,GAZE,GAZERES,AREA,STATUS,INPUT"


def configure(tracker: Any, rig: RigSettings, clock: Clock) -> None:
    screen, settings = rig.screen, rig.tracker
    half_width_mm, half_height_mm, distance_mm = (
        5 * screen.width_cm,
        5 * screen.height_cm,
        10 * screen.distance_cm,
    )
    to_edge_mm = math.hypot(distance_mm, half_height_mm)
    tracker.setOfflineMode()
    clock.wait_until(clock.now() + _MODE_CHANGE_S)
    for command in (
        f"screen_pixel_coords = 0 0 {screen.width_px - 1} {screen.height_px - 1}",
        f"screen_phys_coords = {-half_width_mm:.1f} {half_height_mm:.1f} {half_width_mm:.1f} {-half_height_mm:.1f}",
        f"screen_distance = {to_edge_mm:.0f} {to_edge_mm:.0f}",  # To the top edge, and to the bottom.
        "binocular_enabled = NO",
        f"active_eye = {settings.eye.upper()}",
        f"sample_rate {settings.sample_rate_hz}",
        f"calibration_type = {settings.calibration}",
        "pupil_size_diameter = NO",
        # Alike for link and file, or online scores would differ from the EDF's.
        f"heuristic_filter {settings.heuristic_filter} {settings.heuristic_filter}",
        f"link_sample_data = {_SAMPLE_DATA}",
        f"file_sample_data = {_SAMPLE_DATA},HREF,PUPIL,BUTTON",
        "file_event_filter = LEFT,RIGHT,FIXATION,SACCADE,BLINK,MESSAGE,BUTTON,INPUT",
    ):
        _send(tracker, command)


def _send(tracker: Any, command: str) -> None:
    try:
        tracker.sendCommand(command)
    except RuntimeError as error:
        if not tracker.isConnected():
            raise
        raise TrackerStopped(
            f"The Host PC rejected the command '{command}' ({str(error).strip()}). Check that your tracker offers "
            "what the config asks for under rig, and that the Host PC's software is up to date."
        ) from None


def read_back(tracker: Any, rig: RigSettings, clock: Clock, *, allow_mouse: bool) -> list[Check]:
    """Ask the Host PC for the settings that the samples cannot show.

    A reply that is absent or unclear neither passes nor fails.
    """
    pupil = _ask(tracker, "pupil_size_diameter", clock)
    is_area = {"0": True, "NO": True, "AREA": True, "YES": False, "DIAMETER": False}.get(
        pupil.upper(), False if pupil.isdigit() else None
    )
    coordinates = _ask(tracker, "screen_pixel_coords", clock)
    edges = [float(edge) for edge in re.findall(r"-?\d+(?:\.\d+)?", coordinates)]
    width, height = rig.screen.width_px, rig.screen.height_px
    mouse = _ask(tracker, "aux_mouse_simulation", clock)
    is_eye = {"0": True, "NO": True, "OFF": True, "1": False, "YES": False, "ON": False}.get(mouse.upper())
    return [
        Check(
            "Mouse simulation",
            None if allow_mouse and is_eye is False else is_eye,
            {
                True: "off",
                False: "it is on, so the Host PC's mouse stands in for the eye",
                None: _unread(mouse),
            }[is_eye],
            "Before a participant, switch Mouse Simulation off on the Host PC, under Set Options.",
        ),
        Check(
            "Pupil measure",
            is_area,
            {True: "area", False: "it should be area, but is diameter", None: _unread(pupil)}[is_area],
            "On the Host PC, under Set Options, set Pupil Size Data to Area.",
        ),
        Check(
            "Tracker's pixels",
            edges == [0, 0, width - 1, height - 1] if len(edges) == 4 else None,
            f"the tracker has '{coordinates}' for a screen of {width} x {height}"
            if len(edges) == 4
            else _unread(coordinates),
            "Restart the tracker program on the Host PC, and close any other program that talks to it.",
        ),
    ]


def _unread(reply: str) -> str:
    return "the Host PC does not say" + (f" (its reply was '{reply}')" if reply else "")


def _ask(tracker: Any, setting: str, clock: Clock) -> str:
    deadline = clock.now() + _REPLY_WITHIN_S
    try:
        if tracker.readRequest(setting):
            return ""
    except RuntimeError as error:
        if not tracker.isConnected():
            raise
        return str(error).strip()
    while clock.now() < deadline:
        clock.wait_until(clock.now() + 0.005)
        if reply := tracker.readReply():
            return str(reply).strip()
    return ""
