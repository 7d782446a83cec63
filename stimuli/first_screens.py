"""The screens of version 0.1.0, where they differ from today's. They are only ever replayed, and never run."""

from stimuli import palette
from stimuli.elements import Box, Element, Screen, Text
from stimuli.screens import TrialScreens
from stimuli.wording import filled

_LINE = (1150, 60)


class FirstScreens(TrialScreens):
    """The labels lay below the bar, the bar always had its question, and the choice screen used the centre."""

    def paired(self, partner: str) -> Screen:
        line = Text(self.words.paired, 0, -370, 30, self.look.ink, box=_LINE)
        return self.look.screen("paired", line, *self._partner(partner, 0, -230), *self._you())

    def choice(self, partner: str) -> Screen:
        look = self.look
        boxes: list[Element] = []
        for x, stake, key in zip((-290, 290), self.stakes, self.keys, strict=True):
            boxes += [
                Box(x, 260, 230, 150, palette.WHITE, radius=12),
                Text(f"${stake}", x, 260, 60, palette.BLACK, "bold"),
                Text(key.upper(), x, 370, 28, look.ink),
            ]
        question = Text(self.words.choose, 0, 20, 30, look.ink, box=_LINE)
        return look.screen("choice", *self._partner(partner, 0, -230), question, *boxes, *self._you())

    def prediction(self, stake: int) -> Screen:
        look, (width, height) = self.look, self.bar_size
        elements: list[Element] = [Box(0, 0, width, height, palette.near(look.grey, 8), look.ink, role="bar")]
        for share in (0, 0.25, 0.5, 0.75, 1):
            x, label = (share - 0.5) * width, f"${2 * stake * share:.{2 if stake % 2 else 0}f}"
            elements += [
                Box(x, height / 2 + 6, 2, 14, look.ink),
                Text(label, x, height / 2 + 36, 28, look.ink, role="label"),
            ]
        question = Text(self.words.predict, 0, -height / 2 - 110, 30, look.ink, box=_LINE)
        return look.screen("prediction", *elements, question, look.hint(self.words.predict_hint))

    def baseline(self, partner: str, stake: int) -> Screen:
        return self._returned("baseline", partner, "XX.XX")

    def feedback(self, partner: str, stake: int, returned_cents: int) -> Screen:
        return self._returned("feedback", partner, f"{returned_cents / 100:05.2f}")

    def _returned(self, phase: str, partner: str, amount: str) -> Screen:
        """The partner was named after a missed choice too."""
        line = Text(
            filled(self.words.returned, partner=partner, amount=f"${amount}"),
            0,
            0,
            40,
            self.look.ink,
            "fixed",
        )
        return self.look.screen(phase, line)
