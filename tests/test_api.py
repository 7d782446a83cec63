"""The functions that can be imported from `analysis` itself, and the rule for whose EDF a file is."""

import subprocess
import sys

import pytest

import analysis
from analysis.messages import SessionMark, are_from_part, part_messages
from analysis.recording import Message


def test_importing_the_package_loads_nothing_else():
    code = "import analysis, sys; print([m for m in sys.modules if m.startswith(('analysis.', 'numpy'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_each_name_is_the_one_in_its_own_module():
    for name in analysis.__all__:
        found = getattr(analysis, name)
        assert found is getattr(sys.modules[found.__module__], name) and name in dir(analysis)
    assert not hasattr(analysis, "load_studies")


@pytest.mark.parametrize(
    ("parts", "is_ours"),
    [
        ([("ab", 2)], True),
        ([("ab", 1)], False),
        ([("abc", 2)], False),
        ([], False),
        ([("ab", 2), ("c", 1)], False),
    ],
)
def test_an_edf_must_name_this_session_and_part_alone(parts, is_ours):
    texts = [
        text for name, part in parts for text in part_messages(SessionMark(name, "lab", part, 96), 800, 600)
    ]
    assert are_from_part([Message(10.0, f"3 {text}") for text in texts], "ab", 2) == is_ours
