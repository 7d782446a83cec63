"""Copies a study to a second place, and verifies it. Nothing there is ever lost."""

import codecs
import contextlib
import datetime
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from analysis.common.output import checksum
from analysis.common.study_layout import CONFIG_NAME, HEADER_NAME, LOG_NAME, home_of, is_session
from analysis.errors import UserError
from analysis.session.faults import Fault
from analysis.session.finding import BACKUP_MARKER, session_id_of, sessions_under
from analysis.session.folder import open_session, require_found
from analysis.session.header import read_header
from analysis.session.log_file import LOG_END_NAME
from analysis.session.withdrawals import WITHDRAWALS_FOLDER, record_name
from experiment.design.questionnaire import FOLDER_NAME
from experiment.lab.closing import QUALITY_NAME, SCORES_NAME
from experiment.storage.durable import sync_file
from experiment.storage.journal import locked, timestamp
from experiment.storage.participant_ids import USED_IDS_NAME
from stimuli.wording import TEXTS_NAME

RECEIPT_NAME = ".backed-up.json"
EARLIER_FOLDER = "earlier-versions"
_DERIVED = (SCORES_NAME, QUALITY_NAME, LOG_END_NAME)


@dataclass
class Backup:
    """`sessions` counts those whose copy is whole and verified."""

    folder: Path
    sessions: int = 0
    copied: int = 0
    notices: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def back_up(path: Path, destination: Path) -> Backup:
    """`path` is a study, or one of its sessions. The copy is a folder of the study's name in `destination`."""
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
            if earlier := _replace(source, backup.folder / source.relative_to(study), backup):
                backup.notices.append(f"{source.name} has changed. The earlier copy is kept as {earlier}.")
    _follow_moves(study, folders, backup)

    def copy_session(folder: Path) -> None:
        try:
            with _locked_if_writable(folder):
                _copy_session(folder, backup.folder / folder.relative_to(study), backup)
        except (UserError, OSError) as error:
            backup.problems.append(f"{folder.name} is not backed up. {error}")

    in_parallel(copy_session, folders, label="Backing up", worthwhile_from=len(folders) + 1)
    return backup


def is_backed_up(folder: Path) -> bool:
    """Raw data only ever grow, so their sizes tell whether the last backup still covers them."""
    return _receipt(folder).get("sizes") == _raw_sizes(folder)


def last_backup_of(folder: Path) -> Path | None:
    """The session's copy in its last backup, if that disk is connected."""
    with contextlib.suppress(OSError, KeyError):
        copy = Path(str(_receipt(folder)["to"]))
        if is_session(copy) and session_id_of(copy) == session_id_of(folder):
            return copy
    return None


