"""A study's design: its config, texts and questionnaires, found and loaded together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from analysis.common.documents import merged, validated
from analysis.errors import UserError
from analysis.session.folder import session_folders
from analysis.session.header import Header, StoredPicture, protocol_of
from analysis.settings import find_config, shipped_config
from analysis.task.assignment import Cell
from experiment.design.avatars import load_pictures
from experiment.design.conditions import Variant, variants_of
from experiment.design.config import Config, load_config
from experiment.design.questionnaire import Questionnaire, load_questionnaires
from experiment.design.texts import borrowed_texts, load_texts, stored_texts
from stimuli.fonts import UnreadableFont, font_for
from stimuli.screens import SCREENS_VERSION
from stimuli.wording import TEXTS_NAME, Texts

DEFAULT_STUDY = Path("trustgaze-study")
_NOT_IN_FORMAT_1: dict[str, Any] = {"protocol": {"practice": {"gaze_lesson_pct": []}}}


@dataclass(frozen=True)
class Design:
    """All that a session is run from. `load_design` gives the first cell's, with every cell's in `variants`."""

    config: Config
    texts: Texts
    questionnaires: Mapping[str, Questionnaire]
    notice: str = ""  # For whoever starts a session with it.
    pictures: Mapping[str, StoredPicture] = field(default_factory=dict)
    cell: Cell = field(default_factory=Cell)
    other_cells: tuple["Design", ...] = ()

    @property
    def variants(self) -> dict[Cell, "Design"]:
        """The design of each condition and side that can be dealt. A plain study has only its own."""
        return {design.cell: design for design in (self, *self.other_cells)}

    def stored(self) -> dict[str, Any]:
        """Give the design as plain data, in the form that a session's header stores."""
        return {
            "screens_version": SCREENS_VERSION,
            "pictures": dict(self.pictures),
            "config": self.config.model_dump(mode="json"),
            "texts": self.texts.model_dump(mode="json"),
            "questionnaires": {
                name: form.model_dump(mode="json") for name, form in self.questionnaires.items()
            },
        }

    @property
    def protocol(self) -> dict[str, Any]:
        return protocol_of(**self.stored())


def find_study(given: Path | None) -> Path:
    """Choose the study: the folder that was named, or else the current folder if it is a study, or else the
    default.
    """
    here = Path()
    is_study = (find_config(here) and (here / TEXTS_NAME).exists()) or session_folders(here)
    return given or (here if is_study else DEFAULT_STUDY)


def config_files(study: Path, given: Path | None) -> list[Path]:
    """List the config files that apply, in order: the study's own config.yaml, and then the one given with
    --config.
    """
    here = find_study(None)
    own = find_config(study) or (None if given or here == DEFAULT_STUDY else find_config(here))
    return [file for file in (own, given) if file]


def load_design(
    study: Path, config_path: Path | None = None, *, tracker_address: str | None = None
) -> Design:
    files = config_files(study, config_path)
    config = load_config(*files, tracker_address=tracker_address)
    homes = [study, *(file.parent for file in files)]
    variants = variants_of(config, source=" with ".join(map(str, files)))
    first, *others = (_design(study, homes, cell, variant) for cell, variant in variants.items())
    return replace(first, other_cells=tuple(others))


def _design(study: Path, homes: Sequence[Path], cell: Cell, variant: Variant) -> Design:
    config = variant.config
    font_file = config.protocol.layout.font_file
    if font_file and not Path(font_file).is_file():
        raise UserError(f"protocol.layout.font_file is {font_file}, which is not a file. Give its full path.")
    require_font(font_file)
    return Design(
        config,
        load_texts(study, homes, config.protocol, variant.texts),
        load_questionnaires(study, homes, config.protocol),
        borrowed_texts(homes, config.protocol),
        load_pictures(config.protocol, homes),
        cell,
    )


def require_font(font_file: str) -> None:
    try:
        if font_file:
            font_for("A", "Latn", "regular", font_file)
    except UnreadableFont as error:
        raise UserError(
            f"protocol.layout.font_file is {font_file}, which cannot be read as a font ({error}). "
            "Give the full path of a .ttf or .otf file."
        ) from None


def stored_design(header: Header, *later: Mapping[str, Any]) -> Design:
    """Rebuild the design that a session began with. Only `rig` and `lab` are taken from the `later` configs."""
    config = merged(merged(shipped_config(), _NOT_IN_FORMAT_1), header.config)
    for changes in later:
        config = merged(
            config, {section: changes[section] for section in ("rig", "lab") if section in changes}
        )
    settings = validated(Config, config, source="The config")
    return Design(
        settings,
        stored_texts(header, settings.protocol),
        {name: Questionnaire.model_validate(form) for name, form in header.questionnaires.items()},
        pictures=header.pictures,
        cell=header.assignment.cell,
    )
