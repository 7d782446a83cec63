"""The time from a phase's flip until its event marker has left, in a real window.

    python -m benchmarks.markers        (Linux with Xvfb; a pseudo-terminal stands in for the serial port)

A real USB trigger box adds its own delay, usually about 1 ms.
"""

import os
import statistics
import tempfile
from pathlib import Path

from analysis.session.events import MarkerSent
from analysis.session.folder import open_session
from tests.task.virtual import BRIEF, write_config
from tests.window.desk import desk

TRIALS = 12

if __name__ == "__main__":
    reader, port = os.openpty()
    with tempfile.TemporaryDirectory() as scratch, desk(scratch) as seat:
        settings = {"protocol": {"timing": BRIEF}, "rig": {"markers": {"port": os.ttyname(port)}}}
        config = write_config(Path(scratch) / "markers.yaml", settings)
        seat.start(
            "pilot", "--skip-intro", "--trials", TRIALS, "--out", Path(scratch) / "study", "--config", config
        )
        for _ in range(TRIALS):
            seat.play_trial()
        seat.finish()
        logged = open_session(Path(scratch) / "study" / "session-pilot001").all(MarkerSent)
    assert list(os.read(reader, 4096).lstrip(b"\0")) == [event.code for event in logged]
    delays = [event.delay_ms for event in logged]
    print(
        f"{len(delays)} markers: median {statistics.median(delays):.3f} ms after the flip, at most {max(delays):.3f}"
    )
