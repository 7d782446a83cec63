"""When the next refresh comes, and how long before it gaze can be read."""

import math

_WIDEN_S = 0.0005
_NARROW_S = 0.0001
_FRAMES_BEFORE_NARROWING = 30


def next_refresh(last_s: float, now_s: float, frame_s: float) -> float:
    return last_s + frame_s * (math.floor((now_s - last_s) / frame_s + 1e-6) + 1)


class DotMargin:
    """How long before a flip gaze is read.

    It grows with each missed flip, and slowly shrinks while none is missed.
    """

    def __init__(self, least_s: float, frame_s: float) -> None:
        self._least_s = min(least_s, frame_s)
        self._most_s = frame_s
        self._good_frames = 0
        self.seconds = self._least_s

    def update(self, *, missed: bool) -> None:
        self._good_frames = 0 if missed else self._good_frames + 1
        if missed:
            self.seconds = min(self.seconds + _WIDEN_S, self._most_s)
        elif self._good_frames >= _FRAMES_BEFORE_NARROWING:
            self.seconds = max(self.seconds - _NARROW_S, self._least_s)
            self._good_frames = 0
