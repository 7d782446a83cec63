"""Makes a study folder, with every file that a lab may want to edit."""

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from analysis.common.documents import flattened, merged, validated
from analysis.common.study_layout import CONFIG_NAME
from analysis.errors import UserError, some
from analysis.settings import shipped_config, shipped_config_path
from experiment.design.config import Config
from experiment.design.questionnaire import FOLDER_NAME, SHIPPED
from experiment.terminal import ask, warn
from stimuli.wording import SHIPPED_TEXTS, TEXTS_NAME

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


def create_study(study: Path, given: Mapping[str, object]) -> None:
    """Write a new study's files.

    `given` holds settings by the last word of their keys, and the user is asked for the rest.
    """
    if present := [name for name in (CONFIG_NAME, TEXTS_NAME, FOLDER_NAME) if (study / name).exists()]:
        raise UserError(f"{study} already has {some(present)}. Edit those, or give `init` a new folder.")
    text, defaults = shipped_config_path().read_text(encoding="utf-8"), flattened(shipped_config())
    for key, question in QUESTIONS.items():
        name = key.rpartition(".")[2]
        value = (
            _answer(key, question, defaults[key])
            if given.get(name) is None
            else _checked(key, str(given[name]))
        )
        if name == "backup_folder":
            value = json.dumps(str(Path(value).expanduser().resolve()) if value else "", ensure_ascii=False)
        # The line is edited in place, since a YAML writer would drop the comments.
        line = re.search(rf"^ +{name}: (\S+ *)", text, re.MULTILINE)
        assert line
        text = text[: line.start(1)] + f"{value} ".ljust(len(line[1])) + text[line.end(1) :]
    study.mkdir(parents=True, exist_ok=True)
    shutil.copytree(SHIPPED, study / FOLDER_NAME, copy_function=shutil.copyfile)
    shutil.copyfile(SHIPPED_TEXTS, study / TEXTS_NAME)
    (study / CONFIG_NAME).write_text(re.sub(r" +$", "", text, flags=re.MULTILINE), encoding="utf-8")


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
