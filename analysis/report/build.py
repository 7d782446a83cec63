"""Makes a report's files from a study's sessions."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from analysis.common.output import output_folder, require_outside_sessions
from analysis.common.tables import write_csv
from analysis.models.definitions import Model, file_records
from analysis.models.trial_table import all_trials, write_all_trials
from analysis.report.figures.canvas import DrawnFigure
from analysis.report.figures.catalogue import draw_figures
from analysis.report.findings import Findings, analyse
from analysis.report.hypothesis import Table
from analysis.report.learning import METHOD
from analysis.report.methods import methods_text
from analysis.report.page import report_page
from analysis.report.plan.columns import Columns, check_before_fitting
from analysis.report.plan.document import find_plan
from analysis.report.plan.output import write_plan
from analysis.report.plan.testing import PlanFindings, run_plan
from analysis.report.r_script import controlled_tables, r_script
from analysis.report.reuse import SAVED_NAME, reused
from analysis.report.sample import Sample, require_one_protocol
from analysis.session.folder import require_sessions
from analysis.study import load_study
from analysis.study.saved_scores import save_scores

PAGE_NAME = "report.html"


@dataclass(frozen=True)
class Report:
    """A report that has been written.

    `page` is the path of report.html. `results` and `sensitivity` are the tables in the CSV files of those
    names. `notices` say what was left out on purpose, and `problems` name what could not be read.
    `hypotheses` is the table in hypotheses.csv, or None if the study has no plan.
    """

    page: Path
    results: pd.DataFrame
    sensitivity: pd.DataFrame
    notices: list[str]
    problems: list[str]
    hypotheses: pd.DataFrame | None = None


def write_report(
    path: Path | str,
    out: Path | str,
    *,
    config: Path | str | None = None,
    plan: Path | str | None = None,
    include_pilots: bool = False,
    pool_protocols: bool = False,
    lab_models: Sequence[Model] = (),
) -> Report:
    """Rescore a study folder or a session folder, run the paper's tests, and write the report into `out`.

    Args:
        path: A study folder or a session folder.
        out: Where to write. It is made if need be, and an earlier report in it is replaced.
        config: A YAML file with scoring settings to change.
        plan: A plan to use in place of the study's analysis.yaml.
        include_pilots: Whether to keep pilot, test and simulated sessions when there are lab sessions too.
        pool_protocols: Whether to analyse participants together although their protocols differ.
        lab_models: A lab's own learning models, from `load_models`, to compare with the built-in ones.

    Returns:
        The path of report.html, and the tables of results. Each estimate is in the units of its test's outcome.

    Raises:
        UserError: If no session can be scored, a setting is wrong, `out` cannot be written, or the protocols
            differ and `pool_protocols` is not set.
    """
    path, out = Path(path), Path(out)
    require_sessions(path)
    planned = find_plan(path, plan)
    study = load_study(path, config=config, include_pilots=include_pilots, saved_scores=out / SAVED_NAME)
    sample = Sample(study)
    if not pool_protocols:
        require_one_protocol(sample)
    check_before_fitting(planned, sample, lab_models)
    require_outside_sessions(out)
    save_scores(out / SAVED_NAME, study.people)
    findings = analyse(sample, out, lab_models)
    own = run_plan(planned, Columns(sample, findings.tables)) if planned else None
    provenance = _provenance(findings) | ({"plan_sha256": planned.sha256} if planned else {})
    with output_folder(out, command="report", provenance=provenance) as scratch:
        _write_tables(findings, scratch)
        _write_texts(findings, own, _figures(findings, out / SAVED_NAME / "figures"), scratch)
    notices = [*study.notices, *findings.learning.notices, *_unfitted(findings.results)]
    notices += own.notices if own else []
    hypotheses = own.results if own else None
    return Report(
        out / PAGE_NAME, findings.results, findings.sensitivity, notices, study.problems, hypotheses
    )


def _write_tables(findings: Findings, folder: Path) -> None:
    write_csv(findings.results, folder / "results.csv")
    write_csv(findings.sensitivity, folder / "sensitivity.csv")
    for name, rows in {"design": findings.design.contrasts, "retest": findings.design.retest}.items():
        if len(rows):
            write_csv(rows, folder / f"{name}.csv")
    tables = {name: getattr(findings.tables, name) for name in get_args(Table)} | controlled_tables(findings)
    if len((learning := findings.learning).fits):
        tables |= {"fits": learning.fits, "comparison": learning.comparison}
    (folder / "tables").mkdir()
    for name, table in tables.items():
        write_csv(table, folder / "tables" / f"{name}.csv")
    values = learning.trials.drop(columns=["kl", "simulated_investment"])
    write_all_trials(all_trials(findings.sample.study, values), learning.lab_models, folder / "tables")


def _figures(findings: Findings, saved: Path) -> dict[str, DrawnFigure]:
    study, learning = findings.sample.study, findings.learning
    tables = [findings.tables.answered, study.trials, study.participants, learning.fits, learning.recovery]
    traces = [person.scores_key for person in study.people]
    drawn = reused(saved, [*tables, *traces], lambda: draw_figures(findings))
    return {name: DrawnFigure(*figure) for name, figure in drawn.items()}


def _write_texts(
    findings: Findings, own: PlanFindings | None, figures: dict[str, DrawnFigure], folder: Path
) -> None:
    methods = methods_text(findings)
    section = ""
    if own:
        section = write_plan(own, folder, stamp=findings.sample.stamp)
        methods += f"\n{own.methods_text}\n"
    texts = {
        PAGE_NAME: report_page(findings, figures, methods, section),
        "methods.txt": methods,
        "refit.R": r_script(findings),
        **{f"figures/{name}.svg": drawn.svg for name, drawn in figures.items()},
    }
    (folder / "figures").mkdir()
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


def _provenance(findings: Findings) -> dict[str, Any]:
    sample = findings.sample
    return {
        "data": sorted(set(sample.study.participants["session_kind"])),
        "protocols": list(sample.protocols),
        "scoring": sample.study.scoring.model_dump(),
        "learning_models": METHOD,
        "lab_models": file_records(findings.learning.lab_models),
        "mixedlm": version("mixedlm"),
        "sessions_left_out": sample.study.left_out,
    }


def _unfitted(results: pd.DataFrame) -> list[str]:
    reasons = results[results["t"].isna()].groupby("note", sort=False)["id"]
    return [
        f"{'Every test' if len(ids) == len(results) else ', '.join(ids)}. {note}" for note, ids in reasons
    ]
