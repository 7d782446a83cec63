"""Validation accuracy in the exports, from sessions against the stand-in."""

import json
from dataclasses import replace

import pytest

pytest.importorskip("pylink")

from analysis.recording import Message
from analysis.session import events as log
from analysis.session.validations import logged_accuracies
from analysis.study import load_study
from tests.support import read_rows, trustgaze
from tests.task.virtual import write_config
from tests.tracker.stand_in import GOOD_BEEP
from tests.tracker.test_sessions import TrackedSession

ACCURACY = ["validation_error_deg", "validation_max_error_deg", "validated_share"]


def test_accuracy_is_that_of_the_validations_that_the_trials_were_played_with(tmp_path, monkeypatch):
    lab = TrackedSession(tmp_path, monkeypatch, trials=5)
    results = ("2.50 4.00", "0.30 0.90", "0.60 0.80")
    lab.host.verdicts = [(GOOD_BEEP, f"validation_result: {result}") for result in results]
    lab.host.set_ups = ["vv", "v", "", "c"]  # The third is left at once, and the last is not validated.
    for trial in (1, 2, 4):
        lab.on("feedback", "p", nth=trial)
    lab.on("paused", "c").on("calibration_doubtful", "g", instead=True).run()
    trustgaze("export", lab.study, "--format", "bids", "--out", tmp_path / "bids")
    (row,) = read_rows(tmp_path / "bids" / "participants.csv")
    assert [float(row[name]) for name in ACCURACY] == pytest.approx([0.525, 0.9, 0.8])
    assert "precision_rms_deg" in (tmp_path / "bids" / "participants.tsv").read_text(encoding="utf-8")
    sidecar = json.loads(next((tmp_path / "bids").rglob("*physio.json")).read_bytes())
    assert (sidecar["AverageCalibrationError"], sidecar["MaximalCalibrationError"]) == pytest.approx(
        (0.525, 0.9)
    )


def test_a_tracker_file_has_its_own_validations_and_takes_its_geometry_from_the_config(tmp_path, monkeypatch):
    lab = TrackedSession(tmp_path, monkeypatch)

    def write_as_the_host_does(screen):
        if screen == "set_up":
            text = "!CAL VALIDATION HV9 L LEFT  GOOD ERROR 0.21 avg. 0.55 max  OFFSET 0.1 deg. 1.0,1.0 pix."
            lab.host.files[lab.host.open_file][0].append(Message(int(lab.host.time_ms()), text))

    def forget_the_scale():
        ((messages, _),) = lab.host.files.values()
        messages[:] = [message for message in messages if "PX_PER_DEGREE" not in message.text]

    lab.host.on_screen = write_as_the_host_does
    (edf,) = lab.on("end", forget_the_scale).run().edfs.values()
    (loose := tmp_path / "loose.edf").write_bytes(edf.read_bytes())
    far = write_config(tmp_path / "far.yaml", {"rig": {"screen": {"distance_cm": 160}}})
    link, own = (load_study(lab.study, from_edf=flag).participants.iloc[0] for flag in (False, True))
    near, further = (load_study(loose, config=config).participants.iloc[0] for config in (None, far))
    assert [one["validation_error_deg"] for one in (link, own, near)] == [0.43, 0.21, 0.21]
    for name in ("precision_rms_deg", "precision_sd_deg"):
        assert (near[name], 2 * further[name]) == pytest.approx((link[name], link[name]), rel=0.01)


def test_format_1_gives_accuracy_only_from_a_fresh_message(tmp_path, monkeypatch):
    session = TrackedSession(tmp_path, monkeypatch).run()
    old = log.Calibrated(result="not reported", message="validation_result: 0.50 0.90")
    first, second, _ = session.all(log.Outcome)
    held = logged_accuracies(replace(session, events=[old, first, old, second], unsealed=4))
    assert held == {1: (0.5, 0.9), 2: None}
