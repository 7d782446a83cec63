"""Commands that turn recordings into tables."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from experiment.commands import options
from experiment.terminal import report, say

app = typer.Typer()


@app.command()
def export(
    path: Annotated[
        Path,
        typer.Argument(help="A session or study folder, an .asc or .edf file, or a folder of such files."),
    ],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: export, in the study]")] = None,
    format: Annotated[
        Literal["csv", "parquet", "bids"],
        typer.Option(case_sensitive=False, help="bids adds the raw samples to the CSV tables."),
    ] = "csv",
    traces: Annotated[bool, typer.Option("--traces", help="Add each trial's gaze and pupil bins.")] = False,
    from_edf: Annotated[
        bool, typer.Option("--from-edf", help="Score sessions from their EDFs, and compare with the link.")
    ] = False,
    config: options.Config = None,
    include_pilots: options.IncludePilots = False,
    with_notes: Annotated[
        bool, typer.Option("--with-notes", help="Add dates, the operator's notes and free-text answers.")
    ] = False,
) -> None:
    """Rescore from raw samples, and write trials, participants and a codebook."""
    from analysis.export import export_study
    from analysis.study import load_study
    from analysis.study.edf_comparison import conclusion

    study = load_study(
        path, config=config, include_pilots=include_pilots, with_notes=with_notes, from_edf=from_edf
    )
    out = out or options.default_out(path, "export")
    export_study(study, out, format=format, with_traces=traces)
    people = study.participants["participant"].nunique()
    say(f"Exported {len(study.trials)} trials of {people} participant(s) to {out}")
    if comparisons := [person.comparison for person in study.people if person.comparison]:
        say(conclusion(comparisons))
        say("The tables edf_comparison and edf_differences have every trial and every cell that differs.")
    elif from_edf:
        say("Nothing was compared with the link: for that, give the session or study folder.")
    if format == "bids" and not all(person.folder for person in study.people):
        say("Tracker files do not hold the screen's size and distance: these are the config's rig.screen.")
    report(study.notices, study.problems)


@app.command()
def inspect(
    file: Annotated[Path, typer.Argument(help="Any EyeLink .asc or .edf file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")] = False,
) -> None:
    """Summarise a tracker file, with its calibration errors and data loss."""
    import json

    from analysis.eyelink.files import read_file
    from analysis.eyelink.summary import describe, summarise

    summary = summarise(read_file(file))
    say(json.dumps(summary, indent=2) if as_json else describe(summary))
