"""The shape of texts.yaml."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

TEXTS_NAME = "texts.yaml"
SHIPPED_TEXTS = Path(__file__).with_name(TEXTS_NAME)

Line = Annotated[str, Field(max_length=200)]
Paragraphs = Annotated[str, Field(max_length=2000)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Page(_Section):
    title: Line
    body: Paragraphs = ""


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


class Prompts(_Section):
    next: Line
    next_or_back: Line
    pick: Line
    pick_or_skip: Line
    type_or_skip: Line
    right: Line
    wrong: Line


class BonusRules(_Section):
    random_trial: Line
    mean_return: Line
    none: Line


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
    instructions: list[Page]
    bonus_rules: BonusRules
    quiz: list[QuizQuestion]
    camera: Page
    practice: Page
    start: Page
    rest: Page
    debrief: list[Page] = Field(min_length=1)
    bonus: Page
    goodbye: Page
