"""The report's time and memory on 100 simulated sessions, and its mixed models beside statsmodels.

Run: python benchmarks/report_speed.py
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Idle threads that spin would count against the baseline.

import argparse
import contextlib
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import pandas as pd
import psutil
import statsmodels.formula.api as smf

from analysis.report.catalogue import TESTS
from analysis.report.mixed import fit_mixed
from analysis.report.subsets import subset

TRUSTGAZE = Path(sys.executable).with_name("trustgaze")


def simulate(study, participants):
    subprocess.run([TRUSTGAZE, "simulate", "--participants", str(participants), "--out", study], check=True)


def time_report(label, study, out):
    """CPU time and memory are summed over the command and its workers."""
    start, cpu, peak = time.perf_counter(), {}, 0
    command = psutil.Popen([TRUSTGAZE, "report", study, "--out", out])
    while command.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [command, *command.children(recursive=True)]
            cpu |= {process.pid: sum(process.cpu_times()[:2]) for process in family}
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(0.1)
    if command.returncode:
        raise SystemExit("The report failed.")
    wall = time.perf_counter() - start
    print(f"{label}: {wall:.0f} s, {sum(cpu.values()):.0f} s of CPU, {peak / 1e6:.0f} MB", flush=True)


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def statsmodels_t(test, rows):
    with warnings.catch_warnings(action="ignore"):
        model = smf.mixedlm(test.fixed, rows, groups="participant", re_formula=test.slopes or "1")
        return model.fit(reml=True).tvalues[test.term]


def compare_mixed_models(out):
    found = []
    for test in TESTS:
        table = pd.read_csv(out / "tables" / f"{test.table}.csv")
        rows = subset(table, test.where)[["participant", *test.columns]].dropna()
        ours, our_time = timed(fit_mixed, test.formulas()[0], rows)
        theirs, their_time = timed(statsmodels_t, test, rows)
        found.append((test.id, our_time, their_time, ours.terms["t"][test.term], theirs))
    table = pd.DataFrame(found, columns=["id", "ours_s", "statsmodels_s", "our_t", "statsmodels_t"])
    print(table.round(3).to_string(index=False))
    ours, theirs = table["ours_s"].sum(), table["statsmodels_s"].sum()
    print(f"Mixed models: {ours:.1f} s of CPU, with degrees of freedom; statsmodels {theirs:.1f} s.")
    print(f"Ratio: {theirs / ours:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=100)
    parser.add_argument("--study", type=Path, help="one that is already simulated; a copy of it is used")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        study, out = Path(scratch) / "study", Path(scratch) / "report"
        if options.study:
            shutil.copytree(
                options.study, study, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns("report")
            )
            study.chmod(0o755)
        else:
            simulate(study, options.participants)
        time_report("From raw samples", study, out)
        time_report("Run again", study, out)
        simulate(study, 1)
        time_report("After one more session", study, out)
        compare_mixed_models(out)
