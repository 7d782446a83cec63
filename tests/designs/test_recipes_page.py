"""Runs each recipe of the manual's page: sessions are played with it, and exported."""

import contextlib
import re

import pytest
import yaml

from analysis import load_study
from analysis.common.documents import merged
from analysis.session import events as log
from experiment.design.loading import load_design
from experiment.rig.marker_port import MarkerPort
from tests.designs.studies import visit
from tests.support import ROOT
from tests.task.virtual import BRIEF, write_config

PAGE = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"^## ([^\n]*)\n.*?```yaml\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL))


def play(study, people=1, visits=1):
    labs = []
    for number in range(1, visits + 1):
        for person in range(1, people + 1):
            labs.append(visit(study, f"{person:03d}", number, trials=4))
            labs[-1].run()
    return labs, load_study(study)


def texts_on(lab, name):
    screen = next(screen for screen in lab.shown if screen.name == name)
    return [element.text for element in screen.elements if hasattr(element, "text")]


def german(study):
    (lab,), scored = play(study)
    assert re.search(r"\d,\d\d\s€", " ".join(texts_on(lab, "feedback")))
    assert list(scored.participants["currency"]) == ["EUR"]


def button_box(study):
    lab = visit(study, "001").on("choice", "2", instead=True)
    lab.on("ready", "3", instead=True).on("prediction", "3", instead=True).run()
    assert list(load_study(study).trials["investment"]) == [10, 10, 10]


def two_partners(study):
    trials = play(study)[1].trials
    assert (set(trials["partner"]), set(trials["trajectory"])) == ({"Mara", "Ольга"}, {"rising", "falling"})


def fourth_partner(study):
    trials = play(study)[1].trials.set_index("partner")
    assert len(trials) == 4 and trials.loc["LiNe28", "mean_return_rate"] == 0.35


def conditions(study):
    people = play(study, people=4)[1].participants
    assert len(people[["condition", "high_stake_side"]].drop_duplicates()) == 4


def second_visit(study):
    labs, scored = play(study, visits=2)
    assert list(scored.participants["visit"]) == [1, 2]
    assert labs[0].session.header.seed != labs[1].session.header.seed


def markers(study):
    lab = visit(study, "001", trials=1)
    settings = lab.design.config.rig.markers.model_copy(update={"port": str(study / "unplugged")})
    with contextlib.closing(MarkerPort(settings)) as lab.markers:
        session = lab.run()
    assert {event.phase: event.code for event in session.all(log.MarkerSent)}["feedback"] == 90


def visual_angle(study):
    assert load_design(study).config.bar_px == (1296, 338)
    assert len(play(study)[1].trials) == 4


CHECKS = {
    "German, in euros": german,
    "A button box": button_box,
    "Two partners, in a shorter game": two_partners,
    "A fourth partner, who never changes": fourth_partner,
    "Two conditions, with the sides counterbalanced": conditions,
    "A second visit": second_visit,
    "Event markers for an EEG": markers,
    "The paper's visual angle, on another monitor": visual_angle,
}


@pytest.mark.parametrize("title", RECIPES)
def test_recipe(title, tmp_path):
    (study := tmp_path / "study").mkdir()
    write_config(
        study / "config.yaml", merged({"protocol": {"timing": BRIEF}}, yaml.safe_load(RECIPES[title]))
    )
    CHECKS[title](study)
