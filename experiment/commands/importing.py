"""The command that imports questionnaire scores from a sheet."""

from pathlib import Path
from typing import Annotated

import typer

from analysis.errors import UserError
from experiment.commands import options
from experiment.terminal import report, say

app = typer.Typer()


@app.command()
def import_scores(
    sheet: Annotated[
        Path, typer.Argument(help="A .csv or .xlsx with an ID column, and totals or item answers.")
    ],
    study: Annotated[Path | None, typer.Argument(help=options.STUDY_HELP)] = None,
    questionnaire: Annotated[str | None, typer.Option(metavar="NAME", help="Import this one only.")] = None,
    column: Annotated[
        str | None, typer.Option(metavar="HEADING", help="Its total's heading, or how its items' begin.")
    ] = None,
    id_column: Annotated[
        str | None, typer.Option(metavar="HEADING", help="The column of participant IDs.")
    ] = None,
    first_code: Annotated[
        int | None, typer.Option(metavar="N", help="The sheet's number for a first option.")
    ] = None,
    skip_unmatched: Annotated[
        bool, typer.Option("--skip-unmatched", help="Pass over IDs with no session.")
    ] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Supersede results that differ.")] = False,
    visit: Annotated[int | None, typer.Option(metavar="N", min=1, help="[default: the first]")] = None,
) -> None:
    """Import questionnaire scores, such as the trait STAI's."""
    from experiment.design.loading import find_study
    from experiment.lab import score_import
    from experiment.lab.score_sheet import read_score_sheet

    if column and not questionnaire:
        raise UserError("--column needs --questionnaire, to say which questionnaire the column holds.")
    study, only = find_study(study), questionnaire and questionnaire.lower()
    scores = read_score_sheet(
        sheet, study, only=only, id_column=id_column, column=column, first_code=first_code
    )
    count, notices = score_import.import_scores(
        scores, study, skip_unmatched=skip_unmatched, replace=replace, visit=visit
    )
    say(f"The participant IDs are from the column '{scores.sheet.heading(scores.id_column)}'.")
    for name, columns in scores.columns.items():
        headings = [f"'{scores.sheet.heading(column)}'" for column in columns]
        say(f"{name} is from the column{'s' * (len(headings) > 1)} {', '.join(headings)}.")
    names = sorted({result.questionnaire for row in scores.results for result in row})
    say(f"Imported {count} new result(s) of {', '.join(names) or 'no questionnaire'}.")
    report(notices)
