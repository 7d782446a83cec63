"""The screens that are rebuilt for a replay are those that the participant saw."""

import itertools
import json

import pytest
from PIL import Image

from analysis.messages import read_attempts
from analysis.session.events import Scored
from analysis.session.folder import open_session
from analysis.task.assignment import Assignment
from experiment.design.loading import stored_design
from experiment.task.scenes import scenes_of
from stimuli.layout import Layout
from tests.support import KNOWN, ROOT
from tests.task.virtual import VirtualSession


def rebuilt(session):
    design, rows = stored_design(session.header), {one.row["trial"]: one.row for one in session.all(Scored)}
    return [
        scene
        for _, messages, _ in session.parts()
        for trial in read_attempts(messages)
        if trial.reached_baseline
        for scene in scenes_of(trial, rows[trial.number], design, session.header.kind, Layout(1280, 1024))
    ]


PLAIN = {"layout": {"background_grey": 60, "bar_width_px": 800}, "game": {"low_stake_dollars": 2}}
PARTNERS = [
    {"name": "Jörg", "colour": "#cc3366", "trajectory": "neutral"},
    {"name": "Ольга", "picture": "olga.png", "trajectory": "neutral"},
    "Anne Marie",
    "Kenji",
]
VARIED = {
    "locale": "de_DE",
    "currency": "EUR",
    "questionnaires_after": [],
    "game": {"partners": PARTNERS},
    "conditions": {"usual": {}, "small": {"game": {"high_stake_dollars": 5}}},
    "counterbalance_sides": True,
}


@pytest.mark.parametrize(
    ("changes", "assignment"),
    [(PLAIN, None), (VARIED, Assignment(condition="small", high_stake_side="left"))],
    ids=["plain", "varied"],
)
def test_every_screen_is_rebuilt_as_it_was_shown(tmp_path, changes, assignment):
    (pictures := tmp_path / "study" / "pictures").mkdir(parents=True)
    Image.radial_gradient("L").save(pictures / "olga.png")
    lab = VirtualSession(
        tmp_path / "study", kind="pilot", config={"protocol": changes}, assignment=assignment
    )
    session = lab.on("choice", None, nth=2, instead=True).run()
    (pictures / "olga.png").unlink()
    shown = [screen for screen, _ in itertools.groupby(lab.shown)]
    assert "missed" in [screen.name for screen in shown]
    assert [scene.screen for scene in rebuilt(session)] == shown


def test_a_session_of_the_first_version_has_the_screens_that_it_drew():
    scenes = rebuilt(open_session(ROOT / "tests" / "format" / "version-1" / "session-007"))
    for name, expected in json.loads((KNOWN / "first-screens.json").read_bytes()).items():
        elements = next(scene.screen.elements for scene in scenes if scene.name == name)
        found = [{key: getattr(one, key) for key in old} for one, old in zip(elements, expected, strict=True)]
        assert json.loads(json.dumps(found)) == expected
