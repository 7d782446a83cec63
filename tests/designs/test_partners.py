import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from analysis.errors import UserError
from analysis.messages import read_attempts, variable_message
from analysis.recording import Message
from analysis.session.events import Scored
from analysis.settings import resolve_game
from analysis.task.partners import MAX_NAME_LENGTH
from analysis.task.schedule import make_schedule
from experiment.design.loading import load_design, stored_design
from experiment.rig.eyelink.source import MAX_MESSAGE_LENGTH
from experiment.task.session_screens import trial_screens
from stimuli.layout import Layout
from stimuli.painter import paint
from stimuli.portraits import mean_luminance
from tests.designs.studies import make_study
from tests.support import trustgaze
from tests.task.virtual import VirtualSession

LAYOUT = Layout(1280, 1024)
FOUR = [
    {"name": "Jörg", "trajectory": "steady", "picture": "dark.png"},
    {"name": "Ольга", "picture": "pictures/light.jpg"},
    {"name": "שרה", "colour": "#003300"},
    "Anne Marie",
]


@pytest.fixture
def four(tmp_path):
    (pictures := tmp_path / "study" / "pictures").mkdir(parents=True)
    noise = np.random.default_rng(0).integers(0, 60, (300, 200, 3), np.uint8)
    Image.fromarray(noise).save(pictures / "dark.png")
    Image.fromarray(255 - noise).save(pictures / "light.jpg")
    make_study(pictures.parent, game={"partners": FOUR, "trajectories_pct": {"steady": [40] * 32}})
    return pictures.parent


def test_four_partners_play_and_the_session_keeps_their_pictures(four, tmp_path):
    lab = VirtualSession(four, trials=8)
    session = lab.run()
    played = {(one.row["partner"], one.row["trajectory"]) for one in session.all(Scored)}
    assert len(played) == 4 and ("Jörg", "steady") in played and "שרה" in dict(played)
    assert all(message.text.isascii() for _, messages, _ in session.parts() for message in messages)
    assert "four other people" in lab.design.texts.instructions[0].body

    trustgaze("backup", four, "--to", tmp_path / "copy")
    assert (tmp_path / "copy" / "study" / "pictures" / "dark.png").is_file()
    shutil.rmtree(four / "pictures")
    shown = next(screen for screen in lab.shown if screen.name == "ready")
    assert trial_screens(stored_design(session.header), "lab", LAYOUT).ready() == shown
    images = [paint(avatar, LAYOUT).image for avatar in shown.find("partner")]
    light = [
        mean_luminance(one, one.getchannel("A").point(lambda alpha: 255 * (alpha == 255))) for one in images
    ]
    assert len(light) == 4 and max(light) / min(light) < 1.02


def test_another_picture_is_another_protocol(four):
    before = load_design(four).protocol
    Image.new("L", (50, 50), 90).save(four / "pictures" / "dark.png")
    assert load_design(four).protocol != before


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: path.unlink(), "which is not in"),
        (lambda path: path.write_bytes(path.read_bytes()[:200]), "cannot be read as a picture"),
        (lambda path: Image.new("RGB", (50, 50)).save(path), "too dark"),
    ],
)
def test_a_bad_picture_is_refused(four, spoil, said):
    spoil(four / "pictures" / "dark.png")
    assert said in trustgaze("pilot", "--out", four, status=1)


@pytest.mark.parametrize(
    ("game", "said"),
    [
        ({"partners": ["A"]}, "2 to 4 partners"),
        ({"partners": ["A", "B"]}, "list exactly 2 under random_trajectories"),
        ({"partners": ["A", "B", "C", "D"]}, "4 partner.s. get a trajectory at random, but there are 3"),
        ({"partners": ["A", "B", "=C"]}, "cannot be a name"),
        ({"partners": ["A", "B", {"name": "C", "trajectory": "nice"}]}, "no trajectory nice"),
        ({"partners": ["A", "B", {"name": "C", "colour": "grün"}]}, "which is unknown"),
        ({"partners": ["A", "B", {"name": "C", "colour": ""}]}, "needs its quotes"),
        ({"partners": ["A", "B", {"name": "C", "color": "red"}]}, "unknown key"),
        ({"partners": ["A", "B", {"name": "C", "colour": "red", "picture": "c.png"}]}, "both"),
        (
            {"random_trajectories": ["neutral"] * 3, "trajectories_pct": {"nuetral": [25] * 32}},
            "Check its spelling",
        ),
    ],
)
def test_bad_partners_are_refused(tmp_path, game, said):
    with pytest.raises(UserError, match=said):
        make_study(tmp_path / "study", game=game)


def test_two_partners_share_the_listed_trajectories_at_random():
    rates = {"up": [5, 45], "down": [45, 5]}
    changes = {
        "rounds": 2,
        "partners": ["A", "B"],
        "trajectories_pct": rates,
        "random_trajectories": list(rates),
    }
    game = resolve_game({"protocol": {"game": changes}})
    seen = {
        frozenset((one.partner, one.trajectory) for one in make_schedule(game, seed=seed))
        for seed in range(9)
    }
    assert seen == {frozenset({("A", "up"), ("B", "down")}), frozenset({("A", "down"), ("B", "up")})}


@given(
    st.text(st.characters(categories=["L", "M", "Nd"]), min_size=1, max_size=MAX_NAME_LENGTH)
    | st.just("xn--a b")
)
def test_a_name_in_any_script_survives_the_trackers_messages(name):
    text = variable_message("trajectory", name)
    assert text.isascii() and "%" not in text and len(f"9999 {text}") <= MAX_MESSAGE_LENGTH
    assert read_attempts([Message(0, "TRIALID 1"), Message(1, text)])[0].variables == {"trajectory": name}
