import itertools
import shutil

import pandas as pd
import pytest

from analysis.errors import UserError
from analysis.session.events import Ended, QuestionnaireDone, StepDone
from analysis.session.folder import open_session
from analysis.study import load_study
from experiment.lab.later_visits import owed_debriefs
from experiment.storage.journal import open_journal
from experiment.task.operator import Quit
from tests.designs.studies import CONDITIONS, make_study, visit
from tests.files.asc_writer import write_asc
from tests.support import read_rows, trustgaze
from tests.task.virtual import write_config


@pytest.fixture(scope="module")
def _two_people(tmp_path_factory):
    make_study(
        study := tmp_path_factory.mktemp("visits") / "study",
        visits=3,
        conditions=CONDITIONS,
        counterbalance_sides=True,
    )
    for participant, number in (("001", 1), ("002", 1), ("1", 2)):
        visit(study, participant, number).run()
    return study


@pytest.fixture
def study(_two_people, tmp_path):
    """001 has come twice, and 002 once."""
    return shutil.copytree(_two_people, tmp_path / "study")


def exported(path):
    return load_study(path).participants[["participant", "visit"]].to_numpy().tolist()


def mark(study, *words):
    return trustgaze("mark", *words, "--reason", "why", cwd=study)


def test_a_later_visit_has_the_same_cell_and_a_row_of_its_own_in_every_table(study):
    trustgaze("export", study, "--format", "bids", "--traces", "--out", "bids")
    people = pd.read_csv("bids/participants.csv", dtype=str).groupby("participant")
    assert people["visit"].sum().to_dict() == {"001": "12", "002": "1"}
    assert people[["condition", "high_stake_side", "protocol"]].nunique().max(axis=None) == 1
    for name, keys in (("trials", []), ("pupil_traces", ["time_ms"]), ("gaze_traces", ["time_ms"])):
        assert not pd.read_csv(f"bids/{name}.csv").duplicated(["participant", "visit", "trial", *keys]).any()
    assert pd.read_csv("bids/participants.tsv", sep="\t")["participant_id"].tolist() == ["sub-001", "sub-002"]
    assert pd.read_csv("bids/sub-001/sub-001_sessions.tsv", sep="\t")["session_id"].tolist() == [
        "ses-1",
        "ses-2",
    ]
    assert (study.parent / "bids/sub-001/ses-2/beh/sub-001_ses-2_task-trustgame_run-1_events.tsv").exists()
    mark(study, "001", "withdrawn")
    assert "1 participant(s) who withdrew" in trustgaze("export", study, "--format", "bids", "--out", "bids")
    assert not (study.parent / "bids/sub-001").exists()


@pytest.mark.parametrize(
    ("participant", "number", "said"),
    [
        ("001", 2, "already has a visit 2"),
        ("002", 3, "give --visit 2"),
        ("009", 2, "neither a session"),
        ("001", 4, "plans 3"),
    ],
)
def test_a_visit_out_of_turn_is_refused(study, participant, number, said):
    with pytest.raises(UserError, match=said):
        visit(study, participant, number)


def test_forgetting_the_visit_option_is_pointed_out(study):
    assert "start again with --visit" in trustgaze("pilot", "--participant", "002", "--out", study, status=1)


@pytest.mark.parametrize("named", ["001", "session-001", "session-001+visit2"])
def test_a_withdrawal_covers_every_visit_and_their_tracker_files(study, named):
    (loose := study / "loose").mkdir()
    for number, name in enumerate(("session-001", "session-001+visit2")):
        write_asc(loose / f"{number}.asc", next(open_session(study / name).recordings()))
    assert exported(loose) == [["001", 1], ["001", 2]]
    mark(study, named, "withdrawn")
    assert exported(study) == [["002", 1]]
    with pytest.raises(UserError, match="has withdrawn"):
        visit(study, "001", 3)
    for folder in study.glob("session-001*"):
        shutil.rmtree(folder)
    with pytest.raises(UserError, match="who withdrew"):
        load_study(loose)


@pytest.mark.parametrize("elsewhere", ["session-001", "session-001+visit2"])
def test_a_withdrawal_covers_a_visit_that_was_on_another_rig(study, tmp_path, elsewhere):
    away = (study / elsewhere).rename(tmp_path / "away")
    mark(study, "001", "withdrawn")
    assert open_session(away.rename(study / elsewhere)).status == "withdrawn"


def test_an_undone_withdrawal_does_not_come_back_at_the_next_visit(study):
    mark(study, "001", "withdrawn")
    mark(study, "001", "included", "--visit", 2)
    visit(study, "001", 3).run()
    assert exported(study) == [["001", 1], ["001", 2], ["001", 3], ["002", 1]]


def test_marks_and_renames_reach_the_right_visits(study):
    mark(study, "001", "excluded", "--visit", 2)
    assert [open_session(one).status for one in sorted(study.glob("session-001*"))] == [
        "included",
        "excluded",
    ]
    mark(study, "001", "excluded")
    assert open_session(study / "session-001").status == "excluded"
    trustgaze("rename", "001", "101", "--reason", "clash", cwd=study)
    assert exported(study) == [["002", 1], ["101", 1], ["101", 2]] and (study / "session-101+visit2").is_dir()
    trustgaze("rename", "002", "001", "--reason", "another rig's", cwd=study)
    assert "101 had the ID 001 before being renamed" in mark(study, "001", "withdrawn")


