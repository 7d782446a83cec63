"""Sessions against the stand-in. None of this has been run on a tracker."""

import contextlib
import re
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

pytest.importorskip("pylink")

from analysis.messages import read_attempts
from analysis.recording import Samples
from analysis.session import events as log
from analysis.study import load_study
from experiment.lab.closing import close_session, run_to_an_end
from experiment.lab.launching import reconnect_to
from experiment.rig.checks import failures
from experiment.rig.eyelink.station import Station
from experiment.rig.eyelink.transfer import new_edf_name
from experiment.storage.journal import open_journal
from tests.support import reference, trustgaze
from tests.task.virtual import BRIEF, VirtualSession
from tests.tracker.stand_in import ERROR_BEEP, GOOD_BEEP, Host, replayed_eye, steady_eye


class TrackedSession(VirtualSession):
    def __init__(self, tmp_path, monkeypatch, *, tracker=None, timing=BRIEF, **options):
        config = {
            "protocol": {"timing": timing},
            "rig": {"tracker": {"address": "localhost", **(tracker or {})}},
        }
        super().__init__(tmp_path / "stüdy", config=config, **options)
        monkeypatch.setattr("tempfile.tempdir", str(tmp_path))  # Where the tracker's lock is.
        self.host = Host(self.clock, self.eyes.samples).install(monkeypatch.setattr)
        self.station = Station(self.design.config.rig, self.clock)
        self.on("choice", "j", instead=True)

    def run(self):
        self.gaze = self.station.gaze()
        with open_journal(self.folder) as journal:
            self.problems = run_to_an_end(
                self.runner(journal, reconnect=lambda: reconnect_to(self.station)), journal
            )
            self.problems += close_session(journal, self.station)[1]
        self.station.close()
        return self.session

    def column(self, name):
        return load_study(self.study).trials[name].tolist()


@pytest.fixture
def lab(tmp_path, monkeypatch):
    return TrackedSession(tmp_path, monkeypatch)


def stored(session):
    return Samples.joined([block for recording in session.recordings() for block in recording.blocks])


def assert_edfs_score_as_the_folder(lab):
    (path,) = lab.session.edfs.values()
    copy = lab.study.parent / "loose.edf"
    copy.write_bytes(path.read_bytes())
    pd.testing.assert_frame_equal(load_study(copy).trials, load_study(lab.study).trials, atol=1e-5)


def test_96_trials_store_every_sample_once_and_the_edf_scores_alike(tmp_path, monkeypatch):
    lab = TrackedSession(tmp_path, monkeypatch, trials=96).on("choice", None)
    lab.eyes.blinks_per_minute = 10
    session = lab.run()
    assert (lab.problems, session.trials_played, lab.host.link.is_closed) == ([], 96, True)
    sent, kept = Samples.joined(lab.host.sent), stored(session)
    np.testing.assert_array_equal(kept.time_ms, sent.time_ms)
    np.testing.assert_array_equal(np.float32(kept.columns[1:]), np.float32(sent.columns[1:]))
    assert kept.missing.any()
    assert_edfs_score_as_the_folder(lab)
    assert "record_status_message 'Trial 96 of 96'" in lab.host.commands
    first = session.all(log.Calibrated)[1]
    assert (first.result, first.mean_error_deg, first.max_error_deg) == ("good", 0.43, 0.71)


@pytest.mark.parametrize(("rate", "eye"), [(2000, "left"), (250, "right")])
def test_other_rates_and_the_right_eye(tmp_path, monkeypatch, rate, eye):
    lab = TrackedSession(tmp_path, monkeypatch, tracker={"sample_rate_hz": rate, "eye": eye})
    assert np.median(np.diff(stored(lab.run()).time_ms)) == 1000 / rate
    assert lab.column("lost_samples") == [0, 0, 0] and max(lab.column("pupil_dropout")) < 0.005
    assert_edfs_score_as_the_folder(lab)


