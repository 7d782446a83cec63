"""The shape of texts.yaml."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

TEXTS_NAME = "texts.yaml"
SHIPPED_TEXTS = Path(__file__).with_name(TEXTS_NAME)
TRANSLATIONS = Path(__file__).with_name("languages")

Line = Annotated[str, Field(max_length=200)]
Paragraphs = Annotated[str, Field(max_length=2000)]

Picture = Literal["", "cross", "choice", "prediction", "feedback"]
PLACEHOLDER = re.compile(r"\{(\w+)\}")
# The placeholders that get their values only as the session runs, by the text that may use them.
LATE_PLACEHOLDERS = {
    "trial.returned": ("partner", "amount"),
    "trial.you": ("username",),
    "prompts.quiz_title": ("number", "questions"),
    "prompts.range": ("low", "high"),
    "prompts.not_in_range": ("low", "high"),
    "prompts.too_long": ("most",),
    "bonus.title": ("amount",),
    "operator.shrunk": ("badge", "size_pct"),
    "operator.drift_faults.far_from_cross": ("px", "limit"),
    "operator.drift_faults.not_corrected": ("px", "limit"),
    "operator.calibration_error": ("mean", "most"),
    "operator.lesson_looked": ("asked", "looked"),
    "operator.lesson_off_bar": ("asked",),
    **{
        f"operator.menus.{menu}.body": ("reason",)
        for menu in ("drift_failed", "calibration_doubtful", "lesson_failed")
    },
    **{
        f"operator.menus.{menu}.body": ("details",)
        for menu in ("screen_doubtful", "tracker_stopped", "link_lost", "cannot_save")
    },
    "gaze_lesson.request": ("amount",),
    "prompts.progress": ("played",),
    "bonus_sums.random_payoff": ("turn", "invested", "returned"),
    "bonus_sums.missed": ("turn",),
    "bonus_sums.mean_payoff": ("invested", "returned"),
}


def filled(text: str, **values: object) -> str:
    """The text with these placeholders filled in, and any others left as they are."""
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)


def shipped_texts(language: str) -> Path:
    """The shipped texts in this language, or the English ones if there are none."""
    return path if (path := TRANSLATIONS / f"{language}.yaml").is_file() else SHIPPED_TEXTS


def key_label(key: str, key_names: Mapping[str, str]) -> str:
    """What the participant is told to press."""
    capital = key.upper()
    return key_names.get(key, capital if len(capital) == len(key) else key)  # The capital of ß is SS.


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Page(_Section):
    title: Line
    body: Paragraphs = ""


class Instruction(Page):
    picture: Picture = ""


class TrialWords(_Section):
    select_partner: Line
    select_hint: Line
    searching: Line
    paired: Line
    you: Line
    choose: Line
    missed: Line
    predict: Line
    predict_hint: Line
    returned: Line
    no_investment: Line

    @field_validator("returned")
    @classmethod
    def _has_the_amount(cls, words: str) -> str:
        """Bare words stand between the partner and the amount."""
        if words.count("{amount}") == 1:
            return words
        if PLACEHOLDER.search(words) and ("{partner}" in words or "{amount}" in words):
            raise ValueError("should have {amount} once, as in '{partner} returned {amount}'.")
        return f"{{partner}} {words.strip()} {{amount}}"

    @field_validator("you")
    @classmethod
    def _has_the_username(cls, words: str) -> str:
        return words if "{username}" in words else f"{words.strip()}: {{username}}"


class Prompts(_Section):
    next: Line
    next_or_back: Line
    pick: Line
    pick_or_skip: Line
    type_or_skip: Line
    right: Line
    wrong: Line
    progress: Line
    quiz_title: Line
    range: Line
    not_in_range: Line
    not_a_username: Line
    write: Line
    too_long: Line
    back: Line
    reread: Line


class BonusPage(Page):
    @field_validator("title")
    @classmethod
    def _has_the_amount(cls, words: str) -> str:
        return words if "{amount}" in words else f"{words.strip()}: {{amount}}"


class ConsentQuestion(_Section):
    title: Line
    question: Paragraphs
    agree: Line
    decline: Line
    declined: Page


class OperatorWords(_Section):
    """The keys of each table are those of the shipped file."""

    hint: Line
    at_break: Line
    badges: dict[str, Line]
    shrunk: Line
    menus: dict[str, Page]
    choices: dict[str, Line]
    drift_faults: dict[str, Line]
    calibrations: dict[str, Line]
    calibration_error: Line
    lesson_looked: Line
    lesson_off_bar: Line


class BonusRules(_Section):
    random_payoff: Paragraphs
    mean_payoff: Paragraphs
    none: Line
    # The rules of version 0.1.0, which a session that began with one keeps.
    random_trial: Line = ""
    mean_return: Line = ""


class BonusSums(_Section):
    random_payoff: Paragraphs
    missed: Paragraphs
    mean_payoff: Paragraphs
    limited: Paragraphs


class GazeLesson(_Section):
    introduction: Page
    request: Line
    hint: Line
    again: Page


class Lobby(_Section):
    title: Line
    connecting: Line
    debrief: Page


class QuizQuestion(_Section):
    question: Paragraphs
    options: list[Line] = Field(min_length=2, max_length=9)
    answer: int = Field(ge=1)
    explanation: Paragraphs

    @model_validator(mode="after")
    def _answer_is_an_option(self) -> Self:
        if self.answer > len(self.options):
            raise ValueError(f"answer must be the number of an option, from 1 to {len(self.options)}.")
        return self


class Texts(_Section):
    trial: TrialWords
    prompts: Prompts
    key_names: dict[str, Line]
    numbers: dict[str, Line]
    consent: list[Page]
    consent_question: ConsentQuestion
    username: Page
    instructions: list[Instruction]
    bonus_rules: BonusRules
    quiz: list[QuizQuestion]
    bonus_quiz: list[QuizQuestion]
    camera: Page
    gaze_lesson: GazeLesson
    practice: Page
    lobby: Lobby | None = None
    start: Page
    rest: Page
    debrief: list[Page] = Field(min_length=1)
    bonus: BonusPage
    bonus_sums: BonusSums
    goodbye: Page
    operator: OperatorWords

    @property
    def whole_debrief(self) -> list[Page]:
        """Give the debrief's pages, with the one about the lobby if the study has a lobby."""
        return [self.debrief[0], *([self.lobby.debrief] if self.lobby else []), *self.debrief[1:]]
