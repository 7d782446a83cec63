"""The screens of a trial."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from stimuli import palette
from stimuli.elements import AVATAR_PX, Avatar, Box, Element, Screen, Text
from stimuli.palette import Colour
from stimuli.wording import Lobby, Picture, TrialWords, filled, key_label

# Raise this whenever a screen changes in a way that could change the data: it is part of a study's protocol.
SCREENS_VERSION = 2
BAR_LABELS = 5
STAKE_BOX_X = 290
_LABEL_INSET = 26  # From the bar's lower edge up to the middle of its labels.
_CLEAR_OF_BAR = 55  # The choice screen leaves this much empty above and below the place of the bar.
_CHOICE_BAND = 295  # The height that it needs on either side of that.
_CHOICE_EDGE = 470
# Where the partners sit, by their number. All are clear of the button and the message in the middle.
_SEATS = {
    2: ((-380, 0), (380, 0)),
    3: ((0, -290), (-310, 190), (310, 190)),
    4: ((-310, -230), (310, -230), (-310, 190), (310, 190)),
}
_LINE = (1150, 60)
_MASK = "X"


class Amounts(Protocol):
    """Writes amounts in the study's currency: as $7.50, as $10, and as $07.50."""

    def exact(self, amount: float) -> str: ...

    def brief(self, amount: float) -> str: ...

    def padded(self, amount: float) -> str: ...


@dataclass(frozen=True)
class Backdrop:
    """What every screen shares. `badge` marks a run that is not a participant's."""

    grey: int
    badge: str = ""
    right_to_left: bool = False

    @property
    def ink(self) -> Colour:
        return palette.ink_on(self.grey)

    def screen(self, name: str, *elements: Element, **shows: Any) -> Screen:
        badge = (Text(self.badge, 0, -488, 20, self.ink, "bold"),) if self.badge else ()
        if self.right_to_left:
            elements = tuple(
                replace(one, right_to_left=True) if isinstance(one, Text) else one for one in elements
            )
        return Screen(name, (*elements, *badge), shows)

    def hint(self, text: str) -> Text:
        return Text(text, 0, 430, 24, self.ink, box=(1150, 70))


