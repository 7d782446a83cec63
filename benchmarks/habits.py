"""What do real people's habits do to the scores? The same simulated people are rerun with one habit changed.

python benchmarks/habits.py start    # gaze on the centre, a stake or the avatar when the bar appears
python benchmarks/habits.py labels   # reading the labels on no trial, and on every trial
python benchmarks/habits.py camera   # the camera straight ahead, and 5 cm to either side

Each figure is given for our scores, and for the paper's procedure.
"""

import argparse
import dataclasses
import tempfile
from pathlib import Path

import pandas as pd

from analysis.report.catalogue import TESTS
from analysis.report.findings import make_tables
from analysis.report.learning import fit_learning
from analysis.report.results import run_test
from analysis.report.sample import Sample
from analysis.report.variables import Measures
from analysis.study import load_study
from experiment.design.loading import load_design
from experiment.simulation.study import simulate_study

STARTS = {
    "centre": {"starts_on_centre": 1, "starts_on_avatar": 0},
    "stake": {"starts_on_centre": 0, "starts_on_avatar": 0},
    "avatar": {"starts_on_centre": 0, "starts_on_avatar": 1},
}
START_TARGET_PCT = 3
CAMERA_TARGET_T = 0.5
GAZE = ["h_gaze", "eu_gaze", "h_gaze_paper", "eu_gaze_paper"]
PUPIL_TESTS = [test for test in TESTS if test.outcome == "pupil" or test.table == "slopes"]
PROCEDURES = {
    "ours": Measures(),
    "paper": Measures("h_gaze_paper", "eu_gaze_paper", "pupil_area_change_pct_paper"),
}


def rerun(given, **habits):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        simulate_study(
            folder,
            load_design(folder, None),
            participants=given.participants,
            seed=given.seed,
            null=given.null,
            habits=habits,
        )
        return Sample(load_study(folder))


def answered(sample):
    trials = sample.study.trials
    return trials[trials["missed"] == 0]


def start(given):
    runs = {place: answered(rerun(given, **habits)) for place, habits in STARTS.items()}
    means = pd.DataFrame({place: trials[GAZE].mean() for place, trials in runs.items()})
    apart_pct = 100 * (means.max(axis=1) / means.min(axis=1) - 1)
    print(means.assign(apart_pct=apart_pct).round(4).to_string())
    print("Gaze excluded:", *(f"{place} {run['h_gaze'].isna().mean():.1%}" for place, run in runs.items()))
    worst = apart_pct[["h_gaze", "eu_gaze"]].max()
    print(f"Mean H and EU are within {worst:.1f}%. The target is {START_TARGET_PCT}%.")


def labels(given):
    never, always = (
        answered(rerun(given, reads_labels=share)).groupby("investment")[GAZE].mean().T for share in (0, 1)
    )
    table = pd.concat({"unread": never, "read": always, "added": always - never}, axis=1)
    print(table.swaplevel(axis=1)[never.columns].round(3).to_string())


def camera(given):
    t, learning = {}, None
    for side_cm in (0, -5, 5):
        sample = rerun(given, camera_cm=(side_cm, 20, 55))
        # The choices are the same in every run.
        learning = learning or fit_learning(
            sample.trials_by_game(), sample.study.scoring.models, recover=False
        )
        for name, measures in PROCEDURES.items():
            tables = dataclasses.replace(make_tables(sample, learning), measures=measures)
            t[name, side_cm] = {test.id: run_test(test, tables)["t"] for test in PUPIL_TESTS}
    table = pd.DataFrame(t).sort_index(axis=1)
    print(f"t, by the camera's distance to the right in cm:\n{table.round(2).to_string()}")
    for name in PROCEDURES:
        moved = table[name].sub(table[name, 0], axis=0).abs().max(axis=1)
        print(
            f"{name}: t moves by at most {moved.max():.2f}, in {moved.idxmax()}. The target is {CAMERA_TARGET_T}."
        )


if __name__ == "__main__":
    measurements = {"start": start, "labels": labels, "camera": camera}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("habit", choices=measurements)
    parser.add_argument(
        "--participants", type=int, help="30, or the paper's 94 for the camera, since t grows with them"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--null", action="store_true", help="plant none of the paper's effects")
    given = parser.parse_args()
    given.participants = given.participants or (94 if given.habit == "camera" else 30)
    measurements[given.habit](given)
