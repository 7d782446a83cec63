"""study-of-0.1.0 was made by that version's `init`, and schedules.csv by its code. Never regenerate them."""

import itertools
from pathlib import Path

from experiment.design.loading import load_design
from experiment.task.start_records import new_header
from tests.support import read_rows

STUDY = Path(__file__).with_name("study-of-0.1.0")


def test_a_study_of_the_first_version_gives_the_same_schedule_for_the_same_seed():
    expected = read_rows(STUDY / "schedules.csv")
    assert len(expected) == 96 + 6 * 12
    for (config, seed), rows in itertools.groupby(expected, lambda row: (row.pop("config"), row.pop("seed"))):
        header = new_header(load_design(STUDY, STUDY / config), "001", "lab", seed=int(seed))
        assert [{name: str(value) for name, value in trial} for trial in header.schedule] == list(rows)


def test_its_game_is_stored_as_it_was_then():
    protocol = load_design(STUDY).protocol["protocol"]
    assert protocol["game"]["partners"] == ["AmLa55", "KeJo93", "JaSo47"]
    assert not {"conditions", "counterbalance_sides", "visits", "random_trajectories"} & {
        *protocol,
        *protocol["game"],
    }
