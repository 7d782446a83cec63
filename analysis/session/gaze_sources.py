"""What each kind of gaze source is called in a report and in a BIDS dataset."""

from typing import NamedTuple


class GazeSourceKind(NamedTuple):
    description: str
    manufacturer: str
    is_tracker: bool = True


# By the name that a session's log and the gaze_source column give.
GAZE_SOURCES = {
    "eyelink": GazeSourceKind("an EyeLink tracker", "SR-Research"),
    "mouse": GazeSourceKind(
        "a mouse standing in for the eyes (with a synthetic pupil)", "None: a mouse pointer", False
    ),
    "simulated": GazeSourceKind("a simulation of the eyes", "None: simulated data", False),
    "none": GazeSourceKind("no tracker", "None", False),
}
