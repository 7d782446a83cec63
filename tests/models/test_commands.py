import json
import re
from pathlib import Path

import pytest

from tests.support import ROOT, read_rows, trustgaze

KALMAN = ["--prior-mean", 34, "--prior-variance", 400, "--noise-variance", 400]


@pytest.mark.slow
def test_a_study_and_its_export_give_the_same_fits():
    trustgaze("simulate", "--participants", 2, "--out", "study")
    trustgaze("export", "study")
    assert "favours DBRL-2" in trustgaze("fit", "study", "--method", "ml")
    assert "gives no anxiety_group" in trustgaze(
        "fit", "study/export/trials.csv", "--method", "ml", "--out", "csv"
    )
    values = read_rows("study/fit/model-trials.csv")
    assert values == read_rows("csv/model-trials.csv")
    keys = [
        [(row["participant"], row["trial"]) for row in rows]
        for rows in (values, read_rows("study/export/trials.csv"))
    ]
    assert keys[0] == keys[1]
    people = [row for row in read_rows("study/export/participants.csv") if row["participant_excluded"] == "0"]
    groups = {row["group"] for row in read_rows("study/fit/comparison.csv")}
    assert groups == {"all", *(row["anxiety_group"] for row in people)}


def test_a_config_sets_the_stakes_and_the_link(trials):
    trials[:96].assign(investment=trials["investment"] * 2, returned=trials["returned"] * 2).to_csv(
        "trials.csv"
    )
    assert "trials.csv, row 2: investment is 2" in trustgaze("fit", "trials.csv", "--out", "out", status=1)
    assert not Path("out").exists()
    Path("mine.yaml").write_text(
        "protocol: {game: {low_stake_dollars: 2, high_stake_dollars: 20}}\nscoring: {models: {gamma_link: logit}}",
        encoding="utf-8",
    )
    trustgaze("fit", "trials.csv", "--config", "mine.yaml", "--out", "out")
    assert [row["participant"] for row in read_rows("out/fits.csv")] == ["007"] * 4
    settings = json.loads(Path("out/fit-settings.json").read_bytes())
    assert (settings["method"], settings["models"]["gamma_link"]) == ("posterior", "logit")


def test_bandit_writes_its_tables_and_needs_the_tasks_own_values():
    Path("pain.csv").write_text(
        "participant;trial;choice;outcome\n7;1;O;36\n7;2;S;39\n7;3;O;34\n", encoding="utf-8"
    )
    assert "--prior-mean" in trustgaze("bandit", "pain.csv", "--outcome", "cost", status=2)
    assert "choice of 'O'" in trustgaze("bandit", "pain.csv", "--outcome", "cost", *KALMAN, "--out", "out")
    assert [row["v"] for row in read_rows("out/components.csv")][:2] == ["-1.0", "1.5"]
    assert len(read_rows("out/fits.csv")) == len(read_rows("out/comparison.csv")) == 16


@pytest.mark.slow
def test_recovery_writes_tables_and_a_figure():
    assert "simulated" in trustgaze("recovery", "--participants", 3, "--method", "ml")
    assert len(read_rows("recovery/confusion.csv")) == 16
    assert (
        len(read_rows("recovery/recovery-parameters.csv"))
        == 3 * len(read_rows("recovery/recovery.csv"))
        == 69
    )
    assert Path("recovery/recovery.png").read_bytes().startswith(b"\x89PNG")


def test_the_manuals_examples_run():
    names = {}
    for example in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/models.md").read_text(encoding="utf-8"), re.S
    ):
        exec(example, names)
    assert len(names["fits"].comparison) == 4 and len(names["found"].comparison) == 2
