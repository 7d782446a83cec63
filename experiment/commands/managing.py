"""Commands that set a study up and look after it."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from analysis.errors import UserError, some
from experiment.commands import options
from experiment.terminal import report, say

app = typer.Typer()

Session = Annotated[str, typer.Argument(help="A session folder, or a participant ID in this study.")]
Visit = Annotated[int | None, typer.Option(metavar="N", min=1, help="Only this visit of the participant.")]


@app.command()
def init(
    study: Annotated[Path, typer.Argument(help="The folder to make.")] = Path("trustgaze-study"),
    language: Annotated[
        str, typer.Option(metavar="CODE", help="Such as de, or de_CH. English and German texts are included.")
    ] = "en",
    currency: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="Such as EUR. [default: that of the language's country]"),
    ] = None,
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
    from analysis.errors import quoted
    from experiment.lab.new_study import create_study

    screen = {"width_px": width_px, "height_px": height_px, "width_cm": width_cm, "height_cm": height_cm}
    others = {"distance_cm": distance_cm, "refresh_hz": refresh_hz, "backup_folder": backup_folder}
    given = screen | others | {"address": tracker_address}
    notices = create_study(study, given, language=language, currency=currency)
    say(f"Made {study}, with config.yaml, texts.yaml and questionnaires to edit.")
    report(notices)
    say(f"Next: cd {quoted(study)}, then `trustgaze check` in the lab, or `trustgaze pilot` anywhere.")


@app.command()
def monitor(
    path: options.StudyOrSession = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="[default: the config's]")] = None,
    config: options.Config = None,
) -> None:
    """Serve a live page of the latest session, on this computer only."""
    from experiment.design.config import load_config
    from experiment.design.loading import config_files, find_study
    from experiment.lab.monitor import serve

    path = find_study(path)
    serve(path, load_config(*config_files(path, config)).lab.monitor_port if port is None else port)


@app.command()
def status(path: options.StudyOrSession = None, config: options.Config = None) -> None:
    """Show the study in one table."""
    from experiment.design.loading import find_study
    from experiment.lab.status import HEADINGS, status_rows

    rows, notices, problems = status_rows(find_study(path), config)
    widths = [max(map(len, column)) for column in zip(HEADINGS, *rows, strict=True)]
    for row in (HEADINGS, *rows):
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    report(notices, problems)


@app.command()
def backup(
    path: options.StudyOrSession = None,
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: the config's backup_folder]")
    ] = None,
    config: options.Config = None,
) -> None:
    """Copy the study to a second place, and verify the copy."""
    from experiment.design.config import load_config
    from experiment.design.loading import config_files, find_study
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
    visit: Visit = None,
) -> None:
    """Mark a participant excluded or withdrawn, or undo that."""
    from experiment.design.loading import find_study
    from experiment.lab.marking import mark_session
    from experiment.lab.people import former_holders

    folders = _sessions(session, visit)
    participant, notices = mark_session(
        folders[0], status, " ".join(reason.split()), all_visits=len(folders) > 1
    )
    say(f"{participant} is marked {status}. Back up, and redo any export, fit or report.")
    advice = f"Check who is meant. If it is not today's {participant}, undo this mark, and mark the other ID."
    report([*(f"{sentence} {advice}" for sentence in former_holders(session, find_study(None))), *notices])


@app.command()
def rename(
    session: Session,
    new_id: Annotated[str, typer.Argument(help="An ID that no other session of the study has.")],
    reason: Annotated[str, typer.Option(help="Why. Give no names.")],
) -> None:
    """Give a participant another ID."""
    from analysis.session.folder import open_session
    from experiment.lab.closing import write_summaries
    from experiment.lab.marking import rename_session

    previous, folders = rename_session(_sessions(session)[0], new_id, " ".join(reason.split()))
    say(f"{previous} is now {new_id}, in {some(folders)}. Correct the consent form and any score sheet.")
    say("Back up, and redo any export, fit or report.")
    report([notice for folder in folders for notice in write_summaries(open_session(folder))])


@app.command()
def note(
    session: Session, text: Annotated[str, typer.Argument(help="Give no names.")], visit: Visit = None
) -> None:
    """Add a note to a session, which is the latest visit unless another is given."""
    from analysis.session.events import Noted
    from experiment.lab.closing import write_summaries
    from experiment.storage.journal import open_journal

    with open_journal(_sessions(session, visit)[-1]) as journal:
        journal.record(Noted(text=text))
        say(f"Noted for {journal.session.header.label}.")
        report(write_summaries(journal.session))


@app.command()
def debrief(
    session: Session,
    given: Annotated[bool, typer.Option("--given", help="Log that they have now had it.")] = False,
) -> None:
    """Print the debrief, for someone who will not come back."""
    from analysis.errors import quoted
    from experiment.lab.later_visits import debrief_text, record_debrief
    from experiment.terminal import warn

    visits = _sessions(session)
    if given:
        say(f"{record_debrief(visits)} has had the debrief, and can make no further visit.")
        return
    say(debrief_text(visits[-1]))
    warn(f"\nSend them this, or read it to them. Then run: trustgaze debrief {quoted(Path(session))} --given")


def _sessions(session: str, visit: int | None = None) -> list[Path]:
    from experiment.design.loading import find_study
    from experiment.lab.people import sessions_named

    return sessions_named(session, find_study(None), visit)
