"""Whatever happens to a study's files, each number is unchanged or the export names a problem."""

import os
import random
import shutil

import pytest

from analysis.errors import UserError
from analysis.session.events import QuestionnaireDone
from analysis.study import load_study
from experiment.lab.marking import mark_session, rename_session
from experiment.storage.journal import open_journal
from tests.lab.mishaps import FORMAT_1, MISHAPS
from tests.task.virtual import BRIEF, VirtualSession

ROUNDS = int(os.environ.get("MISHAP_ROUNDS", "25"))  # Raise it for a longer search.


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    study = tmp_path_factory.mktemp("clean") / "study"
    for seed, name in enumerate(("1", "2", "gone")):
        lab = VirtualSession(study, participant=name, seed=seed, config={"protocol": {"timing": BRIEF}})
        with open_journal(lab.run().folder) as journal:
            journal.record(QuestionnaireDone(questionnaire="gad7", source="import", answers={}, score=seed))
    mark_session(study / "session-gone", "withdrawn", "asked")
    mark_session(study / "session-1", "excluded", "asleep")
    rename_session(study / "session-2", "3", "two rigs")
    return study, load_study(study)


@pytest.mark.parametrize("seed", range(4))
def test_no_mishap_changes_a_number_unnoticed_or_exports_someone_who_withdrew(clean, tmp_path, seed):
    original, expected = clean
    for number in range(ROUNDS):
        chance, study = random.Random(f"{seed} {number}"), tmp_path / "study"
        shutil.rmtree(study, ignore_errors=True)
        shutil.copytree(original, study)
        story = []
        for _ in range(chance.choice([1, 1, 2, 3])):
            # Tokens and IDs are random, so a withdrawal's records are put last, in a fixed order.
            files = sorted(study.glob("**/*/[!.]*.*"), key=lambda path: ("withdrawn" in path.name, path))
            mishap, path = chance.choice(MISHAPS), chance.choice(files)
            mishap(path, chance)
            story.append((number, mishap.__name__, str(path.relative_to(study))))
        try:
            found = load_study(study)
        except UserError as error:
            assert str(study) in str(error), story
            continue
        assert "gone" not in set(found.participants["participant"]), story
        if not found.problems:
            for table in ("trials", "participants"):
                ours, theirs = (getattr(one, table).set_index("participant") for one in (found, expected))
                ours, theirs = (one.sort_index(kind="stable").sort_index(axis=1) for one in (ours, theirs))
                assert ours.round(9).equals(theirs.round(9)), story


@pytest.mark.parametrize("seed", range(2))
def test_no_mishap_changes_a_trial_of_format_1_unnoticed(tmp_path, seed):
    """Format 1 has no checksums. The scores that its log holds vouch for its choices and the paper's measures."""
    columns = load_study(FORMAT_1).trials.columns
    vouched = [
        *columns[: list(columns).index("gaze_dropout")],
        *(name for name in columns if name.endswith("_paper") and not name.startswith("delta")),
    ]
    expected = load_study(FORMAT_1).trials[vouched].round(6)
    for number in range(ROUNDS):
        chance, folder = random.Random(f"{seed} {number}"), tmp_path / "study" / "session-007"
        shutil.rmtree(folder.parent, ignore_errors=True)
        shutil.copytree(FORMAT_1, folder)
        mishap, path = chance.choice(MISHAPS), chance.choice(sorted(folder.iterdir()))
        mishap(path, chance)
        try:
            found = load_study(folder.parent)
        except UserError:
            continue
        trials = found.trials[vouched].round(6)
        # A log that loses only the end of its last trial is just what a crash leaves.
        is_like_a_crash = (
            len(trials) >= 4 and trials[:4].equals(expected[:4]) and not found.people[0].row["bonus"]
        )
        assert found.problems or trials.equals(expected) or is_like_a_crash, (
            number,
            mishap.__name__,
            path.name,
        )
