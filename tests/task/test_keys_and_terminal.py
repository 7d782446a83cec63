import ast
import importlib.util
import io
import re
import threading
from pathlib import Path

import pytest

from analysis.session.events import FocusChanged
from experiment import terminal
from experiment.design.keys import NAMED_KEYS
from experiment.rig.key_presses import MISNAMED_KEYS, PressReader
from experiment.rig.protocols import Focus, Rig
from experiment.simulation.rig import WatchedDisplay
from experiment.storage.journal import open_journal
from experiment.task.session import SessionRunner
from tests.task.virtual import VirtualSession

NAMES = {1: "j", 2: "num_1", 3: "escape", 4: "y", 5: "1", 6: "semicolon", 7: "num_enter"}


def key(code, stamp, character="", *, is_down=True):
    return {"Keycode": code, "Time": stamp, "Pressed": is_down, "CookedKey": ord(character or "\0")}


def test_presses_come_in_the_order_of_their_stamps_and_releases_do_not_count():
    events = [key(1, 100.5, "J"), key(1, 100.6, is_down=False), key(2, 100.25)]
    assert PressReader(NAMES, 0).read(events, now=0.75, to_local=-100) == [("1", 0.25, ""), ("j", 0.5, "J")]


@pytest.mark.parametrize(
    ("code", "character", "counts_as"),
    [(4, "z", "z"), (5, "&", "1"), (1, "ח", "j"), (6, "Ö", "ö"), (7, "\r", "return"), (6, ";", None)],
)
def test_a_key_counts_as_what_the_layout_makes_of_it(code, character, counts_as):
    (press,) = PressReader(NAMES, 0).read([key(code, 0, character)], now=0, to_local=0)
    assert press.among(("y", "z", "1", "j", "ö", "return")) == counts_as


@pytest.mark.parametrize(("system", "table"), [("win32", "Win"), ("darwin", "Mac"), ("linux", "Linux")])
def test_every_named_key_can_be_heard_on_every_system(system, table):
    """PsychoPy's tables are read from its source, since importing them needs a display."""
    source = Path(importlib.util.find_spec("psychopy").origin).parent / "hardware" / "keyboard.py"
    written = re.search(rf"^keyNames{table} = (.*?}})", source.read_text(encoding="utf-8"), re.M | re.S)
    names = ast.literal_eval(written[1]) | MISNAMED_KEYS.get(system, {})
    assert {*NAMED_KEYS, "escape", "backspace", "f1", "f12"} <= set(names.values())


def test_keys_are_heard_after_the_computers_clock_steps_back():
    reader = PressReader(NAMES, 0)
    assert reader.read([key(3, 5000.5)], now=1, to_local=-5000) == [("escape", 0.5, "")]
    events = [key(1, 5001.25), key(3, 1401.5)]
    assert reader.read(events, now=2, to_local=-1400) == [("escape", 1.5, ""), ("j", 2, "")]


def test_a_lost_focus_is_logged_and_taken_back_only_between_trials(tmp_path):
    lab, taken_after = VirtualSession(tmp_path / "study"), []

    class Stolen(Focus):
        def take(self):
            self.is_ours = True
            taken_after.append(lab.shown[-1].name)

    lab.on("choice", lambda: setattr(focus, "is_ours", False), nth=2)
    rig = Rig(lab.clock, WatchedDisplay(lab.screen, lab), lab, lab.gaze, focus := Stolen())
    with open_journal(lab.folder) as journal:
        SessionRunner(rig, journal, lab.design).run()
    assert [(event.has_focus, event.trial) for event in lab.session.all(FocusChanged)] == [
        (False, 2),
        (True, 3),
    ]
    assert taken_after == ["end"]


def test_a_terminal_that_is_held_up_does_not_hold_up_the_task(monkeypatch):
    released = threading.Event()

    class Selected(io.StringIO):
        def write(self, text):
            assert released.wait(30)
            return super().write(text)

    monkeypatch.setattr("sys.stdout", screen := Selected())
    with terminal.never_waiting():
        terminal.say("one")
        terminal.say("two")
        assert screen.getvalue() == ""
        released.set()
    assert screen.getvalue() == "one\ntwo\n"
