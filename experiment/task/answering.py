"""The ways in which a participant answers one question: by picking an option, or by typing."""

import contextlib
import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from analysis.common.money import Money
from experiment.design.keys import Keys
from experiment.rig.protocols import ENTER, ERASE
from experiment.task.stage import Stage
from experiment.task.typed_numbers import typed_number
from stimuli import pages
from stimuli.elements import Screen
from stimuli.screens import Backdrop
from stimuli.wording import Prompts, filled

BACK = "backspace"
MAX_FREE_TEXT = 600
_SKIP = "s"
_MAX_NUMBER_LENGTH = 11


class WentBack(Exception):
    """The participant asked for the question before this one."""


class _Skipped(Exception):
    pass


class Question(NamedTuple):
    """`back_hint` says how to go back. With None, there is nothing to go back to."""

    screen: str
    title: str
    text: str
    back_hint: str | None = None

    def hint(self, first_line: str) -> str:
        return f"{first_line}\n{self.back_hint or ''}".strip()

    @property
    def back_keys(self) -> tuple[str, ...]:
        return () if self.back_hint is None else (BACK,)


@dataclass
class Answering:
    """An `earlier` answer is shown to a participant who has come back to the question."""

    stage: Stage
    look: Backdrop
    prompts: Prompts
    keys: Keys
    money: Money

    def pick(
        self,
        question: Question,
        options: Sequence[str],
        *,
        may_skip: bool = False,
        earlier: int | None = None,
    ) -> int | None:
        """A number lights an option, and a second key confirms it, so that a slip can be put right."""
        hint = question.hint(self.prompts.pick_or_skip if may_skip else self.prompts.pick)
        confirming = (self.keys.answer, "space", "return")
        keys = [
            *string.digits[1 : len(options) + 1],
            *confirming,
            *question.back_keys,
            *([_SKIP] if may_skip else []),
        ]
        picked, key = "" if earlier is None else str(earlier + 1), ""
        while True:
            screen = pages.question(
                self.look, question.screen, question.title, question.text, options, picked, hint
            )
            key = self.stage.page(screen, keys, typing=bool(key))
            if key == BACK:
                raise WentBack
            if key == _SKIP:
                return None
            if key not in confirming:
                picked = key
            elif picked:
                return int(picked) - 1

    def number(
        self, question: Question, low: float, high: float, *, earlier: float | None = None
    ) -> float | None:
        limits = {"low": self.money.number(low), "high": self.money.number(high)}
        text, hint = (
            f"{question.text}\n{filled(self.prompts.range, **limits)}",
            question.hint(self.prompts.type_or_skip),
        )
        with contextlib.suppress(_Skipped):
            entry = self._type(
                lambda typed, fault: pages.typing(
                    self.look, question.screen, question.title, text, typed, hint, fault
                ),
                "" if earlier is None else self.money.number(earlier),
                may_become=lambda typed: len(typed) <= _MAX_NUMBER_LENGTH,
                is_complete=lambda typed: low <= typed_number(typed) <= high,
                fault=filled(self.prompts.not_in_range, **limits),
                while_empty=(_SKIP, *question.back_keys),
            )
            return typed_number(entry)
        return None

    def free_text(self, question: Question) -> str:
        hint = question.hint(self.prompts.write)
        entry = self._type(
            lambda typed, fault: pages.writing(
                self.look, question.screen, question.title, question.text, typed, hint, fault
            ),
            "",
            may_become=lambda typed: len(typed) <= MAX_FREE_TEXT,
            is_complete=lambda _: True,
            fault=filled(self.prompts.too_long, most=MAX_FREE_TEXT),
            while_empty=question.back_keys,
            has_spaces=True,
        )
        return unicodedata.normalize("NFC", entry).strip()

    def username(self, question: Question) -> str:
        """Four letters of any script, and two digits."""

        def styled(typed: str) -> str:
            return typed[:2].capitalize() + typed[2:4].capitalize() + typed[4:]

        def kinds(typed: str) -> str:
            """L for each letter, M for each vowel sign or accent, and N for each digit."""
            return "".join(unicodedata.category(character)[0] for character in typed)

        entry = self._type(
            lambda typed, fault: pages.typing(
                self.look, question.screen, question.title, question.text, styled(typed), "", fault
            ),
            "",
            may_become=lambda typed: bool(re.fullmatch("[LM]{0,4}|[LM]{4}N{1,2}", kinds(typed))),
            is_complete=lambda typed: len(typed) == 6,
            fault=self.prompts.not_a_username,
        )
        return styled(entry)

    def _type(
        self,
        screen_for: Callable[[str, str], Screen],
        typed: str,
        *,
        may_become: Callable[[str], bool],
        is_complete: Callable[[str], bool],
        fault: str,
        while_empty: Sequence[str] = (),
        has_spaces: bool = False,
    ) -> str:
        """Take characters until a complete entry is confirmed. `fault` is shown whenever something is not taken."""
        ends = ENTER if has_spaces else ENTER + " "
        # A key that types nothing, as an arrow does, has to be listened for by its name.
        named_end = () if has_spaces or self.keys.answer in ("space", "return") else (self.keys.answer,)
        is_new, is_refused = True, False
        while True:
            screen = screen_for(typed, fault if is_refused else "")
            text, command = self.stage.field(
                screen, (*named_end, *(() if typed else while_empty)), is_new=is_new
            )
            is_new = False
            if command == BACK:
                raise WentBack
            if command == _SKIP or (_SKIP in while_empty and (typed + text).lower().startswith(_SKIP)):
                raise _Skipped
            for character in text + (ENTER if command else ""):
                if character in ends:
                    if is_complete(typed):
                        return typed
                    is_refused = True
                elif character == ERASE:
                    typed, is_refused = typed[:-1], False
                elif unicodedata.category(character) not in ("Cc", "Cs"):
                    is_refused = not may_become(typed + character)
                    typed += "" if is_refused else character
