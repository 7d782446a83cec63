"""Refuses, before a session, words that its screens could not show."""

import unicodedata
from collections.abc import Iterator

from analysis.common.documents import flattened
from analysis.errors import UserError
from experiment.design.loading import Design
from experiment.task.operator import MENUS, menu_labels
from experiment.task.questioning import wording_of
from experiment.task.session_screens import trial_screens
from stimuli import pages
from stimuli.elements import Screen, Text
from stimuli.layout import DESIGN_HEIGHT_PX, DESIGN_WIDTH_PX, Layout
from stimuli.screens import TrialScreens
from stimuli.typesetting import missing_characters, typeset
from stimuli.wording import Page

SMALLEST_TEXT_PX = 18
_WIDEST_PX = DESIGN_WIDTH_PX - 40


def require_legible(design: Design) -> None:
    """Lay out every screen, and refuse a character that no font has, or a text that is too long for its place."""
    font_file = design.config.protocol.layout.font_file
    screens = trial_screens(design, "lab", Layout(DESIGN_WIDTH_PX, DESIGN_HEIGHT_PX), username="AbCd12")
    places = (*_trial_screens(design, screens), *_pages(design, screens), *_questions(design, screens))
    texts = [(place, one) for place, screen in places for one in screen.elements if isinstance(one, Text)]
    # These are put into other texts as the session runs.
    pieces = flattened(design.texts.model_dump(include={"prompts", "operator"}))
    for place, text in (*texts, *((key, Text(words, 0, 0, 30, (0, 0, 0))) for key, words in pieces.items())):
        if missing := missing_characters(text, font_file):
            font = (
                f"Neither {font_file} nor the built-in font has" if font_file else "The built-in font lacks"
            )
            raise UserError(
                f"{font} {missing[0]} (U+{ord(missing[0]):04X}, {unicodedata.name(missing[0], 'unnamed')}), which "
                f"{_quoted(text)} needs ({place}). Take it out, or set protocol.layout.font_file to a font that has it."
            )
    for place, text in texts:
        block = typeset(text, font_file)
        if block.size_px < min(SMALLEST_TEXT_PX, round(0.9 * text.size)) or block.width_px > _WIDEST_PX:
            raise UserError(
                f"{_quoted(text)} ({place}) is too long: it does not fit its place on the screen in letters of "
                f"{SMALLEST_TEXT_PX} px or more. Shorten it, or split it over two pages."
            )


def _quoted(text: Text) -> str:
    words = " ".join(text.text.split())
    return f"'{words}'" if len(words) <= 50 else f"'{words[:47]}...'"


def _trial_screens(design: Design, game: TrialScreens) -> Iterator[tuple[str, Screen]]:
    layout, lesson = Layout(DESIGN_WIDTH_PX, DESIGN_HEIGHT_PX), design.texts.gaze_lesson
    for screens in (game, trial_screens(design, "lab", layout, is_practice=True)):
        shown = [
            screens.ready(),
            screens.searching(),
            screens.missed(),
            *map(screens.prediction, screens.stakes),
        ]
        for partner in screens.partners:
            shown += [screens.paired(partner), screens.choice(partner)]
            shown += [screens.baseline(partner, stake) for stake in (0, screens.stakes[1])]
        yield from ((f"a trial's {screen.name} screen", screen) for screen in shown)
    yield "gaze_lesson in texts.yaml", game.gaze_lesson(lesson.request, lesson.hint, 0)
    if lobby := design.texts.lobby:
        yield "lobby in texts.yaml", game.lobby(lobby, ())


def _pages(design: Design, screens: TrialScreens) -> Iterator[tuple[str, Screen]]:
    texts, look, prompts = design.texts, screens.look, design.texts.prompts
    sums = texts.bonus_sums
    endings = [
        f"{words}\n{sums.limited}\n{texts.bonus.body}"
        for words in (sums.random_payoff, sums.missed, sums.mean_payoff)
    ]
    books: dict[str, list[Page]] = {
        "consent": [*texts.consent, texts.consent_question.declined],
        "instructions": [page for page in texts.instructions if not page.picture],
        "quiz": [Page(title=prompts.wrong, body=one.explanation) for one in texts.quiz + texts.bonus_quiz],
        "gaze_lesson": [texts.gaze_lesson.introduction, texts.gaze_lesson.again],
        "debrief": texts.whole_debrief,
        "bonus": [Page.model_construct(title=texts.bonus.title, body=body) for body in endings],
        **{name: [getattr(texts, name)] for name in ("camera", "practice", "start", "goodbye")},
    }
    for name, book in books.items():
        for page in book:
            yield (
                f"{name} in texts.yaml",
                pages.reading(look, name, page.title, page.body, prompts.next_or_back),
            )
    for page in (page for page in texts.instructions if page.picture):
        yield (
            "instructions in texts.yaml",
            pages.illustrated(look, "", page.title, page.body, prompts.next, screens.blank()),
        )
    hint = f"{prompts.next}\n{texts.operator.at_break}"
    yield (
        "rest in texts.yaml",
        pages.rest(look, texts.rest.title, texts.rest.body, prompts.progress, 0.5, hint),
    )
    for name in MENUS:
        page, labels = texts.operator.menus[name], menu_labels(name, texts.operator)
        yield (
            "operator in texts.yaml",
            pages.menu(look, name, page.title, page.body, labels, texts.operator.hint),
        )


def _questions(design: Design, screens: TrialScreens) -> Iterator[tuple[str, Screen]]:
    texts, look, prompts = design.texts, screens.look, design.texts.prompts
    name, consent = texts.username, texts.consent_question
    yield (
        "username in texts.yaml",
        pages.typing(look, "", name.title, name.body, "", "", prompts.not_a_username),
    )
    options = (consent.agree, consent.decline)
    yield (
        "consent_question in texts.yaml",
        pages.question(look, "", consent.title, consent.question, options, "", prompts.pick),
    )
    for one in texts.quiz + texts.bonus_quiz:
        yield "quiz in texts.yaml", pages.question(look, "", "", one.question, one.options, "", prompts.pick)
    for form_name, form in design.questionnaires.items():
        for item in form.items:
            text, place = wording_of(form, item), f"item {item.id} of {form_name}.yaml"
            if labels := list(form.options_of(item).values()):
                yield (
                    place,
                    pages.question(
                        look, "", form.title, text, labels, "", f"{prompts.pick_or_skip}\n{prompts.back}"
                    ),
                )
            else:
                hint = f"{prompts.write if item.free_text else prompts.type_or_skip}\n{prompts.back}"
                yield (
                    place,
                    pages.typing(
                        look, "", form.title, f"{text}\n{prompts.range}", "", hint, prompts.not_in_range
                    ),
                )
