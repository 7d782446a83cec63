"""The demo, as a newcomer meets it."""

import pytest
from PIL import Image

from tests.support import read_rows, trustgaze


@pytest.mark.slow
def test_the_demo_needs_no_display_and_ignores_a_users_own_analysis_py(tmp_path):
    for name in ("analysis.py", "experiment.py", "stimuli.py"):
        (tmp_path / name).write_text("raise SystemExit('the wrong module was imported')", encoding="utf-8")
    said = trustgaze("demo")
    study = tmp_path / "trustgaze-demo"
    assert "no display" in said and "wrong module" not in said
    assert said.rstrip().endswith("trustgaze view trustgaze-demo")
    assert {row["gaze_source"] for row in read_rows(study / "export" / "trials.csv")} == {"simulated"}
    assert sum(bool(row["paper_t"]) for row in read_rows(study / "report" / "results.csv")) == 25
    with Image.open(study / "session.png") as picture:
        assert len(picture.getcolors(100_000)) > 100


def test_the_demo_keeps_away_from_real_sessions(small_study):
    assert "holds real sessions" in trustgaze("demo", "--out", small_study, status=1)
