"""A real window, with keys pressed by their place on the keyboard, as fingers press them."""

import shutil
import subprocess

import pytest

from analysis.session import events as log
from analysis.session.folder import open_session
from tests.task.virtual import write_config
from tests.window.desk import desk

pytestmark = pytest.mark.slow

# X's codes, by what an American keyboard has there.
Q, E, Y, Z, SEMICOLON, BRACKET, EQUAL, ONE, TWO, SHIFT, ALT_GR = 24, 26, 29, 52, 47, 34, 21, 10, 11, 50, 108
ITEMS = {"age": "number_from_to: [1, 99]", "pick": "options: {1: a, 2: b}", "why": "free_text: yes"}


def keys(*presses):
    return " ".join(map(str, presses))


@pytest.mark.parametrize(
    ("layout", "digits", "words", "written", "yes"),
    [
        (
            "de",
            keys(TWO, ONE),
            keys(f"{SHIFT}+{Y}", SEMICOLON, Z, "space", EQUAL, E, f"{ALT_GR}+{Q}"),
            "Zöy é@",
            Z,
        ),
        ("fr", keys(f"{SHIFT}+{TWO}", f"{SHIFT}+{ONE}"), keys(Q, TWO, "space", BRACKET, E), "aé ê", Y),
    ],
)
def test_typing_and_the_menus_follow_the_layout(tmp_path, layout, digits, words, written, yes):
    if not shutil.which("setxkbmap"):
        pytest.skip("setxkbmap is not installed")
    (tmp_path / "study" / "questionnaires").mkdir(parents=True)
    for name, kind in ITEMS.items():
        form = f"title: T\nitems: [{{id: one, text: A, {kind}}}]"
        (tmp_path / "study" / "questionnaires" / f"{name}.yaml").write_text(form, encoding="utf-8")
    write_config(tmp_path / "study" / "config.yaml", {"protocol": {"questionnaires_before": list(ITEMS)}})
    with desk(tmp_path) as seat:
        subprocess.run(["setxkbmap", layout], env=seat.environment, check=True)
        seat.start("pilot", "--out", tmp_path / "study").wait_for("username").press(keys(Y, Z, Q, E, digits))
        seat.press("Return")
        for name, answer in zip(ITEMS, (digits, TWO, words), strict=True):
            seat.wait_for(name).press(f"{answer} Return")
        seat.wait_for("instructions").press("Escape")
        seat.wait_for("paused").press(str(E))
        seat.wait_for("ask_to_end").press(str(yes))
        seat.wait_for("debrief")
    (session,) = map(open_session, (tmp_path / "study").glob("session-*"))
    assert [event.answer for event in session.all(log.ItemAnswered)] == [21, 2]
    assert [event.text for event in session.all(log.TextAnswered)] == [written]