def test_two_people_with_one_id_are_not_taken_for_two_visits(study, tmp_path):
    away = (study / "session-001+visit2").rename(tmp_path / "away")
    shutil.rmtree(study / "session-001")
    trustgaze("rename", "002", "001", "--reason", "another rig's", cwd=study)
    away.rename(study / "session-001+visit2")
    assert "different sessions" in trustgaze("export", study, status=1)


def test_each_visit_keeps_its_scores_and_the_person_has_one_group(study, tmp_path):
    (sheet := tmp_path / "scores.csv").write_text("participant,stai_trait,gad7\n1,30,2\n2,50,3\n")
    assert "first visit" in trustgaze("import-scores", sheet, study)
    sheet.write_text("Participant;Visit;stai_trait\n001;2;60\n002;2;61\n")
    assert "'002' has no visit 2" in trustgaze("import-scores", sheet, study, status=1)
    trustgaze("import-scores", sheet, study, "--skip-unmatched")
    trustgaze("export", study)
    rows = read_rows(study / "export" / "participants.csv")
    assert [(float(row["stai_trait"]), row["anxiety_group"]) for row in rows] == [
        (30, "low"),
        (60, "low"),
        (50, "high"),
    ]


def test_a_visit_under_the_wrong_id_gives_the_person_nothing_once_it_is_excluded(study):
    with open_journal(study / "session-001+visit2") as journal:
        for name, score in (("gad7", 20), ("suspicion", 2)):
            journal.record(QuestionnaireDone(questionnaire=name, source="screen", answers={}, score=score))
    assert load_study(study).participants["anxiety_group"][0] == "high"
    mark(study, "001", "excluded", "--visit", 2)
    assert load_study(study).participants.loc[0, ["anxiety_group", "doubted_partners"]].isna().all()


def test_a_debrief_at_an_excluded_later_visit_is_doubted(tmp_path):
    make_study(study := tmp_path / "study", visits=2)
    visits = [visit(study, "001", number, skip_intro=False) for number in (1, 2)]
    with open_journal(visits[1].folder) as journal:
        journal.record(StepDone(step="debrief"))
    assert not owed_debriefs(one.session for one in visits)
    mark(study, "001", "excluded", "--visit", 2)
    assert "001 (only at an excluded visit" in owed_debriefs(one.session for one in visits)[0]
    trustgaze("debrief", "001", "--given", cwd=study)
    assert not owed_debriefs(one.session for one in visits)


def test_nobody_returns_after_an_early_end_even_if_the_debrief_was_left_open(study):
    with open_journal(study / "session-002") as journal:
        journal.record(Ended(stage="early"))
    with pytest.raises(UserError, match="ended for good"):
        visit(study, "002", 2)


def test_someone_who_refuses_a_later_visit_is_debriefed_and_counted_once(study):
    write_config(study / "texts.yaml", {"consent": [{"title": "About", "body": "It is voluntary."}]})
    lab, answers = visit(study, "002", 2, skip_intro=False), iter(["2", "space"])
    for page in ("consent", "debrief", "declined"):
        lab.on(page, "space")
    refused = lab.on("consent_question", lambda: lab.press(next(answers))).run()
    assert refused.declined and lab.count("debrief") and not refused.faults()
    assert "debriefed" not in trustgaze("status", study)
    scored = load_study(study)
    assert not scored.left_out and "consent was refused" in " ".join(scored.notices)


def test_the_debrief_waits_for_the_last_visit_or_for_leaving_early(tmp_path):
    make_study(
        study := tmp_path / "study", visits=2, questionnaires_before=[], questionnaires_after=["suspicion"]
    )

    def ending(participant, number, *, leaves=False):
        """Play the one trial, and then give the names of the screens that a resume shows."""
        lab = visit(study, participant, number, trials=1, skip_intro=False)
        with open_journal(lab.folder) as journal, pytest.raises(Quit):
            lab.runner(journal, skip_intro=True).run()
        if leaves:
            with open_journal(lab.folder) as journal:
                journal.record(Ended(stage="early"))
        answers = itertools.cycle(["2", "return"])
        for page in ("debrief", "bonus", "goodbye"):
            lab.on(page, "space")
        assert lab.on("suspicion", lambda: lab.press(next(answers))).run().closed
        return {screen.name for screen in lab.shown} & {"suspicion", "debrief", "bonus"}

    assert ending("001", 1) == ending("002", 1) == {"bonus"}
    assert ending("003", 1, leaves=True) == {"debrief", "bonus"}
    assert ending("001", 2) == {"suspicion", "debrief", "bonus"}
    owed = trustgaze("status", study).partition("Not yet debriefed")[2]
    assert "002 (visit 1 of 2" in owed and "001" not in owed and "003" not in owed
    assert "not real people" in trustgaze("debrief", "002", cwd=study)
    mark(study, "002", "withdrawn")
    assert "002 (withdrawn)" in trustgaze("status", study)
    trustgaze("debrief", "002", "--given", cwd=study)
    assert "Not yet debriefed" not in trustgaze("status", study)
    with pytest.raises(UserError, match="has had the debrief"):
        visit(study, "003", 2)
