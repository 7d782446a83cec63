"""The shape of texts.yaml."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

TEXTS_NAME = "texts.yaml"
SHIPPED_TEXTS = Path(__file__).with_name(TEXTS_NAME)

Line = Annotated[str, Field(max_length=200)]
Paragraphs = Annotated[str, Field(max_length=2000)]

Picture = Literal["", "cross", "choice", "prediction", "feedback"]
PLACEHOLDER = re.compile(r"\{(\w+)\}")
# The placeholders that get their values only as the session runs, by the text that may use them.
LATE_PLACEHOLDERS = {
    "gaze_lesson.request": ("amount",),
    "prompts.progress": ("played",),
    "bonus_sums.random_payoff": ("turn", "invested", "returned"),
    "bonus_sums.missed": ("turn",),
    "bonus_sums.mean_payoff": ("invested", "returned"),
}


def filled(text: str, **values: object) -> str:
    """The text with these placeholders filled in, and any others left as they are."""
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)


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
    returned: Annotated[str, Field(max_length=24)]
    no_investment: Annotated[str, Field(max_length=48)]


class Prompts(_Section):
    next: Line
    next_or_back: Line
    pick: Line
    pick_or_skip: Line
    type_or_skip: Line
    right: Line
    wrong: Line
    progress: Line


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
    bonus: Page
    bonus_sums: BonusSums
    goodbye: Page

    @property
    def whole_debrief(self) -> list[Page]:
        """Give the debrief's pages, with the one about the lobby if the study has a lobby."""
        return [self.debrief[0], *([self.lobby.debrief] if self.lobby else []), *self.debrief[1:]]
