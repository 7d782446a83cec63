"""A questionnaire as its file defines it, and its score."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from analysis.common.documents import Strict, read_document, validated
from analysis.common.study_layout import CONFIG_NAME
from analysis.errors import UserError
from analysis.scoring.columns import PARTICIPANT_COLUMNS, PRIVATE_COLUMNS
from analysis.scoring.participant import PROBE
from analysis.settings import AnyCase
from experiment.design.config import Protocol
from experiment.design.texts import first_lab_header
from stimuli.wording import TEXTS_NAME, Line, Paragraphs

FOLDER_NAME = "questionnaires"
SHIPPED = Path(__file__).with_name(FOLDER_NAME)
_TRANSLATIONS = Path(__file__).with_name("languages")
# The anxiety group's cut-offs assume totals on these ranges.
ANXIETY_SCALES = {"gad7": (0.0, 21.0), "stai_trait": (20.0, 80.0)}

Answer = float | str | None
Options = Annotated[dict[str, Line], Field(max_length=9)]


class Item(Strict):
    id: Annotated[str, AnyCase, Field(pattern="^[a-z0-9_]{1,30}$")]
    text: Paragraphs = ""
    options: Options = Field(default_factory=dict)
    number_from_to: tuple[int, int] | None = None
    reverse: bool = False
    free_text: bool = False


class Questionnaire(Strict):
    title: Line
    lead: Paragraphs = ""
    options: Options = Field(default_factory=dict)
    items: list[Item] = Field(min_length=1, max_length=300)
    total: Annotated[Literal["sum", "none"], AnyCase] = "none"
    max_missing: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        ids = [item.id for item in self.items]
        for item in self.items:
            if ids.count(item.id) > 1:
                raise ValueError(f"two items have the id {item.id}. Give each its own.")
            if item.free_text and (item.options or item.number_from_to or item.reverse):
                raise ValueError(
                    f"item {item.id} is free text, so it cannot have options, number_from_to or reverse."
                )
            if not self.options_of(item) and not item.number_from_to and not item.free_text:
                raise ValueError(f"item {item.id} needs options, number_from_to, or 'free_text: yes'.")
            if (self.total == "sum" or item.reverse) and any(
                isinstance(v, str) for v in self.options_of(item)
            ):
                raise ValueError(
                    f"item {item.id} is scored, so its options must be numbered, as in '1: Never'."
                )
        return self

    @property
    def closed_items(self) -> list[Item]:
        """The items that are answered with an option or a number. Only these are scored or imported."""
        return [item for item in self.items if not item.free_text]

    def options_of(self, item: Item) -> dict[float | str, str]:
        """Give an item's labels by the value that is stored for each. An item that is typed has none."""
        options = {} if item.number_from_to or item.free_text else item.options or self.options
        return {
            float(key) if re.fullmatch(r"-?\d+(\.\d+)?", key) else key: label
            for key, label in options.items()
        }

    def range_of(self, item: Item) -> tuple[float, float]:
        values = [float(value) for value in item.number_from_to or self.options_of(item)]
        return min(values), max(values)

    @property
    def total_range(self) -> tuple[float, float]:
        lows, highs = zip((0, 0), *map(self.range_of, self.closed_items), strict=True)
        return sum(lows), sum(highs)

    def score(self, answers: Mapping[str, Answer]) -> float | None:
        """Add up the answers.

        Up to `max_missing` unanswered items take the mean of the rest, and with more there is no total.
        """
        if self.total == "none":
            return None
        points = [
            sum(self.range_of(item)) - float(answer) if item.reverse else float(answer)
            for item in self.closed_items
            if (answer := answers.get(item.id)) is not None
        ]
        if not points or len(self.closed_items) - len(points) > self.max_missing:
            return None
        return sum(points) * len(self.closed_items) / len(points)


def shipped_files(language: str = "en") -> dict[str, Path]:
    """The shipped questionnaires by name, in this language where they have been put into it."""
    return _files_in([SHIPPED, _TRANSLATIONS / language])


def definition_files(homes: Sequence[Path], language: str = "en") -> dict[str, Path]:
    """Find each questionnaire's file by its name.

    A study's own file replaces a shipped one, and hidden files are passed over.
    """
    return shipped_files(language) | _files_in([home / FOLDER_NAME for home in reversed(homes)])


def _files_in(folders: Sequence[Path]) -> dict[str, Path]:
    return {path.stem.lower(): path for folder in folders for path in sorted(folder.glob("[!.]*.yaml"))}


def load_questionnaires(study: Path, homes: Sequence[Path], protocol: Protocol) -> dict[str, Questionnaire]:
    """Load those that a session asks.

    A study that borrows the shipped suspicion probe gets its open question only if the study is new, and has no
    files of its own. `init` gives a study its own copy.
    """
    forms = {
        name: load_questionnaire(name, homes, language=protocol.language) for name in protocol.questionnaires
    }
    if PROBE in forms and PROBE not in _files_in([home / FOLDER_NAME for home in homes]):
        if first := first_lab_header(study):
            is_asked = any(
                item.get("free_text") for item in first.questionnaires.get(PROBE, {}).get("items", ())
            )
        else:
            is_asked = not any(
                (home / name).is_file() for home in homes for name in (CONFIG_NAME, TEXTS_NAME)
            )
        if not is_asked:
            forms[PROBE] = forms[PROBE].model_copy(update={"items": forms[PROBE].closed_items})
    return forms


def load_questionnaire(
    name: str, homes: Sequence[Path], *, language: str = "en", for_screen: bool = True
) -> Questionnaire:
    if not (path := definition_files(homes, language).get(name)):
        raise UserError(
            f"There is no questionnaire called {name}. Define it in {homes[0] / FOLDER_NAME / name}.yaml, "
            "or take it out of the config."
        )
    form = validated(Questionnaire, read_document(path), source=path)
    if for_screen and (
        wordless := [
            item.id for item in form.items if not item.text or set(form.options_of(item).values()) == {""}
        ]
    ):
        raise UserError(
            f"{path}: item {wordless[0]} has no text to show, or its options have none. "
            f"Put the wording in {homes[0] / FOLDER_NAME / name}.yaml, or take {name} out of the config."
        )
    if name in ANXIETY_SCALES and (form.total != "sum" or form.total_range != ANXIETY_SCALES[name]):
        low, high = ANXIETY_SCALES[name]
        raise UserError(
            f"{path} must have 'total: sum' and total {low:g} to {high:g}. Check its items and options."
        )
    taken = {column.name for column in (*PARTICIPANT_COLUMNS, *PRIVATE_COLUMNS)} - set(ANXIETY_SCALES)
    if clash := taken & {name, *(f"{name}_{item.id}" for item in form.items)}:
        raise UserError(
            f"{path} would give the column {min(clash)}, which the export has already. Rename the file."
        )
    return form
