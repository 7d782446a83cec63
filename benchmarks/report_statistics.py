"""Does the report find what was planted in simulated studies, and nothing that was not?

python benchmarks/report_statistics.py planted   # 94 people, and the same tests again in lme4
python benchmarks/report_statistics.py null      # 20 studies of 30 people, with nothing planted
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from analysis.report.build import write_report
from analysis.report.catalogue import TESTS
from analysis.report.findings import make_tables
from analysis.report.learning import fit_learning
from analysis.report.results import ALPHA, run_tests
from analysis.report.sample import Sample
from analysis.study import load_study
from experiment.design.loading import load_design
from experiment.simulation.effects import PLANTED_TESTS
from experiment.simulation.study import simulate_study


def simulate(study, participants, seed, null=False):
    simulate_study(study, load_design(study, None), participants=participants, seed=seed, null=null)


def planted(folder, participants, seed, study):
    if not study:
        simulate(study := folder / "study", participants or 94, seed)
    results = write_report(study, folder / "report").results.set_index("id")
    found = (results["p"] < ALPHA) & (results["same_direction"] == 1)
    print(results[["t", "df", "p", "p_holm", "n_participants", "same_direction", "note"]].to_string())
    print(f"Fitted: {results['t'].count()} of {len(results)}")
    print(f"In the paper's direction: {results['same_direction'].sum()}")
    print(f"Planted effects found: {found[list(PLANTED_TESTS)].sum()} of {len(PLANTED_TESTS)}", flush=True)
    if shutil.which("Rscript"):
        subprocess.run(["Rscript", folder / "report" / "refit.R"], check=True)


def null(folder, participants, seed, studies):
    runs = []
    for number in range(studies):
        simulate(study := folder / "study", participants or 30, seed + number, null=True)
        sample = Sample(load_study(study))
        learning = fit_learning(sample.trials_by_game(), sample.study.scoring.models, recover=False)
        runs.append(run_tests(make_tables(sample, learning)))
        shutil.rmtree(study)
        print(f"Study {number + 1}: p < {ALPHA} in", *runs[-1].query(f"p < {ALPHA}")["id"], flush=True)
    results = pd.concat(runs).dropna(subset="p")
    significant = results["p"] < ALPHA
    counts = (
        results.assign(
            fitted=1,
            significant=significant,
            as_in_paper=significant & (results["same_direction"] == 1),
        )
        .groupby("id", sort=False)[["fitted", "significant", "as_in_paper"]]
        .sum()
    )
    print(counts.to_string())
    of_groups = significant[results["id"].isin([test.id for test in TESTS if test.involves_group]).to_numpy()]
    print(
        f"Tests that involve the anxiety group: {of_groups.sum()} of {len(of_groups)} ({of_groups.mean():.1%})"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["planted", "null"])
    parser.add_argument("--participants", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--studies", type=int, default=20, help="for null")
    parser.add_argument("--study", type=Path, help="for planted: one that is already simulated")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.kind == "planted":
            planted(Path(scratch), given.participants, given.seed, given.study)
        else:
            null(Path(scratch), given.participants, given.seed, given.studies)
