"""Copies a study to a second place, and verifies it. Nothing there is ever lost."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from analysis.common.study_layout import (
    CONFIG_NAME,
    HEADER_NAME,
    LOG_NAME,
    MODELS_FOLDER,
    PLAN_NAME,
    home_of,
    is_session,
)
from analysis.errors import UserError
from analysis.session.faults import Fault
from analysis.session.finding import BACKUP_MARKER, session_id_of, sessions_under
from analysis.session.folder import open_session, require_found
from analysis.session.header import read_header
from analysis.session.log_file import LOG_END_NAME
from analysis.session.withdrawals import WITHDRAWALS_FOLDER, record_name
from experiment.design.avatars import PICTURES_FOLDER
from experiment.design.questionnaire import FOLDER_NAME
from experiment.lab.backup_folder import Backup, is_copied, is_start_of
from experiment.lab.backup_receipt import DERIVED_FILES, file_sizes, write_receipt
from experiment.storage.journal import locked
from experiment.storage.participant_ids import USED_IDS_NAME
from stimuli.wording import TEXTS_NAME

_RECORDED_SUFFIXES = (".jsonl", ".arrows", ".edf")


def back_up(path: Path, destination: Path) -> Backup:
    """Back up a study, or one of its sessions, into a folder of the study's name in `destination`."""
    from analysis.common.parallel import in_parallel

    found = require_found(path)
    study, destination = home_of(path), destination.expanduser().resolve()
    # A session may be a link to another disk, so the link's own place in the study is the one that counts.
    folders = (
        [path.resolve()] if is_session(path) else [study / one.relative_to(path) for one in found.folders]
    )
    backup = Backup(destination / study.name, notices=found.notices)
    if backup.folder.is_relative_to(study):
        raise UserError(
            f"{destination} would put the backup in the study itself. Give a folder on another disk."
        )
    if not destination.parent.is_dir():
        raise UserError(f"{destination.parent} does not exist. Connect the backup disk, or correct the path.")
    backup.folder.mkdir(parents=True, exist_ok=True)
    (backup.folder / BACKUP_MARKER).touch()
    if destination.stat().st_dev == study.stat().st_dev:
        backup.notices.append("This backup is on the same disk as the study, so one fault could take both.")

    for home in sorted({study, *(folder.parent for folder in folders)}):
        for source in _study_files(home):
            _copy_editable(source, backup.folder / source.relative_to(study), backup)
    _follow_moves(study, folders, backup)

    def copy_session(folder: Path) -> None:
        try:
            with contextlib.ExitStack() as stack:
                with contextlib.suppress(OSError):  # A read-only study cannot take a lock, and needs none.
                    stack.enter_context(locked(folder))
                _copy_session(folder, backup.folder / folder.relative_to(study), backup)
        except (UserError, OSError) as error:
            backup.problems.append(f"{folder.name} is not backed up. {error}")

    in_parallel(copy_session, folders, label="Backing up", worthwhile_from=len(folders) + 1)
    return backup


def _study_files(home: Path) -> list[Path]:
    listed = [
        *(home / FOLDER_NAME).glob("[!.]*.yaml"),
        *(home / PICTURES_FOLDER).glob("[!.]*"),
        *(home / WITHDRAWALS_FOLDER).glob("[!.]*"),
    ]
    listed += [*(home / MODELS_FOLDER).glob("[!.]*.py"), *home.glob("[!.]*.py")]
    named = [home / name for name in (CONFIG_NAME, PLAN_NAME, TEXTS_NAME, USED_IDS_NAME)]
    return [path for path in (*named, *sorted(listed)) if path.is_file()]


def _copy_editable(source: Path, target: Path, backup: Backup) -> None:
    """Copy a file that people may rightly change, such as a config or their own notes."""
    has_only_grown = source.name == USED_IDS_NAME and target.exists() and is_start_of(target, source)
    if earlier := backup.store(source, target, keep=not has_only_grown):
        backup.notices.append(f"{source.name} has changed. The earlier copy is kept as {earlier}.")


def _follow_moves(study: Path, folders: Sequence[Path], backup: Backup) -> None:
    """A session that was renamed or moved takes its copy along, so that the backup does not hold it twice."""
    copies = {session_id_of(copy): copy for copy in sessions_under(backup.folder)}
    waiting = {}
    for folder in folders:
        if copy := copies.get(session_id := session_id_of(folder)):
            old_place = study / copy.relative_to(backup.folder)
            if not (is_session(old_place) and session_id_of(old_place) == session_id):
                waiting[copy] = backup.folder / folder.relative_to(study)
    for copy, target in waiting.items():
        spare = copy.with_name(f"{copy.name}-moving")  # Two sessions may have swapped their IDs.
        if not target.exists() or target in waiting:
            copy.rename(spare)
    for copy, target in waiting.items():
        if (spare := copy.with_name(f"{copy.name}-moving")).exists() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            spare.rename(target)


