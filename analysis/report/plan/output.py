"""Writes a plan's results, figures and R script, and its section of the report's page."""

from pathlib import Path

from markupsafe import Markup

from analysis.common.study_layout import PLAN_NAME
from analysis.common.tables import write_csv
from analysis.report.figures.canvas import inline
from analysis.report.plan.figures import draw_hypothesis
from analysis.report.plan.testing import PlanFindings
from analysis.report.templating import fill

FOLDER_NAME = "plan"
RESULTS_NAME = "hypotheses.csv"


def write_plan(findings: PlanFindings, report: Path, *, stamp: str) -> Markup:
    """Write the plan's files into a report's folder, and return its section of the page."""
    (folder := report / FOLDER_NAME).mkdir()
    (folder / PLAN_NAME).write_bytes(findings.plan.content)
    write_csv(findings.results, report / RESULTS_NAME)
    if len(other := findings.other_results):
        write_csv(other, folder / "other-measures.csv")
    fitted = [one for one in findings.tested if "p" in one.result]
    texts, figures = {"refit.R": fill("plan.R", results=[one.result for one in fitted])}, {}
    for one in fitted:
        assert one.coded
        write_csv(one.coded.rows, folder / f"rows-{(id := one.result['id'])}.csv")
        if drawn := draw_hypothesis(one, stamp=stamp):
            texts[f"figure-{id}.svg"] = drawn.svg
            figures[id] = drawn._replace(svg=inline(f"plan-{id}", drawn.svg))
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    return Markup(fill("plan.html", plan=findings.plan, tested=findings.tested, figures=figures))
