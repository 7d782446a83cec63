"""EDFs that could not be fetched when their session ended."""

from pathlib import Path

from analysis.errors import UserError
from analysis.session.events import EdfGivenUp
from analysis.session.folder import open_session, require_sessions
from experiment.lab.closing import fetch_missing
from experiment.lab.launching import design_to_resume
from experiment.rig.clock import RealClock
from experiment.rig.trackers import open_tracker
from experiment.storage.journal import open_journal


def fetch_late(path: Path, config: Path | None, tracker_address: str | None) -> list[str]:
    """Fetch the missing EDFs of a session or a study, and give a message for each that still cannot be had."""
    problems = []
    for folder in require_sessions(path):
        try:
            session = open_session(folder)
            if session.missing_edfs and session.status != "withdrawn":
                rig = design_to_resume(session, config, tracker_address).config.rig
                with open_journal(folder) as journal, open_tracker(rig, RealClock()) as tracker:
                    problems += fetch_missing(tracker, journal)
        except UserError as error:
            problems.append(str(error))
    return problems


def give_up_on(folder: Path, reason: str) -> list[str]:
    if require_sessions(folder) != [folder]:
        raise UserError("--give-up is for one session at a time. Give that session's folder.")
    with open_journal(folder) as journal:
        names = journal.session.missing_edfs
        for name in names:
            journal.record(EdfGivenUp(edf_name=name, reason=reason))
    return names
