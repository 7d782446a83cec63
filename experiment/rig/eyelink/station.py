"""The lab's tracker, from connecting to the last EDF."""

import contextlib
import getpass
import tempfile
from pathlib import Path

import filelock

from analysis.errors import UserError
from analysis.eyelink.edf import require_edf_library
from analysis.session.events import EdfFetched
from analysis.session.folder import Session
from experiment.design.config import RigSettings
from experiment.interruptions import Interruption, TrackerStopped
from experiment.rig.checks import Check, check_that
from experiment.rig.eyelink.driver import Link, load_pylink
from experiment.rig.eyelink.source import EyeLinkGaze
from experiment.rig.eyelink.transfer import fetch_edf, new_edf_name
from experiment.rig.protocols import CalibrationScreens, Clock, Tracker, no_screens

_BEFORE_CLOSING_S = 0.5


class Station(Tracker):
    def __init__(self, rig: RigSettings, clock: Clock, *, allow_mouse: bool = False) -> None:
        """`allow_mouse` lets the Host PC's mouse simulation stand in for an eye."""
        self._rig, self.clock, self._allow_mouse = rig, clock, allow_mouse
        self._link: Link | None = None
        self._may_have_a_file = False  # After a crash, the Host PC still has the last one open.
        lock_name = f"trustgaze-{getpass.getuser()}-{rig.tracker.address}.lock"
        self._lock = filelock.FileLock(Path(tempfile.gettempdir()) / lock_name, blocking=False)

    def connect(self) -> Link:
        """Give the open link, or open a new one."""
        if not self._lock.is_locked:
            try:
                self._lock.acquire()
            except filelock.Timeout:
                # A second connection would stop the first one's recording.
                raise UserError(
                    "Another trustgaze is using the tracker. Let it finish, and try again."
                ) from None
        if not (self._link and self._link.is_open):
            self._link, self._may_have_a_file = Link(self._rig.tracker.address), True
        return self._link

    def library_checks(self) -> list[Check]:
        return [
            check_that("SR Research's EDF library", require_edf_library),
            check_that("SR Research's pylink", load_pylink),
        ]

    def checks(self) -> list[Check]:
        address = self._rig.tracker.address
        try:
            checks = EyeLinkGaze(self.connect(), self._rig, self.clock, allow_mouse=self._allow_mouse).probe()
        except TrackerStopped as error:
            return [Check("Host PC", False, str(error), "")]
        except (Interruption, UserError) as error:
            return [Check("Link", False, str(error), "")]
        return [Check("Link", True, f"samples come from {address}", ""), *checks]

    def gaze(self, calibration_screens: CalibrationScreens = no_screens) -> EyeLinkGaze:
        """A source for a new part, with an EDF name of its own."""
        return EyeLinkGaze(
            self.connect(),
            self._rig,
            self.clock,
            allow_mouse=self._allow_mouse,
            edf_name=new_edf_name(),
            calibration_screens=calibration_screens,
        )

    def fetch(self, session: Session, name: str) -> EdfFetched:
        link = self.connect()
        self.close_file()
        return fetch_edf(link, session, name)

    def close(self) -> None:
        if self._link:
            self._link.close()
            self._link = None
        self._lock.release(force=True)

    def close_file(self) -> None:
        if self._link and self._may_have_a_file:
            with contextlib.suppress(Interruption), self._link.tracker() as tracker:
                tracker.setOfflineMode()
                self.clock.wait_until(self.clock.now() + _BEFORE_CLOSING_S)
                tracker.closeDataFile()
                self._may_have_a_file = False