def _copy_session(folder: Path, target: Path, backup: Backup) -> None:
    """Copy a session's files. Where the two copies of its data differ, the intact one stays in the backup."""
    from analysis.study.verifying import faults_in

    write_receipt(folder, target, sizes=None)
    problems = _compare_sessions(folder, target)
    sizes, faults = file_sizes(folder), faults_in(folder)
    recorded = [name for name in sizes if name == HEADER_NAME or name.lower().endswith(_RECORDED_SUFFIXES)]
    for name in sorted(sizes.keys() - recorded):
        _copy_editable(folder / name, target / name, backup)
    changed = [name for name in recorded if not is_copied(folder / name, target / name)]
    differing = [name for name in changed if not _may_replace(folder / name, target / name)]
    their_faults = faults_in(target) if differing else []
    for name in changed:
        source, copy = folder / name, target / name
        if name not in differing:
            backup.store(source, copy, keep=False)
        elif not _blames(faults, source) and (_blames(their_faults, copy) or is_start_of(copy, source)):
            kept = backup.store(source, copy)
            backup.problems.append(
                f"The backup's copy of {source} was damaged, and the study's is intact. The backup now has the "
                f"study's, and the damaged one is kept as {kept}. The backup disk may be failing."
            )
        else:
            kept = backup.set_aside(source, copy)
            is_ours = not _blames(their_faults, copy) and (
                _blames(faults, source) or is_start_of(source, copy)
            )
            problems.append(
                f"The study's copy, {source}, is damaged or out of date, and the backup's is intact. "
                f"Copy {copy} over it. What the study now has is kept as {kept}."
                if is_ours
                else f"{copy} differs from the study's copy, and it cannot be told which is right. The study's "
                f"is kept as {kept}. Find out which is right, and copy it over the other."
            )
    for name in DERIVED_FILES:
        if (folder / name).is_file() and not (problems and (target / name).exists()):
            backup.store(folder / name, target / name, keep=name != LOG_END_NAME)
    for fault in faults:
        if not any(fault.path == folder / name for name in differing):
            is_in_both = fault.path.is_file() and fault.path.is_relative_to(folder)
            problems.append(
                f"In the study, {fault}" + (" The backup has no better copy." if is_in_both else "")
            )
    backup.problems += problems
    if not problems:
        write_receipt(folder, target, sizes=sizes)
        backup.sessions += 1
        if missing := open_session(folder).missing_edfs:
            backup.notices.append(
                f"{folder.name} still lacks {', '.join(missing)}. Run `trustgaze fetch-edf`."
            )


def _compare_sessions(folder: Path, target: Path) -> list[str]:
    """Refuse a backup of another session, and bring back a withdrawal that only the backup holds.

    The study can have lost one by being restored from an older backup. Gives a message if it had.
    """
    try:
        ours, theirs = open_session(folder), open_session(target)
    except (UserError, OSError):
        return []
    if ours.header.session_id != theirs.header.session_id:
        raise UserError(
            f"{target} holds a different session. Give each rig its own backup folder, or give one of the two "
            "sessions another ID with `trustgaze rename`."
        )
    certain = [trace for trace in theirs.withdrawals if trace.is_certain]
    if ours.withdrawals or not (forgotten := replace(ours, traces=certain).withdrawals):
        return []
    with contextlib.suppress(OSError):
        (folder / record_name(ours.header.session_id, forgotten[0].token)).touch()
    return [
        f"{forgotten[0].path} records a withdrawal that the study had lost. "
        f"Run `trustgaze mark {ours.header.participant} withdrawn --reason TEXT`, and redo any export."
    ]


def _may_replace(source: Path, copy: Path) -> bool:
    """Whether the copy holds nothing that the source lacks."""
    if not copy.exists():
        return True
    if source.name == HEADER_NAME:
        with contextlib.suppress(UserError):
            return read_header(source.parent) == read_header(copy.parent)
    return source.name != HEADER_NAME and is_start_of(copy, source)


def _blames(faults: Sequence[Fault], path: Path) -> bool:
    """Whether any of the faults could lie in this file. A fault of the whole folder could lie in several."""
    is_checked = path.name in (HEADER_NAME, LOG_NAME) or path.suffix == ".arrows"
    return any(fault.path == path or (fault.path == path.parent and is_checked) for fault in faults)
