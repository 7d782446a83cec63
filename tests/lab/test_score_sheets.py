"""Sheets as survey tools write them. Those in sheets/ are synthetic."""

import itertools
import shutil
from pathlib import Path

import pytest

from analysis.errors import UserError
from analysis.session.folder import open_session
from experiment.design.questionnaire import SHIPPED
from experiment.lab.score_import import import_scores
from experiment.lab.score_sheet import read_score_sheet
from experiment.storage.journal import Journal, locked
from tests.support import trustgaze
from tests.task.virtual import VirtualSession

SHEETS = Path(__file__).with_name("sheets")
IDS = ("001", "002", "003")


@pytest.fixture(scope="module")
def _template(tmp_path_factory):
    study = tmp_path_factory.mktemp("sheets") / "study"
    for participant in IDS:
        VirtualSession(study, participant=participant, trials=1).run()
    return study


@pytest.fixture
def study(_template, tmp_path):
    return Path(shutil.copytree(_template, tmp_path / "study"))


def stored(study, name="stai_trait"):
    results = (open_session(study / f"session-{id}").questionnaires.get(name) for id in IDS)
    return [result and result.score for result in results]


def imported(study, sheet, name="stai_trait", **options):
    path = SHEETS / sheet if sheet.endswith(".csv") else Path("sheet.csv")
    if not sheet.endswith(".csv"):
        path.write_text(sheet, encoding="utf-8")
    import_scores(read_score_sheet(path, study, **options), study, skip_unmatched=True, replace=True)
    return stored(study, name)


@pytest.mark.parametrize(
    ("sheet", "real"), [("counter-limesurvey.csv", "token"), ("counter-redcap.csv", "study_id")]
)
def test_a_response_counter_is_never_taken_for_the_participant(study, sheet, real):
    said = trustgaze("import-scores", SHEETS / sheet, study, status=1)
    assert f"'{real}' (003, 001, 002)" in said and "--id-column" in said and "lastpage" not in said
    assert stored(study) == [None] * 3
    said = trustgaze("import-scores", SHEETS / sheet, study, "--id-column", real)
    assert (
        f"IDs are from the column '{real}'" in said and "stai_trait is from the column 'stai_trait'" in said
    )
    assert stored(study) == [24, 33, 61]


@pytest.mark.parametrize(
    "sheet",
    [
        "ID,What did we write on your form?,stai\n1,3,61\n2,1,24\n3,2,33",
        "participant,Q1,stai\n1,3,61\n2,1,24\n3,2,33",
        "record_id,subject,stai\n1,003,61\n2,001,24\n3,002,33",
        "id,,stai\n1,003,61\n2,001,24\n3,002,33",
        "id,Q1,stai\n1,003,61",
        "id,Q1,stai\n1,003,61\n2,003,60\n3,001,24",
        "id,Q1,stai\n1,003,61\n2,004,24\n3,005,33",
        "id,Your code,stai\n1,P003,61\n2,P001,24\n3,P002,33",
        "id,Q1,stai\n41,003,61\n42,001,24\n43,002,33",
    ],
)
def test_any_other_column_that_could_hold_the_ids_is_asked_about(study, sheet):
    with pytest.raises(UserError, match="more than one column"):
        imported(study, sheet)
    assert stored(study) == [None] * 3


def test_a_counter_is_used_only_where_it_agrees_with_the_real_ids(study):
    for order in itertools.permutations(IDS):
        rows = "".join(f"{count},{id},{20 + int(id)}\n" for count, id in enumerate(order, start=1))
        if order == IDS:
            assert imported(study, f"ID,Q1,stai\n{rows}") == [21, 22, 23]
        else:
            with pytest.raises(UserError, match="more than one column"):
                imported(study, f"ID,Q1,stai\n{rows}")


def test_scores_and_other_facts_are_not_taken_for_ids(study):
    sheet = "id,wave,age,gad7\n1,2,19,3\n2,2,24,1\n3,2,31,2"
    assert imported(study, sheet, "gad7") == [3, 1, 2]


@pytest.mark.parametrize(
    ("sheet", "column", "totals"),
    [
        ("items-in-brackets.csv", "GAD7", [9, None, None]),
        ("items-in-brackets.csv", None, [9, None, None]),
        ("items-by-wording.csv", "How often?", [7, None, None]),
        ("items-by-wording.csv", None, [7, None, None]),
        ("decimal-id.csv", None, [4, None, None]),
    ],
)
def test_headings_and_ids_as_other_programs_write_them(study, sheet, column, totals):
    assert imported(study, sheet, "gad7", only="gad7", column=column) == totals


def test_items_are_known_by_their_wording_and_not_by_their_place(study):
    header = (SHEETS / "items-by-wording.csv").read_text(encoding="utf-8").splitlines()[0]
    fourth, sixth = "Trouble relaxing", "Becoming easily annoyed or irritable"
    header = header.replace(fourth, "@").replace(sixth, fourth).replace("@", sixth)
    imported(study, f"{header}\nnow,001,0,0,0,3,0,1,0", only="gad7")
    answers = open_session(study / "session-001").questionnaires["gad7"].answers
    assert (answers["4"], answers["6"]) == (1, 3)
    with pytest.raises(UserError, match="asks item 4 twice"):
        imported(study, f"{header},Last year [Trouble relaxing]\nnow,001,0,0,0,3,0,1,0,2", only="gad7")


def test_an_unknown_label_is_answered_with_the_known_ones(study):
    with pytest.raises(UserError, match=r"'Over half the days'.*'More than half the days'") as refusal:
        imported(study, "other-label.csv")
    assert "--first-code" not in str(refusal.value)


def test_an_item_is_not_taken_for_the_total_of_a_questionnaire_with_its_name(study):
    (study / "questionnaires").mkdir()
    shutil.copy(SHIPPED / "gad7.yaml", study / "questionnaires/gad7_2.yaml")
    header = ",".join(f"gad7_{number}" for number in range(1, 8))
    assert imported(study, f"id,{header}\n001,0,3,0,0,0,0,1", "gad7_2") == [None] * 3
    assert imported(study, f"id,{header},gad7_2_total\n001,0,3,0,0,0,0,1,15", "gad7_2") == [15, None, None]


def test_a_hidden_file_that_macos_leaves_is_not_a_questionnaire(study):
    (study / "questionnaires").mkdir()
    (study / "questionnaires" / "._gad7.yaml").write_bytes(b"\0\5\26\7\0\2\0\0Mac OS X\xff")
    assert imported(study, "id,stai\n001,30") == [30, None, None]


def test_with_one_session_in_use_none_is_changed(study):
    with locked(study / "session-003"), pytest.raises(UserError, match="Nothing was changed"):
        imported(study, "id,stai\n001,30\n003,40")
    assert stored(study) == [None] * 3


def test_an_import_that_stops_halfway_says_so_and_can_be_finished(study, monkeypatch):
    save = Journal.save

    def full_disk(journal, **options):
        if journal.session.header.participant == "003":
            raise OSError(28, "No space left on device")
        save(journal, **options)

    with monkeypatch.context() as patch, pytest.raises(UserError, match=r"No space.*1 of 2 sessions"):
        patch.setattr(Journal, "save", full_disk)
        imported(study, "id,stai\n001,30\n003,40")
    assert imported(study, "id,stai\n001,30\n003,40") == [30, None, 40]
