"""A lab's own model file, starting from the manual's example."""

import json
import math
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from analysis.errors import UserError
from analysis.models.definitions import MODELS
from analysis.models.estimation import caching
from analysis.models.fitting import fit_trials
from analysis.models.lab_models import load_models
from analysis.models.learner import Learner
from analysis.models.model_file import vector_math
from analysis.models.recovery import recover
from analysis.models.recovery_figure import write_recovery
from analysis.models.rules.choices import Choices
from analysis.settings import resolve_game
from tests.support import ROOT, read_rows, trustgaze

MANUAL = (ROOT / "docs/models.md").read_text(encoding="utf-8")
RW = re.search(r'```python\n("""Rescorla.*?)```', MANUAL, re.S)[1]
CHOICE, LEARNING = "1 / (1 + exp(-(beta * value + bias)))", "value + learning_rate * (reward - value)"
BRL = """
import numpy as np
from scipy.special import expit

NAME = "Mine"
PARAMETERS = {"zeta": (1, 20), "psi": (0.1, 1), "gamma0_pos": (0.1, 1), "gamma0_neg": (0.1, 1)}
START = {"a": 1, "b": 1}

def share(a, b):
    return np.exp(np.log(a) - np.log(a + b))

def p_high(psi, zeta, b, a):
    return expit(zeta * (share(a, b) - psi))

def update(a, b, gamma0_pos, gamma0_neg, returned, investment):
    if returned == investment:
        return a, b
    return (a + (returned > investment)) * gamma0_pos, (b + (returned < investment)) * gamma0_neg
"""


