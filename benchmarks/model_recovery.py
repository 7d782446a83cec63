"""The long statistical checks of the learning models, all on simulated people.

Run: python benchmarks/model_recovery.py [--method ml]
"""

import argparse

import numpy as np
import pandas as pd

from analysis.models.definitions import MODELS, draw_parameters
from analysis.models.fitting import fit_trials
from analysis.models.recovery import recover
from analysis.models.rules.choices import Choices
from analysis.models.simulation import simulate_cohort
from analysis.settings import resolve_game

COHORTS = 10


def trial_value_recovery(method):
    game, random = resolve_game(), np.random.default_rng(0)
    truth = {f"{number:03}": draw_parameters("DBRL-2", random) for number in range(100)}
    trials = simulate_cohort("DBRL-2", truth, game=game, random=random)
    model = MODELS["DBRL-2"]
    true = np.hstack(
        [
            model.trace(Choices.of(own, game=game, link="linear"), model.vector(truth[participant]))
            for participant, own in trials.groupby("participant")
        ]
    )
    fitted = fit_trials(trials, method=method).trials
    print("\nCorrelation of each trial's values with the true ones, in 100 DBRL-2 people")
    for name, values in zip(("p_high", "h", "delta_h"), true, strict=True):
        for column in fitted.columns.intersection([name, f"{name}_averaged"]):
            print(f"{column}: {np.corrcoef(values, fitted[column])[0, 1]:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", choices=["posterior", "ml"], default="posterior")
    method = parser.parse_args().method

    for model in ("BRL", "DBRL-2"):
        cohorts = pd.DataFrame(
            recover(participants=47, models=[model], method=method, seed=seed)
            .confusion.set_index("fitted_model")["protected_exceedance"]
            .rename(seed)
            for seed in range(COHORTS)
        )
        print(f"\nProtected exceedance in {COHORTS} {model} cohorts of 47\n{cohorts.round(3)}")
        others = cohorts.drop(columns=model).max(axis=1)
        print(
            f"{model} is first in {(cohorts[model] > others).sum()}. Another model is over .9 in "
            f"{(others > 0.9).sum()}, and at most {others.max():.3f}.",
            flush=True,
        )

    summary = recover(participants=100, models=["DBRL-2"], method=method).summary
    print(f"\nRecovery in 100 DBRL-2 people\n{summary.round(3).to_string(index=False)}")
    trial_value_recovery(method)

    if method == "posterior":
        summary = recover(participants=100, from_prior=True).summary
        print("\nCoverage of the 90% intervals, with 100 people drawn from each model's prior")
        print(summary.groupby("model")["coverage"].mean().round(3).to_string())
        print(f"Pooled: {summary['coverage'].mean():.3f}")


if __name__ == "__main__":
    main()
