"""Keeps `run` from starting a new study by accident, as it would one folder above the real one."""

import contextlib
from collections.abc import Collection, Iterable
from pathlib import Path

from analysis.common.study_layout import CONFIG_NAME, HEADER_NAME
from analysis.errors import UserError, quoted, some
from analysis.session.header import Kind, read_header
from analysis.settings import shipped_config_path
from experiment.terminal import confirm, say, warn
from stimuli.wording import TEXTS_NAME

_LEVELS_UP = 3


def confirm_study(study: Path, kind: Kind, *, was_named: bool) -> None:
    """Say which study the session joins, or ask before `study` becomes a new one.

    With nobody at the terminal, a new study is refused only if its folder was not named with --out and there
    is a study above or below the current folder.
    """
    folder, here = study.resolve(), Path.cwd()
    config = folder / CONFIG_NAME
    if (config.is_file() and config != shipped_config_path().resolve()) or _has_session(
        folder, {"lab", kind}
    ):
        say(f"The study is {folder}.")
        return
    in_line = _studies([here, *here.parents[:_LEVELS_UP], *_below(here), *_below(*_below(here))])
    beside = _studies([*_below(folder, folder.parent, here.parent), *folder.parents[:_LEVELS_UP]])
    warn(f"There is no study in {folder} yet. A new one numbers its participants from the start.")
    if nearby := list(dict.fromkeys([*in_line, *beside])):
        commands = some([f"trustgaze run --out {quoted(other)}" for other in nearby], separator="\n  ")
        warn(f"To add to a study that is nearby, use:\n  {commands}")
    if not confirm("Start a new study?", unattended=was_named or not in_line):
        raise UserError(
            "No session was started. Go to the study's folder, or give it with --out. "
            "To make a new study, use `trustgaze init`."
        )


def _below(*folders: Path) -> list[Path]:
    found: list[Path] = []
    for folder in folders:
        with contextlib.suppress(OSError):  # The folders nearby may be anyone's.
            found += sorted(folder.glob("[!.]*/"))
    return found


def _studies(folders: Iterable[Path]) -> list[Path]:
    found = []
    for folder in folders:
        with contextlib.suppress(OSError):
            is_set_up = (folder / CONFIG_NAME).is_file() and (folder / TEXTS_NAME).is_file()
            if is_set_up or _has_session(folder, {"lab"}):
                found.append(folder)
    return found


def _has_session(folder: Path, kinds: Collection[str]) -> bool:
    """Whether a session of these kinds lies directly in `folder`. With subfolders, a study's parent would count."""
    for header in folder.glob(f"[!.]*/{HEADER_NAME}"):
        with contextlib.suppress(UserError, OSError):
            if read_header(header.parent).kind in kinds:
                return True
    return False
