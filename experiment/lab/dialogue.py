"""What the participant reads and answers around the trials."""

import re
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from analysis.session.events import ItemAnswered, QuestionnaireDone
from experiment.journal import Journal
from experiment.lab.questionnaire import Answer, Item, Questionnaire
from experiment.lab.typed_numbers import PUNCTUATION, typed_number
from experiment.stage import ESCAPE, Stage
from stimuli import pages
from stimuli.elements import Screen
from stimuli.screens import Look
from stimuli.wording import Page, Texts

_CONFIRM = ("space", "return", "enter")
_SKIP = "s"
_BACK = "backspace"


@dataclass
class Dialogue:
    stage: Stage
    journal: Journal
    look: Look
    texts: Texts

    def read(self, name: str, *book: Page) -> None:
        prompts, index = self.texts.prompts, 0
        while index < len(book):
            hint = prompts.next_or_back if index else prompts.next
            screen = pages.reading(self.look, name, book[index].title, book[index].body, hint)
            index += -1 if self.stage.page(screen, (*_CONFIRM, _BACK) if index else _CONFIRM) == _BACK else 1

    def rest(self) -> bool:
        """A break. True if the operator asks to recalibrate."""
        hint = f"{self.texts.prompts.next}\n(Experimenter: C recalibrates)"
        screen = pages.reading(self.look, "break", self.texts.rest.title, self.texts.rest.body, hint)
        return self.stage.page(screen, (*_CONFIRM, "c")) == "c"

    def username(self) -> str:
        """It identifies a person, so it must never reach the journal or the terminal."""
        page = self.texts.username

        def styled(typed: str) -> str:
            return typed[:2].capitalize() + typed[2:4].capitalize() + typed[4:]

        typed = self._type(
            lambda typed: pages.typing(self.look, "username", page.title, page.body, styled(typed), ""),
            may_become="[a-z]{0,4}|[a-z]{4}[0-9]{1,2}",
            is_complete=lambda typed: len(typed) == 6,
        )
        return styled(typed)

    def quiz(self) -> list[int]:
        """Each question is asked until it is answered right. Gives the tries that each took."""
        prompts, tries = self.texts.prompts, []
        for number, question in enumerate(self.texts.quiz, start=1):
            title = f"{number} / {len(self.texts.quiz)}"
            tries.append(1)
            while self._pick("quiz", title, question.question, question.options) != question.answer - 1:
                self.read("quiz_wrong", Page(title=prompts.wrong, body=question.explanation))
                tries[-1] += 1
            self.read("quiz_right", Page(title=prompts.right, body=question.explanation))
        return tries

    def questionnaire(self, name: str, form: Questionnaire) -> None:
        """Goes on from the first item that the log has no answer to."""
        logged = self.journal.session.all(ItemAnswered)
        answers = {event.item: event.answer for event in logged if event.questionnaire == name}
        for item in form.items:
            if item.id not in answers:
                answers[item.id] = self._answer(name, form, item)
                self.journal.record(ItemAnswered(questionnaire=name, item=item.id, answer=answers[item.id]))
        self.journal.record(
            QuestionnaireDone(questionnaire=name, source="screen", answers=answers, score=form.score(answers))
        )

    def _answer(self, name: str, form: Questionnaire, item: Item) -> Answer:
        text = f"{form.lead}\n\n{item.text}".strip()
        if options := form.options_of(item):
            index = self._pick(name, form.title, text, list(options.values()), may_skip=True)
            return None if index is None else list(options)[index]
        low, high = form.range_of(item)
        text += f"\n({low:g} - {high:g})"
        typed = self._type(
            lambda typed: pages.typing(
                self.look, name, form.title, text, typed, self.texts.prompts.type_or_skip
            ),
            may_become=".{0,11}",
            is_complete=lambda typed: low <= typed_number(typed) <= high,
            ends_at=_SKIP,
        )
        return None if typed == _SKIP else typed_number(typed)

    def _pick(
        self, name: str, title: str, text: str, options: Sequence[str], *, may_skip: bool = False
    ) -> int | None:
        """A number lights an option, and a second key confirms it, so that a slip can be put right."""
        hint = self.texts.prompts.pick_or_skip if may_skip else self.texts.prompts.pick
        keys = [*string.digits[1 : len(options) + 1], *_CONFIRM, *([_SKIP] if may_skip else [])]
        picked = ""
        while True:
            screen = pages.question(self.look, name, title, text, options, picked, hint)
            key = self.stage.page(screen, keys, typing=bool(picked))
            if key == _SKIP:
                return None
            if key not in _CONFIRM:
                picked = key
            elif picked:
                return int(picked) - 1

    def _type(
        self,
        screen_for: Callable[[str], Screen],
        *,
        may_become: str,
        is_complete: Callable[[str], bool],
        ends_at: str | None = None,
    ) -> str:
        keys = (*string.ascii_lowercase, *string.digits, *PUNCTUATION, *_CONFIRM, _BACK)
        typed, key = "", ""
        while typed != ends_at and not (key in _CONFIRM and is_complete(typed)):
            key = self.stage.page(screen_for(typed), keys, typing=bool(key), stops_for=(ESCAPE,))
            if key == _BACK:
                typed = typed[:-1]
            elif key not in _CONFIRM and re.fullmatch(
                may_become, longer := typed + PUNCTUATION.get(key, key)
            ):
                typed = longer
        return typed
