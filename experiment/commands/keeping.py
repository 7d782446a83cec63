"""Commands that set a study up and look after it."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from analysis.errors import UserError
from experiment.commands import options
from experiment.terminal import report, say

app = typer.Typer()

Session = Annotated[str, typer.Argument(help="A session folder, or a participant ID in this study.")]


@app.command()
def init(
    study: Annotated[Path, typer.Argument(help="The folder to make.")] = Path("trustgaze-study"),
    width_px: int | None = None,
    height_px: int | None = None,
    width_cm: float | None = None,
    height_cm: float | None = None,
    distance_cm: float | None = None,
    refresh_hz: float | None = None,
    tracker_address: str | None = None,
    backup_folder: Path | None = None,
) -> None:
    """Make a study folder. It asks for what is not given."""
    from experiment.lab.identity import quoted
    from experiment.lab.new_study import create_study

    screen = {"width_px": width_px, "height_px": height_px, "width_cm": width_cm, "height_cm": height_cm}
    others = {"distance_cm": distance_cm, "refresh_hz": refresh_hz, "backup_folder": backup_folder}
    create_study(study, screen | others | {"address": tracker_address})
    say(f"Made {study}, with config.yaml, texts.yaml and questionnaires to edit.")
    say(f"Next: cd {quoted(study)}, then `trustgaze check` in the lab, or `trustgaze pilot` anywhere.")


@app.command()
def monitor(
    path: options.StudyOrSession = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="[default: the config's]")] = None,
    config: options.Config = None,
) -> None:
    """Serve a live page of the latest session, on this computer only."""
    from experiment.config import load_config
    from experiment.design import config_files, find_study
    from experiment.lab.monitor import serve

    path = find_study(path)
    serve(path, load_config(*config_files(path, config)).lab.monitor_port if port is None else port)


@app.command()
def status(path: options.StudyOrSession = None, config: options.Config = None) -> None:
    """Show the study in one table."""
    from experiment.design import find_study
    from experiment.lab.status import HEADINGS, status_rows

    rows, problems = status_rows(find_study(path), config)
    widths = [max(map(len, column)) for column in zip(HEADINGS, *rows, strict=True)]
    for row in (HEADINGS, *rows):
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    report([], problems)


@app.command()
def backup(
    path: options.StudyOrSession = None,
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: the config's backup_folder]")
    ] = None,
    config: options.Config = None,
) -> None:
    """Copy the study to a second place, and verify the copy."""
    from experiment.config import load_config
    from experiment.design import config_files, find_study
    from experiment.lab.backup import back_up

    path = find_study(path)
    if not (destination := to or load_config(*config_files(path, config)).lab.backup_folder):
        raise UserError(
            "No backup folder is set. Give --to DIR, or set lab.backup_folder in the study's config.yaml."
        )
    done = back_up(path, Path(destination))
    say(
        f"{done.sessions} session(s) are in {done.folder}, verified by checksum; {done.copied} file(s) were new."
    )
    report(done.notices, done.problems)


@app.command()
def mark(
    session: Session,
    status: Annotated[Literal["excluded", "withdrawn", "included"], typer.Argument()],
    reason: Annotated[str, typer.Option(help="Why. Give no names.")],
) -> None:
    """Mark a session excluded or withdrawn, or undo that."""
    from analysis.session.events import Marked
    from experiment.journal import open_journal

    with open_journal(_session_folder(session)) as journal:
        journal.record(Marked(status=status, reason=" ".join(reason.split())))
        say(
            f"{journal.session.header.participant} is marked {status}. Back up, and redo any export, fit or report."
        )


@app.command()
def note(session: Session, text: Annotated[str, typer.Argument(help="Give no names.")]) -> None:
    """Add a note to a session."""
    from analysis.session.events import Noted
    from experiment.journal import open_journal
    from experiment.lab.closing import write_summaries

    with open_journal(_session_folder(session)) as journal:
        journal.record(Noted(text=text))
        say(f"Noted for {journal.session.header.participant}.")
        report(write_summaries(journal.session))


def _session_folder(session: str) -> Path:
    from analysis.session.folder import session_folders
    from analysis.session.header import home_of, is_session
    from analysis.session.twins import by_participant
    from experiment.design import find_study
    from experiment.lab.identity import folder_for

    study = find_study(None)
    for folder in (Path(session), folder_for(study, session)):
        if is_session(folder):
            by_participant(session_folders(home_of(folder)))
            return folder
    raise UserError(
        f"{session} is neither a session folder nor an ID in {study.resolve()}. See `trustgaze status`."
    )
