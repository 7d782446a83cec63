"""Runs a session until it ends, for whatever reason, and then writes its summaries and fetches its EDFs."""

import contextlib
import traceback
from dataclasses import replace

from analysis.common.money import money_of
from analysis.common.study_layout import LOG_NAME
from analysis.errors import UserError, quoted
from analysis.scoring.columns import SCORED_COLUMNS
from analysis.session import events as log
from analysis.session.folder import Session, open_session
from analysis.session.visits import is_debriefed, planned_visits
from experiment.interruptions import Interruption
from experiment.rig.protocols import Tracker
from experiment.rig.signals import is_out_of_time
from experiment.storage.journal import CannotSave, Journal
from experiment.task.operator import Quit
from experiment.task.session import SessionRunner
from experiment.terminal import say

SCORES_NAME = "scores.csv"
QUALITY_NAME = "quality.html"


def run_to_an_end(runner: SessionRunner, journal: Journal) -> list[str]:
    """Run the session. Any fault is logged and returned as a message, so that the EDF is still fetched."""
    try:
        runner.run()
    except Quit:
        return []
    except KeyboardInterrupt:
        problem = details = "The session was stopped by Ctrl-C, or its terminal was closed."
    except CannotSave as error:
        problem = details = (
            f"The data could not be saved ({error}), so the last trial may be lost or lack its pupil data. "
            "Free some space on the disk."
        )
    except (UserError, OSError) as error:
        problem = details = f"The session stopped: {error}"
    except Exception as error:
        problem = (
            f"The session stopped on a fault ({type(error).__name__}). The end of {LOG_NAME} has the details."
        )
        details = traceback.format_exc()
    else:
        return []
    if runner.username:
        details = details.replace(runner.username, "<username>")
    with contextlib.suppress(CannotSave):
        journal.record(log.Trouble(text=details))
    return [problem]


def close_session(journal: Journal, tracker: Tracker | None) -> tuple[list[str], list[str]]:
    """Write the summaries, say how things stand, and fetch the EDFs. Gives notices and problems.

    The transfer comes last, since it is slow and the step most likely to go wrong.
    """
    session, problems = journal.session, []
    if tracker:
        tracker.close_file()
    if session.declined:
        say("The participant did not consent. The session is closed, and holds no answers.")
        if session.header.assignment.visit > 1:
            say("Their earlier visits are kept. If they want those left out too, mark them withdrawn.")
        return [], []
    notices = write_summaries(session)
    say(f"{session.trials_played} of {len(session.header.schedule)} trials are saved in {session.folder}")
    if bonus := session.last(log.BonusDrawn):
        say(
            f"Bonus: {money_of(session.header.config).exact(bonus.cents / 100)}"
            + (f" (trial {bonus.trial})" if bonus.trial else "")
        )
    if tracker and session.missing_edfs and not is_out_of_time():
        problems = fetch_missing(tracker, journal)
        notices = write_summaries(session)  # The quality page says which EDFs are here.
    if not session.closed:
        left = "the questionnaires and the debrief are" if session.finished else "trials are"
        say(
            f"The session is not over: {left} still to come. To go on: trustgaze resume {quoted(session.folder)}"
        )
    elif (visit := session.header.assignment.visit) < planned_visits(session.header.config) and not (
        is_debriefed([session])
    ):
        say(
            f"The debrief waits for the last visit, so keep the partners secret. Next time, add --visit {visit + 1}."
        )
    return notices, problems


def fetch_missing(tracker: Tracker, journal: Journal) -> list[str]:
    """Fetch every EDF that the session lacks, and give a message for each that could not be had."""
    session, problems = journal.session, []
    for name in session.missing_edfs:
        say(f"Fetching {name} from the Host PC...")
        try:
            journal.record(tracker.fetch(session, name))
        except (UserError, Interruption, OSError) as error:
            problems.append(
                f"{name} could not be fetched from the Host PC. {error} The samples that came over the link "
                f"are safe. Later, run: trustgaze fetch-edf {quoted(session.folder)}"
            )
    return problems


def write_summaries(session: Session) -> list[str]:
    """Write scores.csv and quality.html, and give a notice for each that fails.

    Both only repeat the log, so nothing is lost.
    """
    from analysis.common.tables import table, write_csv
    from analysis.quality.page import quality_page

    rows = [scored.row for scored in session.all(log.Scored)]
    scores = session.folder / SCORES_NAME
    with contextlib.suppress(OSError):
        if len(scores.read_bytes().splitlines()) - 1 > len(
            rows
        ):  # It is then the only record of those trials.
            return [f"{scores} is left as it is, because it holds trials that the log has lost."]
    writers = {
        SCORES_NAME: lambda path: write_csv(table(rows, SCORED_COLUMNS), path),
        QUALITY_NAME: lambda path: path.write_text(
            quality_page(_with_withdrawals(session)), encoding="utf-8"
        ),
    }
    notices = []
    for name, write in writers.items():
        try:
            write(session.folder / name)
        except Exception as error:  # Nothing here may keep the EDF from being fetched.
            cause = getattr(error, "strerror", None) or repr(error)
            notices.append(
                f"{name} could not be written ({cause}); close it if it is open in Excel. "
                "Nothing is lost: `trustgaze export` gives the same scores."
            )
    return notices


def _with_withdrawals(session: Session) -> Session:
    """A withdrawal that was marked while the task held the log is only in the folder's other files."""
    with contextlib.suppress(UserError, OSError):
        return replace(session, traces=open_session(session.folder).traces)
    return session
