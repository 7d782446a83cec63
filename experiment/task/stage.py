"""The frame loop: shows a screen until its time is up or a key answers it."""

import contextlib
import logging
import math
from collections import deque
from collections.abc import Collection, Iterator
from typing import NamedTuple

from analysis.messages import phase_message
from analysis.session.events import FocusChanged
from analysis.session.presence import Waiting
from experiment.design.keys import PAUSE_KEY
from experiment.interruptions import Interruption
from experiment.rig.protocols import KeyPress, Rig
from experiment.rig.refresh import DotMargin, next_refresh
from experiment.task.event_markers import EventMarkers
from experiment.task.recorder import Recorder
from stimuli.elements import Screen
from stimuli.layout import Point

ESCAPE = "escape"
# Gets each screen's name once it is up and listening, for a program that follows or drives the task.
screen_log = logging.getLogger("trustgaze.screens")
_NEXT_SCREEN_S = 0.005  # Left for drawing the next screen after the last look at the keys.


class Paused(Interruption):
    """The operator pressed Escape or P."""


class Shown(NamedTuple):
    onset: float
    key: str | None
    rt_s: float | None


class Typed(NamedTuple):
    text: str
    command: str | None


class Stage:
    def __init__(self, rig: Rig, recorder: Recorder, *, dot_margin_ms: float) -> None:
        self._rig = rig
        self._recorder = recorder
        self._markers = EventMarkers(rig, recorder)
        self._margin = DotMargin(dot_margin_ms / 1000, rig.display.frame_s)
        self._presses: deque[KeyPress] = deque()
        self._last_flip = rig.clock.now()
        self._follows_a_phase = False
        self._pause_asked = False
        self._listening_from = self._typing_from = -math.inf
        self._had_focus = True

    def phase(
        self,
        screen: Screen,
        *,
        seconds: float = math.inf,
        until: float = math.inf,
        keys: Collection[str] = (),
        dot_offset: Point | None = None,
        announce: bool = True,
        stops_for: Collection[str] = (ESCAPE,),
    ) -> Shown:
        """Show one phase of a trial, and send its onset as a message.

        It ends after `seconds`, at the time `until`, or on one of `keys`. The dot is drawn if `dot_offset` is
        given. Escape and P pause at once if they are in `stops_for`, and otherwise at the next
        `pause_if_asked`.
        """
        self._rig.display.load(screen)
        onset = self._frame(dot_offset)
        self._follows_a_phase = True
        if announce:
            self._markers.mark(screen.name, onset)
            self._recorder.message(phase_message(screen.name), at=onset)
        screen_log.debug(screen.name)
        return self._hold(onset, onset, min(onset + seconds, until), keys, dot_offset, stops_for)

    def page(
        self,
        screen: Screen,
        keys: Collection[str],
        *,
        typing: bool = False,
        stops_for: Collection[str] = (ESCAPE, PAUSE_KEY),
    ) -> str:
        """Show a screen until one of `keys` is pressed, and return that key.

        With `typing`, keys pressed while it was being built count too.
        """
        self.prepare(screen)
        with self._recorder.presence.waiting_at(Waiting(screen=screen.name)):
            self._rig.display.load(screen)
            onset = self._frame(None)
            screen_log.debug(screen.name)
            shown = self._hold(onset, -math.inf if typing else onset, math.inf, keys, None, stops_for)
        return shown.key or ""

    def field(self, screen: Screen, commands: Collection[str], *, is_new: bool) -> Typed:
        """Show a screen until something is typed, or one of the keys in `commands` is pressed.

        Unless the field `is_new`, what was typed while the screen was being built counts too.
        """
        rig = self._rig
        self.prepare(screen)
        with self._recorder.presence.waiting_at(Waiting(screen=screen.name)):
            rig.display.load(screen)
            onset = self._frame(None)
            if is_new:
                rig.typing.clear()
                self._typing_from = onset
            screen_log.debug(screen.name)
            while True:
                self._keep_watch()
                presses = [*self._presses, *rig.keyboard.poll()]
                self._presses.clear()
                if any(press.name == ESCAPE and press.time >= self._listening_from for press in presses):
                    raise Paused
                text = rig.typing.read([press for press in presses if press.time >= self._typing_from])
                command = next(
                    (one.name for one in presses if one.name in commands and one.time >= onset), None
                )
                if text or command:
                    return Typed(text, command)
                self._frame(None)

    def menu(self, screen: Screen, keys: Collection[str]) -> str:
        """Show one of the operator's menus.

        A pause that was asked for earlier is dropped, since the operator is here now.
        """
        key = self.page(screen, keys, stops_for=())
        self._pause_asked = False
        return key

    def prepare(self, *screens: Screen) -> None:
        self._rig.display.prepare(*screens)
        self._follows_a_phase = False  # The time that this took is not a dropped frame.

    @contextlib.contextmanager
    def between_phases(self) -> Iterator[None]:
        """Wrap work that usually fits in one frame.

        If a slow disk drags it out, the time is kept out of the phase before.
        """
        began = self._rig.clock.now()
        yield
        if self._rig.clock.now() - began > self._rig.display.frame_s:
            self._recorder.message(phase_message("saving"), at=began)
            self._follows_a_phase = False

    def take_back(self) -> None:
        """Ignore the keys pressed so far.

        They were meant for the tracker's own screens, where Escape means "leave".
        """
        self._listening_from = self._rig.clock.now()
        self._follows_a_phase = False

    def recover(self) -> None:
        """Take the focus back, and open the markers' port. Call this only between trials, since it can cost frames."""
        self._markers.open_port()
        if not self._rig.focus.is_ours:
            self._rig.focus.take()

    def pause_if_asked(self) -> None:
        if self._pause_asked:
            self._pause_asked = False
            raise Paused

    def _hold(
        self,
        onset: float,
        accept_from: float,
        end: float,
        keys: Collection[str],
        dot_offset: Point | None,
        stops_for: Collection[str],
    ) -> Shown:
        rig = self._rig
        # The next screen takes the refresh that is nearest to the end.
        last_frame_from = end - 1.5 * rig.display.frame_s
        while True:
            self._keep_watch()
            is_last = self._last_flip >= last_frame_from
            if is_last and keys:
                rig.clock.wait_until(min(end, self._last_flip + rig.display.frame_s) - _NEXT_SCREEN_S)
            self._presses.extend(rig.keyboard.poll())
            while self._presses:
                press = self._presses.popleft()
                if key := press.among(keys):
                    if accept_from <= press.time <= end:
                        return Shown(onset, key, press.time - onset)
                elif press.name in (ESCAPE, PAUSE_KEY) and press.time >= self._listening_from:
                    self._pause_asked = True
                    if press.name in stops_for:
                        self.pause_if_asked()
            if is_last:
                return Shown(onset, None, None)
            self._frame(dot_offset)

    def _keep_watch(self) -> None:
        rig = self._rig
        rig.gaze.drain()
        if rig.focus.is_ours != self._had_focus:
            self._had_focus = rig.focus.is_ours
            self._recorder.note_in_passing(
                FocusChanged(has_focus=self._had_focus, trial=self._recorder.open_trial)
            )

    def _frame(self, dot_offset: Point | None) -> float:
        """Draw the scene first and read gaze last, so that the dot is as fresh as it can be."""
        rig, frame_s = self._rig, self._rig.display.frame_s
        rig.display.draw()
        if dot_offset is None:
            shown = rig.display.flip()
        else:
            now = rig.clock.now()
            due = next_refresh(self._last_flip, now, frame_s)
            read_at = due - self._margin.seconds
            rig.clock.wait_until(read_at)
            if gaze := rig.gaze.newest():
                rig.display.draw_dot(gaze[0] + dot_offset[0], gaze[1] + dot_offset[1])
            shown = rig.display.flip()
            if now < read_at:  # Otherwise the scene was late, and no margin would have helped.
                self._margin.update(missed=shown > due + frame_s / 2)
        if self._follows_a_phase and shown - self._last_flip > 1.5 * frame_s:
            self._recorder.dropped_frames += round((shown - self._last_flip) / frame_s) - 1
        rig.markers.end_pulse()
        self._last_flip = shown
        return shown