def test_real_gaze_goes_through_the_drift_routine_and_the_scorer(tmp_path, monkeypatch):
    lab = TrackedSession(tmp_path, monkeypatch, trials=8, timing={}).on("drift_failed", "g", instead=True)
    # Recorded on 1920 x 1080: its centre is moved to this screen's.
    lab.host.eye = replayed_eye(reference("recordings/eio_test_raw.edf"), shift=(-320, -28))
    session, trials = lab.run(), load_study(lab.study).trials
    scored = trials[trials["gaze_exclusion"].isna()]
    assert len(scored) >= 4 and trials["pupil_area_change_pct"].notna().sum() >= 6
    assert (scored["drift_error_px"] <= 30).all() and scored["eu_gaze"].gt(0).all()
    fixation = read_attempts(session.parts()[0][1])[0].window("drift_fixation")
    seen = stored(session).between(fixation.start_ms + 300, fixation.end_ms)
    assert trials["drift_dx_px"][0] == pytest.approx(640 - np.nanmedian(seen.x), abs=1)
    assert_edfs_score_as_the_folder(lab)


def test_with_no_eye_in_view_the_drift_check_ends_and_offers_recalibration(lab):
    lab.host.eye = steady_eye(np.nan, np.nan)
    lab.screen.draw_dot = lambda x, y: np.testing.assert_array_less(0, [x, y])
    lab.on("drift_failed", lambda: (setattr(lab.host, "eye", lab.eyes.samples), lab.press("c")), instead=True)
    session = lab.run()
    assert [attempt.failure for attempt in session.all(log.DriftAttempt)[:3]] == [
        "the eye was not in view"
    ] * 2 + [None]
    assert (lab.host.calibrations, lab.column("lost_samples")) == (2, [0, 0, 0])


def test_queue_overflow_is_counted(lab):
    session = lab.on("feedback", lambda: lab.clock.wait_until(lab.clock.now() + 2.5), nth=2).run()
    lost = len(Samples.joined(lab.host.sent)) - len(stored(session))
    assert lost > 490 and lab.column("lost_samples") == [0, lost, 0]


@pytest.mark.parametrize("state", [1, 2, 3, -1])
@pytest.mark.parametrize(("screen", "interrupted"), [("prediction", [0, 0, 0]), ("feedback", [0, 1, 0])])
def test_an_abort_on_the_host_opens_the_menu_and_cuts_the_trial_off(lab, state, screen, interrupted):
    lab.on(screen, lambda: setattr(lab.host, "recording_state", state), nth=2).on(
        "tracker_stopped", "r"
    ).run()
    assert (lab.count("tracker_stopped"), lab.count("feedback")) == (1, 3)
    assert lab.column("interrupted") == interrupted
    assert_edfs_score_as_the_folder(lab)


def test_a_dropped_link_is_reconnected_with_a_new_calibration_and_edf(lab):
    lab.on("choice", lambda: (lab.host.drop_link(), setattr(lab.host, "reachable", False)), nth=2)
    lab.on("link_lost", "r", nth=1).on(
        "link_lost", lambda: (setattr(lab.host, "reachable", True), lab.press("r")), nth=2
    )
    session = lab.run()
    assert (lab.problems, lab.host.calibrations, lab.column("interrupted")) == ([], 2, [0, 0, 0])
    assert len(session.edfs) == 2 and all(session.edfs.values())
    assert "agree on all" in trustgaze("export", lab.study, "--from-edf")


def test_after_a_dropped_link_the_session_can_go_on_with_choices_only(lab):
    lab.on("feedback", lambda: (lab.host.drop_link(), setattr(lab.host, "reachable", False)), nth=2)
    session = lab.on("link_lost", "t").on("ask_to_stop_tracking", "y").run()
    assert lab.column("gaze_source") == ["eyelink", "eyelink", "none"]
    assert (
        lab.column("pupil_exclusion")[1:] == ["interrupted", "not_tracked"]
        and lab.column("investment")[2] == 10
    )
    assert next(iter(session.edfs)) in lab.problems[0] and "trustgaze fetch-edf" in lab.problems[0]
    assert "MISSING" in trustgaze("status", lab.study)


def test_a_link_that_falls_silent_can_end_the_session(lab):
    lab.on("ready", lambda: setattr(lab.host, "sends_samples", False), nth=2, instead=True)
    session = lab.on("link_lost", "e").on("ask_to_end", "y").run()
    assert "no samples come" in session.last(log.OperatorChose).details
    assert (session.trials_played, session.closed, all(session.edfs.values())) == (1, True, True)


