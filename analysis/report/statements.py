"""Puts a test's verdict into words."""

from dataclasses import dataclass

from analysis.common.column import Row
from analysis.report.catalogue import PaperTest
from analysis.report.controls import ALL_CONTROLS, CONTROLS, controls_of
from analysis.report.results import ALPHA
from analysis.report.sensitivity import CHECKS
from analysis.report.verdicts import PAPER_SCORING, Verdict, direction

VERDICTS: dict[Verdict, str] = {
    "replicated": "Replicated",
    "confounded": "Confounded",
    "opposite": "Opposite",
    "inconclusive": "Inconclusive",
    "not_testable": "Not testable",
    "learning_check": "Learning check",
}

# In the order of the rows under a finding.
_LABELS = {
    ALL_CONTROLS: "With its controls",
    **{control.check: f"Only for {control.confound}" for control in CONTROLS.values()},
    **{check.id: check.label for check in CHECKS},
}
_SENSITIVITY = {check.id for check in CHECKS}


@dataclass(frozen=True)
class Statement:
    """What the page says about one test, from its row of results.csv and its rows of sensitivity.csv."""

    test: PaperTest
    result: Row
    checks: list[Row]

    @property
    def verdict(self) -> Verdict:
        verdict: Verdict = self.result["verdict"]
        return verdict

    @property
    def direction(self) -> int:
        return direction(self.result)

    @property
    def sentence(self) -> str:
        claim = self.test.sentence(as_in_paper=self.direction >= 0)
        quoted = f"{'paper’s finding' if self.test.paper_t is not None else 'prediction'}, “{claim}”"
        if self.verdict == "not_testable":
            return f"The {quoted}, could not be tested."
        if not self.direction:
            return f"These data give no clear evidence for or against the {quoted}."
        if self.verdict == "confounded":
            return f"{claim}, but this cannot be told apart from {self.confound}."
        return f"{claim}."

    @property
    def confound(self) -> str:
        """Name the confounds that the effect does not survive. It is empty if there are none."""
        controls = [CONTROLS[id] for id in (self.result["confound"] or "").split("+") if id]
        names = [control.confound for control in controls]
        alone = {check["check"] for check in self.checks if direction(check) != self.direction}
        if len(names) > 1 and alone.isdisjoint(control.check for control in controls):
            return f"{_listed(names, 'and')}, taken together"
        return _listed(names, "or")

    @property
    def controlled_for(self) -> str:
        return _listed([control.confound for control in controls_of(self.test)], "and")

    @property
    def rows(self) -> list[Row]:
        """List its controls and checks, each with a `label` and whether it `differs` from the main result."""
        found = {check["check"]: check for check in self.checks}
        return [
            check | {"label": label, "differs": check["p"] is not None and direction(check) != self.direction}
            for name, label in _LABELS.items()
            if (check := found.get(name))
        ]

    @property
    def is_scored_as_in_paper(self) -> bool:
        return all(check["check"] != PAPER_SCORING for check in self.checks)

    @property
    def cautions(self) -> list[str]:
        cautions = []
        if self.verdict == "learning_check":
            cautions.append(
                "This only checks that people learned: it arises in anyone who follows the partners' returns."
            )
            if self.direction < 1:
                cautions.append("The check did not pass, so read the other tests with care.")
        if self.result["confound"] and self.result["controlled_p"] is None:
            cautions.append("These data are too few to fit the test with its controls.")
        elif self.verdict == "confounded":
            cautions.append(
                "That does not make it false: a control also removes any real effect that works that way."
            )
        elif self.result["confound"]:
            cautions.append(
                f"It is no firm evidence against the paper: it cannot be told apart from {self.confound}."
            )
        if self.direction and self.result["p_holm"] >= ALPHA:
            cautions.append("It does not survive Holm's adjustment.")
        if changed := [
            f"“{row['label']}”" for row in self.rows if row["differs"] and row["check"] in _SENSITIVITY
        ]:
            cautions.append(f"The result changes under {_listed(changed, 'and')}.")
        if self.test.same_as:
            cautions.append(
                f"This is the same contrast as {self.test.same_as}, so the summary counts only that."
            )
        if self.test.paper_t is None:
            cautions.append(
                "The paper tests each group alone. We add this test of whether the groups differ."
            )
        return cautions


def _listed(names: list[str], last: str) -> str:
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
