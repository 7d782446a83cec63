"""Is `power` right, and how much faster is it than simulating studies and refitting them with lmerTest?

python benchmarks/power.py --keep DIR     # R's 12,000 refits take some 20 minutes, and DIR keeps their results
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd

from analysis.report.catalogue import BY_ID
from analysis.report.findings import make_tables
from analysis.report.learning import fit_learning
from analysis.report.plan.columns import Columns
from analysis.report.power.build import write_forecasts
from analysis.report.power.forecast import forecast_all, forecast_paper_test, power_table, sample_table
from analysis.report.results import rows_of
from analysis.report.sample import Sample
from analysis.study import load_study
from experiment.design.loading import load_design
from experiment.simulation.study import simulate_study

PILOT = 40
CASES = {"within people": ("2C", 30), "between people": ("3B", 50), "interaction": ("3C-b", 80)}


def reference(test, tables, participants, runs, folder):
    if not (found := folder / f"{test.id}-{participants}.csv").exists():
        rows_of(test, tables).to_csv(rows := folder / f"{test.id}.csv", index=False)
        script = Path(__file__).with_name("power_reference.R")
        arguments = [script, rows, test.formulas()[0], test.term, participants, runs, found]
        subprocess.run(["Rscript", *map(str, arguments)], check=True)
    return pd.read_csv(found).iloc[0]


def compare(sample, tables, runs, folder):
    for kind, (id, participants) in CASES.items():
        theirs = reference(test := BY_ID[id], tables, participants, runs, folder)
        start = time.process_time()
        ours = [forecast_paper_test(test, tables, len(sample.included), share=theirs["share"])]
        power, _ = power_table(ours, [participants])["power"][0], sample_table(ours)
        seconds = time.process_time() - start
        yield {
            "test": f"{id}, {kind}",
            "participants": participants,
            "power": 100 * power,
            "lmerTest": 100 * theirs["power"],
            "gap": 100 * (power - theirs["power"]),
            "runs": theirs["runs"],
            "cpu_s": seconds,
            "cpu_s_1000_refits": 1000 * theirs["seconds_a_run"],
            "times_faster": 1000 * theirs["seconds_a_run"] / seconds,
        }


def main(study, runs, folder, scratch):
    if not study:
        simulate_study(study := scratch / "pilot", load_design(study, None), participants=PILOT, seed=0)
    sample = Sample(load_study(study))
    start = time.process_time()
    learning = fit_learning(sample.trials_by_game(), sample.study.scoring.models, recover=False)
    tables = make_tables(sample, learning)
    print(f"The learning models and the tables: {time.process_time() - start:.1f} s of this process's CPU")
    print(pd.DataFrame(compare(sample, tables, runs, folder)).round(2).to_string(index=False))
    start = time.process_time()
    forecasts = forecast_all(Columns(sample, tables), None, 0.5)
    write_forecasts(forecasts, [30, 60, 120], scratch, basis="", stamp=sample.stamp)
    print(
        f"All {len(forecasts)} tests, with their files and the figure: {time.process_time() - start:.1f} s of CPU"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--study", type=Path, help="a pilot that is already simulated")
    parser.add_argument("--runs", type=int, default=4000)
    parser.add_argument(
        "--keep", type=Path, help="a folder for R's results, which are reused if they are there"
    )
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (kept := given.keep or Path(scratch)).mkdir(exist_ok=True)
        main(given.study, given.runs, kept, Path(scratch))
