"""Adds imported questionnaire results to the sessions that they belong to: all of them, or none."""

import re
from pathlib import Path

from analysis.errors import UserError, some
from analysis.session.duplicate_ids import by_participant
from analysis.session.events import QuestionnaireDone
from analysis.session.finding import visit_of
from analysis.session.folder import open_session, require_sessions
from analysis.session.header import read_header
from analysis.session.visits import planned_visits
from experiment.lab.score_ids import require_one_id_column, session_key
from experiment.lab.score_sheet import ScoreSheet
from experiment.storage.journal import locked, open_journal

VISIT_HEADING = "visit"


def import_scores(
    scores: ScoreSheet, study: Path, *, skip_unmatched: bool, replace: bool, visit: int | None = None
) -> tuple[int, list[str]]:
    """Gives how many results were new, and notices. Importing the same sheet again changes nothing.

    Results go to `visit`, or else to the visit in the sheet's visit column, or else to each person's first.
    """
    people = by_participant(require_sessions(study))
    folders = {(key, visit_of(folder)[1]): folder for key, own in people.items() for folder in own}
    sheet = scores.sheet
    if not scores.id_was_given:
        require_one_id_column(
            sheet, scores.id_column, sessions=people, score_columns={*scores.score_columns, VISIT_HEADING}
        )
    new: dict[Path, list[QuestionnaireDone]] = {}
    rows: dict[tuple[str, int], int] = {}
    faults, notices = [], []
    has_visits = any(planned_visits(read_header(folder).config) > 1 for folder in folders.values())
    is_in_sheet = has_visits and VISIT_HEADING in sheet.header
    if is_in_sheet and visit:
        raise UserError(
            f"{sheet.path} has a visit column, which says whose results are of which visit. Leave out --visit."
        )
    if has_visits and not (is_in_sheet or visit):
        notices.append("The results went to each person's first visit. For another, give --visit N.")
    visits = sheet.texts(VISIT_HEADING) if is_in_sheet else [str(visit or 1)] * len(scores.results)
    for row, participant, number, results in zip(
        sheet.row_numbers, sheet.texts(scores.id_column), visits, scores.results, strict=True
    ):
        if not results:
            continue
        if not (whole := re.fullmatch(r"([0-9]{1,3})([.,]0+)?", number)):
            faults.append(f"row {row}: the visit is '{number[:20]}'. Give its number, such as 2.")
        elif (key := (session_key(participant, people), int(whole[1]))) in rows:
            faults.append(f"row {row}: '{participant[:70]}' is on row {rows[key]} too. Remove one of them.")
        elif key not in folders:
            unmatched = f"row {row}: '{participant[:70]}' has no " + (
                f"visit {key[1]}." if key[0] in people else "session."
            )
            if skip_unmatched:
                notices.append(f"Skipped {unmatched}")
            else:
                faults.append(f"{unmatched} Correct the ID, or give --skip-unmatched.")
        else:
            rows[key] = row
            session = open_session(folders[key])
            if session.declined:
                notices.append(f"Skipped row {row}: {session.header.label} did not consent.")
            for result in () if session.status == "withdrawn" or session.declined else results:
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
            f"Nothing was imported from {sheet.path}, with the IDs in '{sheet.heading(scores.id_column)}':\n  "
            + some(faults, most=20, separator="\n  ")
        )
    _write(new)
    return sum(map(len, new.values())), notices


def _write(new: dict[Path, list[QuestionnaireDone]]) -> None:
    # Each lock is tried first and let go. To hold them all would take more open files than macOS allows.
    for folder in new:
        with locked(folder):
            pass
    for done, (folder, results) in enumerate(new.items()):
        try:
            with open_journal(folder) as journal:
                for result in results:
                    journal.add(result)
                journal.save()
        except (UserError, OSError) as error:
            cause = getattr(error, "strerror", None) or "it is in use, or cannot be read"
            raise UserError(
                f"The import stopped at {folder} ({cause}). {done} of {len(new)} sessions have their results. "
                "Put that right, and run the same command again to import the rest."
            ) from None
