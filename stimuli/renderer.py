"""Draws screens in a PsychoPy window. Importing this takes seconds and needs a display."""

import functools
from typing import Any

from psychopy import visual
from pyglet import gl

from stimuli.elements import Box, Element, Screen
from stimuli.layout import Layout
from stimuli.painter import paint
from stimuli.palette import DOT_BLUE

_PICTURES_KEPT = 96  # Enough for a trial and a menu. Memory stays flat however long the session is.


class Renderer:
    def __init__(
        self, *, monitor: int, window_px: tuple[int, int] | None, grey: int, dot_px: float, font_file: str
    ) -> None:
        """Full screen, unless `window_px` is given."""
        self.window = visual.Window(
            size=window_px or (800, 600),
            fullscr=window_px is None,
            screen=monitor,
            color=(grey / 127.5 - 1,) * 3,
            units="norm",
            allowGUI=window_px is not None,
            title="trustgaze",
            checkTiming=False,
            autoLog=False,
        )
        self.layout = Layout(*map(int, self.window.clientSize))
        self._font_file = font_file
        self._picture = functools.lru_cache(_PICTURES_KEPT)(self._build)
        self._dot = self._build(Box(0, 0, dot_px, dot_px, DOT_BLUE, radius=dot_px / 2))
        self._scene: list[Any] = []

    @property
    def framebuffer_px(self) -> tuple[int, int]:
        """Twice the window's size on a Retina display."""
        width, height = self.window.frameBufferSize
        return int(width), int(height)

    @property
    def draws_in_software(self) -> bool:
        return any(
            name in gl.gl_info.get_renderer().lower() for name in ("llvmpipe", "softpipe", "gdi generic")
        )

    def prepare(self, *screens: Screen) -> None:
        """Build the pictures and draw each once, unseen, since a first draw is slow too."""
        for element in dict.fromkeys(element for screen in screens for element in screen.elements):
            self._picture(element).draw()
        self._dot.draw()
        self.window.clearBuffer()

    def load(self, screen: Screen) -> None:
        self._scene = [self._picture(element) for element in screen.elements]

    def draw(self) -> None:
        for picture in self._scene:
            picture.draw()
        gl.glFinish()  # Or the work would wait in a queue until the flip, after gaze has been read.

    def draw_dot(self, x: float, y: float) -> None:
        self._dot.pos = self.layout.to_window(x, y)
        self._dot.draw()

    def close(self) -> None:
        self._picture.cache_clear()
        self._scene.clear()
        del self._dot  # Textures must go while their window is still there.
        self.window.close()

    def _build(self, element: Element) -> Any:
        image, left, top = paint(element, self.layout, self._font_file)
        return visual.ImageStim(
            self.window,
            image,
            units="norm",
            pos=self.layout.to_window(left + image.width / 2, top + image.height / 2),
            size=(2 * image.width / self.layout.width_px, 2 * image.height / self.layout.height_px),
            interpolate=False,
            autoLog=False,
        )