def saved(text, name="rw.py"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


@pytest.fixture(scope="module")
def rw(tmp_path_factory):
    return load_models(saved(RW, tmp_path_factory.mktemp("lab") / "rw.py"))


@pytest.fixture
def person(trials):
    trials.loc[[0, 17, 18], ["investment", "returned"]] = 0
    return trials[:96]


def choices_of(person):
    return Choices.of(person, game=resolve_game(), link="linear")


def test_the_manuals_model_is_fitted_as_its_equations_say_and_changes_no_other_fit(person, rw):
    fits, plain = fit_trials(person, lab_models=rw), fit_trials(person)
    assert_frame_equal(fits.fits[:4][plain.fits.columns], plain.fits, check_exact=True)
    assert_frame_equal(fits.trials[plain.trials.columns], plain.trials, check_exact=True)
    assert set(fits.comparison["model"]) == {*MODELS, "RW"}
    assert pickle.loads(pickle.dumps(plain)).models == MODELS

    fitted, values, nll = fits.parameters("RW").iloc[0], {}, 0
    for row in person.join(fits.trials.filter(like="model_rw")).itertuples():
        value = values.get(row.partner, 0)
        p_high = 1 / (1 + math.exp(-fitted.beta * value - fitted.bias))
        assert (row.model_rw_value, row.model_rw_p_high) == pytest.approx((value, p_high))
        if row.investment:
            nll -= math.log(p_high if row.investment == 10 else 1 - p_high)
            values[row.partner] = value + fitted.learning_rate * (row.returned / row.investment - 1 - value)
    assert fitted.nll == pytest.approx(nll)


def test_brl_written_as_a_file_has_the_built_in_likelihood(person):
    [mine] = load_models(saved(BRL))
    points = np.random.default_rng(0).uniform(*mine.box, (300, 4))
    choices = choices_of(person)
    np.testing.assert_allclose(mine.nll(choices, points), MODELS["BRL"].nll(choices, points), rtol=1e-7)


def test_a_belief_can_start_at_a_parameter_and_a_model_can_rule_a_choice_out():
    text = (
        'NAME = "Repeat"\nPARAMETERS = {"first": (0, 1)}\nSTART = {"last": "first"}\n'
        "def p_high(last): return last\ndef update(chose_high): return chose_high"
    )
    [model] = load_models(saved(text))
    played = pd.DataFrame({"partner": list("AABA"), "investment": [10, 10, 1, 1], "returned": 0})
    assert model.nll(choices_of(played), np.array([[0.2]])) == pytest.approx([-math.log(0.2 * 0.8 * 1e-12)])
    learner = Learner(model, {"first": 0.2})
    learner.observe("A", investment=10, returned=0)
    assert (learner.p_high("A"), learner.p_high("B")) == (1, 0.2)


def test_the_quick_exp_and_log_agree_with_numpys():
    random, odd = np.random.default_rng(0), [0, -1, np.inf, -np.inf, np.nan, 1e-310, 1, 800, -800]
    exponents = np.append(random.uniform(-700, 709, 2000), odd)
    with np.errstate(all="ignore"):
        numbers = np.concatenate([np.exp(exponents), random.uniform(0.5, 2, 2000), odd])
        np.testing.assert_allclose([*map(vector_math.exp, exponents)], np.exp(exponents), rtol=2e-14)
        np.testing.assert_allclose([*map(vector_math.log, numbers)], np.log(numbers), rtol=2e-14)
    assert vector_math.log(8.0, 2) == pytest.approx(3)


@pytest.mark.slow
def test_recovery_finds_the_model_and_its_learning_rate(rw):
    found = recover(participants=10, models=["RW"], lab_models=rw)
    assert found.summary.set_index("parameter").at["learning_rate", "r"] > 0.6
    assert found.confusion.set_index("fitted_model")["frequency"].idxmax() == "RW"
    write_recovery(found, "out")
    assert Path("out/recovery-RW.png").read_bytes().startswith(b"\x89PNG")


def test_a_saved_fit_is_used_until_the_file_or_the_dollars_change(person, rw, monkeypatch):
    fitted, real = [], caching.fit_person
    monkeypatch.setattr(caching, "fit_person", lambda *a, **k: fitted.append(a[1][0].name) or real(*a, **k))

    def refitted(trials, models):
        fitted.clear()
        fit_trials(trials, method="ml", cache=Path("cache"), lab_models=models)
        return fitted

    assert refitted(person, []) == ["BRL"]
    assert refitted(person, rw) == ["RW"]
    assert refitted(person, rw) == []
    is_gain = person["returned"] > person["investment"]
    assert refitted(person.assign(returned=person["returned"] + 0.01 * is_gain), rw) == ["RW"]
    assert refitted(person, load_models(saved(RW.replace("net / investment", "net")))) == ["RW"]


@pytest.mark.slow
def test_a_fresh_process_can_use_the_model_without_its_file(person, rw):
    work = choices_of(person), np.array([[0.3, 2, 0.1]])
    script = "import pickle, sys; model, work = pickle.load(sys.stdin.buffer); print(model.nll(*work)[0])"
    rw[0].file.source.path.unlink()
    printed = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps((rw[0], work)))
    assert float(printed) == rw[0].nll(*work)[0]


