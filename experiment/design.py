"""A study's design: its config, texts and questionnaires, found and loaded together."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from analysis.documents import merged, read_document, validated
from analysis.errors import UserError
from analysis.session.folder import session_folders
from analysis.session.header import Header, protocol_of
from analysis.settings import find_config, shipped_config
from experiment.config import Config, Protocol, load_config
from experiment.lab.questionnaire import Questionnaire, load_questionnaire
from stimuli.screens import SCREENS_VERSION
from stimuli.wording import SHIPPED_TEXTS, TEXTS_NAME, Texts

DEFAULT_STUDY = Path("trustgaze-study")


@dataclass(frozen=True)
class Design:
    config: Config
    texts: Texts
    questionnaires: Mapping[str, Questionnaire]

    def stored(self) -> dict[str, Any]:
        """As a session's header holds it."""
        return {
            "screens_version": SCREENS_VERSION,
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
    """The folder that was named, or else the current folder if it is a study, or else the default one."""
    here = Path()
    is_study = (find_config(here) and (here / TEXTS_NAME).exists()) or session_folders(here)
    return given or (here if is_study else DEFAULT_STUDY)


def config_files(study: Path, given: Path | None) -> list[Path]:
    """The study's config, or else that of the study in the current folder, and then the one that was named."""
    here = find_study(None)
    own = find_config(study) or (None if given or here == DEFAULT_STUDY else find_config(here))
    return [file for file in (own, given) if file]


def load_design(
    study: Path, config_path: Path | None = None, *, tracker_address: str | None = None
) -> Design:
    files = config_files(study, config_path)
    config = load_config(*files, tracker_address=tracker_address)
    homes = [study, *(file.parent for file in files)]
    font_file = config.protocol.layout.font_file
    if font_file and not Path(font_file).is_file():
        raise UserError(f"protocol.layout.font_file is {font_file}, which is not a file. Give its full path.")
    return Design(
        config,
        _load_texts(homes, config.protocol),
        {name: load_questionnaire(name, homes) for name in config.protocol.questionnaires},
    )


def stored_design(header: Header, *later: Mapping[str, Any]) -> Design:
    """The design that a session began with. Of `later` configs, only the equipment counts."""
    config = merged(shipped_config(), header.config)
    for changes in later:
        config = merged(
            config, {section: changes[section] for section in ("rig", "lab") if section in changes}
        )
    return Design(
        validated(Config, config, source="The config"),
        Texts.model_validate(header.texts),
        {name: Questionnaire.model_validate(form) for name, form in header.questionnaires.items()},
    )


def _load_texts(homes: list[Path], protocol: Protocol) -> Texts:
    path = next((home / TEXTS_NAME for home in homes if (home / TEXTS_NAME).is_file()), SHIPPED_TEXTS)
    texts = validated(Texts, merged(read_document(SHIPPED_TEXTS), read_document(path)), source=path)
    game = protocol.game
    values: dict[str, str] = {
        "low_stake": f"${game.low_stake_dollars}",
        "high_stake": f"${game.high_stake_dollars}",
        "low_key": protocol.keys.low_stake.upper(),
        "high_key": protocol.keys.high_stake.upper(),
        "multiplier": f"{game.multiplier:g}",
        "high_received": f"${game.multiplier * game.high_stake_dollars:g}",
        "break_even_pct": f"{100 * game.break_even:.3g}",
        "max_return_pct": f"{200 * game.break_even:.3g}",
        "deadline_s": f"{protocol.timing.choice_deadline_s:g}",
        "trials": str(game.rounds * len(game.partners)),
        "bonus_rule": getattr(texts.bonus_rules, protocol.bonus.rule),
    }

    def value_of(placeholder: re.Match[str]) -> str:
        if placeholder[1] not in values:
            raise UserError(
                f"{path} uses {placeholder[0]}, which is unknown. Use one of: {', '.join(values)}."
            )
        return values[placeholder[1]]

    def filled(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: filled(value) for key, value in part.items()}
        if isinstance(part, list):
            return [filled(value) for value in part]
        return re.sub(r"\{(\w+)\}", value_of, part).strip() if isinstance(part, str) else part

    return validated(Texts, filled(texts.model_dump()), source=path)
