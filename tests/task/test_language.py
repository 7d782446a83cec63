"""Other languages, scripts, currencies and keys."""

import re
from dataclasses import replace

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from analysis.common.documents import flattened, read_document
from analysis.common.money import Money
from analysis.errors import UserError
from analysis.messages import Rectangle
from analysis.scoring.pupil import outcome_text
from analysis.session.events import Recorded
from analysis.session.header import read_header
from analysis.study import load_study
from experiment.design.loading import load_design, stored_design
from experiment.storage.journal import create_session
from experiment.task.legibility import require_legible
from experiment.task.session_screens import trial_screens
from experiment.task.start_records import new_header
from stimuli.elements import Text
from stimuli.layout import Layout
from stimuli.painter import paint
from stimuli.typesetting import typeset
from stimuli.wording import PLACEHOLDER, shipped_texts
from tests.support import ROOT, read_rows, trustgaze
from tests.task.virtual import BRIEF, VirtualSession, write_config

LAYOUT = Layout(1280, 1024)
FORMAT_1 = ROOT / "tests" / "format" / "version-1" / "session-007"


def design_with(folder, protocol=None, texts=None):
    write_config(folder / "config.yaml", {"protocol": protocol or {}})
    if texts:
        write_config(folder / "texts.yaml", texts)
    return load_design(folder)


def pixels(screen):
    canvas = Image.new("L", (1280, 1024))
    image, left, top = paint(*screen.find("outcome"), LAYOUT)
    canvas.paste(image.getchannel("A"), (left, top))
    return np.asarray(canvas)


def left_to_right(text):
    (line,) = typeset(text).lines
    return "".join(text.text[glyph.place] for glyph in line.glyphs)


@pytest.mark.parametrize(
    ("money", "written"),
    [
        (Money(), "$7.50 $10 $07.50"),
        (Money("de_DE", "EUR"), "7,50 € 10 € 07,50 €"),
        (Money("en_GB", "GBP"), "£7.50 £10 £07.50"),
    ],
)
def test_amounts_are_written_as_the_locale_writes_them(money, written):
    assert f"{money.exact(7.5)} {money.brief(10)} {money.padded(7.5)}".replace("\xa0", " ") == written


def test_the_german_has_every_text_with_the_same_placeholders():
    def placeholders(language):
        texts = flattened(read_document(shipped_texts(language)))
        return {key: set(PLACEHOLDER.findall(str(words))) - {"details"} for key, words in texts.items()}

    assert placeholders("de") == placeholders("en")


def test_a_german_study_is_in_euros_on_the_screen_in_the_terminal_and_in_its_export(tmp_path):
    study = tmp_path / "study"
    said = trustgaze("init", study, "--language", "DE")
    assert "model-translated" in said and "gad7.yaml" in said
    lab = VirtualSession(study, trials=2, config={"protocol": {"timing": BRIEF}})
    require_legible(lab.design)
    session = lab.run()
    words = " ".join(one.text for screen in lab.shown for one in screen.elements if isinstance(one, Text))
    assert "$" not in words and "gab XX,XX\xa0€ zurück" in words and "20\xa0€" in words
    assert re.search(r"\d,\d\d\s€", trustgaze("status", study))
    trustgaze("export", study)
    assert read_rows(study / "export" / "participants.csv")[0]["currency"] == "EUR"
    units = {row["column"]: row["unit"] for row in read_rows(study / "export" / "codebook.csv")}
    assert units["returned"] == units["bonus"] == "EUR"
    # The German line is longer than the English, and the scorer is told so.
    sent = [text for event in session.all(Recorded) for _, text in event.messages]
    assert "!V TRIAL_VAR outcome_width_px 602" in sent
    assert outcome_text(Rectangle(0, 0, 1000, 100), (0, 0), 602).left == 199

    with pytest.raises(UserError, match=r"has no text to show.*gad7\.yaml"):
        load_design(
            study, write_config(tmp_path / "c.yaml", {"protocol": {"questionnaires_after": ["gad7"]}})
        )


@pytest.mark.parametrize(
    ("locale", "currency", "choose", "returned"),
    [
        ("de_DE", "EUR", "Wie viel?", "{partner} gab {amount} zurück"),
        ("he_IL", "ILS", "כמה?", "{partner} החזיר {amount}"),
        ("en_US", "USD", "כמה?", "החזיר"),
        ("ar_EG", "EGP", "كم؟", "أعاد {partner} مبلغ {amount} إليك"),
    ],
)
def test_only_the_masked_digits_change_from_baseline_to_feedback(
    tmp_path, locale, currency, choose, returned
):
    texts = {"trial": {"choose": choose, "returned": returned}}
    design = design_with(
        tmp_path, {"locale": locale, "currency": currency, "questionnaires_after": []}, texts
    )
    require_legible(design)
    screens = trial_screens(design, "lab", LAYOUT)
    baseline = screens.baseline("AmLa55", 10)
    (text,) = baseline.find("outcome")
    (line,) = typeset(text).lines
    cells = np.zeros(1280, bool)
    for glyph in (glyph for glyph in line.glyphs if glyph.place in text.digits):
        left = 640 + 40 * (glyph.x - line.width / 2)
        cells[round(left) - 1 : round(left + 40 * glyph.advance) + 1] = True
    assert len(text.digits) == 4 and cells.sum() < 110
    for cents in (0, 1110, 1987):
        feedback = screens.feedback("AmLa55", 10, cents)
        changed = (pixels(baseline) != pixels(feedback)).any(axis=0)
        assert changed.any() and not changed[~cells].any()
    assert re.search("19.87", left_to_right(*feedback.find("outcome")))


