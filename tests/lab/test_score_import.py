import openpyxl
import pytest

from analysis.errors import UserError
from analysis.session.folder import open_session
from experiment.lab.score_import import import_scores
from experiment.lab.score_sheet import read_score_sheet
from tests.support import read_rows, trustgaze

GAD = ",".join(f"GAD7_{number}" for number in range(1, 8))


def imported(study, text, *, name="stai_trait", encoding="utf-8", replace=False, **options):
    path = study.parent / "sheet.csv"
    if text is None:
        path = path.with_suffix(".xlsx")
    else:
        path.write_bytes(text.encode(encoding))
    import_scores(read_score_sheet(path, study, **options), study, skip_unmatched=False, replace=replace)
    results = (open_session(study / f"session-{id}").questionnaires.get(name) for id in ("001", "002", "007"))
    return [result and result.score for result in results]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("participant,stai_trait\n001,41.5\n002,\n007,30\n", "utf-8"),
        ("Anxiety scores\r\n\r\nParticipant ID;Name;STAI Total\r\n1;Zoë;41,5\r\n;;\r\n7;X;30\r\n", "cp1252"),
        ("record_id\tsubject\tstai-t\n101\t007\t30\n102\t001\t41.5\n", "utf-16"),
        (
            'id,stai\nWhat is your ID?,Total\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n1,41.5\n7,30',
            "utf-8-sig",
        ),
    ],
    ids=["clean", "European Excel", "REDCap", "Qualtrics"],
)
def test_totals_as_people_save_them(small_study, text, encoding):
    assert imported(small_study, text, encoding=encoding) == [41.5, None, 30]


def test_an_excel_file_with_qualtrics_wording_row(small_study):
    book = openpyxl.Workbook()
    for row in (["ID", "STAI"], ["Your participant number", "Trait total"], [1, 41.5], [], [7.0, 30]):
        book.active.append(row)
    book.save(small_study.parent / "sheet.xlsx")
    assert imported(small_study, None) == [41.5, None, 30]


def test_items_are_scored_by_the_labs_own_definition_with_reversal(small_study):
    header = "id," + ",".join(f"Q5_{number}" for number in range(1, 21))
    text = f"{header}\n001{',1' * 20}\n002{',4' * 18},,\n007{',4' * 17},,,\n"
    with pytest.raises(UserError, match="nothing says which items are reversed"):
        imported(small_study, text, only="stai_trait", column="Q5")
    items = ", ".join(f"{{id: {number}, reverse: {number <= 9}}}" for number in range(1, 21))
    (small_study / "questionnaires").mkdir()
    (small_study / "questionnaires" / "stai_trait.yaml").write_text(
        f"title: T\ntotal: sum\nmax_missing: 2\noptions: {{1: a, 2: b, 3: c, 4: d}}\nitems: [{items}]",
        encoding="utf-8",
    )
    assert imported(small_study, text, only="stai_trait", column="Q5") == [9 * 4 + 11, 45 * 20 / 18, None]


@pytest.fixture
def with_stai(small_study):
    items = ", ".join(f"{{id: {number}}}" for number in range(1, 21))
    (small_study / "questionnaires").mkdir()
    (small_study / "questionnaires" / "stai_trait.yaml").write_text(
        f"title: T\ntotal: sum\noptions: {{1: a, 2: b, 3: c, 4: d}}\nitems: [{items}]", encoding="utf-8"
    )
    return small_study


def stai_items(stem, first=1):
    return ",".join(f"{stem}_{number}" for number in range(first, first + 20))


def test_the_first_code_leaves_other_scales_alone(with_stai):
    text = f"id,{GAD},{stai_items('stai')}\n001{',1' * 7}{',1,2' * 10}\n"
    assert imported(with_stai, text, first_code=0) == [30, None, None]


def test_a_named_trait_total_is_preferred_to_items_that_may_be_the_state_scale(with_stai):
    assert imported(with_stai, f"id,{stai_items('STAI')},STAI_trait\n001{',1' * 20},60\n") == [60, None, None]


def test_items_under_other_numbers_are_not_passed_over(with_stai):
    with pytest.raises(UserError, match="has the items stai_21"):
        imported(with_stai, f"id,gad7,{stai_items('stai', 21)}\n001,3{',1' * 20}\n")


def test_a_total_is_not_taken_for_the_seventh_item(small_study):
    text = f"id,{GAD.replace('GAD7', 'GAD')},GAD7\n001,0,0,0,0,1,1,0,2\n"
    assert imported(small_study, text, name="gad7") == [2, None, None]


def test_answers_may_be_labels(small_study):
    text = f"id,{GAD}\n001{',several days' * 6},Nearly every day\n"
    assert imported(small_study, text, name="gad7") == [9, None, None]


def test_options_numbered_from_one_are_never_taken_silently(small_study):
    text = f"id,{GAD}\n001,1,2,3,1,1,1,1\n"
    with pytest.raises(UserError, match="--first-code 1"):
        imported(small_study, text)
    assert imported(small_study, text, name="gad7", first_code=1) == [3, None, None]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("id,stai\n001,30\n003,40\n", "row 3: '003' has no session"),
        ("id,stai\n001,30\n\n1,40\n", "row 4: '1' is on row 2 too"),
        ("id,stai\n001,30\n002,81\n", "row 3: stai is 81, outside 20 to 80"),
        ("id,stai\n001,30\n002,high\n", "row 3: stai is 'high'"),
        (f"id,{GAD}\n001,0,1,2,3,5,0,0\n", "row 2: gad7_5 is '5'"),
        ("id,gad7_1,gad7_2\n001,0,1\n", "has the items gad7_1, gad7_2, but those of gad7 are 1, 2, 3"),
        ("name,stai\n001,30\n", "no column 'participant'"),
        ("id,STAI_state,STAI_trait_raw,STAI_total\n001,30,32,62\n", "not clear which is the trait"),
        ("id,stai,stai_total\n001,30,31\n", "Choose with"),
    ],
)
def test_a_fault_is_named_with_its_row_and_nothing_is_imported(small_study, text, fault):
    with pytest.raises(UserError, match=fault):
        imported(small_study, text)
    assert open_session(small_study / "session-001").questionnaires == {}


def test_a_result_is_superseded_only_when_asked(small_study):
    assert (
        imported(small_study, "id,stai\n1,30") == imported(small_study, "id,stai\n1,30") == [30, None, None]
    )
    with pytest.raises(UserError, match="--replace"):
        imported(small_study, "id,stai\n1,31")
    assert imported(small_study, "id,stai\n1,31", replace=True) == [31, None, None]


def test_the_command_sets_the_groups_and_keeps_nothing_else(small_study, tmp_path):
    sheet = tmp_path / "scores.csv"
    sheet.write_text(
        "id,name,gad7,stai\n1,Private,3,30\n2,Private,3,45\n7,Private,3,\n9,Private,1,20", encoding="utf-8"
    )
    assert "Skipped row 5" in trustgaze("import-scores", sheet, small_study, "--skip-unmatched")
    trustgaze("export", small_study)
    assert [row["anxiety_group"] for row in read_rows(small_study / "export/participants.csv")] == [
        "low",
        "high",
        "",
    ]
    assert not any(b"Private" in path.read_bytes() for path in small_study.rglob("*") if path.is_file())
