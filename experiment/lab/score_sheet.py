"""Reads questionnaire scores or answers from a spreadsheet. Only the ID and the answers are kept."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from analysis.common.sheets import BLANKS, Sheet, column_key, read_sheet
from analysis.errors import UserError, some
from analysis.session.events import QuestionnaireDone
from experiment.design.questionnaire import (
    ANXIETY_SCALES,
    Answer,
    Item,
    Questionnaire,
    definition_files,
    load_questionnaire,
)
from experiment.lab.score_columns import find_columns, is_numbered_item, items_by_wording, likely_stems
from experiment.lab.score_ids import ID_HEADINGS

_FIRST_CODE_HINT = "Give --first-code 1 if the sheet numbers the options from 1"


@dataclass(frozen=True)
class ScoreSheet:
    """`results` has, for each row, the result of each questionnaire that the row is not blank for.

    `columns` has the columns that each questionnaire was read from, and `score_columns` also has the totals
    that stood beside their items. Unless `id_was_given`, `id_column` is a guess from its heading.
    """

    sheet: Sheet
    id_column: str
    id_was_given: bool
    columns: dict[str, list[str]]
    score_columns: set[str]
    results: list[list[QuestionnaireDone]]


def read_score_sheet(
    path: Path,
    study: Path,
    *,
    only: str | None = None,
    id_column: str | None = None,
    column: str | None = None,
    first_code: int | None = None,
) -> ScoreSheet:
    """`column` is the total's heading, or the start of the items' headings, for the questionnaire `only`."""
    id_names = (column_key(id_column),) if id_column else ID_HEADINGS
    sheet = read_sheet(path, required=[id_names], if_absent="Name the IDs' column with --id-column HEADING.")
    id_name = next(name for name in id_names if name in sheet.header)
    sheet = _without_survey_headings(sheet, id_name)
    defined = definition_files([study])
    names = [only] if only else list(dict.fromkeys([*ANXIETY_SCALES, *defined]))
    found, columns, score_columns = [], {}, set()
    for name in names:
        is_undefined_scale = name in ANXIETY_SCALES and name not in defined
        form = None if is_undefined_scale else load_questionnaire(name, [study], for_screen=False)
        stems = [column_key(column)] if column else likely_stems(sheet, name)
        items, totals = find_columns(sheet, form, stems)
        totals = [heading for heading in totals if column or not is_numbered_item(sheet, heading)]
        if form and only and not items and not totals:
            items = items_by_wording(sheet, form, column_key(column or ""))
        if name not in ANXIETY_SCALES and (clash := {f"{name}_{item}" for item in items} & set(defined)):
            raise UserError(
                f"{min(clash)} is both an item of {name} and a questionnaire. Rename {defined[min(clash)]}."
            )
        if results := _results(sheet, name, form, items, totals, first_code):
            found.append(results)
            score_columns |= {*items.values(), *totals}
            columns[name] = list(items.values()) if form and items else totals
    if not found or not sheet.rows:
        raise UserError(
            f"{path} has no rows under a column for {some(names)} (it has: {some(sheet.header)}). Name a total "
            f"like {names[0]}, and items like {names[0]}_1; or give --questionnaire NAME --column HEADING."
        )
    by_row = [[result for result in row if result] for row in zip(*found, strict=True)]
    return ScoreSheet(sheet, id_name, bool(id_column), columns, score_columns, by_row)


def _without_survey_headings(sheet: Sheet, id_name: str) -> Sheet:
    """Qualtrics puts the questions' wording under the header, and in a CSV a row of import IDs under that."""
    ids = sheet.texts(id_name)
    marked = [index for index, text in enumerate(ids[:2]) if "ImportId" in text]
    extra = marked[0] + 1 if marked else 0
    if not marked and ids and not any(re.fullmatch(r"[-+$\d.,\s]+", cell) for cell in sheet.rows[0]):
        is_wording = " " in ids[0] or column_key(ids[0]) in (id_name, *ID_HEADINGS)
        extra = int(is_wording)
    return sheet.only([index >= extra for index in range(len(ids))])