@dataclass(frozen=True)
class TrialScreens:
    look: Backdrop
    words: TrialWords
    partners: Mapping[str, Colour | bytes]
    stakes: tuple[int, int]
    keys: tuple[str, str]
    bar_size: tuple[float, float]
    money: Amounts
    key_names: Mapping[str, str] = field(default_factory=dict)
    username: str = ""
    is_practice: bool = False
    high_on_left: bool = False

    def cross(self, phase: str) -> Screen:
        return self.look.screen(
            phase, Box(0, 0, 32, 4, self.look.ink, role="cross"), Box(0, 0, 4, 32, self.look.ink)
        )

    def ready(self) -> Screen:
        look = self.look
        return look.screen(
            "ready",
            *self._everyone(),
            Box(0, 0, 290, 76, palette.near(look.grey, 36), look.ink, radius=38, role="button"),
            Text(self.words.select_partner, 0, 0, 28, look.ink, "bold", box=(260, 70)),
            look.hint(self.words.select_hint),
        )

    def searching(self) -> Screen:
        line = Text(self.words.searching, 0, 0, 30, self.look.ink, box=(420, 130), role="message")
        return self.look.screen("pairing", *self._everyone(), line)

    def paired(self, partner: str) -> Screen:
        return self.look.screen("paired", *self._above_the_bar(self.words.paired, partner), *self._you())

    def choice(self, partner: str) -> Screen:
        """Nothing lies where the bar will be, so gaze that is left on it is not taken for a prediction."""
        look, (edge, size) = self.look, self._band()
        y = edge + 110 * size
        boxes: list[Element] = []
        high_x = -STAKE_BOX_X if self.high_on_left else STAKE_BOX_X
        for x, stake, key in zip((-high_x, high_x), self.stakes, self.keys, strict=True):
            boxes += [
                Box(x, y, 230 * size, 130 * size, palette.WHITE, radius=12, role="stake"),
                Text(
                    self.money.brief(stake),
                    x,
                    y,
                    60 * size,
                    palette.BLACK,
                    "bold",
                    box=(215 * size, 95 * size),
                ),
                Text(key_label(key, self.key_names), x, y + 95 * size, 28 * size, look.ink),
            ]
        above = self._above_the_bar(self.words.choose, partner)
        return look.screen(
            "choice", *above, *boxes, *self._you(), partner=partner, high_on_left=self.high_on_left
        )

    def missed(self) -> Screen:
        return self.look.screen(
            "missed",
            Text(self.words.missed, 0, 0, 44, self.look.ink, "bold", box=(1150, 140), role="message"),
        )

    def prediction(self, stake: int) -> Screen:
        """After the practice there is nothing to read but the labels, since reading moves the eyes."""
        words = self._bar_words(self.words.predict, self.words.predict_hint) if self.is_practice else ()
        return self.look.screen("prediction", *self._bar(stake), *words, stake=stake)

    def gaze_lesson(self, request: str, hint: str, asked_dollars: float) -> Screen:
        stake = self.stakes[1]
        elements = (*self._bar(stake), *self._bar_words(request, hint))
        return self.look.screen("gaze_lesson", *elements, stake=stake, asked=asked_dollars)

    def lobby(self, words: Lobby, connected: Collection[str]) -> Screen:
        """The partners appear where they will be in every trial."""
        look = self.look
        elements: list[Element] = [Text(words.title, 0, 0, 30, look.ink, box=(420, 130), role="message")]
        for name, (x, y) in self._seats():
            empty = (
                Avatar(x, y, AVATAR_PX, palette.near(look.grey, 16)),
                Text(words.connecting, x, y + 120, 26, look.ink),
            )
            elements += self._partner(name, x, y) if name in connected else empty
        return look.screen("lobby", *elements, *self._you())

    def pictures(self, dot_px: float) -> dict[Picture, Screen]:
        """The screens that the instructions show, with the first partner and amounts that suggest nothing."""
        plain, partner, stake = (
            replace(
                self,
                look=replace(self.look, badge=""),
                bar_size=(min(self.bar_size[0], 1160), self.bar_size[1]),
            ),
            next(iter(self.partners)),
            self.stakes[1],
        )

        def with_dot(screen: Screen, x: float, y: float) -> Screen:
            dot = Box(x, y, dot_px, dot_px, palette.DOT_BLUE, radius=dot_px / 2)
            return replace(screen, elements=(*screen.elements, dot))

        return {
            "cross": with_dot(plain.cross("cross"), 30, -24),
            "choice": plain.choice(partner),
            "prediction": with_dot(plain.prediction(stake), plain.bar_size[0] / 8, 0),
            "feedback": plain.feedback(partner, stake, 100 * stake),
        }

    def baseline(self, partner: str, stake: int) -> Screen:
        return self._outcome("baseline", partner, stake, None)

    def feedback(self, partner: str, stake: int, returned_cents: int) -> Screen:
        return self._outcome("feedback", partner, stake, returned_cents / 100, returned=returned_cents / 100)

    def blank(self) -> Screen:
        return self.look.screen("end")

    def _outcome(
        self, phase: str, partner: str, stake: int, returned_dollars: float | None, **shows: Any
    ) -> Screen:
        """With no stake the partner is not named, or they would seem to have kept the money."""
        words, digits = (
            self._returned_line(partner, returned_dollars) if stake else (self.words.no_investment, ())
        )
        line = Text(words, 0, 0, 40, self.look.ink, "fixed", role="outcome", digits=digits)
        return self.look.screen(phase, line, **shows)

    def _returned_line(self, partner: str, returned_dollars: float | None) -> tuple[str, tuple[int, ...]]:
        """The outcome's words, and where the amount's digits are in them. With no amount, the digits are masked."""
        before, after = (filled(part, partner=partner) for part in self.words.returned.split("{amount}"))
        amount = self.money.padded(returned_dollars or 0)
        digits = tuple(place for place, character in enumerate(amount, len(before)) if character.isdigit())
        return before + (amount.replace("0", _MASK) if returned_dollars is None else amount) + after, digits

    def _bar(self, stake: int) -> list[Element]:
        """All five marks are alike: the midpoint, where gain turns to loss, is not singled out."""
        look, (width, height) = self.look, self.bar_size
        fill, y = palette.near(look.grey, 8), max(height / 2 - _LABEL_INSET, 0)
        elements: list[Element] = [Box(0, 0, width, height, fill, look.ink, role="bar")]
        for index in range(BAR_LABELS):
            share = index / (BAR_LABELS - 1)
            x, amount = (share - 0.5) * width, 2 * stake * share
            label = self.money.exact(amount) if stake % 2 else self.money.brief(amount)
            # A label is centred on its amount, so those at the ends need a gap in the bar's outline.
            gap = [Box(x, y, 6, 36, fill)] if index in (0, BAR_LABELS - 1) else []
            elements += [
                *gap,
                Box(x, height / 2, 2, 14, look.ink),
                Text(label, x, y, 28, look.ink, role="label"),
            ]
        return elements

    def _bar_words(self, request: str, hint: str) -> tuple[Element, ...]:
        y = -self.bar_size[1] / 2 - 110
        return Text(request, 0, y, 30, self.look.ink, box=_LINE, role="message"), self.look.hint(hint)

    def _band(self) -> tuple[float, float]:
        """How far from the centre the choice screen may begin, and its scale, which a tall bar reduces."""
        edge = self.bar_size[1] / 2 + _CLEAR_OF_BAR
        return edge, min(1, (_CHOICE_EDGE - edge) / _CHOICE_BAND)

    def _above_the_bar(self, message: str, partner: str) -> tuple[Element, ...]:
        edge, size = self._band()
        line = Text(message, 0, -edge - 270 * size, 30 * size, self.look.ink, box=_LINE, role="message")
        return line, *self._partner(partner, 0, -edge - 142 * size, size)

    def _seats(self) -> list[tuple[str, tuple[int, int]]]:
        """The practice partner, who is alone, takes the first of three seats."""
        return list(zip(self.partners, _SEATS.get(len(self.partners), _SEATS[3]), strict=False))

    def _everyone(self) -> list[Element]:
        return [element for name, (x, y) in self._seats() for element in self._partner(name, x, y)]

    def _partner(self, name: str, x: float, y: float, size: float = 1) -> tuple[Element, ...]:
        avatar = Avatar(x, y, AVATAR_PX * size, self.partners[name])
        return avatar, Text(name, x, y + 120 * size, 30 * size, self.look.ink, "bold")

    def _you(self) -> tuple[Element, ...]:
        return (self.look.hint(filled(self.words.you, username=self.username)),) if self.username else ()
