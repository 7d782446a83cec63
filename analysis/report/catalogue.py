"""The paper's 25 tests and two that we add, as data. `variables.py` defines their tables and columns."""

import re
from dataclasses import KW_ONLY, dataclass

from analysis.report.hypothesis import Hypothesis

LOW_ANXIETY = "anxiety < 0"
HIGH_ANXIETY = "anxiety > 0"


@dataclass(frozen=True)
class PaperTest(Hypothesis):
    """One of the paper's tests. `sign` is the sign that `term` has, under our coding, if it goes the paper's way.

    `claim` says that in words: its braces hold the paper's word, and then the opposite word. `paper_t` is
    None for a test that the paper implies but does not report. `same_as` names another test of the same contrast.
    `is_learning_check` marks a result that arises in anyone who follows the partners' returns.
    """

    paper_t: float | None
    claim: str
    _: KW_ONLY
    same_as: str = ""
    is_learning_check: bool = False

    @property
    def involves_group(self) -> bool:
        return "anxiety" in self.term + self.where

    def sentence(self, *, as_in_paper: bool) -> str:
        return re.sub(r"\{(.*?)\|(.*?)\}", r"\1" if as_in_paper else r"\2", self.claim)


# fmt: off
TESTS = (
    PaperTest("2A", "eu ~ h_z", "h_z", "h_z", +1, 18.37,
              "EU {rises|falls} with H"),
    PaperTest("2B", "z ~ is_h * adjust", "is_h:adjust", "is_h * adjust", +1, 9.75,
              "From exploit to adjust periods, the balance shifts {from EU to H|from H to EU}", table="stacked",
              same_as="2C"),
    PaperTest("2C", "delta ~ adjust", "adjust", "adjust", +1, 11.65,
              "Δε is {higher|lower} in adjust periods than in exploit periods"),
    PaperTest("2D-a", "beta_h ~ optimal", "optimal", "", -1, -4.84,
              "The pupil's slope on H is {larger|smaller} on suboptimal choices than on optimal ones",
              table="slopes"),
    PaperTest("2D-b", "beta_eu ~ optimal", "optimal", "", +1, 5.27,
              "The pupil's slope on EU is {larger|smaller} on optimal choices than on suboptimal ones",
              table="slopes"),
    PaperTest("3A-a", "investment ~ loss * anxiety", "loss:anxiety", "loss", +1, -2.53,
              "With the partner who starts untrustworthy, the high-anxiety group invests {more|less} in losses, "
              "relative to gains, than the low", where="trajectory == 'untrustworthy'"),
    PaperTest("3A-b", "investment ~ loss * anxiety", "loss:anxiety", "loss", +1, -2.74,
              "With the partner who starts trustworthy, the high-anxiety group invests {more|less} in losses, "
              "relative to gains, than the low", where="trajectory == 'trustworthy'"),
    PaperTest("3B", "delta ~ anxiety", "anxiety", "", +1, 2.89,
              "Δε is {higher|lower} in the high-anxiety group than in the low"),
    PaperTest("3C-a", "h ~ loss", "loss", "loss", +1, -5.76,
              "H is {higher|lower} in losses than in gains"),
    PaperTest("3C-b", "h ~ loss * anxiety", "loss:anxiety", "loss", +1, 2.69,
              "Losses raise H {more|less} in the high-anxiety group than in the low"),
    PaperTest("3D-a", "pupil ~ eu_z + h_z", "eu_z", "eu_z", +1, 3.88,
              "The pupil's response {rises|falls} with EU"),
    PaperTest("3D-b", "pupil ~ h_z * anxiety + eu_z * anxiety", "h_z:anxiety", "h_z", -1, -2.13,
              "The pupil's slope on H is {lower|higher} in the high-anxiety group than in the low"),
    PaperTest("3E", "pupil ~ adjust * anxiety", "adjust:anxiety", "adjust", -1, -3.12,
              "Adjust periods raise the pupil's response {less|more} in the high-anxiety group than in the low"),
    PaperTest("3F-a", "pupil ~ adjust * loss", "adjust:loss", "adjust * loss", +1, -2.39,
              "In the low-anxiety group, adjust periods raise the pupil's response {more|less} when a partner "
              "turns untrustworthy than when one turns trustworthy", where=LOW_ANXIETY),
    PaperTest("3F-b", "pupil ~ loss", "loss", "loss", -1, 2.79,
              "In the high-anxiety group, the pupil's response is {lower|higher} in losses than in gains",
              where=HIGH_ANXIETY),
    PaperTest("4B", "model_h_averaged ~ adjust", "adjust", "adjust", +1, 5.02,
              "The learning model's H is {higher|lower} in adjust periods than in exploit periods",
              is_learning_check=True),
    PaperTest("4C", "model_h_averaged ~ loss * anxiety", "loss:anxiety", "loss", -1, 6.31,
              "The learning model's H in losses, relative to gains, is {lower|higher} in the high-anxiety group "
              "than in the low"),
    PaperTest("4D", "gamma0 ~ loss * anxiety", "loss:anxiety", "", -1, -2.33,
              "The high-anxiety group keeps gains and forgets losses {more|less} than the low", table="decay"),
    PaperTest("4E", "model_kl_averaged ~ eu_z * anxiety", "eu_z:anxiety", "", -1, -2.56,
              "Low EU with a trustworthy partner goes with straying from the ideal learner once that partner "
              "turns, {more|less} so in the high-anxiety group than in the low", table="reversals"),
    PaperTest("S1A", "return_rate ~ predicted_z", "predicted_z", "predicted_z", +1, 33.87,
              "The return rate {rises|falls} with the rate that gaze predicted", is_learning_check=True),
    PaperTest("S1B-a", "h ~ optimal", "optimal", "optimal", -1, -6.77,
              "H is {higher|lower} on suboptimal choices than on optimal ones"),
    PaperTest("S1B-b", "eu ~ optimal", "optimal", "optimal", +1, 10.26,
              "EU is {higher|lower} on optimal choices than on suboptimal ones"),
    PaperTest("S1C", "h ~ neutral", "neutral", "neutral", +1, 3.97,
              "H is {higher|lower} in neutral blocks than in those with the highest and lowest returns"),
    PaperTest("S2-a", "investment_sd ~ h_z * anxiety", "h_z:anxiety", "h_z", -1, -3.14,
              "The slope of choice variability on H is {lower|higher} in the high-anxiety group than in the low",
              table="blocks"),
    PaperTest("S2-b", "investment_sd ~ h_z * loss * anxiety", "h_z:loss:anxiety", "h_z * loss", -1, 1.95,
              "The high-anxiety group's slope of choice variability on H, relative to the low group's, is "
              "{lower|higher} in losses than in gains", table="blocks"),
    # An effect in one group, with none shown in the other, does not show that the groups differ.
    PaperTest("3F-c", "pupil ~ adjust * loss * anxiety", "adjust:loss:anxiety", "adjust * loss", -1, None,
              "The effect in 3F-a is {smaller|larger} in the high-anxiety group than in the low"),
    PaperTest("3F-d", "pupil ~ loss * anxiety", "loss:anxiety", "loss", -1, None,
              "Losses lower the pupil's response {more|less} in the high-anxiety group than in the low"),
)
# fmt: on

BY_ID = {test.id: test for test in TESTS}
# What the headline counts: each of the paper's own contrasts, once.
FINDINGS = tuple(test for test in TESTS if test.paper_t is not None and not test.same_as)
