"""What the participant reads and answers around the trials."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.session.events import ConsentAnswered
from experiment.design.keys import RECALIBRATE_KEY
from experiment.storage.journal import Journal
from experiment.task.answering import BACK, Answering, Question, WentBack
from experiment.task.stage import Stage
from stimuli import pages
from stimuli.elements import Screen
from stimuli.screens import Backdrop, TrialScreens
from stimuli.wording import Instruction, Lobby, Page, Picture, QuizQuestion, Texts, filled

# The ranges of the waits in the lobby, in s: before each partner connects, and then with all of them there.
_LOBBY_WAITS_S = ((0.8, 1.8), (3.5, 6), (1.5, 3), (0.8, 2.5))
_LOBBY_FULL_S = (1.5, 1.5)
_LOBBY_STREAM = 2  # Keeps these draws apart from the schedule's and the bonus's.


@dataclass
class Dialogue:
    stage: Stage
    journal: Journal
    look: Backdrop
    texts: Texts
    answering: Answering

    def read(self, name: str, *book: Page, pictures: Mapping[Picture, Screen] | None = None) -> None:
        prompts, index, onward = self.texts.prompts, 0, self._onward()
        while index < len(book):
            hint = prompts.next_or_back if index else prompts.next
            page = book[index]
            if pictures and isinstance(page, Instruction) and page.picture:
                screen = pages.illustrated(
                    self.look, name, page.title, page.body, hint, pictures[page.picture]
                )
            else:
                screen = pages.reading(self.look, name, page.title, page.body, hint)
            index += -1 if self.stage.page(screen, (*onward, BACK) if index else onward) == BACK else 1

    def rest(self) -> bool:
        """Show the break's page. Returns True if the operator asks to recalibrate."""
        hint = f"{self.texts.prompts.next}\n{self.texts.operator.at_break}"
        page, session = self.texts.rest, self.journal.session
        progress = filled(self.texts.prompts.progress, played=session.trials_played)
        share = session.trials_played / len(session.header.schedule)
        return (
            self.stage.page(
                pages.rest(self.look, page.title, page.body, progress, share, hint),
                (*self._onward(), RECALIBRATE_KEY),
            )
            == RECALIBRATE_KEY
        )

    def lobby(self, screens: TrialScreens, words: Lobby) -> None:
        """The partners connect at uneven times, in an order that has nothing to do with how they play."""
        random = np.random.default_rng([self.journal.session.header.seed, _LOBBY_STREAM])
        order = random.permutation(list(screens.partners)).tolist()
        for connected, wait in enumerate([*_LOBBY_WAITS_S[: len(order)], _LOBBY_FULL_S]):
            self.stage.phase(
                screens.lobby(words, order[:connected]), seconds=random.uniform(*wait), announce=False
            )

    def consent(self) -> None:
        """Show the study's information, which can be read again, and then ask."""
        words = self.texts.consent_question
        while True:
            self.read("consent", *self.texts.consent)
            with contextlib.suppress(WentBack):
                question = Question(
                    "consent_question", words.title, words.question, self.texts.prompts.reread
                )
                picked = self.answering.pick(question, (words.agree, words.decline))
                return self.journal.record(ConsentAnswered(agreed=picked == 0))

    def username(self) -> str:
        """Ask for the username. It identifies a person, so it must never reach the log or the terminal."""
        page = self.texts.username
        return self.answering.username(Question("username", page.title, page.body))

    def quiz(self, questions: Sequence[QuizQuestion]) -> list[int]:
        """Each question is asked until it is answered right. Gives the tries that each took."""
        prompts, tries = self.texts.prompts, []
        for number, question in enumerate(questions, start=1):
            title = filled(prompts.quiz_title, number=number, questions=len(questions))
            tries.append(1)
            while (
                self.answering.pick(Question("quiz", title, question.question), question.options)
                != question.answer - 1
            ):
                self.read("quiz_wrong", Page(title=prompts.wrong, body=question.explanation))
                tries[-1] += 1
            self.read("quiz_right", Page(title=prompts.right, body=question.explanation))
        return tries

    def _onward(self) -> tuple[str, ...]:
        return self.answering.keys.confirm, "space", "return"
