"""Which of a sheet's columns hold a questionnaire's items, or its total."""

import re
from collections.abc import Sequence

from analysis.common.sheets import Sheet, column_key
from analysis.errors import UserError, some
from experiment.design.questionnaire import Questionnaire

# From the surest to the vaguest.
_OTHER_NAMES = {"gad7": ("gad_7", "gad"), "stai_trait": ("trait_stai", "stai_y2", "stai_t", "stait")}
_TOTAL_ENDINGS = ("", "_total", "_score", "_sum", "_total_score")


def likely_stems(sheet: Sheet, name: str) -> list[str]:
    """How the questionnaire's headings may begin."""
    stems = [name, *_OTHER_NAMES.get(name, ())]
    if name != "stai_trait" or any(find_columns(sheet, None, stems)):
        return stems
    # The STAI has a state scale too, so its bare name will do only if nothing suggests that.
    items, totals = find_columns(sheet, None, ["stai"])
    mentions = [heading for heading in sheet.header if "stai" in heading.split("_")[0] or "_stai" in heading]
    if set(mentions) - {*items.values(), *totals}:
        raise UserError(
            f"{sheet.path} has {some(mentions)}, and it is not clear which is the trait scale. "
            f"Choose with --questionnaire {name} --column HEADING."
        )
    return ["stai"]


def find_columns(
    sheet: Sheet, form: Questionnaire | None, stems: Sequence[str]
) -> tuple[dict[str, str], list[str]]:
    """The items' headings by item, all from one stem, and the headings that could be a total."""
    items = next((found for stem in stems if (found := _items(sheet, form, stem, stems))), {})
    totals = [stem + ending for stem in stems for ending in _TOTAL_ENDINGS]
    return items, [heading for heading in totals if heading in sheet.header and heading not in items.values()]


def is_numbered_item(sheet: Sheet, heading: str) -> bool:
    """Beside gad7_1 and gad7_3, gad7_2 is an item, even if a questionnaire is called gad7_2."""
    match = re.fullmatch(r"(.+_)[0-9]+", heading)
    return bool(match and sum(bool(re.fullmatch(rf"{match[1]}[0-9]+", other)) for other in sheet.header) > 1)


def items_by_wording(sheet: Sheet, form: Questionnaire, start: str) -> dict[str, str]:
    """The headings that begin with `start` and end with an item's text, as Google Forms writes them."""
    wordings = {item.id: column_key(item.text) for item in form.closed_items if column_key(item.text)}
    found: dict[str, str] = {}
    for heading in sheet.header:
        fitting = [item for item, wording in wordings.items() if f"_{heading}".endswith(f"_{wording}")]
        if fitting and heading.startswith(start):
            item = max(fitting, key=lambda item: len(wordings[item]))
            if found.setdefault(item, heading) != heading:
                raise UserError(
                    f"{sheet.path} asks item {item} twice: '{sheet.heading(found[item])}' and "
                    f"'{sheet.heading(heading)}'. Say how the right headings begin, with --column."
                )
    return found


def _items(sheet: Sheet, form: Questionnaire | None, stem: str, stems: Sequence[str]) -> dict[str, str]:
    by_style: dict[str, dict[str, str]] = {}
    for heading in sheet.header:
        if match := re.fullmatch(rf"{re.escape(stem)}(_?(?:s?q|item_?)?)0*(\d+)", heading):
            by_style.setdefault(match[1], {})[match[2]] = heading
    # Beside gad_1 to gad_7, or alone, gad7 is the total and not the seventh item.
    numbered = max(by_style.values(), key=len, default={})
    if len(numbered) == 1 and set(numbered.values()) <= set(stems):
        numbered = {}
    named = {item.id: f"{stem}_{item.id}" for item in (form.closed_items if form else ())}
    named = {
        item: heading for item, heading in named.items() if heading in sheet.header and not item.isdigit()
    }
    return numbered | named
