"""Does the report replicate what was planted in simulated studies, and nothing that was not?

python benchmarks/report_statistics.py planted   # 5 studies of 94 people, from seed 0
python benchmarks/report_statistics.py null      # 20 studies of 40 people with nothing planted, from seed 101
python benchmarks/report_statistics.py lme4      # one planted study's whole report, refitted in R

Study folders named after the kind are used instead of new simulations, and are only read.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from analysis.common.tables import table
from analysis.report.build import write_report
from analysis.report.catalogue import BY_ID
from analysis.report.findings import make_tables
from analysis.report.learning import fit_learning
from analysis.report.results import ALPHA, run_tests
from analysis.report.sample import Sample
from analysis.report.sensitivity import SENSITIVITY_COLUMNS
from analysis.report.verdicts import records, run_controls, with_verdicts
from analysis.study import load_study
from experiment.design.loading import load_design
from experiment.simulation.effects import PLANTED_TESTS
from experiment.simulation.study import simulate_study

SEEDS = {"planted": range(5), "null": range(101, 121), "lme4": range(1)}


def simulated(kind, participants):
    """Give each study's folder in turn. It is deleted when the next is asked for."""
    null = kind == "null"
    for seed in SEEDS[kind]:
        with tempfile.TemporaryDirectory() as scratch:
            study, people = Path(scratch) / f"seed-{seed}", participants or (40 if null else 94)
            simulate_study(study, load_design(study, None), participants=people, seed=seed, null=null)
            yield study


def verdicts_of(study):
    """Give the study's results.csv, without the figures and the checks that do not enter a verdict."""
    sample = Sample(load_study(study))
    learning = fit_learning(sample.trials_by_game(), sample.study.scoring.models, recover=False)
    tables = make_tables(sample, learning)
    results = run_tests(tables)
    fitted = records(results.dropna(subset="t"))
    controls = [row for result in fitted for row in run_controls(BY_ID[result["id"]], tables, result)]
    results = with_verdicts(results, table(controls, SENSITIVITY_COLUMNS))
    print(f"{study.name}: replicated", *results["id"][results["verdict"] == "replicated"], flush=True)
    return results.assign(study=study.name)


def summarise(kind, results):
    results = results.assign(
        found=((results["p"] < ALPHA) & (results["same_direction"] == 1)).fillna(False),
        replicated=results["verdict"] == "replicated",
    )
    counts = pd.crosstab(results["id"], results["verdict"])
    print(counts.join(results.groupby("id")[["t", "controlled_t"]].mean().round(1)).to_string())
    if kind == "planted":
        planted = results[results["id"].isin(PLANTED_TESTS)].groupby("study")[["found", "replicated"]].sum()
        print(planted.to_string())
        found, replicated = planted.median()
        print(
            f"Of {len(PLANTED_TESTS)} planted effects, the median study found {found:g} (target: all)",
            end=" ",
        )
        print(f"and replicated {replicated:g} (target: 11).")
        return
    judged = results[results["verdict"] != "learning_check"]
    print(f"In the paper's direction before the controls: {judged['found'].sum()} of {len(results)}.")
    replicated = results["replicated"]
    print(
        f"Replicated: {replicated.sum()} of {len(results)}, or {replicated.mean():.1%} (target: 5% at most)."
    )
    most = replicated.groupby(results["id"]).sum().max()
    print(f"The most for one test: {most} of {results['study'].nunique()} studies (target: 3 of 20 at most).")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=SEEDS)
    parser.add_argument("studies", nargs="*", type=Path, help="folders that are already simulated")
    parser.add_argument("--participants", type=int)
    given = parser.parse_args()
    studies = given.studies or simulated(given.kind, given.participants)
    if given.kind != "lme4":
        summarise(given.kind, pd.concat(map(verdicts_of, studies), ignore_index=True))
    else:
        for study in studies:
            with tempfile.TemporaryDirectory() as out:
                write_report(study, out)
                subprocess.run(["Rscript", Path(out) / "refit.R"], check=True)
