"""Adds imported questionnaire results to the sessions that they belong to: all of them, or none."""

from pathlib import Path

from analysis.errors import UserError, some
from analysis.session.events import QuestionnaireDone
from analysis.session.folder import open_session, require_sessions
from analysis.session.twins import by_participant, loosely
from experiment.journal import open_journal
from experiment.lab.score_sheet import ScoreSheet


def import_scores(
    scores: ScoreSheet, study: Path, *, skip_unmatched: bool, replace: bool
) -> tuple[int, list[str]]:
    """Gives how many results were new, and notices. Importing the same sheet again changes nothing."""
    folders = by_participant(require_sessions(study))
    new: dict[Path, list[QuestionnaireDone]] = {}
    rows: dict[str, int] = {}
    faults, notices = [], []
    for row, participant, results in zip(scores.sheet.row_numbers, scores.ids, scores.results, strict=True):
        key = loosely(participant)
        if not results:
            continue
        if key in rows:
            faults.append(f"row {row}: '{participant[:70]}' is on row {rows[key]} too. Remove one of them.")
        elif key not in folders:
            unmatched = f"row {row}: '{participant[:70]}' has no session."
            if skip_unmatched:
                notices.append(f"Skipped {unmatched}")
            else:
                faults.append(f"{unmatched} Correct the ID, or give --skip-unmatched.")
        else:
            rows[key] = row
            session = open_session(folders[key])
            for result in results if session.status != "withdrawn" else ():
                earlier = session.questionnaires.get(result.questionnaire)
                if earlier and earlier.score == result.score and result.answers in ({}, earlier.answers):
                    continue
                if earlier and not replace:
                    faults.append(
                        f"row {row}: {participant} already has another result for {result.questionnaire} "
                        f"(total {earlier.score}, and here {result.score}). Give --replace to use the sheet's."
                    )
                if result.score is None and result.answers and None in result.answers.values():
                    notices.append(
                        f"Row {row}: {participant} has unanswered items of {result.questionnaire}, and no total."
                    )
                new.setdefault(folders[key], []).append(result)
    if faults:
        raise UserError(
            f"Nothing was imported from {scores.sheet.path}:\n  " + some(faults, most=20, separator="\n  ")
        )
    for folder, results in new.items():
        with open_journal(folder) as journal:
            for result in results:
                journal.add(result)
            journal.save()
    return sum(map(len, new.values())), notices