MISTAKES = [
    ("bias):", "bias)", "def p_high", "Python cannot read this"),
    ("learning_rate, net", "lambda, net", "def update", "choose another name"),
    ("import exp", "import expp", "from math", "ImportError"),
    ('"RW"', "RW", "NAME", "quotation marks"),
    ('"RW"', '"../RW"', "NAME", "NAME must be a letter"),
    ('"RW"', '"dbrl_2"', "NAME", "DBRL-2 is already built in"),
    ("PARAMETERS", "PARAMETRES", "PARAMETRES", "The file has no PARAMETERS"),
    ("(0, 10)", "(10, 0)", "PARAMETERS", "Give a lower bound, then"),
    ("(0, 10)", "(0, 0,5)", "PARAMETERS", "a lowest and a highest value"),
    ("(0, 10)", '(0, float("inf"))', "PARAMETERS", "a lowest and a highest value"),
    ('"bias"', '"beta"', "PARAMETERS", "beta is given twice"),
    ("bias", "net", "PARAMETERS", "net already has a meaning"),
    ("bias", "nll", "PARAMETERS", "clash with another column"),
    ("bias", "beta_high", "PARAMETERS", "clash with another column"),
    ('"value": 0', '"value": [0, 0]', "START", "Give one number"),
    ("learning_rate, net", "learnig_rate, net", "def update", "Did you mean learning_rate?"),
    ("+ learning_rate", "+ learnig_rate", "return value", "Did you mean learning_rate?"),
    ("learning_rate, net", "net", "return value", "Add it to the `def` line"),
    ("beta, bias)", "beta, bias, net)", "def p_high", "not known until after the choice"),
    (f"return {LEARNING}", f"valeu = {LEARNING}; return value", "valeu", "Did you mean value?"),
    (" + bias", "", "PARAMETERS", "Neither p_high nor update uses the parameter bias"),
    ("from math import exp", "", "return 1", "Add `from math import exp`"),
    ("reward = ", "print(net); reward = ", "print", "Remove it"),
    ("reward = ", "import os; reward = ", "import os", "cannot turn this into fast code"),
    ("net / investment", "float(repr(net)[:3])", "reward =", "cannot turn this into fast code"),
    ("net / investment", "net ^ 2", "reward =", r"Write **"),
    (f"return {LEARNING}", f"value = {LEARNING}", "def update", "update must return value"),
    (f"return {LEARNING}", f"if net > 0: return {LEARNING}", "def update", "whichever way each"),
    (LEARNING, f"{LEARNING}, reward", "def update", "update must return value"),
    (CHOICE, "beta * value + bias", "return beta", "Return a probability from 0 to 1"),
    ("net / investment", "net * float('nan')", "return value", "update returned nan"),
    ("net / investment", "net**learning_rate", "return value", "A negative number was raised to a power"),
    ("reward = ", "if net > 0: reward = ", "return value", "Set it in every case"),
    ("beta * value", "value / beta", "return 1", "divides by zero when value = 0, beta = 0"),
]


@pytest.mark.parametrize(("old", "new", "line", "words"), MISTAKES)
def test_a_mistake_is_named_with_its_line_before_any_fit(person, monkeypatch, old, new, line, words):
    monkeypatch.setattr(caching, "fit_person", lambda *_, **__: pytest.fail("The fitting began."))
    text = RW.replace(old, new)
    number = next(at for at, own in enumerate(text.split("\n"), 1) if own.strip().startswith(line))
    with pytest.raises(UserError, match=rf"^rw\.py, line {number}: .*{re.escape(words)}"):
        fit_trials(person, lab_models=load_models(saved(text)))


def test_beliefs_returned_in_the_wrong_order_are_refused():
    with pytest.raises(UserError, match="line 17: Return the beliefs in START's order: a, b"):
        load_models(saved(BRL.replace("return a, b", "return b, a")))


def test_a_model_that_draws_random_numbers_is_refused(person):
    text = "import random\n" + RW.replace("net / investment", "net / investment + random.random()")
    with pytest.raises(UserError, match="Use no random numbers"):
        fit_trials(person, lab_models=load_models(saved(text)))


@pytest.mark.slow
def test_a_studys_model_runs_only_when_asked_for_and_joins_the_one_table():
    trustgaze("simulate", "--participants", 2, "--out", "study")
    saved(f"{RW}\nopen('ran', 'w').close()\n", "study/models/rw.py")
    assert "add --model FILE" in trustgaze("fit", "study", "--method", "ml")
    trustgaze("backup", "study", "--to", "copy")
    assert Path("copy/study/models/rw.py").read_bytes() == Path("study/models/rw.py").read_bytes()
    assert not Path("ran").exists()

    assert "RW " in trustgaze("fit", "study", "--model", "study/models/rw.py")
    assert json.loads(Path("study/fit/fit-settings.json").read_bytes())["lab_models"][0]["text"].startswith(
        RW
    )
    trustgaze("export", "study")
    table, codebook = read_rows("study/fit/all-trials.csv"), read_rows("study/fit/all-trials-codebook.csv")
    assert [row["column"] for row in codebook] == list(table[0]) and "h" not in table[0]
    exported, values = read_rows("study/export/trials.csv"), read_rows("study/fit/model-trials.csv")
    for row, scored, fitted in zip(table, exported, values, strict=True):
        assert scored.items() <= row.items()
        assert all(row.get(f"model_{name}", row.get(name)) == cell for name, cell in fitted.items())
