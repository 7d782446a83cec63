"""Makes report.html, which states each finding in a sentence, with its figure and its test beside the paper's."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from analysis.common.column import Row
from analysis.common.documents import differences
from analysis.common.version import trustgaze_version
from analysis.report.catalogue import BY_CONSTRUCTION, BY_ID, PaperTest
from analysis.report.figures.catalogue import QUALITY, SECTIONS
from analysis.report.findings import Findings
from analysis.report.quality import quality_rows, trial_losses
from analysis.report.results import ALPHA
from analysis.report.sensitivity import CHECKS
from analysis.report.templating import fill
from analysis.settings import resolve_scoring

PAPER_N = 94
VERDICTS = {
    "same": "As in the paper",
    "opposite": "Opposite to the paper",
    "unclear": "Inconclusive",
    "untested": "Not tested",
}


@dataclass(frozen=True)
class Statement:
    """What the page says about one test, from its row of results.csv and its rows of sensitivity.csv."""

    test: PaperTest
    result: Row
    checks: list[Row]

    @property
    def verdict(self) -> str:
        return verdict(self.result)

    @property
    def sentence(self) -> str:
        claim = self.test.sentence(as_in_paper=self.verdict != "opposite")
        if self.verdict == "untested":
            return f"The paper's finding, “{claim}”, could not be tested."
        if self.verdict == "unclear":
            return f"These data give no clear evidence for or against the paper's finding, “{claim}”."
        return f"{claim}."

    @property
    def cautions(self) -> list[str]:
        cautions = []
        if self.verdict in ("same", "opposite") and self.result["p_holm"] >= ALPHA:
            cautions.append("It does not survive Holm's adjustment.")
        changed = [
            f"“{check['label']}”" for check in self.checks if verdict(check) not in (self.verdict, "untested")
        ]
        if changed:
            cautions.append(f"The verdict changes under {' and '.join(changed)}.")
        if self.verdict in ("same", "opposite") and self.test.id in BY_CONSTRUCTION:
            cautions.append(BY_CONSTRUCTION[self.test.id])
        return cautions


def verdict(result: Row) -> str:
    if pd.isna(result["p"]):
        return "untested"
    if result["p"] >= ALPHA:
        return "unclear"
    return "same" if result["same_direction"] else "opposite"


def report_page(findings: Findings, figures: Mapping[str, str], methods: str) -> str:
    sample, labels = findings.sample, {check.id: check.label for check in CHECKS}
    checks = _rows(findings.sensitivity.assign(label=findings.sensitivity["check"].map(labels)))
    statements = {
        row["id"]: Statement(BY_ID[row["id"]], row, [check for check in checks if check["id"] == row["id"]])
        for row in _rows(findings.results)
    }
    participants = sample.study.participants
    return fill(
        "report.html",
        findings=findings,
        sample=sample,
        statements=statements,
        verdict=verdict,
        verdicts=VERDICTS,
        alpha=ALPHA,
        sections=SECTIONS,
        quality_figure=QUALITY,
        figures={name: _inline(name, svg) for name, svg in figures.items()},
        checks=CHECKS,
        excluded=_rows(participants[participants["participant_excluded"] == 1]),
        quality=quality_rows(sample),
        losses=trial_losses(sample),
        comparison=_rows(findings.learning.comparison),
        changed_settings=differences(resolve_scoring().model_dump(), sample.study.scoring.model_dump()),
        notices=[
            *(notice for person in sample.study.people for notice in person.worded_notices()),
            *findings.learning.notices,
        ],
        methods=methods.split("\n\n"),
        paper_n=PAPER_N,
        version=trustgaze_version(),
    )


def _rows(table: pd.DataFrame) -> list[Row]:
    return [
        {str(name): None if pd.isna(value) else value for name, value in row.items()}
        for row in table.to_dict("records")
    ]


def _inline(name: str, svg: str) -> str:
    """Prepare an SVG file to be part of the page. Its IDs get a prefix, so as not to clash with another figure's."""
    svg = re.sub(r' xmlns(:\w+)?="[^"]*"', "", svg[svg.index("<svg") :])
    svg = re.sub(r"<style.*?</style>", "", svg, flags=re.DOTALL)
    return re.sub(r'( id="|url\(#|href="#)', rf"\1figure-{name}-", svg)
