"""Consent, free text, going back, and entries that are not taken."""

import pytest

from analysis.session import events as log
from analysis.study import load_study
from experiment.rig.clock import VirtualClock
from experiment.rig.protocols import KeyPress
from experiment.rig.typing import WindowTyping
from tests.support import read_rows, trustgaze
from tests.task.virtual import BRIEF, VirtualSession, write_config

CONSENT = {"consent": [{"title": "About this study", "body": "Taking part is voluntary."}]}
PAGES = ("consent", "instructions", "camera", "start", "debrief", "bonus", "goodbye", "declined")


def session(study, *, participant="001", before=(), after=(), **scripts):
    """Each script has a key for each showing of its screen."""
    (study / "questionnaires").mkdir(parents=True, exist_ok=True)
    write_config(study / "texts.yaml", CONSENT | {"quiz": [], "bonus_quiz": []})
    items = [
        {"id": "open", "text": "Well?", "free_text": True},
        {"id": "belief", "text": "Who?", "options": {0: "People", 1: "A program"}},
    ]
    write_config(study / "questionnaires" / "suspicion.yaml", {"title": "T", "total": "sum", "items": items})
    protocol = {
        "timing": BRIEF,
        "practice": {"gaze_lesson_pct": [], "return_rates_pct": []},
        "questionnaires_before": list(before),
        "questionnaires_after": list(after),
    }
    lab = VirtualSession(
        study, participant=participant, trials=1, config={"protocol": protocol}, skip_intro=False
    )
    for page in PAGES:
        lab.on(page, "space")
    for screen, keys in ({"consent_question": "1 space", "username": "ž o é b 1 2 space"} | scripts).items():
        presses = iter(keys.split())
        lab.on(screen, lambda presses=presses: lab.press(next(presses)))
    return lab


def test_no_ends_the_session_and_keeps_nothing(tmp_path):
    study = tmp_path / "study"
    lab = session(study, before=["demographics"], consent_question="backspace 2 space")
    declined = lab.run()
    assert lab.count("consent") == 2 and lab.shown[-1].name == "declined"
    assert [type(event) for event in declined.events] == [log.ConsentAnswered, log.Ended] and declined.closed
    assert session(study, participant="002").run().finished
    scored = load_study(study)
    assert scored.participants["participant"].tolist() == ["002"] and scored.left_out == {"declined": 1}
    said = trustgaze("status", study)
    assert "no consent" in said and "debriefed" not in said


def test_ending_at_the_consent_page_is_a_refusal_and_no_scores_are_added_later(tmp_path):
    lab = session(study := tmp_path / "study")
    ended = lab.on("consent", "escape").on("paused", "e").on("ask_to_end", "y").run()
    assert ended.declined and ended.closed and not ended.last(log.BonusDrawn) and not lab.count("debrief")
    (sheet := tmp_path / "scores.csv").write_text("participant,stai_trait\n001,50\n")
    assert "001 did not consent" in trustgaze("import-scores", sheet, study)
    assert not lab.session.questionnaires


def test_an_answer_can_be_changed_and_a_bad_entry_is_explained(tmp_path):
    keys = "7 space 0 space 1 space backspace backspace backspace backspace 2 5 space 2 space s"
    lab = session(tmp_path / "study", before=["demographics"], demographics=keys)
    assert lab.run().questionnaires["demographics"].answers == {"age": 25, "gender": "man", "vision": None}
    told = ["from 16 to 110" in str(screen) for screen in lab.shown if screen.name == "demographics"]
    assert told[:4] == [False, False, True, False]


@pytest.mark.parametrize(("format", "table"), [("csv", "participants.csv"), ("bids", "participants.tsv")])
def test_free_text_is_exported_only_when_asked_for_and_the_username_never(tmp_path, format, table):
    study = tmp_path / "study"
    lab = session(study, after=["suspicion"], suspicion="= p space Ø s x backspace return 2 space")
    lab.run()
    assert "You: ŽoÉb12" in str(lab.shown)
    trustgaze("export", study, "--format", format)
    assert read_rows(study / "export" / "participants.csv")[0]["doubted_partners"] == "1"
    holding = {
        secret: [file.name for file in study.rglob("*.*") if secret.encode() in file.read_bytes()]
        for secret in ("=p Øs", "ŽoÉb", "žoéb")
    }
    assert holding == {"=p Øs": ["events.jsonl"], "ŽoÉb": [], "žoéb": []}
    trustgaze("export", study, "--format", format, "--with-notes")
    assert "'=p Øs" in (study / "export" / table).read_text(encoding="utf-8")


def test_keys_are_typed_if_the_window_hears_them_but_gives_no_text():
    clock = VirtualClock()
    typing, start = WindowTyping(clock, lambda: None), clock.now()
    typing.hear()
    assert typing.read([KeyPress("z", clock.now(), "z")]) == ""
    clock.wait_until(start + 1)
    assert typing.read([]) == "z"


def test_a_key_is_typed_once_whether_or_not_the_window_hears_it():
    clock = VirtualClock()
    typing, start = WindowTyping(clock, lambda: None), clock.now()
    clock.wait_until(start + 1)
    assert typing.read([KeyPress("e", clock.now(), "e")]) == ""
    typing.hear("é")
    clock.wait_until(start + 2)
    assert typing.read([KeyPress("z", clock.now(), "Z")]) == "é"
    clock.wait_until(start + 3)
    assert typing.read([]) == "Z" and typing.read([]) == ""
