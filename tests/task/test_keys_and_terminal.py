import io
import threading
from types import SimpleNamespace

from analysis.session.events import FocusChanged
from experiment import terminal
from experiment.rig.key_presses import PressReader
from experiment.rig.protocols import Focus, Rig
from experiment.simulation.rig import WatchedDisplay
from experiment.storage.journal import open_journal
from experiment.task.session import SessionRunner
from tests.task.virtual import VirtualSession


def key(name, stamp):
    return SimpleNamespace(name=name, tDown=stamp)


def test_a_key_is_given_once_whether_or_not_it_was_seen_while_down():
    reader, held, tapped = PressReader(0), key("j", 100.5), key("num_1", 100.4)
    assert reader.read([held], [tapped], now=0.75, to_local=-100) == [("1", 100.4 - 100), ("j", 0.5)]
    assert reader.read([], [], now=1, to_local=-100) == []
    assert reader.read([], [held], now=2, to_local=-100) == []
    assert reader.read([quick := key("f", 102.5)], [quick], now=3, to_local=-100) == [("f", 2.5)]


def test_keys_are_heard_after_the_computers_clock_steps_back():
    reader = PressReader(0)
    assert reader.read([], [key("escape", 5000.5)], now=1, to_local=-5000) == [("escape", 0.5)]
    just_before, after = key("j", 5001.25), key("escape", 1401.5)
    assert reader.read([just_before], [after], now=2, to_local=-1400) == [("escape", 1.5), ("j", 2)]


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