@pytest.mark.parametrize("ppm", [-400, 400])
def test_onsets_stay_within_a_millisecond_of_a_drifting_clock(lab, ppm):
    lab.host.drift_ppm, truth = ppm, []
    lab.on("ready", lambda: lab.press("space", after=15), instead=True)
    session = lab.on("feedback", lambda: truth.append(lab.host.time_ms())).run()
    assert [trial.onset("feedback") for trial in read_attempts(session.parts()[0][1])] == pytest.approx(
        truth, abs=1
    )
    assert [check.disagreement_ms < 1 for check in session.all(log.ClockChecked)] == [True] * 3


def test_a_jump_of_the_trackers_clock_is_logged(lab):
    session = lab.on("pairing", lambda: setattr(lab.host, "jump_ms", 20), nth=2).run()
    assert [check.disagreement_ms for check in session.all(log.ClockChecked)] == pytest.approx(
        [0, 20, 0], abs=1
    )


@pytest.mark.parametrize("faults", [["raise", "short"], ["renamed"]])
def test_a_failed_transfer_is_tried_again(lab, faults):
    lab.host.transfers = faults
    ((name, path),) = lab.run().edfs.items()
    assert (lab.problems, path.name) == ([], name)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raise", "transfer failed"),
        ("short", "bytes arrived"),
        ("another session", "not this session's"),
        ("last trial missing", "lacks trial 3"),
    ],
)
def test_an_edf_that_cannot_be_had_is_named_and_fetched_later(lab, fault, cause, monkeypatch, capsys):
    from experiment.commands.running import fetch_edf

    lab.host.transfers = [fault] * 3
    ((name, path),) = lab.run().edfs.items()
    assert path is None and name in lab.problems[0] and cause in lab.problems[0]
    assert lab.column("trial") == [1, 2, 3]
    fetch_edf(lab.study)
    assert lab.session.edfs[name].is_file() and "Every EDF is here" in capsys.readouterr().out


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("way_out", ["escape", interrupt, lambda: 1 / 0])
@pytest.mark.parametrize("nth", [1, 2])
def test_the_edf_is_fetched_on_every_way_out(lab, way_out, nth):
    session = lab.on("pairing", way_out, nth=nth).on("paused", "q").run()
    assert session.trials_played == nth - 1 and all(session.edfs.values()) and lab.host.link.is_closed


def test_the_edf_is_fetched_when_no_trial_began(lab, monkeypatch):
    monkeypatch.setattr("tests.tracker.stand_in.StandIn.doTrackerSetup", lambda self: interrupt())
    assert list(map(bool, lab.run().edfs.values())) == [True]


def test_long_ids_fit_the_messages_and_edf_names_are_valid_and_distinct(tmp_path, monkeypatch):
    lab = TrackedSession(tmp_path, monkeypatch, participant="x.y-" + "Z" * 60, trials=1)
    lab.run()
    assert_edfs_score_as_the_folder(lab)
    names = {new_edf_name() for _ in range(300)}
    assert len(names) == 300 and all(re.fullmatch(r"[A-Z0-9_]{8}\.EDF", name) for name in names)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"reachable": False}, "No tracker answers at localhost"),
        ({"library_error_ms": 5}, "the clocks differ by"),
        ({"sends_samples": False}, "no samples come"),
        ({"stuck": {"active_eye": "RIGHT"}}, "the left eye is wanted, and the tracker follows: right"),
        ({"stuck": {"sample_rate": "500"}}, "samples come at 500 Hz"),
        ({"stuck": {"pupil_size_diameter": "YES"}}, "it should be area"),
        ({"stuck": {"aux_mouse_simulation": "YES"}}, "switch Mouse Simulation off"),
        (
            {"rejects": {"heuristic_filter"}},
            "Host PC: The Host PC rejected the command 'heuristic_filter 1 1'",
        ),
        ({"stuck": {"screen_pixel_coords": "0 0 1023 767"}}, "for a screen of 1280 x 1024"),
    ],
)
def test_the_checks_name_each_fault(lab, fault, message):
    assert [check.passed for check in lab.station.checks()] == [True] * 7
    lab.station.close()
    vars(lab.host).update(fault)
    assert message in failures(lab.station.checks())


