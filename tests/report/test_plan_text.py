"""A plan's file, formulas and subsets are read as people write them, and are never run."""

import contextlib

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import UserError
from analysis.report.plan.document import find_plan
from analysis.report.plan.formula import read_formula
from analysis.report.subsets import subset
from analysis.report.tokens import Mistake

ROWS = pd.DataFrame(
    {
        "valence": pd.array(["gain", "loss", "neutral", None], "str"),
        "block": pd.array([1, 2, None, 4], "Int64"),
        "loss": [-0.5, 0.5, None, 5],
    }
)
H1 = "hypotheses:\n- id: H1\n  formula: h ~ loss * gad7\n  term: gad7:loss\n  direction: positive\n"


def plan_of(folder, text, name="analysis.yaml"):
    (folder / name).write_text(text, encoding="utf-8")
    return find_plan(folder)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("y ~ a * b * c", "a b a:b c a:c b:c a:b:c"),
        ("y ~ a * b:c", "a b:c a:b:c"),
        ("Y~1+(A+b)*scale(c)+b:a+a", "a b scale(c) a:scale(c) b:scale(c) b:a"),
        ("y ~ `big-five` + 2back + (1 + a | participant)", "big-five 2back"),
    ],
)
def test_formulas_expand_as_in_r(text, terms):
    assert [":".join(map(str, term)) for term in read_formula(text).terms] == terms.split()


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("valence == loss", [1]),
        ("Valence = ‘loss’", [1]),
        ("valence != 'loss'", [0, 2]),
        ("valence == ''", [3]),
        ("block != ''", [0, 1, 3]),
        ("valence %in% c('gain', \"loss\") & !(block > 1)", [0]),
        ("block not in [1, 2]", [3]),
        ("block < 2 or block > 1 AND loss>-.5", [0, 1, 3]),
        ("not (block < 2 or valence == 'neutral')", [1]),
        ("loss > block", [3]),
    ],
)
def test_a_subset_selects_the_rows_known_to_meet_it(where, rows):
    assert list(subset(ROWS, where).index) == rows


@given(
    st.lists(
        st.sampled_from([*"()[]~+*:|,'`!1", "block", "loss", "==", "in", "not", "log", "or"]), max_size=12
    )
)
def test_any_text_is_read_or_refused(words):
    with contextlib.suppress(Mistake):
        assert read_formula("y ~ " + " ".join(words)).terms
    with contextlib.suppress(Mistake):
        assert len(subset(ROWS, "block " + " ".join(words))) <= len(ROWS)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (H1.replace("* gad7", "+ print(gad7)"), r"H1: in formula, print\(\) is not known"),
        (H1.replace("* gad7", "* gad7; print(1)"), "“;” cannot be understood"),
        (H1.replace("~", "="), "where ~ should come"),
        (H1.replace("* gad7", "* " + "(" * 400), "too many brackets"),
        (H1.replace("gad7\n", " * ".join("abcdefghijklmnopq") + "\n"), "over 64 terms"),
        (H1.replace("* gad7", "+ gad7"), "in term, gad7:loss is not in the formula. .*: loss, gad7"),
        (H1.replace("* gad7", ":gad7 + gad7"), r"lacks loss, whose effect .* Write gad7 \* loss"),
        (H1.replace("* gad7", "* gad7 + (1 | partner)"), "only participant"),
        (H1.replace("H1", "2c"), "2C: this id is one of the paper's tests"),
        (H1.replace("H1", "../H1"), "letters, digits"),
        (H1.replace("  direction: positive\n", ""), "no direction"),
        (H1 + "  subset: block.max() > 1", "in subset, it has “.”"),
        (H1 + "  subset: block > 0,5", "“,” cannot be understood"),
        (H1 + "  subset: ! (block > 1)", "in quotes"),
        (H1 + "  random_slope: loss", "Did you mean random_slopes"),
        (H1 + H1.partition("\n")[2].replace("H1", "h1"), "two hypotheses"),
        (H1 + "holm_family: H1, H2", "no hypothesis has the id H2"),
        ("", "lists no hypothesis"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_mistake_is_named(tmp_path, text, said):
    with pytest.raises(UserError, match=said):
        plan_of(tmp_path, text)


def test_a_misnamed_plan_is_not_passed_over(tmp_path):
    assert find_plan(tmp_path) is None
    with pytest.raises(UserError, match="Rename it"):
        plan_of(tmp_path, H1, "analysis.yaml.txt")
