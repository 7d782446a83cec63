"""Copies a study to a second place, and verifies it. Nothing there is ever deleted or overwritten."""

import hashlib
import json
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from analysis.errors import UserError
from analysis.output import checksum
from analysis.session.folder import require_sessions
from analysis.session.header import HEADER_NAME, LOG_NAME
from analysis.settings import CONFIG_NAME
from experiment.durable import sync_file
from experiment.journal import locked, timestamp
from experiment.lab.closing import QUALITY_NAME, SCORES_NAME
from experiment.lab.questionnaire import FOLDER_NAME
from stimuli.wording import TEXTS_NAME

RECEIPT_NAME = ".backed-up.json"
_GROWING = (Path(LOG_NAME).suffix, ".arrows")


@dataclass
class Backup:
    folder: Path
    sessions: int = 0
    copied: int = 0
    notices: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def back_up(path: Path, destination: Path) -> Backup:
    """`path` is a study, or one of its sessions. The copy is a folder of the study's name in `destination`."""
    from analysis.progress import in_parallel

    folders = [folder.resolve() for folder in require_sessions(path)]
    study, destination = folders[0].parent, destination.expanduser().resolve()
    backup = Backup(destination / study.name)
    if backup.folder.is_relative_to(study):
        raise UserError(
            f"{destination} would put the backup in the study itself. Give a folder on another disk."
        )
    if not destination.parent.is_dir():
        raise UserError(f"{destination.parent} does not exist. Connect the backup disk, or correct the path.")
    backup.folder.mkdir(parents=True, exist_ok=True)
    if destination.stat().st_dev == study.stat().st_dev:
        backup.notices.append("This backup is on the same disk as the study, so one fault could take both.")

    for source in (study / CONFIG_NAME, study / TEXTS_NAME, *sorted((study / FOLDER_NAME).glob("*.yaml"))):
        if source.is_file():
            _copy(source, backup.folder / source.relative_to(study), backup)

    def copy_session(folder: Path) -> None:
        try:
            with locked(folder):
                _copy_session(folder, backup)
        except UserError as error:
            backup.problems.append(f"{folder.name} is not backed up. {error}")

    in_parallel(copy_session, folders, label="Backing up", worthwhile_from=len(folders) + 1)
    return backup


def is_backed_up(folder: Path) -> bool:
    """Raw data only ever grow, so their sizes tell whether the last backup still covers them."""
    try:
        return bool(json.loads((folder / RECEIPT_NAME).read_bytes())["sizes"] == _raw_sizes(folder))
    except (OSError, ValueError, KeyError):
        return False


def _copy_session(folder: Path, backup: Backup) -> None:
    target = backup.folder / folder.name
    (folder / RECEIPT_NAME).unlink(missing_ok=True)
    headers = [place / HEADER_NAME for place in (folder, target)]
    if len({checksum(header) for header in headers if header.exists()}) > 1:
        raise UserError(
            f"{target} holds a different session, or a damaged one. Move it aside, and back up again."
        )
    sizes = _raw_sizes(folder)
    differing = [
        name
        for source in _files(folder)
        if not _copy(source, target / (name := source.relative_to(folder).as_posix()), backup)
        and name in sizes
    ]
    if differing:
        raise UserError(
            f"{target / differing[0]} differs from the study's copy, so one of them is damaged or was edited. "
            "Both are kept there. Find out which is right, and move the other away."
        )
    receipt = {"at": timestamp(), "to": str(target), "sizes": sizes}
    (folder / RECEIPT_NAME).write_text(json.dumps(receipt), encoding="utf-8")
    backup.sessions += 1


def _copy(source: Path, target: Path, backup: Backup) -> bool:
    """False if `target` holds something else; the source then goes beside it, with its checksum in its name."""
    digest = checksum(source)
    if target.exists() and checksum(target) == digest:
        return True
    is_free = not target.exists() or (source.suffix in _GROWING and _begins_with(source, target))
    if not is_free:
        target = target.with_stem(f"{target.stem}.{digest[:8]}")
        if target.exists() and checksum(target) == digest:
            return False
        backup.notices.append(
            f"{source.name} has changed. The earlier copy stays, and the new one is {target}."
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        shutil.copyfile(source, draft)
        sync_file(draft)
        if checksum(draft) != digest:
            raise UserError(
                f"The copy of {source} does not match it. The backup disk may be failing: use another."
            )
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    backup.copied += 1
    return is_free


def _begins_with(source: Path, earlier: Path) -> bool:
    with source.open("rb") as file:
        return hashlib.sha256(file.read(earlier.stat().st_size)).hexdigest() == checksum(earlier)


def _files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def _raw_sizes(folder: Path) -> dict[str, int]:
    raw = (path for path in _files(folder) if path.name not in (SCORES_NAME, QUALITY_NAME))
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in raw}
