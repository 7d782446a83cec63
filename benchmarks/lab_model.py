"""CPU time to fit a lab's own model file, beside a built-in model. The target is at most 3 times as long.

BRL and DBRL-2 are written out below as a lab would write them, so each pair does the same work.

Run: python benchmarks/lab_model.py
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Idle threads that spin would count as CPU time.

import argparse
import re
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from analysis.models.definitions import MODELS, draw_parameters
from analysis.models.estimation.person_fit import fit_person
from analysis.models.lab_models import load_models
from analysis.models.rules.choices import Choices
from analysis.models.simulation import simulate_cohort
from analysis.settings import resolve_game

BRL = """
import math

NAME = "my-BRL"
PARAMETERS = {"zeta": (1, 20), "psi": (0.1, 1), "gamma0_pos": (0.1, 1), "gamma0_neg": (0.1, 1)}
START = {"a": 1, "b": 1}

def p_high(a, b, zeta, psi):
    return 1 / (1 + math.exp(-zeta * (a / (a + b) - psi)))

def update(a, b, gamma0_pos, gamma0_neg, net):
    if net == 0:
        return a, b
    if net > 0:
        a += 1
    else:
        b += 1
    return a * gamma0_pos, b * gamma0_neg
"""
DBRL_2 = """
from math import exp, log2

NAME = "my-DBRL-2"
PARAMETERS = {"zeta": (1, 20), "psi": (0.1, 1), "gamma0_pos": (0.1, 1), "gamma0_neg": (0.1, 1),
              "gamma1_pos": (-2, 2), "gamma1_neg": (-2, 2)}
START = {"a": 1, "b": 1, "last_h": -1}

def p_high(a, b, zeta, psi):
    return 1 / (1 + exp(-zeta * (a / (a + b) - psi)))

def decay(gamma0, gamma1, change):
    return min(max(gamma0 + gamma1 * change, 0.01), 1)

def update(a, b, last_h, zeta, psi, gamma0_pos, gamma0_neg, gamma1_pos, gamma1_neg, net):
    if net == 0:
        return a, b, last_h
    p = p_high(a, b, zeta, psi)
    h = -p * log2(p) - (1 - p) * log2(1 - p)
    change = h - last_h if last_h >= 0 else 0
    a = (a + (net > 0)) * decay(gamma0_pos, gamma1_pos, change)
    b = (b + (net < 0)) * decay(gamma0_neg, gamma1_neg, change)
    return a, b, h
"""
MANUAL = (Path(__file__).parents[1] / "docs/models.md").read_text(encoding="utf-8")
RW = re.search(r'```python\n("""Rescorla.*?)```', MANUAL, re.S)[1]


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def load(text, people):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "model.py").write_text(text, encoding="utf-8")
        [model] = load_models(path)
    model.rule.rehearse(people)
    return model


def fit_all(model, people, method):
    return [fit_person(choices, [model], method=method, seed=0)[model.name] for choices in people]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=94)
    count = parser.parse_args().people
    random, game = np.random.default_rng(1), resolve_game()
    truth = {str(number): draw_parameters("DBRL-2", random) for number in range(count)}
    trials = simulate_cohort("DBRL-2", truth, game=game, random=random)
    people = [Choices.of(own, game=game, link="linear") for _, own in trials.groupby("participant")]
    for method in ("posterior", "ml"):
        fit_all(MODELS["BRL"], people[:1], method)  # Loads the compiled code.

    print(f"CPU time for {count} simulated people")
    for text, rival in ((RW, "BRL"), (BRL, "BRL"), (DBRL_2, "DBRL-2")):
        model, loading_s = timed(load, text, people)
        print(f"{model.name}: {loading_s:.2f} s to load, compile and try out")
        # Under its own name DBRL-2 gets extra runs of the sampler, which would flatter the file.
        built_in = replace(MODELS[rival], name="BRL")
        for method, measure in (("posterior", "log_evidence"), ("ml", "nll")):
            ours, ours_s = timed(fit_all, model, people, method)
            theirs, theirs_s = timed(fit_all, built_in, people, method)
            gap = np.mean([one[measure] - other[measure] for one, other in zip(ours, theirs, strict=True)])
            print(
                f"  {method}: {ours_s:.2f} s against {rival}'s {theirs_s:.2f} s, or {ours_s / theirs_s:.2f} times "
                f"({(ours_s + loading_s) / theirs_s:.2f} with loading). Mean difference in {measure}: {gap:.3f}"
            )


if __name__ == "__main__":
    main()
