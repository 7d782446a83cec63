"""How the simulated eye sits before the screen and the tracker's camera."""

from dataclasses import dataclass

import numpy as np

from analysis.recording import Floats
from experiment.design.config import ScreenSettings
from stimuli.layout import Layout


@dataclass(frozen=True)
class Optics:
    """The eye faces the screen's centre. `camera_cm` runs from the eye: right, down and ahead."""

    screen: ScreenSettings
    layout: Layout
    camera_cm: tuple[float, float, float] | None

    @property
    def px_per_degree(self) -> float:
        return 1 / self.screen.degrees(1, 1, window_px=(self.layout.width_px, self.layout.height_px))[0]

    def seen_share(self, x: Floats, y: Floats) -> Floats:
        """How much of the pupil's area the camera sees: the cosine of the angle between it and gaze."""
        if self.camera_cm is None:
            return np.ones_like(x)
        right = (x / self.layout.width_px - 0.5) * self.screen.width_cm
        down = (y / self.layout.height_px - 0.5) * self.screen.height_cm
        gaze = np.array([right, down, np.full_like(x, self.screen.distance_cm)])
        cosine: Floats = self.camera_cm @ gaze / np.linalg.norm(gaze, axis=0) / np.linalg.norm(self.camera_cm)
        return cosine
