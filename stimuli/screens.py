"""The screens of a trial."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from stimuli import palette
from stimuli.elements import Avatar, Box, Element, Screen, Text
from stimuli.palette import Colour
from stimuli.wording import TrialWords

BAR_LABELS = 5
STAKE_BOX_X = 290
STAKE_BOX_Y = 260  # Below the bar and its margin, so that gaze left on a stake is not scored as a prediction.
_TRIANGLE = ((0, -290), (-310, 190), (310, 190))
_LINE = (1150, 60)


@dataclass(frozen=True)
class Look:
    """What every screen shares. `badge` marks a run that is not a participant's."""

    grey: int
    badge: str = ""

    @property
    def ink(self) -> Colour:
        return palette.ink_on(self.grey)

    def screen(self, name: str, *elements: Element, **shows: Any) -> Screen:
        badge = (Text(self.badge, 0, -488, 20, self.ink, "bold"),) if self.badge else ()
        return Screen(name, (*elements, *badge), shows)

    def hint(self, text: str) -> Text:
        return Text(text, 0, 430, 24, self.ink, box=(1150, 70))


@dataclass(frozen=True)
class TrialScreens:
    look: Look
    words: TrialWords
    partners: Mapping[str, Colour]
    stakes: tuple[int, int]
    keys: tuple[str, str]
    bar_size: tuple[float, float]
    username: str = ""

    def cross(self, phase: str) -> Screen:
        return self.look.screen(phase, Box(0, 0, 32, 4, self.look.ink), Box(0, 0, 4, 32, self.look.ink))

    def ready(self) -> Screen:
        look = self.look
        return look.screen(
            "ready",
            *self._triangle(),
            Box(0, 0, 290, 76, palette.near(look.grey, 36), look.ink, radius=38),
            Text(self.words.select_partner, 0, 0, 28, look.ink, "bold", box=(260, 70)),
            look.hint(self.words.select_hint),
        )

    def searching(self) -> Screen:
        line = Text(self.words.searching, 0, 0, 30, self.look.ink, box=(420, 130))
        return self.look.screen("pairing", *self._triangle(), line)

    def paired(self, partner: str) -> Screen:
        line = Text(self.words.paired, 0, -370, 30, self.look.ink, box=_LINE)
        return self.look.screen("paired", line, *self._partner(partner, 0, -230), *self._you())

    def choice(self, partner: str) -> Screen:
        look = self.look
        boxes: list[Element] = []
        for x, stake, key in zip((-STAKE_BOX_X, STAKE_BOX_X), self.stakes, self.keys, strict=True):
            boxes += [
                Box(x, STAKE_BOX_Y, 230, 150, palette.WHITE, radius=12),
                Text(f"${stake}", x, STAKE_BOX_Y, 60, palette.BLACK, "bold"),
                Text(key.upper(), x, STAKE_BOX_Y + 110, 28, look.ink),
            ]
        question = Text(self.words.choose, 0, 20, 30, look.ink, box=_LINE)
        return look.screen(
            "choice", *self._partner(partner, 0, -230), question, *boxes, *self._you(), partner=partner
        )

    def missed(self) -> Screen:
        return self.look.screen(
            "missed", Text(self.words.missed, 0, 0, 44, self.look.ink, "bold", box=(1150, 140))
        )

    def prediction(self, stake: int) -> Screen:
        """All five marks are alike: the midpoint, where gain turns to loss, is not singled out."""
        look, (width, height) = self.look, self.bar_size
        marks: list[Element] = []
        for index in range(BAR_LABELS):
            share = index / (BAR_LABELS - 1)
            x, amount = (share - 0.5) * width, 2 * stake * share
            label = f"${amount:.2f}" if stake % 2 else f"${amount:.0f}"
            marks += [Box(x, height / 2 + 6, 2, 14, look.ink), Text(label, x, height / 2 + 36, 28, look.ink)]
        return look.screen(
            "prediction",
            Box(0, 0, width, height, palette.near(look.grey, 8), look.ink),
            *marks,
            Text(self.words.predict, 0, -height / 2 - 110, 30, look.ink, box=_LINE),
            look.hint(self.words.predict_hint),
            stake=stake,
        )

    def baseline(self, partner: str) -> Screen:
        return self._outcome("baseline", partner, "XX.XX")

    def feedback(self, partner: str, returned_cents: int) -> Screen:
        amount = f"{returned_cents // 100:02d}.{returned_cents % 100:02d}"
        return self._outcome("feedback", partner, amount, returned=returned_cents / 100)

    def blank(self) -> Screen:
        return self.look.screen("end")

    def _outcome(self, phase: str, partner: str, amount: str, **shows: Any) -> Screen:
        line = Text(f"{partner} {self.words.returned} ${amount}", 0, 0, 40, self.look.ink, "fixed")
        return self.look.screen(phase, line, **shows)

    def _triangle(self) -> list[Element]:
        places = zip(self.partners, _TRIANGLE, strict=False)
        return [element for name, (x, y) in places for element in self._partner(name, x, y)]

    def _partner(self, name: str, x: float, y: float) -> tuple[Element, ...]:
        return Avatar(x, y, 180, self.partners[name]), Text(name, x, y + 120, 30, self.look.ink, "bold")

    def _you(self) -> tuple[Element, ...]:
        return (self.look.hint(f"{self.words.you}: {self.username}"),) if self.username else ()
