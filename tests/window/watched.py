"""The trustgaze command, printing its log of screens, so that a test knows when to press a key.

With STAND_IN set, pylink talks to the stand-in, whose eye rests at that "x,y". HOST may hold Python that
changes `host`. SIGUSR1 aborts the recording, as the Host PC's operator can.
"""

import logging
import os
import signal
import sys

from experiment import cli

if __name__ == "__main__":
    screens, handler = logging.getLogger("trustgaze.screens"), logging.StreamHandler(sys.stdout)
    handler.setFormatter(logging.Formatter("SCREEN %(message)s"))
    screens.addHandler(handler)
    screens.setLevel(logging.DEBUG)
    screens.propagate = False
    if place := os.environ.get("STAND_IN"):
        from tests.tracker import stand_in

        host = stand_in.Host(stand_in.WallClock, stand_in.steady_eye(*map(float, place.split(","))))
        host.install(setattr).on_screen = screens.debug
        exec(os.environ.get("HOST", ""), vars(stand_in) | {"host": host})
        if hasattr(signal, "SIGUSR1"):
            signal.signal(signal.SIGUSR1, lambda *_: setattr(host, "recording_state", 3))
    cli.main()