def _receipt(folder: Path) -> dict[str, object]:
    try:
        return dict(json.loads((folder / RECEIPT_NAME).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _study_files(home: Path) -> list[Path]:
    listed = [*(home / FOLDER_NAME).glob("[!.]*.yaml"), *(home / WITHDRAWALS_FOLDER).glob("[!.]*")]
    named = [home / name for name in (CONFIG_NAME, TEXTS_NAME, USED_IDS_NAME)]
    return [path for path in (*named, *sorted(listed)) if path.is_file()]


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


@contextlib.contextmanager
def _locked_if_writable(folder: Path) -> Iterator[None]:
    """A read-only study cannot take a lock, and needs none."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            stack.enter_context(locked(folder))
        yield


def _copy_session(folder: Path, target: Path, backup: Backup) -> None:
    from analysis.study.verifying import faults_in

    _write_receipt(folder, target, sizes=None)
    _require_same_session(folder, target)
    problems = _withdrawals_taken_back(folder, target)
    sizes, faults = _raw_sizes(folder), faults_in(folder)
    changed = [name for name in sizes if not _is_copied(folder / name, target / name)]
    differing = [name for name in changed if not _may_replace(folder / name, target / name)]
    their_faults = faults_in(target) if differing else []
    for name in changed:
        source, copy = folder / name, target / name
        if name not in differing:
            _replace(source, copy, backup, keep=False)
        elif not _blames(faults, source) and (_blames(their_faults, copy) or _is_cut(copy, source)):
            kept = _replace(source, copy, backup)
            backup.problems.append(
                f"The backup's copy of {source} was damaged, and the study's is intact. The backup now has the "
                f"study's, and the damaged one is kept as {kept}. The backup disk may be failing."
            )
        else:
            kept = _copy(source, _earlier_name(copy, source, backup), backup)
            is_ours = not _blames(their_faults, copy) and (_blames(faults, source) or _is_cut(source, copy))
            problems.append(
                f"The study's copy, {source}, is damaged or out of date, and the backup's is intact. "
                f"Copy {copy} over it. What the study now has is kept as {kept}."
                if is_ours
                else f"{copy} differs from the study's copy, and it cannot be told which is right. The study's "
                f"is kept as {kept}. Find out which is right, and copy it over the other."
            )
    for name in _DERIVED:
        if (folder / name).is_file() and not (problems and (target / name).exists()):
            _replace(folder / name, target / name, backup, keep=name != LOG_END_NAME)
    problems += [
        f"In the study, {fault}"
        + (" The backup has no better copy." if _is_same_in(target, folder, fault) else "")
        for fault in faults
        if not any(fault.path == folder / name for name in differing)
    ]
    backup.problems += problems
    if not problems:
        _write_receipt(folder, target, sizes=sizes)
        backup.sessions += 1
        if missing := open_session(folder).missing_edfs:
            backup.notices.append(
                f"{folder.name} still lacks {', '.join(missing)}. Run `trustgaze fetch-edf`."
            )


def _write_receipt(folder: Path, target: Path, *, sizes: dict[str, int] | None) -> None:
    receipt = {"at": timestamp(), "to": str(target), "sizes": sizes}
    with contextlib.suppress(OSError):  # The study may be read-only.
        (folder / RECEIPT_NAME).write_text(json.dumps(receipt), encoding="utf-8")


def _require_same_session(folder: Path, target: Path) -> None:
    try:
        are_two = open_session(folder).header.session_id != open_session(target).header.session_id
    except (UserError, OSError):
        return
    if are_two:
        raise UserError(
            f"{target} holds a different session. Give each rig its own backup folder, or give one of the two "
            "sessions another ID with `trustgaze rename`."
        )


def _withdrawals_taken_back(folder: Path, target: Path) -> list[str]:
    """A study that was restored from an older backup must not forget who has withdrawn since."""
    try:
        ours, theirs = open_session(folder), open_session(target)
    except (UserError, OSError):
        return []
    certain = [trace for trace in theirs.withdrawals if trace.is_certain]
    if ours.withdrawals or not (forgotten := replace(ours, traces=certain).withdrawals):
        return []
    with contextlib.suppress(OSError):
        (folder / record_name(ours.header.session_id, forgotten[0].token)).touch()
    return [
        f"{forgotten[0].path} records a withdrawal that the study had lost. "
        f"Run `trustgaze mark {ours.header.participant} withdrawn --reason TEXT`, and redo any export."
    ]


def _is_copied(source: Path, copy: Path) -> bool:
    return copy.exists() and checksum(source) == checksum(copy)


def _may_replace(source: Path, copy: Path) -> bool:
    """Whether the copy holds nothing that the source lacks."""
    if not copy.exists():
        return True
    if source.name == HEADER_NAME:
        with contextlib.suppress(UserError):
            return read_header(source.parent) == read_header(copy.parent)
    return source.suffix in (Path(LOG_NAME).suffix, ".arrows") and _is_cut(copy, source)


def _is_cut(shorter: Path, longer: Path) -> bool:
    return _content(longer).startswith(_content(shorter))


def _content(path: Path) -> bytes:
    """A log is the same log whatever its line ends are."""
    content = path.read_bytes()
    return (
        b"\n".join(content.removeprefix(codecs.BOM_UTF8).splitlines()) if path.name == LOG_NAME else content
    )


def _blames(faults: Sequence[Fault], path: Path) -> bool:
    """A fault of the whole folder could lie in any file of it that was checked."""
    is_checked = path.name in (HEADER_NAME, LOG_NAME) or path.suffix == ".arrows"
    return any(fault.path == path or (fault.path == path.parent and is_checked) for fault in faults)


def _is_same_in(target: Path, folder: Path, fault: Fault) -> bool:
    return fault.path.is_file() and (target / fault.path.relative_to(folder)).exists()


def _replace(source: Path, target: Path, backup: Backup, *, keep: bool = True) -> Path | None:
    """The current file takes the real name. Gives the place where the one that it replaced is kept."""
    if _is_copied(source, target):
        return None
    is_kept = keep and target.exists() and not (source.name == USED_IDS_NAME and _is_cut(target, source))
    earlier = _copy(target, _earlier_name(target, target, backup), backup) if is_kept else None
    _copy(source, target, backup)
    return earlier


def _earlier_name(target: Path, content: Path, backup: Backup) -> Path:
    """Apart from the study's files, so that a restored study never reads it."""
    day = datetime.date.fromtimestamp(content.stat().st_mtime)
    place = backup.folder / EARLIER_FOLDER / target.relative_to(backup.folder)
    return place.with_stem(f"{target.stem}.{day}.{checksum(content)[:8]}")


def _copy(source: Path, target: Path, backup: Backup) -> Path:
    digest = checksum(source)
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
    backup.copied += not target.is_relative_to(backup.folder / EARLIER_FOLDER)
    return target


def _raw_sizes(folder: Path) -> dict[str, int]:
    names = {path: path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        name.as_posix(): path.stat().st_size
        for path, name in names.items()
        if str(name) not in _DERIVED and not any(part.startswith(".") for part in name.parts)
    }
