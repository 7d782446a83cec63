"""A lab's own learning model in the report."""

from pathlib import Path

import pytest

from tests.models.test_lab_models import RW
from tests.support import read_rows, trustgaze


@pytest.mark.slow
def test_the_report_compares_a_labs_model_and_writes_the_one_table():
    trustgaze("simulate", "--participants", 2, "--out", "study")
    Path("rw.py").write_text(RW, encoding="utf-8")
    trustgaze("report", "study", "--model", "rw.py", "--out", "out")
    assert "RW" in {row["model"] for row in read_rows("out/tables/comparison.csv")}
    assert ">RW<" in Path("out/figures/S3.svg").read_text(encoding="utf-8")
    assert "RW, was fitted" in (methods := Path("out/methods.txt").read_text(encoding="utf-8"))
    assert "learning_rate (0 to 1), beta (0 to 10), bias (-3 to 3). " in methods

    table = {(row["participant"], row["trial"]): row for row in read_rows("out/tables/all-trials.csv")}
    tested = read_rows("out/tables/trials.csv")
    assert len(table) == 2 * 96 and tested
    for row in tested:
        for name in ("h_gaze", "model_h", "model_kl_averaged", "kalman_ru", "model_rw_value"):
            assert row[name] == table[row["participant"], row["trial"]][name]
