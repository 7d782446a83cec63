"""Everything around the trials, on a virtual clock."""

import re

import numpy as np
import pytest

from analysis.common.money import Money
from analysis.errors import UserError
from analysis.session import events as log
from analysis.study import load_study
from experiment.design.questionnaire import load_questionnaire
from experiment.lab.commentary import score_line
from experiment.lab.launching import design_to_resume
from experiment.storage.journal import open_journal
from experiment.task.operator import Quit
from tests.support import trustgaze
from tests.task.virtual import VirtualSession, write_config


def whole_session(study):
    lab = VirtualSession(study, trials=4, skip_intro=False, config={"protocol": {"break_every_trials": 2}})
    for page in (
        "instructions",
        "quiz_right",
        "quiz_wrong",
        "camera",
        "gaze_lesson_page",
        "practice",
        "start",
        "break",
        "debrief",
        "bonus",
        "goodbye",
    ):
        lab.on(page, "space")
    quiz = iter(["1", "space", "3", "space", "1", "space", "2", "space", "2", "space"])
    demographics = iter(["9", "space", "backspace", "2", "1", "space", "3", "1", "space", "s"])
    answers, probe = iter(["2", "space"] * 20), iter(["return", "2", "space"])
    lab.on("quiz", lambda: lab.press(next(quiz))).on("demographics", lambda: lab.press(next(demographics)))
    lab.on("gad7", lambda: lab.press(next(answers))).on("suspicion", lambda: lab.press(next(probe)))
    return lab.on("username", "p q 1 x w 4 2 space", nth=1)


def test_a_whole_session(tmp_path):
    lab = whole_session(tmp_path / "study")
    session = lab.run()
    steps = "instructions quiz camera gaze_lesson practice practice practice practice lobby start break debrief goodbye"
    assert " ".join(done.step.split()[0] for done in session.all(log.StepDone)) == steps
    assert session.all(log.StepDone)[1].details == {"tries": [2, 1, 1, 1]}
    assert any("You: PqXw42" in str(screen) for screen in lab.shown)
    study = load_study(lab.study)
    assert (lab.count("feedback"), len(study.trials), "Practice" in set(study.trials["partner"])) == (
        7,
        4,
        False,
    )
    person = study.participants.iloc[0]
    assert (person["demographics_age"], person["demographics_gender"]) == (21, "woman")
    assert (person["gad7"], person["doubted_partners"]) == (7, 1)
    assert person["bonus"] == pytest.approx(10 + study.trials["net"][session.last(log.BonusDrawn).trial - 1])
    assert any("played 2 of 96" in str(screen) for screen in lab.shown)


def test_ending_early_gives_the_debrief_and_bonus_and_closes_the_session(tmp_path):
    lab = (
        whole_session(tmp_path / "study")
        .on("feedback", "escape", nth=5)
        .on("paused", "y e")
        .on("ask_to_end", "y")
    )
    session = lab.run()
    assert [screen.name for screen in lab.shown[-6:]] == [
        "ask_to_end",
        "debrief",
        "debrief",
        "debrief",
        "bonus",
        "goodbye",
    ]
    assert (session.trials_played, len(session.all(log.BonusDrawn))) == (2, 1)
    assert "was ended on purpose" in trustgaze("resume", lab.folder, status=1)
    assert "unfinished" in load_study(lab.study).participants["exclusion_reason"][0]


def test_a_questionnaire_goes_on_from_the_next_item(tmp_path):
    with pytest.raises(Quit):
        whole_session(tmp_path / "study").on("gad7", "escape", nth=7).on("paused", "q").run()
    resumed = whole_session(tmp_path / "study")
    session = resumed.run()
    assert (resumed.count("gad7"), resumed.count("instructions"), resumed.count("choice")) == (8, 0, 0)
    assert session.questionnaires["gad7"].score == 7


def test_resuming_without_the_intro_leaves_a_participants_questionnaires_to_come(tmp_path):
    lab = whole_session(tmp_path / "study")
    with open_journal(lab.folder) as journal, pytest.raises(Quit):
        lab.runner(journal, skip_intro=True).run()
    assert (lab.session.finished, lab.session.closed, lab.count("username")) == (True, False, 0)
    assert "gad7" in whole_session(lab.study).run().questionnaires


