"""The screens that are rebuilt for a replay are those that the participant saw."""

import itertools

from analysis.messages import read_attempts
from analysis.session.events import Scored
from analysis.session.folder import open_session
from experiment.design.loading import stored_design
from experiment.task.scenes import scenes_of
from stimuli.layout import Layout
from tests.support import ROOT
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


def test_every_screen_is_rebuilt_as_it_was_shown(tmp_path):
    changes = {"layout": {"background_grey": 60, "bar_width_px": 800}, "game": {"low_stake_dollars": 2}}
    lab = VirtualSession(tmp_path / "study", kind="pilot", config={"protocol": changes})
    session = lab.on("choice", None, nth=2, instead=True).run()
    shown = [screen for screen, _ in itertools.groupby(lab.shown)]
    assert "missed" in [screen.name for screen in shown]
    assert [scene.screen for scene in rebuilt(session)] == shown


def test_a_session_of_the_first_version_has_its_labels_below_the_bar():
    scenes = rebuilt(open_session(ROOT / "tests" / "format" / "version-1" / "session-007"))
    prediction = next(scene.screen for scene in scenes if scene.name == "prediction")
    (bar,) = prediction.find("bar")
    assert {label.y for label in prediction.find("label")} == {bar.height / 2 + 36}
    assert "How much will come back?" in [getattr(element, "text", "") for element in prediction.elements]
