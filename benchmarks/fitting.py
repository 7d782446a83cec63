"""CPU time to fit all four learning models to one more simulated person, beside the plain way.

Run: python benchmarks/fitting.py
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Idle threads that spin would count against the baseline.

import argparse
import time

import numpy as np
import pandas as pd
from model_baseline import plain_fit

from analysis.models.definitions import MODELS, draw_parameters
from analysis.models.fitting import fit_trials
from analysis.models.simulation import simulate_cohort
from analysis.settings import resolve_game


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def time_for_each_added(trials, method):
    first = trials[trials["participant"] == trials["participant"].iloc[0]]
    fit_trials(first, method=method)  # Compiles, and finds the ideal learner.
    _, alone = timed(lambda: fit_trials(first, method=method))
    fits, together = timed(lambda: fit_trials(trials, method=method))
    return fits.fits, (together - alone) / (trials["participant"].nunique() - 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=8, help="simulated from each of the four models")
    parser.add_argument("--seeds", type=int, default=8, help="repeats, for the Monte Carlo SD")
    options = parser.parse_args()
    random = np.random.default_rng(1)
    trials = pd.concat(
        simulate_cohort(
            model,
            {f"{model}-{number}": draw_parameters(model, random) for number in range(options.people)},
            game=resolve_game(),
            random=random,
        )
        for model in MODELS
    )

    plain, plain_s = timed(
        lambda: pd.DataFrame([plain_fit(own, random) for _, own in trials.groupby("participant")])
    )
    plain_s /= len(plain)
    print(f"{len(plain)} simulated people. Python loops, L-BFGS-B, 20 starts: {plain_s:.2f} s each")

    fits, ml_s = time_for_each_added(trials, "ml")
    print(f"--method ml: {ml_s * 1000:.1f} ms each, {plain_s / ml_s:.0f} times less (target 100)")
    means = pd.DataFrame({"ml": fits.groupby("model")["nll"].mean(), "baseline": plain.mean()})
    means.loc["all"] = means.mean()
    print(f"Mean NLL (target: no worse)\n{means.round(4)}")

    fits, posterior_s = time_for_each_added(trials, "posterior")
    print(f"default: {posterior_s * 1000:.0f} ms each, {plain_s / posterior_s:.1f} times less (target 10)")
    repeats = pd.concat([fits, *(fit_trials(trials, seed=seed).fits for seed in range(1, options.seeds))])
    spread = repeats.groupby(["participant", "model"])["log_evidence"].std()
    print(
        f"SD of log evidence over {options.seeds} seeds (target under 0.3): root mean square "
        f"{np.sqrt(np.square(spread).mean()):.3f}, largest {spread.max():.3f}, "
        f"{(spread >= 0.3).sum()} of {len(spread)} fits at 0.3 or more. "
        f"The fits report {np.sqrt(np.square(repeats['log_evidence_error']).mean()):.3f}."
    )


if __name__ == "__main__":
    main()
