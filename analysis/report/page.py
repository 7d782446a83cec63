"""Makes report.html, which states each finding in a sentence, with its figure and its test beside the paper's."""

from collections.abc import Mapping

from analysis.common.documents import differences
from analysis.common.version import trustgaze_version
from analysis.report.catalogue import BY_ID, FINDINGS
from analysis.report.controls import CONTROLS
from analysis.report.figures.canvas import DrawnFigure, inline
from analysis.report.figures.catalogue import QUALITY, SECTIONS
from analysis.report.findings import Findings
from analysis.report.quality import quality_rows, trial_losses
from analysis.report.results import ALPHA
from analysis.report.sensitivity import CHECKS
from analysis.report.statements import VERDICTS, Statement
from analysis.report.templating import fill
from analysis.report.verdicts import records
from analysis.settings import resolve_scoring

PAPER_N = 94


def report_page(findings: Findings, figures: Mapping[str, DrawnFigure], methods: str, plan: str = "") -> str:
    """Make the page. `plan` is the HTML of the section on the study's own hypotheses, if it has any."""
    sample, checks = findings.sample, records(findings.sensitivity)
    statements = {
        row["id"]: Statement(BY_ID[row["id"]], row, [check for check in checks if check["id"] == row["id"]])
        for row in records(findings.results)
    }
    participants = sample.study.participants
    return fill(
        "report.html",
        findings=findings,
        plan=plan,
        sample=sample,
        statements=statements,
        counted=[statements[test.id] for test in FINDINGS],
        controls=CONTROLS.values(),
        verdicts=VERDICTS,
        alpha=ALPHA,
        sections=SECTIONS,
        quality_figure=QUALITY,
        figures={name: drawn._replace(svg=inline(name, drawn.svg)) for name, drawn in figures.items()},
        checks=CHECKS,
        excluded=records(participants[participants["participant_excluded"] == 1]),
        quality=quality_rows(sample),
        losses=trial_losses(sample),
        comparison=records(findings.learning.comparison),
        changed_settings=differences(resolve_scoring().model_dump(), sample.study.scoring.model_dump()),
        notices=[
            *(notice for person in sample.study.people for notice in person.worded_notices()),
            *findings.learning.notices,
        ],
        methods=methods.split("\n\n"),
        paper_n=PAPER_N,
        version=trustgaze_version(),
    )
