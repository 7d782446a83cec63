"""Writes a command's files all together or not at all, replacing only its own earlier output."""

import contextlib
import hashlib
import json
import logging
import secrets
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock

from analysis.common.study_layout import is_session
from analysis.common.version import trustgaze_version
from analysis.errors import UserError, some

_UNFINISHED = ".writing-" + "[0-9a-f]" * 12


@contextlib.contextmanager
def output_folder(folder: Path, *, command: str, provenance: Mapping[str, Any]) -> Iterator[Path]:
    """Give a scratch folder to write into; when the block ends, its files move into `folder`.

    `.trustgaze-<command>.json` lists them with their checksums, and `<command>-settings.json`
    records the version and `provenance`.
    """
    require_outside_sessions(folder)
    with _scratch_beside(folder) as scratch:
        yield scratch
        record = {"trustgaze": trustgaze_version(), **provenance}
        (scratch / settings_name(command)).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
        _move_in(scratch, folder, command)


def settings_name(command: str) -> str:
    return f"{command}-settings.json"


def require_outside_sessions(folder: Path) -> None:
    if any(map(is_session, (folder.resolve(), *folder.resolve().parents))):
        raise UserError(
            f"{folder} is in a session's folder, which holds raw data alone. Give another --out folder."
        )


@contextlib.contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder that is deleted afterwards. Files moved out of tempfile's would stay private on Windows."""
    scratch = parent / f".draft-{secrets.token_hex(6)}"
    scratch.mkdir(parents=True)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextlib.contextmanager
def _scratch_beside(folder: Path) -> Iterator[Path]:
    """A scratch folder, outside `folder` if possible, since `folder` gets shared and a killed run cannot clean up."""
    folder.mkdir(parents=True, exist_ok=True)
    parent = folder.resolve().parent
    remove_unfinished(folder)
    remove_unfinished(parent)
    name = f".writing-{secrets.token_hex(6)}"
    with contextlib.ExitStack() as stack:
        scratch = None
        if parent.stat().st_dev == folder.stat().st_dev:  # Files cannot be moved to another disk at once.
            with contextlib.suppress(OSError):
                scratch = stack.enter_context(_held(parent / name))
        yield scratch or stack.enter_context(_held(folder / name))


@contextlib.contextmanager
def _held(scratch: Path) -> Iterator[Path]:
    """Lock a scratch folder, and delete it afterwards. A folder without a lock was left by a killed run."""
    lock = scratch.with_name(f"{scratch.name}.lock")
    with filelock.FileLock(lock, blocking=False):
        try:
            scratch.mkdir(exist_ok=True)
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    with contextlib.suppress(OSError):
        lock.unlink()


def remove_unfinished(folder: Path) -> None:
    """Delete what killed runs have left in `folder`. It may hold someone who has since withdrawn."""
    for scratch in list(folder.glob(_UNFINISHED)):
        with contextlib.suppress(OSError), _held(scratch):  # filelock's Timeout is an OSError.
            pass


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _move_in(scratch: Path, folder: Path, command: str) -> None:
    new = {
        path.relative_to(scratch).as_posix(): checksum(path) for path in scratch.rglob("*") if path.is_file()
    }
    manifest = folder / f".trustgaze-{command}.json"
    earlier = _read_manifest(manifest)
    present = {name: checksum(folder / name) for name in new | earlier if (folder / name).is_file()}
    if foreign := [
        name for name in new if name in present and name not in earlier and present[name] != new[name]
    ]:
        raise UserError(
            f"{folder} already holds {some(foreign)}, which `{command}` did not write. "
            "Nothing was changed. Give another --out folder, or move those files."
        )
    for name in present:
        _require_writable(folder / name)
    _set_aside(folder, [name for name in present if present[name] not in (earlier.get(name), new.get(name))])
    # The list comes first, so that a crash part-way leaves only files that the next run may replace.
    manifest.write_text(json.dumps(earlier | new, indent=0), encoding="utf-8")
    for name in new:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / name).replace(folder / name)
    for name in present.keys() - new.keys():
        (folder / name).unlink(missing_ok=True)
    manifest.write_text(json.dumps(new, indent=0), encoding="utf-8")


def _set_aside(folder: Path, edited: list[str]) -> None:
    """Move output files that someone has edited into a subfolder, so that their work is not overwritten."""
    kept = folder / f"edited-{secrets.token_hex(3)}"
    for name in edited:
        (kept / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).rename(kept / name)
    if edited:
        logging.getLogger(__name__).warning(
            f"Note: {some(edited)} had been edited, and is now in {kept}. Delete that folder before you share "
            "these files: it may hold someone who has since withdrawn."
        )


def _read_manifest(path: Path) -> dict[str, str]:
    try:
        listed = dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}
    folder = path.parent.resolve()
    return {
        name: digest for name, digest in listed.items() if (folder / name).resolve().is_relative_to(folder)
    }


def _require_writable(path: Path) -> None:
    try:
        path.open("r+b").close()
    except PermissionError:
        raise UserError(
            f"{path} cannot be replaced: it is probably open in Excel or another program. "
            "Nothing was changed. Close it and run the command again."
        ) from None
