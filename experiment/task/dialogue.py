"""What the participant reads and answers around the trials."""

import re
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.session.events import ItemAnswered, QuestionnaireDone
from experiment.design.questionnaire import Answer, Item, Questionnaire
from experiment.storage.journal import Journal
from experiment.task.stage import ESCAPE, Stage
from experiment.task.typed_numbers import PUNCTUATION, typed_number
from stimuli import pages
from stimuli.elements import Screen
from stimuli.screens import Backdrop, TrialScreens
from stimuli.wording import Instruction, Lobby, Page, Picture, QuizQuestion, Texts, filled

_CONFIRM = ("space", "return", "enter")
_SKIP = "s"
_BACK = "backspace"
# The ranges of the waits in the lobby, in s: before each partner connects, and then with all of them there.
_LOBBY_WAITS_S = ((0.8, 1.8), (3.5, 6), (1.5, 3), (1.5, 1.5))
_LOBBY_STREAM = 2  # Keeps these draws apart from the schedule's and the bonus's.


@dataclass
class Dialogue:
    stage: Stage
    journal: Journal
    look: Backdrop
    texts: Texts

    def read(self, name: str, *book: Page, pictures: Mapping[Picture, Screen] | None = None) -> None:
        prompts, index = self.texts.prompts, 0
        while index < len(book):
            hint = prompts.next_or_back if index else prompts.next
            page = book[index]
            if pictures and isinstance(page, Instruction) and page.picture:
                screen = pages.illustrated(
                    self.look, name, page.title, page.body, hint, pictures[page.picture]
                )
            else:
                screen = pages.reading(self.look, name, page.title, page.body, hint)
            index += -1 if self.stage.page(screen, (*_CONFIRM, _BACK) if index else _CONFIRM) == _BACK else 1

    def rest(self) -> bool:
        """Show the break's page. Returns True if the operator asks to recalibrate."""
        hint = f"{self.texts.prompts.next}\n(Experimenter: C recalibrates)"
        page, session = self.texts.rest, self.journal.session
        progress = filled(self.texts.prompts.progress, played=session.trials_played)
        share = session.trials_played / len(session.header.schedule)
        return (
            self.stage.page(
                pages.rest(self.look, page.title, page.body, progress, share, hint), (*_CONFIRM, "c")
            )
            == "c"
        )

    def lobby(self, screens: TrialScreens, words: Lobby) -> None:
        """The partners connect at uneven times, in an order that has nothing to do with how they play."""
        random = np.random.default_rng([self.journal.session.header.seed, _LOBBY_STREAM])
        order = random.permutation(list(screens.partners)).tolist()
        for connected, wait in enumerate(_LOBBY_WAITS_S):
            self.stage.phase(
                screens.lobby(words, order[:connected]), seconds=random.uniform(*wait), announce=False
            )

    def username(self) -> str:
        """Ask for the username. It identifies a person, so it must never reach the log or the terminal."""
        page = self.texts.username

        def styled(typed: str) -> str:
            return typed[:2].capitalize() + typed[2:4].capitalize() + typed[4:]

        typed = self._type(
            lambda typed: pages.typing(self.look, "username", page.title, page.body, styled(typed), ""),
            may_become="[a-z]{0,4}|[a-z]{4}[0-9]{1,2}",
            is_complete=lambda typed: len(typed) == 6,
        )
        return styled(typed)

    def quiz(self, questions: Sequence[QuizQuestion]) -> list[int]:
        """Each question is asked until it is answered right. Gives the tries that each took."""
        prompts, tries = self.texts.prompts, []
        for number, question in enumerate(questions, start=1):
            title = f"{number} / {len(questions)}"
            tries.append(1)
            while self._pick("quiz", title, question.question, question.options) != question.answer - 1:
                self.read("quiz_wrong", Page(title=prompts.wrong, body=question.explanation))
                tries[-1] += 1
            self.read("quiz_right", Page(title=prompts.right, body=question.explanation))
        return tries

    def questionnaire(self, name: str, form: Questionnaire) -> None:
        """Ask a questionnaire, beginning with the first item that the log has no answer to."""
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
