"""Each version-N folder holds simulated sessions of that format, with their scores. Never regenerate one."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from analysis.errors import UserError
from analysis.quality.page import quality_page
from analysis.session.folder import open_session
from analysis.session.header import FORMAT_VERSION
from experiment.design.loading import stored_design
from tests.scoring.paper_columns import assert_scores_as_the_paper
from tests.support import trustgaze

HERE = Path(__file__).parent


def test_every_format_is_frozen():
    assert sorted(path.name for path in HERE.glob("version-*")) == [
        f"version-{n + 1}" for n in range(FORMAT_VERSION)
    ]


def test_format_2_exports_the_same_tables():
    trustgaze("export", HERE / "version-2", "--out", "now")
    for name in ("trials.csv", "participants.csv"):
        now, then = (
            pd.read_csv(folder / name, dtype={"participant": str})
            for folder in (Path("now"), HERE / "version-2")
        )
        pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-9)


@pytest.mark.parametrize(("folder", "torn_lines"), [("session-007", 1), ("session-007+visit2", 0)])
def test_format_2_opens_whole(folder, torn_lines):
    session = open_session(HERE / "version-2" / folder)
    assert len(session.events) == (session.folder / "events.jsonl").read_bytes().count(b"\n") - torn_lines
    held = [sum(map(len, recording.blocks)) for recording in session.recordings()]
    assert held == [count for _, _, count in session.parts()] and min(held) > 0
    assert stored_design(session.header).config.protocol.currency == "EUR" and session.header.pictures
    assert "Trial 3 of 3" in quality_page(session)


def test_format_1_exports_the_same_tables():
    frozen = HERE / "version-1"
    trustgaze("export", frozen, "--out", "now")

    def now_and_then(name):
        return (pd.read_csv(folder / name, dtype={"participant": str}) for folder in (Path("now"), frozen))

    trials, trials_then = now_and_then("trials.csv")
    assert_scores_as_the_paper(trials, trials_then)
    now, then = now_and_then("participants.csv")
    # The shares now count the cleaning's exclusions too. The stored ones are those of the paper's procedure.
    now["gaze_excluded_share"] = trials["h_gaze_paper"].isna().mean()
    now["pupil_excluded_share"] = trials["pupil_area_change_pct_paper"].isna().mean()
    pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-9)


def test_format_1_opens_whole():
    session = open_session(HERE / "version-1" / "session-007")
    lines = (session.folder / "events.jsonl").read_bytes().count(b"\n")
    assert len(session.events) == lines - 1  # One was torn by a crash.
    held = [sum(map(len, recording.blocks)) for recording in session.recordings()]
    assert held == [count for _, _, count in session.parts()] and min(held) > 0
    assert stored_design(session.header).config.protocol.timing.feedback_s == 0.6
    assert "Trial 5 of 5" in quality_page(session)


def test_a_later_format_is_refused(tmp_path):
    folder = Path(shutil.copytree(HERE / "version-1" / "session-007", tmp_path / "session"))
    header = json.loads((folder / "session.json").read_bytes()) | {"format_version": FORMAT_VERSION + 1}
    (folder / "session.json").write_text(json.dumps(header), encoding="utf-8")
    with pytest.raises(UserError, match="Upgrade trustgaze"):
        open_session(folder)
