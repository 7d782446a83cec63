import contextlib
import os
import sys

import pytest

from analysis.errors import UserError
from analysis.messages import read_attempts
from analysis.session import events as log
from experiment.design.config import load_config
from experiment.rig.checks import check_bar
from experiment.rig.marker_port import MarkerPort, check_port
from tests.task.virtual import VirtualSession, write_config

needs_a_pty = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminal")
A_TRIAL = [1, 2, 3, 4, 5, 6, 8, 9, 10]


class TriggerBox:
    """A pseudo-terminal under a name that stays the same when it is plugged in again."""

    def __init__(self, path):
        self.path = path
        self.plug_in()

    def plug_in(self):
        self._ends = os.openpty()
        os.set_blocking(self._ends[0], False)
        self.path.symlink_to(os.ttyname(self._ends[1]))

    def unplug(self):
        received = b""
        with contextlib.suppress(BlockingIOError):
            received = os.read(self._ends[0], 4096)
        self.path.unlink()
        for end in self._ends:
            os.close(end)
        return list(received)


def marked_session(tmp_path, **markers):
    box = TriggerBox(tmp_path / "port")
    lab = VirtualSession(tmp_path / "study", config={"rig": {"markers": {"port": str(box.path), **markers}}})
    return box, lab.on("choice", "j", instead=True)


def run(lab):
    with contextlib.closing(MarkerPort(lab.design.config.rig.markers)) as lab.markers:
        return lab.run()


@needs_a_pty
def test_each_phase_sends_its_byte_on_its_flip_and_logs_it(tmp_path):
    box, lab = marked_session(tmp_path)
    session = run(lab)
    logged = session.all(log.MarkerSent)
    assert box.unplug() == [event.code for event in logged] == A_TRIAL * 3
    messages = session.parts()[0][1]
    assert [(event.phase, event.onset_ms) for event in logged if event.trial == 2] == read_attempts(messages)[
        1
    ].phases
    assert sum(message.text == "MARKER 9" for message in messages) == 3


@needs_a_pty
def test_a_lab_can_change_the_codes_and_have_a_zero_after_each(tmp_path):
    box, lab = marked_session(tmp_path, send_zero=True, codes={"feedback": 255, "ready": 0})
    run(lab)
    assert box.unplug()[:16] == [1, 0, 2, 0, 4, 0, 5, 0, 6, 0, 8, 0, 255, 0, 10, 0]


@needs_a_pty
def test_a_port_that_fails_stops_nothing_and_is_tried_again_before_each_trial(tmp_path):
    box, lab = marked_session(tmp_path)
    session = run(lab.on("pairing", box.unplug, nth=1).on("feedback", box.plug_in, nth=2))
    assert session.closed and box.unplug() == A_TRIAL
    assert [bool(event.fault) for event in session.all(log.MarkerPortChanged)] == [True, False]
    assert sum(event.delay_ms is None for event in session.all(log.MarkerSent)) == 6 + 9


@needs_a_pty
def test_the_port_is_checked_only_if_there_is_one(tmp_path):
    box, lab = marked_session(tmp_path)
    settings = lab.design.config.rig.markers
    assert check_port(settings)[0].passed and box.unplug() == [0]
    assert "does not work" in str(check_port(settings)[0])
    assert check_port(load_config(None).rig.markers) == []


WIDE = {"width_px": 1920, "height_px": 1080, "width_cm": 53, "height_cm": 30, "distance_cm": 90}


def test_a_bar_in_degrees_has_the_same_angle_in_another_lab(tmp_path):
    in_pixels = load_config(write_config(tmp_path / "a.yaml", {"rig": {"screen": WIDE}}))
    assert check_bar(in_pixels).passed is None and "by -28% in width" in check_bar(in_pixels).found
    layout = {"bar_width_deg": 22.48, "bar_height_deg": 5.97}
    degrees = write_config(tmp_path / "b.yaml", {"protocol": {"layout": layout}})
    assert load_config(degrees).bar_px == (925, 231)
    there = load_config(tmp_path / "a.yaml", degrees)
    assert there.bar_px == (1296, 338) and "by +0% in width and +0% in height" in check_bar(there).found

    lab = VirtualSession(tmp_path / "study", config={"protocol": {"layout": {"bar_width_deg": 15}}})
    session = lab.run()
    bar = read_attempts(session.parts()[0][1])[0].bar
    assert bar.right - bar.left == 613
    assert session.last(log.PartStarted).screen.bar_width_deg == pytest.approx(15, abs=0.02)


def test_a_bar_that_would_not_fit_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"bar_width_deg makes the bar's width 1694 px"):
        load_config(write_config(tmp_path / "c.yaml", {"protocol": {"layout": {"bar_width_deg": 40}}}))
