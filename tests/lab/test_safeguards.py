"""Ordinary slips in looking after a study must not cost data, or change a number unnoticed."""

import json
import shutil

import pytest

from analysis.errors import UserError
from analysis.export import export_study
from analysis.models.fitting import fit_study
from analysis.settings import find_config
from analysis.study import load_study
from experiment.commands.options import default_out
from experiment.design.loading import load_design
from experiment.lab.backup import back_up
from experiment.simulation.study import simulate_study
from tests.support import read_rows, trustgaze
from tests.task.virtual import VirtualSession, write_config


def test_an_edited_export_is_kept_and_a_users_own_file_is_never_replaced(small_study, tmp_path, caplog):
    study, out = load_study(small_study), tmp_path / "out"
    export_study(study, out, with_traces=True)
    for name in ("trials.csv", "gaze_traces.csv"):
        (out / name).write_text("my remarks", encoding="utf-8")
    export_study(study, out)
    (kept,) = out.glob("edited-*")
    assert {path.read_text(encoding="utf-8") for path in kept.iterdir()} == {
        "my remarks"
    } and kept.name in caplog.text
    assert len(read_rows(out / "trials.csv")) == 18 and not list(out.glob("*_traces.csv"))
    with pytest.raises(UserError, match="which `export` did not write"):
        export_study(study, kept)


def test_a_copied_session_folder_is_named_before_anything_is_marked(small_study):
    trustgaze("note", small_study / "session-001", "later")
    shutil.copytree(small_study / "session-002", small_study / "session-002 - Copy")
    with (small_study / "session-002 - Copy" / "events.jsonl").open("ab") as log:
        log.write(b'{"event":"marked","status":"withdrawn","reason":""}\n')
    for command in (["mark", "002", "excluded", "--reason", "x"], ["status"], ["export", "."]):
        assert "keep session-002 - Copy" in trustgaze(*command, cwd=small_study, status=1)


def test_a_session_without_its_header_is_reported_and_backed_up(small_study, tmp_path):
    (small_study / "session-002" / "session.json").unlink()
    assert "session.json is missing" in load_study(small_study).problems[0]
    done = back_up(small_study, tmp_path / "disk")
    assert (
        "session.json is missing" in done.problems[0]
        and (done.folder / "session-002" / "events.jsonl").exists()
    )


def test_a_config_is_laid_over_the_studys_own(small_study, tmp_path):
    write_config(small_study / "config.yaml", {"scoring": {"gaze": {"trim_ms": 200}}})
    mine = write_config(tmp_path / "mine.yaml", {"scoring": {"gaze": {"min_bins": 6}}})
    for scoring in (
        load_study(small_study, config=mine).scoring,
        load_design(small_study, mine).config.scoring,
    ):
        assert (scoring.gaze.trim_ms, scoring.gaze.min_bins) == (200, 6)
    write_config(mine, {"protocol": {"scoring": {"gaze": {"min_bins": 6}}}})
    with pytest.raises(UserError, match=r"protocol\.scoring: unknown key\. Did you mean scoring"):
        load_study(small_study, config=mine)


def test_a_sessions_file_and_an_exported_table_find_the_studys_config(small_study):
    config = write_config(small_study / "config.yaml", {})
    inside = small_study / "session-001" / "events.jsonl"
    export_study(load_study(small_study), small_study / "export")
    assert find_config(inside) == find_config(small_study / "export" / "trials.csv") == config
    assert default_out(inside, "export").parent == small_study
    with pytest.raises(UserError, match="holds raw data alone"):
        export_study(load_study(small_study), inside.parent / "tables")


def test_fit_refuses_different_games_and_records_no_file_names(small_study):
    (small_study / "Jane Doe.asc").write_text("", encoding="utf-8")
    trustgaze("fit", small_study, "--method", "ml", "--out", "fits")
    assert "Jane" not in json.dumps(
        json.loads((small_study.parent / "fits" / "fit-settings.json").read_bytes())
    )
    VirtualSession(
        small_study, participant="9", config={"protocol": {"game": {"high_stake_dollars": 5}}}
    ).run()
    with pytest.raises(UserError, match="played different games"):
        fit_study(load_study(small_study))


def test_null_and_planted_participants_are_not_mixed(tmp_path):
    simulate_study(tmp_path / "study", load_design(tmp_path), participants=1, seed=0)
    with pytest.raises(UserError, match="must not be mixed"):
        simulate_study(tmp_path / "study", load_design(tmp_path), participants=1, seed=0, null=True)
