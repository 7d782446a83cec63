"""The command that gives the paper's results."""

from pathlib import Path
from typing import Annotated

import typer

from experiment import terminal
from experiment.commands import options

app = typer.Typer()


@app.command()
def report(
    path: Annotated[Path, typer.Argument(help="A study folder or a session folder.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: report, in the study]")] = None,
    config: options.Config = None,
    plan: options.Plan = None,
    include_pilots: options.IncludePilots = False,
    pool_protocols: options.PoolProtocols = False,
    model: options.ModelFiles = None,
) -> None:
    """Run the paper's tests and draw its figures: report.html and results.csv."""
    from analysis.report.build import write_report

    written = write_report(
        path,
        out or options.default_out(path, "report"),
        config=config,
        plan=plan,
        include_pilots=include_pilots,
        pool_protocols=pool_protocols,
        lab_models=options.lab_models(model, near=path),
    )
    papers = written.results.dropna(subset="paper_t")
    terminal.say(f"Fitted {papers['t'].count()} of the paper's {len(papers)} tests. Open {written.page}")
    if (own := written.hypotheses) is not None:
        verdicts = ", ".join(own["id"] + " " + own["verdict"].str.replace("_", " "))
        terminal.say(f"The plan's hypotheses: {verdicts}.")
    terminal.report(written.notices, written.problems)
