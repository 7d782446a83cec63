"""Which of a sheet's columns holds the participant IDs.

Survey tools number their responses in a column called `id` or `record_id`, and those numbers match the IDs of
real sessions. A heading alone is therefore never trusted while another column could be the one.
"""

import re
from collections.abc import Collection

from analysis.common.sheets import Sheet
from analysis.errors import UserError, some
from analysis.session.duplicate_ids import loosely

_COUNTER_HEADINGS = ("id", "record_id")
ID_HEADINGS = (
    "participant",
    "participant_id",
    "participantid",
    "subject",
    "subject_id",
    "pid",
    *_COUNTER_HEADINGS,
)
_COUNT = re.compile(r"[1-9][0-9]*([.,]0+)?")
_SOUNDS_LIKE_AN_ID = re.compile(r"(^|_)(p?id|code|token|number|sona)(_|$)|participant|subj|study_?id")


def session_key(cell: str, sessions: Collection[str]) -> str:
    """The loose ID that a cell stands for. SPSS writes 1 as 1.00, but 1.000 might be a thousand."""
    key = loosely(cell)
    whole = re.fullmatch(r"([0-9]+)[.,](0{1,2}|0{4,})", cell)
    return loosely(whole[1]) if whole and key not in sessions else key


def require_one_id_column(
    sheet: Sheet, name: str, *, sessions: Collection[str], score_columns: Collection[str]
) -> None:
    """Refuse the sheet if a column other than `name` could hold the IDs, and would give other people."""

    def keys_at(position: int) -> list[str]:
        return [session_key(cell, sessions) for cell in sheet.texts_at(position)]

    chosen = sheet.header.index(name)
    ids = keys_at(chosen)
    matched = len(set(ids).intersection(sessions))
    may_be_counter = name in _COUNTER_HEADINGS and all(map(_COUNT.fullmatch, sheet.texts(name)))

    def is_rival(position: int) -> bool:
        heading, keys = sheet.header[position], keys_at(position)
        filled = [key for key in keys if key]
        if heading in score_columns or all(key in ("", own) for key, own in zip(keys, ids, strict=True)):
            return False
        if len(filled) > 1 and len(set(filled)) == 1 and matched > 1:
            return False
        matches = len(set(filled).intersection(sessions))
        if matches and 2 * matches >= matched:
            return True
        # The real IDs may be mistyped, or be mostly those of people who have no session yet.
        is_varied = 2 * len(set(filled)) > len(filled)
        return may_be_counter and is_varied and bool(matches or _SOUNDS_LIKE_AN_ID.search(heading))

    if rivals := [position for position in range(len(sheet.header)) if is_rival(position)]:
        listed = some([_with_examples(sheet, position) for position in (chosen, *rivals)], separator="\n  ")
        raise UserError(
            f"Nothing was imported, because more than one column of {sheet.path} could hold the participant IDs:"
            f"\n  {listed}\nSay which one does, with --id-column HEADING. Survey tools often number their "
            "responses in a column called ID, and that number is not the participant's."
        )


def _with_examples(sheet: Sheet, position: int) -> str:
    cells = [cell[:20] for cell in sheet.texts_at(position) if cell]
    return f"'{sheet.headings[position][:80]}' ({some(cells, most=3)})"
