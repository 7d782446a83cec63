import pytest

from analysis.scoring.participant import session_facts
from analysis.session.events import QuestionnaireDone
from analysis.session.folder import open_session
from experiment.storage.journal import open_journal
from tests.task.virtual import VirtualSession


def facts_with(folder, *results):
    with open_journal(folder) as journal:
        for name, answers, score in results:
            journal.record(
                QuestionnaireDone(questionnaire=name, source="import", answers=answers, score=score)
            )
    return session_facts(open_session(folder))


def test_no_total_or_answer_takes_the_column_of_another(small_study):
    facts = facts_with(
        small_study / "session-001",
        ("gad7_2", {"1": 1}, 15),
        ("gad7", {"2": 3}, 4),
        ("stai_trait", {}, 60),
        ("stai", {"trait": 2}, None),
        ("mood", {"a_1": 5}, None),
        ("mood_a", {"1": 6}, None),
    )
    expected = {"gad7": 4, "gad7_2": 3, "gad7_2_total": 15, "gad7_2_1": 1, "stai_trait": 60}
    expected |= {"stai_trait_answer": 2, "mood_a_1": 5, "mood_a_1_answer": 6}
    assert {name: facts[name] for name in expected} == expected


def test_a_column_means_the_same_for_someone_without_the_other_questionnaire(small_study):
    facts = facts_with(small_study / "session-001", ("gad7_2", {}, 15))
    assert facts["gad7_2_total"] == 15 and "gad7_2" not in facts


@pytest.mark.parametrize(
    ("keys", "stored"),
    [
        ("7 , 5 space", 7.5),
        ("7 . 5 space", 7.5),
        ("٧ . ٥ return", 7.5),
        ("- 3 space", -3),
        ("7 / 5 space backspace backspace space", 7),
        ("7 h 5 space backspace backspace space", 7),
        ("1 , 0 0 0 space backspace backspace backspace backspace 2 space", 12),
        ("s", None),
    ],
)
def test_a_typed_number_is_stored_as_it_was_meant_or_not_taken(tmp_path, keys, stored):
    (tmp_path / "study" / "questionnaires").mkdir(parents=True)
    (tmp_path / "study" / "questionnaires" / "sleep.yaml").write_text(
        "title: Sleep\nitems: [{id: hours, text: How long, number_from_to: [-5, 2000]}]", encoding="utf-8"
    )
    config = {"protocol": {"questionnaires_before": ["sleep"], "questionnaires_after": []}}
    lab = VirtualSession(tmp_path / "study", trials=1, config=config, skip_intro=False)
    name, presses = iter([*"abcd12", "space"]), iter(keys.split())
    lab.on("username", lambda: lab.press(next(name)), instead=True)
    lab.on("sleep", lambda: lab.press(next(presses)), instead=True)

    class Answered(Exception):
        pass

    def stop():
        raise Answered

    with pytest.raises(Answered):
        lab.on("instructions", stop).run()
    assert lab.session.questionnaires["sleep"].answers == {"hours": stored}