def test_a_break_and_a_pause_can_recalibrate(tmp_path):
    lab = whole_session(tmp_path / "study").on("break", "c").on("feedback", "p", nth=4).on("paused", "c")
    lab.gaze.calibrate = lambda: [log.Calibrated(result="good", message=str(lab.count("feedback")))]
    assert [event.message for event in lab.run().all(log.Calibrated)] == ["0", "4", "5"]


def test_a_config_edited_before_resume_changes_only_the_equipment(tmp_path, capsys):
    lab = VirtualSession(tmp_path / "study")
    changes = {"protocol": {"timing": {"feedback_s": 9}}, "rig": {"tracker": {"address": "localhost"}}}
    write_config(lab.study / "config.yaml", changes)
    config = design_to_resume(lab.session, None, None).config
    assert (config.protocol.timing.feedback_s, config.rig.tracker.address) == (3, "localhost")
    assert "protocol.timing.feedback_s: 3.0 -> 9.0" in capsys.readouterr().err
    (lab.study / "config.yaml").write_text("protocol: [", encoding="utf-8")
    assert design_to_resume(lab.session, None, None).config.protocol.timing.feedback_s == 3


def test_resume_lists_several_unfinished_sessions(small_study):
    assert "no unfinished session" in trustgaze("resume", small_study, status=1)
    folders = [VirtualSession(small_study, participant=name).folder for name in ("a", "b")]
    said = trustgaze("resume", small_study, status=1)
    assert all(f"trustgaze resume {folder}" in said for folder in folders)


def test_the_lobby_has_uneven_waits_and_the_debrief_names_it(tmp_path):
    lab, times = whole_session(tmp_path / "study"), []
    lab.on("lobby", lambda: times.append(lab.clock.now())).run()
    waits = sorted(np.diff(times))
    assert len(waits) == 3 and waits[2] > 1.5 * waits[0]
    assert any(screen.name == "debrief" and "lobby" in str(screen) for screen in lab.shown)


def test_the_gaze_lesson_logs_its_error_and_practice_is_scored_but_not_exported(tmp_path):
    session = whole_session(tmp_path / "study").run()
    (lesson,) = session.all(log.GazeLessonTried)
    assert lesson.passed and lesson.asked_dollars == [15, 5, 12]
    assert lesson.looked_dollars == pytest.approx(lesson.asked_dollars, abs=1)
    lines = [score_line(event.row, Money()) for event in session.all(log.PracticeScored)]
    assert len(lines) == 3 and all(re.match(r"Practice  H \d.* predicted +\$", line) for line in lines)
    assert len(session.all(log.Scored)) == 4


def test_someone_who_cannot_point_with_their_eyes_tries_again_and_then_the_operator_is_told(tmp_path):
    lab = whole_session(tmp_path / "study")

    def stare_at_the_middle():
        lab.eyes.look_at(1000 * lab.clock.now(), (640, 512))
        lab.press("space", after=1)

    lab.on("gaze_lesson", stare_at_the_middle, instead=True).on("lesson_failed", "r", nth=1)
    session = lab.on("lesson_failed", "g", nth=2).run()
    lessons = session.all(log.GazeLessonTried)
    assert [lesson.passed for lesson in lessons] == [False] * 3 and lab.count("lesson_failed") == 2
    assert lessons[0].error_pct == pytest.approx(25, abs=2) and session.finished


def test_missing_items_take_the_mean_of_the_rest_up_to_a_limit(tmp_path):
    gad7 = load_questionnaire("gad7", [tmp_path])
    assert gad7.score(dict(zip("123456", [3, 3, 3, 1, 1, 1], strict=True))) == 14
    assert gad7.score(dict.fromkeys("12345", 3)) is None


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        (
            "stai_trait",
            "title: T\ntotal: sum\noptions: {0: a, 3: b}\nitems: [{id: 1, text: x}]",
            "total 20 to 80",
        ),
        ("mine", "title: T\nitems: [{id: 1, text: x}]", "item 1 needs options"),
        ("mine", "title: T\noptions: {a: A}\nitems: [{id: 1, text: x, reverse: yes}]", "must be numbered"),
        ("bonus", "title: T\noptions: {a: A}\nitems: [{id: 1, text: x}]", "the export has already"),
    ],
)
def test_a_faulty_questionnaire_is_refused(tmp_path, name, text, fault):
    (tmp_path / "questionnaires").mkdir()
    (tmp_path / "questionnaires" / f"{name}.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=fault):
        load_questionnaire(name, [tmp_path])