def test_an_eye_switched_during_calibration_is_refused(lab):
    lab.host.stuck = {"active_eye": "RIGHT"}
    session = lab.on("tracker_stopped", lambda: (lab.host.stuck.clear(), lab.press("c"))).run()
    assert "the left eye is wanted" in session.last(log.OperatorChose).details and session.finished


@pytest.mark.parametrize(
    ("keys", "verdicts", "code", "result"),
    [
        ("", [], 1000, "skipped"),
        ("c", [], 1000, "not validated"),
        ("cvc", [], 1000, "not validated"),
        ("c", [(ERROR_BEEP, None)], 1000, "failed"),
        ("v", [(ERROR_BEEP, "validation_result: 0.90 1.40")], 1000, "poor"),
        ("v", [(GOOD_BEEP, "validation_result: 1.10 1.40")], 1000, "poor"),
        ("v", [(GOOD_BEEP, "validation_result: 0.50 1.60")], 1000, "poor"),
        ("v", [(GOOD_BEEP, "validation_result: 0 0.50 0.90")], 1000, "not understood"),
        ("v", [(None, None)], 1000, "aborted"),
        ("vc", [(None, "validation_result: 0.50 0.90")], 1000, "not validated"),
        ("cv", [], 27, "aborted"),
        ("cv", [], 1, "poor"),
    ],
)
def test_a_skipped_or_poor_calibration_asks_the_operator_although_an_earlier_one_was_good(
    lab, keys, verdicts, code, result
):
    def recalibrate():
        lab.host.set_ups, lab.host.verdicts, lab.host.calibration_code = [keys], list(verdicts), code
        lab.press("c")

    lab.on("feedback", "p", nth=1).on("paused", recalibrate).on("calibration_doubtful", "g")
    session = lab.run()
    assert [event.choice for event in session.all(log.OperatorChose)] == ["recalibrate", "accept"]
    assert (session.all(log.Calibrated)[1].result, session.last(log.Calibrated).result) == ("good", result)
    if keys in ("", "c"):
        assert session.last(log.Calibrated).mean_error_deg is None, "the old validation is not logged as new"


def test_every_validation_is_logged_and_the_limits_are_the_configs(tmp_path, monkeypatch):
    lab = TrackedSession(tmp_path, monkeypatch, tracker={"max_mean_error_deg": 0.4, "max_error_deg": 2})
    lab.host.set_ups = ["cv", "vv"]
    lab.host.verdicts = [(GOOD_BEEP, None)] + [
        (GOOD_BEEP, f"validation_result: {errors}") for errors in ("0.45 0.90", "0.30 2.10", "0.35 1.90")
    ]
    logged = lab.on("calibration_doubtful", "c").run().all(log.Calibrated)
    assert [(event.result, event.mean_error_deg, event.max_error_deg) for event in logged[1:]] == [
        ("poor", 0.45, 0.9),
        ("poor", 0.3, 2.1),
        ("good", 0.35, 1.9),
    ]
    assert lab.count("calibration_doubtful") == 1


def test_a_fault_in_the_calibration_screens_does_not_escape_into_pylink(lab):
    class Broken:
        def get_input_key(self):
            raise SystemExit("PsychoPy gave up")

        def setup_cal_display(self):
            return

    lab.host.set_ups, screens = [None], iter([Broken(), None])
    gaze = lab.station.gaze(lambda tracker: contextlib.nullcontext(next(screens)))
    lab.station.gaze = lambda: gaze
    session = lab.on("tracker_stopped", "c").run()
    assert "PsychoPy gave up" in session.last(log.OperatorChose).details and session.finished


def test_the_bonus_and_summaries_come_before_the_transfer(lab, capsys):
    seen = []
    lab.host.transfers = [
        lambda: seen.extend([capsys.readouterr().out, {path.name for path in lab.folder.iterdir()}])
    ]
    lab.run()
    assert "Bonus: $" in seen[0] and {"scores.csv", "quality.html"} <= seen[1]
    assert "still on the Host PC" not in (lab.folder / "quality.html").read_text(encoding="utf-8")


