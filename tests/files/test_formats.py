import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analysis.common.output import checksum
from analysis.common.version import trustgaze_version
from analysis.export import export_study
from analysis.export.bids import subject_names
from analysis.recording import Recording
from analysis.scoring.columns import TRIAL_COLUMNS
from analysis.session.header import read_header
from analysis.study import load_study
from tests.files.builders import blink, everything_in, lab_session, mark, recording, write
from tests.support import read_rows, trustgaze

NUMERIC = [column.name for column in TRIAL_COLUMNS if column.kind != "text"]


def program(name):
    if not (path := shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)):
        pytest.skip(f"{name} is not installed")
    return path


@pytest.fixture(scope="module")
def exported(simulated, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    export_study(load_study(simulated), folder)
    return folder


@pytest.fixture
def study(tmp_path, simulated):
    lab_session(tmp_path / "study", simulated, "007", [([1, 2], "eyelink"), ([3], "none")])
    lab_session(tmp_path / "study", simulated, "P-12", [([1, 2, 3], "eyelink")])
    return tmp_path / "study"


def test_pandas_reads_numeric_columns_as_numbers(exported):
    trials = pd.read_csv(exported / "trials.csv")
    assert list(trials.select_dtypes("number").dropna(axis=1, how="all")) == NUMERIC


def test_r_reads_numeric_columns_as_numbers(exported):
    script = "t <- read.csv('trials.csv'); cat(nrow(t), names(t)[sapply(t, is.numeric)])"
    done = subprocess.run(
        [program("Rscript"), "-e", script], cwd=exported, capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["96", *NUMERIC]


def test_parquet_holds_the_tables_with_their_types(tmp_path, study):
    trustgaze("export", study, "--format", "parquet", "--traces", "--out", tmp_path / "out")
    loaded = load_study(study)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out" / "trials.parquet"), loaded.trials)
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "out" / "participants.parquet"), loaded.participants
    )
    pupil = loaded.pupil_traces().astype({"participant": "str"})
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out" / "pupil_traces.parquet"), pupil)


def test_the_traces_give_back_the_scores_and_are_in_the_codebook(tmp_path, study):
    loaded = load_study(study)
    export_study(loaded, tmp_path / "out", with_traces=True)
    gaze, pupil = (
        pd.read_csv(tmp_path / "out" / f"{name}_traces.csv", dtype={"participant": str})
        for name in ("gaze", "pupil")
    )
    scored, by_trial = loaded.trials.dropna(subset="eu_gaze"), ["participant", "trial"]
    assert list(gaze.groupby(by_trial)["position"].std(ddof=0)) == pytest.approx(list(scored["eu_gaze"]))
    assert list(pupil.query("time_ms >= 0").groupby(by_trial)["area_change_pct"].mean()) == pytest.approx(
        [10] * 5
    )
    assert (list(gaze["time_ms"][:2]), list(pupil["time_ms"][:2])) == ([0, 40], [-400, -390])
    codebook = pd.read_csv(tmp_path / "out" / "codebook.csv").groupby("table")["column"].agg(list)
    assert (codebook["gaze_traces"], codebook["pupil_traces"]) == (list(gaze), list(pupil))


def test_rescoring_touches_no_raw_data_and_records_its_settings(tmp_path, study):
    raw = {path: checksum(path) for path in study.rglob("*") if path.is_file()}
    config = tmp_path / "wide.yaml"
    config.write_text("scoring: {gaze: {bin_ms: 80}}", encoding="utf-8")
    export_study(load_study(study, config=config, from_edf=True), tmp_path / "out")
    assert {path: checksum(path) for path in study.rglob("*") if path.is_file()} == raw
    assert read_rows(tmp_path / "out" / "trials.csv")[0]["gaze_bins"] == "10"
    record = json.loads((tmp_path / "out" / "export-settings.json").read_bytes())
    assert record["scoring"]["gaze"]["bin_ms"] == 80
    assert (record["trustgaze"], record["from_edf"]) == (trustgaze_version(), True)


def test_bids_passes_the_validator(tmp_path, study, simulated):
    validator = program("bids-validator-deno")
    (study / simulated.name).mkdir()
    shutil.copytree(simulated, study / simulated.name, dirs_exist_ok=True)
    trustgaze("export", study, "--format", "bids", "--traces", "--include-pilots", "--out", tmp_path / "out")
    done = subprocess.run(
        [validator, tmp_path / "out", "--format", "json"],
        capture_output=True,
        env=os.environ | {"DENO_NO_UPDATE_CHECK": "1"},
        check=False,
    )
    result = json.loads(done.stdout)
    assert [issue for issue in result["issues"]["issues"] if issue["severity"] == "error"] == []
    assert (done.returncode, sorted(result["summary"]["subjects"])) == (0, ["007", "P12", "sim001"])


