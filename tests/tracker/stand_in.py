"""A stand-in for an EyeLink: the real pylink in dummy mode, with the Host PC's data and state modelled.

It follows pylink's documentation and what labs report of it. It has never been compared with a tracker.
Wherever dummy mode can run the real call, it does, so empty or failing graphics hooks crash here as they would there.
"""

import collections
import itertools
import math
import time
from pathlib import Path

import numpy as np
import pylink
from pylink.tracker import LostDataEvent, newSample

from analysis.eyelink.files import read_recording
from analysis.recording import Message, Recording, Samples
from tests.files.edf_writer import write_edf

RealEyeLink = pylink.EyeLink
QUEUE_MS = 2000
PAIR = (0.0, 0.0)
GOOD_BEEP, ERROR_BEEP = pylink.CAL_GOOD_BEEP, pylink.CAL_ERR_BEEP
TARGETS = [(x, y) for y in (512, 87, 936) for x in (640, 77, 1202)]
NO_REPLY = 1000


class Host:
    """What outlives a connection. `eye(start_ms, end_ms)` gives samples by the local clock, at 1000 Hz."""

    def __init__(self, clock, eye, *, drift_ppm=0):
        self.clock, self.eye, self.drift_ppm = clock, eye, drift_ppm
        self._born_s = clock.now()
        self.jump_ms = self.library_error_ms = 0
        self.set_ups = []  # The operator's keys in the coming set-ups, if not "cv". None: the real keyboard.
        self.verdicts = []  # The beep and message of the coming calibrations and validations, if not good.
        self.calibration_code, self.calibration_message = NO_REPLY, ""
        self.on_screen = lambda name: None
        self.rejects, self.unreadable = set(), set()  # Commands, and settings, by name.
        self.late_packets = []  # In ms, for the coming packets that carry the time.
        self.refuses_files = 0
        self.settings = {"sample_rate": "500", "active_eye": "RIGHT", "pupil_size_diameter": "YES"}
        self.settings["aux_mouse_simulation"] = "NO"
        self.stuck = {}  # Settings that ignore commands.
        self.files, self.open_file = {}, None
        self.sent, self.commands = [], []
        self.reachable = self.sends_samples = True
        self.recording_state = 0
        self.transfers = []  # Faults for the coming transfers.
        self.calibrations = self.validations = 0
        self.link = None

    def time_ms(self):
        return (
            5_000_000.37
            + self.jump_ms
            + 1000 * (self.clock.now() - self._born_s) * (1 + self.drift_ppm / 1e6)
        )

    def setting(self, name):
        return self.stuck.get(name, self.settings.get(name, ""))

    def drop_link(self):
        self.link.catch_up()
        self.link.is_up = False

    def recording(self, name):
        messages, blocks = self.files[name]
        return Recording(messages, [Samples.joined(pieces) for pieces in blocks if pieces])

    def install(self, patch):
        host = self

        class Connected(StandIn):
            def __init__(self, address):
                assert address, "pylink would dial its default address"
                if not host.reachable:
                    raise RuntimeError(f"Could not connect to tracker at {address}")
                super().__init__(host)

        patch(pylink, "EyeLink", Connected)
        return self