def test_ctrl_c_is_not_raised_inside_pylink(lab):
    went_on = []
    lab.host.transfers = [lambda: (signal.raise_signal(signal.SIGINT), went_on.append(True))]
    with pytest.raises(KeyboardInterrupt):
        lab.run()
    assert went_on


def test_mouse_simulation_is_allowed_only_in_a_test(lab):
    lab.host.stuck = {"aux_mouse_simulation": "YES"}
    with contextlib.closing(Station(lab.design.config.rig, lab.clock, allow_mouse=True)) as station:
        assert not failures(station.checks())
    session = lab.on("tracker_stopped", lambda: (lab.host.stuck.clear(), lab.press("r"))).run()
    assert "Mouse Simulation off" in session.last(log.OperatorChose).details and session.finished


def test_mouse_simulation_switched_on_after_an_abort_is_refused(lab):
    def abort_and_switch():
        lab.host.recording_state, lab.host.stuck = 3, {"aux_mouse_simulation": "YES"}

    lab.on("pairing", abort_and_switch, nth=2).on("tracker_stopped", "r", nth=1)
    session = lab.on("tracker_stopped", lambda: (lab.host.stuck.clear(), lab.press("r")), nth=2).run()
    assert "Mouse Simulation off" in session.last(log.OperatorChose).details


@pytest.mark.parametrize("delay_ms", [4, 30, 200])
@pytest.mark.parametrize("place", range(6))
def test_one_late_packet_refuses_nothing_and_moves_no_onset(lab, place, delay_ms):
    lab.host.late_packets = [0] * place + [delay_ms]
    assert [check.passed for check in lab.station.checks()] == [True] * 7
    assert not lab.host.late_packets
    lab.host.late_packets, truth = [0] * place + [delay_ms], []
    session = lab.on("drift_fixation", lambda: truth.append(lab.host.time_ms())).run()
    onsets = [trial.onset("drift_fixation") for trial in read_attempts(session.parts()[0][1])]
    assert onsets == pytest.approx(truth, abs=1)
    assert max(check.disagreement_ms for check in session.all(log.ClockChecked)) < 1


def test_a_setting_that_cannot_be_read_back_is_a_note(lab):
    lab.host.unreadable = {"aux_mouse_simulation", "pupil_size_diameter", "screen_pixel_coords"}
    assert [str(check)[:4] for check in lab.station.checks()] == ["PASS", *["NOTE"] * 3, *["PASS"] * 3]


def test_a_command_rejected_in_a_session_is_named_and_is_no_lost_link(lab):
    lab.on("feedback", "p", nth=1).on("paused", lambda: (lab.host.rejects.add("sample_rate"), lab.press("c")))
    session = lab.on("tracker_stopped", lambda: (lab.host.rejects.clear(), lab.press("r"))).run()
    assert "rejected the command 'sample_rate 1000'" in session.last(log.OperatorChose).details
    assert (lab.count("link_lost"), len(session.edfs), session.finished) == (0, 1, True)


def test_an_edf_that_was_never_opened_is_not_missing(lab):
    lab.host.refuses_files = 1
    session = lab.on("tracker_stopped", "r").run()
    assert (lab.problems, len(session.edfs), len(session.parts())) == ([], 1, 2)
    assert "agree on all" in trustgaze("export", lab.study, "--from-edf")


def test_an_edf_can_be_given_up(lab):
    lab.host.transfers = ["last trial missing"] * 3
    lab.run()
    assert ".unverified" in lab.problems[0]
    assert "Given up: T" in trustgaze("fetch-edf", lab.folder, "--give-up", "the Host PC lost power")
    assert lab.session.missing_edfs == []


def test_a_second_program_cannot_take_the_tracker(lab):
    lab.station.connect()
    assert "Another trustgaze is using the tracker" in failures(
        Station(lab.design.config.rig, lab.clock).checks()
    )


def test_the_suite_cannot_dial():
    done = subprocess.run(
        [sys.executable, "-c", "import pylink; pylink.EyeLink('127.0.0.1')"], capture_output=True
    )
    assert b"tried to dial" in done.stderr