@pytest.mark.parametrize("rate_hz", [500, 2000])
def test_bids_holds_every_sample_on_the_row_that_its_events_point_to(tmp_path, rate_hz):
    content = recording(rate_hz=rate_hz)
    blink(content.blocks[0], 400, 500)
    export_study(load_study(write(tmp_path / "a.asc", content, eye="right")), tmp_path / "out", format="bids")
    stem = tmp_path / "out" / "sub-P1" / "beh" / "sub-P1_task-trustgame_run-1"
    sidecar = json.loads(Path(f"{stem}_recording-eye1_physio.json").read_bytes())
    assert (sidecar["RecordedEye"], sidecar["SamplingFrequency"]) == ("right", rate_hz)
    samples = pd.read_csv(f"{stem}_recording-eye1_physio.tsv.gz", sep="\t", names=sidecar["Columns"])
    assert set(np.diff(samples["timestamp"])) == {1000 / rate_hz}
    for block in content.blocks:
        np.testing.assert_array_equal(samples.set_index("timestamp")["x_coordinate"][block.time_ms], block.x)
    assert samples["pupil_size"].count() == sum((~block.missing).sum() for block in content.blocks)
    feedback = pd.read_csv(f"{stem}_events.tsv", sep="\t").query("trial_type == 'feedback'")
    assert feedback[["trial", "duration", "investment"]].values.tolist() == [
        [1, 1, 10],
        [2, 1, 1],
        [3, 1, 10],
    ]
    rows = (feedback["onset"] * rate_hz).round().astype(int)
    assert (set(samples["pupil_size"][rows - 1]), set(samples["pupil_size"][rows])) == ({1000}, {1100})


def test_a_long_pause_begins_a_new_bids_run_and_a_replayed_trial_is_marked(tmp_path):
    first, second = recording([1, 2]), recording([2, 3], start_ms=900_000)
    path = write(
        tmp_path / "a.asc", Recording(first.messages + second.messages, first.blocks + second.blocks)
    )
    export_study(load_study(path), tmp_path / "out", format="bids")
    runs = [pd.read_csv(path, sep="\t") for path in sorted((tmp_path / "out").rglob("*_events.tsv"))]
    assert [run.groupby("trial")["scored"].max().to_dict() for run in runs] == [{1: 1, 2: 0}, {2: 1, 3: 1}]
    assert [run["onset"][0] for run in runs] == [0.1, 0.1]


def test_no_date_free_text_or_withdrawn_participant_enters_an_export(tmp_path, study):
    mark(study / "session-007", "excluded")
    export_study(load_study(study), tmp_path / "out", format="bids", with_traces=True)
    assert "P-12" in everything_in(tmp_path / "out")
    mark(study / "session-P-12", "withdrawn")
    export_study(load_study(study, from_edf=True), tmp_path / "out", format="bids", with_traces=True)
    text = everything_in(tmp_path / "out")
    for private in (
        "P-12",
        "P12",
        "private reason",
        read_header(study / "session-007").started[:10],
        tmp_path.name,
    ):
        assert private not in text
    export_study(load_study(study, with_notes=True), tmp_path / "out")
    assert "private reason" in everything_in(tmp_path / "out")


def test_an_odd_id_stays_text_and_out_of_file_names(tmp_path):
    write(tmp_path / "in" / "a.asc")
    write(tmp_path / "in" / "b.asc", recording(participant="=1+2/../x"))
    export_study(load_study(tmp_path / "in"), tmp_path / "out", format="bids", with_traces=True)
    for name in ("trials.csv", "gaze_traces.csv", "participants.tsv"):
        table = pd.read_csv(tmp_path / "out" / name, sep=None, engine="python")
        assert set(table["participant"]) == {"P1", "'=1+2/../x"}
    assert sorted(path.name for path in (tmp_path / "out").glob("sub-*")) == ["sub-12x", "sub-P1"]


def test_ids_that_bids_would_confuse_get_distinct_labels():
    names = subject_names(["P-1", "P_1", "p1", "大", "007"])
    assert len({name.lower() for name in names}) == 5
    assert all(name.removeprefix("sub-").isalnum() and name.isascii() for name in names)
    assert names[-1] == "sub-007"
