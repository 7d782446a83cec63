"""Where things go. Screens are designed around the centre of 1280 × 1024 pixels, with y running down."""

from dataclasses import dataclass

DESIGN_WIDTH_PX = 1280
DESIGN_HEIGHT_PX = 1024

Point = tuple[float, float]


@dataclass(frozen=True)
class Layout:
    """Places the design in a window.

    A larger window keeps every size in pixels, and a smaller one shrinks the whole design.
    """

    width_px: int
    height_px: int

    @property
    def scale(self) -> float:
        return min(1.0, self.width_px / DESIGN_WIDTH_PX, self.height_px / DESIGN_HEIGHT_PX)

    @property
    def centre(self) -> Point:
        return self.width_px / 2, self.height_px / 2

    def to_pixels(self, x: float, y: float) -> Point:
        """From the design's coordinates to the tracker's: pixels from the top left."""
        return self.width_px / 2 + x * self.scale, self.height_px / 2 + y * self.scale

    def edges(self, x: float, y: float, width: float, height: float) -> tuple[float, float, float, float]:
        """Left, top, right and bottom, in the tracker's pixels, of a rectangle centred on a design point."""
        return *self.to_pixels(x - width / 2, y - height / 2), *self.to_pixels(x + width / 2, y + height / 2)

    def to_window(self, x: float, y: float) -> Point:
        """From the tracker's pixels to PsychoPy's -1 to 1, y up, which display scaling does not change."""
        return 2 * x / self.width_px - 1, 1 - 2 * y / self.height_px

    def from_window(self, x: float, y: float) -> Point:
        return (x + 1) * self.width_px / 2, (1 - y) * self.height_px / 2