def test_right_to_left_text_is_ordered_and_joined():
    hebrew = Text("AmLa55 החזיר 7.50", 0, 0, 30, (0, 0, 0), right_to_left=True)
    assert left_to_right(hebrew) == f"7.50 {'החזיר'[::-1]} AmLa55"
    assert left_to_right(replace(hebrew, text="Press C.")) == "Press C."
    (arabic,) = typeset(replace(hebrew, text="ببب")).lines
    assert (
        len({glyph.number for glyph in arabic.glyphs}) == 3
    )  # The first, middle and last forms of one letter.


@settings(max_examples=60, derandomize=True)
@given(st.text(max_size=60) | st.text("אב ب\u200d\u2067a1.(\n\u0301", max_size=60), st.booleans())
def test_any_text_is_painted_within_its_box(words, right_to_left):
    text = Text(words, 0, 0, 30, (0, 0, 0), box=(300, 3000), right_to_left=right_to_left)
    assert typeset(text).width_px <= 320 and paint(text, LAYOUT).image.width > 0


@pytest.mark.parametrize(
    ("protocol", "texts", "said"),
    [
        ({}, {"goodbye": {"title": "谢谢"}}, r"lacks 谢 \(U\+8C22.*goodbye in texts.yaml.*font_file"),
        ({}, {"operator": {"drift_faults": {"no_eye": "谢"}}}, "operator.drift_faults.no_eye"),
        ({}, {"camera": {"body": "A line.\n" * 40}}, "camera in texts.yaml.*too long"),
        ({}, {"trial": {"returned": "{partner} " + "very " * 10 + "{amount}"}}, "baseline screen.*too long"),
        ({}, {"trial": {"returned": "{partner} returned"}}, "should have {amount} once"),
        ({}, {"operator": {"choices": {"cary_on": "Weiter"}}}, "Did you mean operator.choices.carry_on"),
        ({"locale": "german"}, {}, "protocol.locale: should be a language's code"),
        ({"currency": "€"}, {}, "protocol.currency: should be a currency's three-letter code"),
        ({"keys": {"confirm": "f"}}, {}, "must differ"),
        ({"keys": {"low_stake": "arrow"}}, {}, "should be one character"),
        ({"keys": {"confirm": "3"}}, {"trial": {"select_hint": "Press SPACE"}}, "Write {confirm_key} there"),
        ({"layout": {"font_file": str(ROOT / "README.md")}}, {}, "cannot be read as a font"),
    ],
)
def test_what_cannot_be_shown_is_refused(tmp_path, protocol, texts, said):
    with pytest.raises(UserError, match=said):
        require_legible(design_with(tmp_path, protocol, texts))


def test_a_button_box_plays_the_game(tmp_path):
    keys = {"low_stake": "Left", "high_stake": 2, "confirm": 3}
    lab = VirtualSession(tmp_path / "study", trials=2, config={"protocol": {"keys": keys, "timing": BRIEF}})
    lab.on("choice", "f left", nth=1, instead=True).on("choice", "2", nth=2, instead=True)
    lab.on("ready", "space 3", instead=True).run()
    trials = load_study(lab.study).trials
    assert trials["investment"].tolist() == [1, 10] and trials["choice_rt_s"].tolist() == [0.2, 0.1]
    assert "'←'" in str(lab.shown) and "Press 3 when" in str(lab.shown)


def test_the_words_of_version_0_1_0_keep_their_meaning(tmp_path):
    header = read_header(FORMAT_1)
    (tmp_path / "texts.yaml").write_text(
        yaml.safe_dump({"trial": header.texts["trial"], "bonus": header.texts["bonus"]}), encoding="utf-8"
    )
    for design in (load_design(tmp_path), stored_design(header)):
        screens = trial_screens(design, "lab", LAYOUT, username="AbCd12")
        assert screens.feedback("KeJo93", 10, 750).find("outcome")[0].text == "KeJo93 returned $07.50"
        assert "You: AbCd12" in str(screens.choice("KeJo93"))
        assert design.texts.bonus.title == "Your bonus: {amount}" and not design.texts.consent
        assert [item.id for item in design.questionnaires["suspicion"].items] == ["belief"]


def test_only_a_new_study_gets_the_open_question(tmp_path):
    def first_item(study):
        return load_design(study).questionnaires["suspicion"].items[0].id

    create_session(tmp_path / "begun", new_header(stored_design(read_header(FORMAT_1)), "001", "lab", seed=1))
    trustgaze("init", tmp_path / "made")
    assert first_item(tmp_path / "made") == first_item(tmp_path / "empty") == "impression"
    assert first_item(tmp_path / "begun") == "belief"
