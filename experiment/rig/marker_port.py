"""Sends event markers to an EEG amplifier, as single bytes on a serial port."""

import contextlib

import serial

from experiment.design.config import MarkerSettings
from experiment.rig.checks import Check
from experiment.rig.protocols import Markers


class MarkerPort(Markers):
    """No call waits or raises, since a port that fails must not stop a session."""

    def __init__(self, settings: MarkerSettings) -> None:
        self.codes = settings.codes.model_dump() if settings.port else {}
        self._settings = settings
        self._port: serial.Serial | None = None
        self._needs_zero = False

    def open(self) -> None:
        if self.codes and not self._port:
            try:
                # Not serial_for_url, which would take a name such as socket://host for a network address.
                self._port = serial.Serial(
                    self._settings.port, self._settings.baud, write_timeout=0, exclusive=True
                )
                self.fault = ""
            except (OSError, ValueError) as error:
                self.fault = str(error)

    def send(self, code: int) -> bool:
        if not self._port:
            return False
        try:
            if self._port.write(bytes([code])) != 1:
                raise OSError("the port takes no more bytes")
        except OSError as error:
            self.fault = str(error)
            self.close()
            return False
        self._needs_zero = self._settings.send_zero and code != 0
        return True

    def end_pulse(self) -> None:
        if self._needs_zero:
            self.send(0)

    def close(self) -> None:
        port, self._port, self._needs_zero = self._port, None, False
        if port:
            with contextlib.suppress(OSError):
                port.close()


def check_port(settings: MarkerSettings, *, send: bool = True) -> list[Check]:
    """Open the port and, with `send`, write a zero, which marks nothing. With markers off there is no check."""
    if not settings.port:
        return []
    with contextlib.closing(MarkerPort(settings)) as port:
        port.open()
        works = port.send(0) if send else not port.fault
    return [
        Check(
            "Marker port",
            works,
            f"{settings.port} takes markers" if works else f"{settings.port} does not work ({port.fault})",
            "Plug the trigger box in, close any other program that uses it, and check rig.markers.port.",
        )
    ]
