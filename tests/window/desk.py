"""A virtual screen with a real window on it, driven by real key presses and pointer moves."""

import contextlib
import os
import queue
import re
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from PIL import ImageGrab

from tests.support import ROOT

PATIENCE_S = 90  # Only a program that is stuck takes this long, however busy the machine is.


@contextlib.contextmanager
def desk(home, size=(1280, 1024)):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb and xdotool are not installed")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-noreset",
        "-r",  # No auto-repeat, which a busy machine would set off.
        "-screen",
        "0",
        "{}x{}x24".format(*size),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        seat = Desk(f":{server.stdout.readline().strip()}", Path(home))
        try:
            yield seat
        finally:
            seat.kill()
            server.terminate()


class Desk:
    def __init__(self, display, home):
        self.display, self.process, self.output = display, None, []
        self._moved_on = threading.Event()
        path = os.pathsep.join([str(ROOT / "tests" / "guard"), str(ROOT)])
        self.environment = os.environ | {
            "DISPLAY": display,
            "HOME": str(home),
            "TMPDIR": str(home),
            "PYTHONPATH": path,
        }

    def start(self, *arguments, cwd=None, stdin=subprocess.DEVNULL, **environment):
        self.kill()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "tests.window.watched", *map(str, arguments)],
            env=self.environment | environment,
            cwd=cwd,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.output, self._screens = [], queue.Queue()
        self._reader = threading.Thread(target=self._read)
        self._reader.start()
        return self

    def _read(self):
        with self.process.stdout:
            for line in self.process.stdout:
                self.output.append(line)
                if found := re.search(r"SCREEN (\w+)", line):  # It may follow a prompt.
                    self._moved_on.set()
                    self._screens.put(found[1])
        self._moved_on.set()
        self._screens.put(None)

    def next_screen(self):
        """Its name, or None once the program has ended."""
        return self._screens.get(timeout=PATIENCE_S)

    def wait_for(self, name):
        while (screen := self.next_screen()) != name:
            assert screen, f"it ended before {name}:\n{''.join(self.output)}"
        return self

    def press(self, keys):
        self._xdotool("key", "--delay", "40", *keys.split())

    def hold(self, key):
        """SR Research's screens see a key only while it is down, so it stays down until the screen changes."""
        self._moved_on.clear()
        self._xdotool("keydown", key)
        assert self._moved_on.wait(PATIENCE_S), f"{key} did nothing:\n{''.join(self.output)}"
        self._xdotool("keyup", key)

    def look(self, seconds):
        """The time that a participant spends looking. To wait for the program, use `wait_for`."""
        time.sleep(seconds)
        return self

    def point(self, x, y):
        self._xdotool("mousemove", x, y)

    def blink(self, seconds):
        self._xdotool("mousedown", 3, "sleep", seconds, "mouseup", 3)

    def picture(self):
        return ImageGrab.grab(xdisplay=self.display)

    def wait_for_colour(self, place, colour):
        """For a change within one screen, which the log of screens does not tell."""
        deadline = time.monotonic() + PATIENCE_S
        while (found := self.picture().getpixel(place)) != colour:
            assert time.monotonic() < deadline, f"{place} stayed {found}"
        return self

    def finish(self, status=0):
        """Wait for the end, and give what was printed."""
        self.process.wait(timeout=PATIENCE_S)
        self._reader.join()
        printed = "".join(line for line in self.output if not line.startswith("SCREEN "))
        assert self.process.returncode == status and "Traceback" not in printed, printed
        return printed

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self._reader.join()

    def play_trial(self, key="j", *, look=(800, 512), rest=(640, 512)):
        """From the ready screen to the feedback."""
        self.wait_for("ready").press("space")
        self.wait_for("choice").point(*look)
        self.press(key)
        self.wait_for("prediction").look(0.45).press("space")
        self.wait_for("baseline").point(*rest)
        self.wait_for("feedback")

    def _xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self.environment, check=True)