def _results(
    sheet: Sheet,
    name: str,
    form: Questionnaire | None,
    items: dict[str, str],
    totals: list[str],
    first_code: int | None,
) -> list[QuestionnaireDone | None]:
    if form and items:
        return _from_items(sheet, name, form, items, first_code)
    if len(totals) > 1:
        raise UserError(
            f"{sheet.path} has {some(totals)}. Choose with --questionnaire {name} --column HEADING."
        )
    if totals and (form is None or form.total == "sum"):
        return _from_totals(sheet, name, totals[0], form.total_range if form else ANXIETY_SCALES[name])
    if items:
        raise UserError(
            f"{sheet.path} has item answers for {name}, but nothing says which items are reversed. "
            f"Define them in the study's questionnaires/{name}.yaml, or import the totals."
        )
    return []


def _from_totals(
    sheet: Sheet, name: str, heading: str, limits: tuple[float, float]
) -> list[QuestionnaireDone | None]:
    totals = sheet.numbers(heading)
    for index, total in enumerate(totals):
        if total < limits[0] or total > limits[1]:
            raise sheet.fault(
                index, f"{heading} is {total:g}, outside {limits[0]:g} to {limits[1]:g}. Correct it."
            )
    return [
        None
        if math.isnan(total)
        else QuestionnaireDone(questionnaire=name, source="import", answers={}, score=total)
        for total in totals
    ]


def _from_items(
    sheet: Sheet, name: str, form: Questionnaire, columns: dict[str, str], first_code: int | None
) -> list[QuestionnaireDone | None]:
    ids = [item.id for item in form.closed_items]
    if set(columns) != set(ids):
        raise UserError(
            f"{sheet.path} has the items {some(list(columns.values()))}, but those of {name} are {some(ids)}. "
            "Add or rename columns, or correct the ids in the questionnaire's file."
        )
    headings = [columns[item] for item in ids]
    starts_at_zero = all(0 in form.options_of(item) for item in form.closed_items)
    first_code = first_code if starts_at_zero else None  # Other scales in the sheet keep their own numbers.
    by_item = [
        _answers(sheet, heading, form, item, first_code)
        for item, heading in zip(form.closed_items, headings, strict=True)
    ]
    codes = {_number(text) for heading in headings for text in sheet.texts(heading)} - {None}
    # Survey tools number options from 1, which would add a point to every item unnoticed.
    if first_code is None and starts_at_zero and codes and 0 not in codes:
        raise UserError(
            f"{sheet.path}: no answer to {name} is 0. {_FIRST_CODE_HINT}, or --first-code 0 if not."
        )
    rows = (dict(zip(ids, answers, strict=True)) for answers in zip(*by_item, strict=True))
    return [
        QuestionnaireDone(questionnaire=name, source="import", answers=answers, score=form.score(answers))
        if any(answer is not None for answer in answers.values())
        else None
        for answers in rows
    ]


def _answers(
    sheet: Sheet, heading: str, form: Questionnaire, item: Item, first_code: int | None
) -> list[Answer]:
    """A cell may hold an option's value, or its label."""
    options = form.options_of(item)
    by_label = {column_key(text): value for value, label in options.items() for text in (str(value), label)}
    by_code = {
        value if first_code is None else first_code + place: value for place, value in enumerate(options)
    }
    answers: list[Answer] = []
    for index, text in enumerate(sheet.texts(heading)):
        number = _number(text)
        answer: Answer = by_label.get(column_key(text)) if number is None else by_code.get(number)
        if (
            item.number_from_to
            and number is not None
            and item.number_from_to[0] <= number <= item.number_from_to[1]
        ):
            answer = number
        if answer is None and text.lower() not in BLANKS:
            allowed = some([code if isinstance(code, str) else f"{code:g}" for code in by_code])
            allowed = allowed or "{:g} to {:g}".format(*form.range_of(item))
            hint = f" {_FIRST_CODE_HINT}." if first_code is None and 0 in options else ""
            if number is None and options:
                allowed, hint = "one of " + some([f"'{label}'" for label in options.values()], most=9), ""
            raise sheet.fault(
                index, f"{heading} is '{text[:40]}', but should be {allowed}. Correct it.{hint}"
            )
        answers.append(answer)
    return answers


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"[-+]?[0-9]+([.,][0-9]+)?", text) else None