class StandIn(RealEyeLink):
    def __init__(self, host):
        self.__dict__.update(host=host, is_up=True, is_closed=False, is_recording=False)
        self._queue, self._current, self._newest, self._reply = collections.deque(), None, None, None
        self._packet_delay_ms = 0
        host.link, host.open_file = self, None
        RealEyeLink.__init__(self, None)

    def __getattribute__(self, name):
        state = object.__getattribute__(self, "__dict__")
        if name[0] != "_" and (state["is_closed"] or not state["is_up"]) and hasattr(RealEyeLink, name):
            assert name == "isConnected" and not state["is_closed"], f"{name} was called on a closed link"
        return object.__getattribute__(self, name)

    def isConnected(self):
        return int(self.is_up)

    def close(self):
        self.is_closed = True  # The dummy link stays open, since a closed one sends packets.
        return 0

    def trackerTime(self):
        """Unless samples are flowing, the library's estimate follows each single packet."""
        super().trackerTime()
        return self._now() - (0 if self.is_recording else self._packet_delay_ms)

    def requestTime(self):
        self._asked_ms = math.floor(self.host.time_ms() + self.host.library_error_ms)
        self._answer_at = self.host.clock.now() + self._next_delay_ms() / 1000
        return super().requestTime()

    def readTime(self):
        super().readTime()
        return self._asked_ms if self.host.clock.now() >= self._answer_at else 0

    def sendCommand(self, text):
        result = super().sendCommand(text)
        self.host.commands.append(text)
        name, _, value = text.replace("=", " ").partition(" ")
        if name in self.host.rejects:
            raise RuntimeError("Unknown command")
        self.host.settings[name] = value.strip()
        return result

    def readRequest(self, name):
        value = "Variable_read_not_supported" if name in self.host.unreadable else self.host.setting(name)
        self._reply = {"NO": "0", "YES": "1"}.get(value, value.replace(" ", ", ").replace("_", " "))
        return super().readRequest(name)

    def readReply(self):
        super().readReply()
        return self._reply

    def sendMessage(self, text, offset=0):
        assert len(text) < 120 and text.isascii()
        if self.host.open_file:
            self.host.files[self.host.open_file][0].append(Message(self._now(), text))
        return super().sendMessage(text)

    def openDataFile(self, name):
        result = super().openDataFile(name)
        if self.host.refuses_files:
            self.host.refuses_files -= 1
            return -1
        assert name not in self.host.files, "an EDF name was used twice"
        self.host.files[name], self.host.open_file = ([], []), name
        return result

    def closeDataFile(self):
        self.host.open_file = None
        return super().closeDataFile()

    def receiveDataFile(self, source, destination, option):
        assert option == 6 and self.host.open_file != source
        super().receiveDataFile(source, destination, option)
        self.escapePressed()
        fault = self.host.transfers.pop(0) if self.host.transfers else None
        if callable(fault):
            fault()
            self.escapePressed()
        if fault == "raise" or source not in self.host.files:
            raise RuntimeError("File transfer failed")
        path, recording = Path(destination), self.host.recording(source)
        if fault == "renamed":
            path = path.with_stem(path.stem + "_1")
        elif fault == "another session":
            recording = Recording(
                [m for m in recording.messages if "SESSION" not in m.text], recording.blocks
            )
        elif fault == "last trial missing":
            last = max(index for index, message in enumerate(recording.messages) if "TRIALID" in message.text)
            recording = Recording(recording.messages[:last], recording.blocks[:-1])
        write_edf(path, recording)
        size = path.stat().st_size
        if fault == "short":
            path.write_bytes(path.read_bytes()[: size // 2])
        return size

    def doTrackerSetup(self):
        """The library's own loop runs, and the Host PC acts on the keys that the hooks hand to it."""
        host, display = self.host, pylink.eyelink.customGraphics
        script = host.set_ups.pop(0) if host.set_ups else "cv"
        # The library begins by throwing keys away, until there is none.
        scripted, real_keys = iter(f" {script}"), display.get_input_key
        host.calibrations += 1
        looks = itertools.count(1)

        def keys():
            pressed = [chr(key.__key__) for key in real_keys()]
            if next(looks) == 2:  # The screen is drawn, and no more keys will be thrown away.
                host.on_screen("set_up")
            for key in pressed if script is None else next(scripted, "o"):
                if key in "o\x1b":
                    return [pylink.KeyInput(pylink.ESC_KEY, 0)]
                self._act_on(key, display)
            return []

        display.get_input_key = keys
        try:
            super().doTrackerSetup()
        finally:
            display.get_input_key = real_keys

    def _act_on(self, key, display):
        host = self.host
        if key == "\r":
            display.__updateimgsize__(192, 160)
            display.setup_image_display(192, 160)
            display.set_image_palette(*[list(range(256))] * 3)
            display.image_title("Camera")
            for line in range(1, 161):
                display.draw_image_line(192, line, 160, [(x + line) % 256 for x in range(192)])
            host.on_screen("camera_image")
        elif key in "cv":
            for x, y in TARGETS:
                display.draw_cal_target(x, y)
                display.play_beep(pylink.CAL_TARG_BEEP)
                host.on_screen("target")
                display.erase_cal_target()
            host.validations += key == "v"
            good = f"validation_result: 0.43 0.{70 + host.validations}" if key == "v" else None
            beep, message = host.verdicts.pop(0) if host.verdicts else (GOOD_BEEP, good)
            if beep is not None:
                display.play_beep(beep)
            host.calibration_message = message or host.calibration_message  # It keeps its last text.
            display.setup_cal_display()
            host.on_screen("set_up")

    def getCalibrationMessage(self):
        super().getCalibrationMessage()
        return self.host.calibration_message

    def getCalibrationResult(self):
        super().getCalibrationResult()
        if self.host.calibration_code == pylink.ESC_KEY:
            raise RuntimeError("Abort")
        return self.host.calibration_code

    def setOfflineMode(self):
        super().setOfflineMode()
        self._stop()

    def startRecording(self, *flags):
        assert len(flags) == 4 and flags[2] == 1
        self._queue.clear()
        self._to_file = flags[0] and self.host.open_file
        if self._to_file:
            self.host.files[self._to_file][1].append([])
        self._next_ms, self.is_recording, self.host.recording_state = self._now() + 12, True, 0
        return super().startRecording(*flags)

    def stopRecording(self):
        super().stopRecording()
        self._stop()

    def isRecording(self):
        super().isRecording()
        if self.is_recording and self.host.recording_state > 0:  # The Host PC's abort menu is up.
            pylink.eyelink.customGraphics.record_abort_hide()
            pylink.eyelink.customGraphics.alert_printf("Recording aborted")
            self.escapePressed()
        return self.host.recording_state if self.is_recording else -1

    def _stop(self):
        self.catch_up()
        self.is_recording, self._packet_delay_ms = False, self._next_delay_ms()

    def _now(self):
        return math.floor(self.host.time_ms())

    def _next_delay_ms(self):
        return self.host.late_packets.pop(0) if self.host.late_packets else 0

    def eyeAvailable(self):
        return ["LEFT", "RIGHT"].index(self.host.setting("active_eye")) if self._newest else -1

    def getNextData(self):
        if not self._queue:
            self.catch_up()
        self._current = self._queue.popleft() if self._queue else None
        return self._current.getType() if self._current else 0

    def getFloatData(self):
        return self._current

    def getNewestSample(self):
        self.catch_up()
        return self._newest

    def catch_up(self):
        """Make the samples that the camera has taken since the last call. The link adds no delay."""
        host = self.host
        if (
            not (self.is_recording and host.sends_samples)
            or (until := math.floor(host.time_ms()) + 1) <= self._next_ms
        ):
            return
        rate, start = int(host.setting("sample_rate")), self._next_ms
        local_ms = round(1000 * host.clock.now()) - (until - start)
        seen = host.eye(local_ms, local_ms + until - start)
        stamps = np.arange(start, until, 1000 / 2000)
        stamps = stamps[stamps % (1000 / rate) == 0]
        picks = (stamps - start).astype(int)
        piece = Samples(stamps, seen.x[picks], seen.y[picks], seen.pupil_area[picks], rate)
        self._next_ms = until
        if self._to_file:
            host.files[self._to_file][1][-1].append(piece)
            host.sent.append(piece)
        eye_flag = 0x8000 if host.setting("active_eye") == "LEFT" else 0x4000
        # The link carries 32-bit floats.
        columns = np.nan_to_num(np.array(piece.columns[1:], np.float32), nan=pylink.MISSING_DATA).tolist()
        for stamp, x, y, pupil in zip(stamps.tolist(), *columns, strict=True):
            flags = eye_flag | (2 if stamp % 1 else 0)
            self._newest = newSample(
                int(stamp), flags, PAIR, PAIR, PAIR, PAIR, (pupil, pupil), (x, x), (y, y), *[0] * 23
            )
            self._queue.append(self._newest)
        if (excess := len(self._queue) - QUEUE_MS * rate // 1000) > 0:
            for _ in range(excess):
                self._queue.popleft()
            self._queue.appendleft(LostDataEvent(until, pylink.LOSTDATAEVENT))


def steady_eye(x, y):
    def eye(start_ms, end_ms):
        ones = np.ones(end_ms - start_ms)
        return Samples(np.arange(start_ms, end_ms, dtype=float), x * ones, y * ones, 2000 * ones, 1000)

    return eye


def replayed_eye(path, *, shift):
    """A real recording in a loop, moved by `shift` pixels."""
    real = Samples.joined(read_recording(path, eye="left").blocks)

    def eye(start_ms, end_ms):
        seen = real[np.arange(start_ms, end_ms) % len(real)]
        return Samples(seen.time_ms, seen.x + shift[0], seen.y + shift[1], seen.pupil_area, 1000)

    return eye


class WallClock:
    now = staticmethod(time.perf_counter)
