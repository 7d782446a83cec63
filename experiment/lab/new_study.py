"""Makes a study folder, with every file that a lab may want to edit."""

import json
import re
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from analysis.common.documents import flattened, merged, validated
from analysis.common.study_layout import CONFIG_NAME
from analysis.errors import UserError, some
from analysis.settings import shipped_config, shipped_config_path
from experiment.design.config import Config
from experiment.design.language import currency_named, currency_of, locale_named
from experiment.design.questionnaire import FOLDER_NAME, shipped_files
from experiment.terminal import ask, warn
from stimuli.wording import SHIPPED_TEXTS, TEXTS_NAME, shipped_texts

QUESTIONS = {
    "rig.screen.width_px": "The participant's screen: width in pixels",
    "rig.screen.height_px": "Height in pixels",
    "rig.screen.width_cm": "Width of the picture in cm",
    "rig.screen.height_cm": "Height of the picture in cm",
    "rig.screen.distance_cm": "From the eye to the screen in cm",
    "rig.screen.refresh_hz": "Refresh rate in Hz",
    "rig.tracker.address": "The Host PC's address",
    "lab.backup_folder": "A folder for backups, on another disk (Enter for none yet)",
}
_PRACTICE_PARTNER = "Computer"  # In place of the English word Practice.
_WITH_GAD7 = "[gad7, suspicion]  # Asked after the game."
_WITHOUT_GAD7 = "[suspicion]  # Asked after the game. Put gad7 first once its file has the wording."


def create_study(
    study: Path, given: Mapping[str, object], *, language: str = "en", currency: str | None = None
) -> list[str]:
    """Write a new study's files, and return notices of what is still to be translated or checked.

    `given` holds settings by the last word of their keys, and the user is asked for the rest.
    """
    if present := [name for name in (CONFIG_NAME, TEXTS_NAME, FOLDER_NAME) if (study / name).exists()]:
        raise UserError(f"{study} already has {some(present)}. Edit those, or give `init` a new folder.")
    text, defaults = shipped_config_path().read_text(encoding="utf-8"), flattened(shipped_config())
    locale = _option("--language", locale_named, language)
    currency = _option("--currency", currency_named, currency or currency_of(locale))
    text = _with_value(_with_value(text, "locale", locale), "currency", currency)
    language = locale.partition("_")[0]
    if shipped_texts(language) != SHIPPED_TEXTS:  # Its GAD-7 has no wording yet.
        text = text.replace(_WITH_GAD7, _WITHOUT_GAD7)
        text = _with_value(text, "partner", _PRACTICE_PARTNER)
    for key, question in QUESTIONS.items():
        name = key.rpartition(".")[2]
        value = (
            _answer(key, question, defaults[key])
            if given.get(name) is None
            else _checked(key, str(given[name]))
        )
        if name == "backup_folder":
            value = json.dumps(str(Path(value).expanduser().resolve()) if value else "", ensure_ascii=False)
        text = _with_value(text, name, value)
    (study / FOLDER_NAME).mkdir(parents=True)
    for file in shipped_files(language).values():
        shutil.copyfile(file, study / FOLDER_NAME / file.name)
    shutil.copyfile(shipped_texts(language), study / TEXTS_NAME)
    (study / CONFIG_NAME).write_text(re.sub(r" +$", "", text, flags=re.MULTILINE), encoding="utf-8")
    return _still_to_do(study, language)


def _with_value(config_text: str, name: str, value: str) -> str:
    """The line is edited in place, since a YAML writer would drop the comments."""
    line = re.search(rf"^ +{name}: (\S+ *)", config_text, re.MULTILINE)
    assert line
    return config_text[: line.start(1)] + f"{value} ".ljust(len(line[1])) + config_text[line.end(1) :]


def _option(name: str, check: Callable[[str], str], value: str) -> str:
    try:
        return check(value)
    except ValueError as error:
        raise UserError(f"{name} {error}") from None


def _still_to_do(study: Path, language: str) -> list[str]:
    gad7 = study / FOLDER_NAME / "gad7.yaml"
    if language == "en":
        return []
    if shipped_texts(language) == SHIPPED_TEXTS:
        return [
            f"trustgaze has no texts in this language, so {TEXTS_NAME} and the questionnaires are in English. "
            f"Translate them, but put a validated translation of the GAD-7 in {gad7}, and not your own."
        ]
    return [
        "The texts and questionnaires are model-translated. Have a native speaker check them before you run anyone.",
        f"The GAD-7 is NOT asked yet, as only a validated translation will do. Put that in {gad7}, and add gad7 "
        f"to protocol.questionnaires_after in {CONFIG_NAME}.",
    ]


def _answer(key: str, question: str, default: str) -> str:
    while True:
        try:
            return _checked(key, ask(question, default))
        except UserError as error:
            warn(str(error))


def _checked(key: str, value: str) -> str:
    change: object = value
    for step in reversed(key.split(".")):
        change = {step: change}
    assert isinstance(change, dict)
    validated(Config, merged(shipped_config(), change), source="That value")
    return value
