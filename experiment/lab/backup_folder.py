"""Puts files into a backup folder. Each copy is verified, and what it replaces is kept."""

import codecs
import datetime
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from analysis.common.output import checksum
from analysis.common.study_layout import LOG_NAME
from analysis.errors import UserError
from experiment.storage.durable import sync_file

EARLIER_FOLDER = "earlier-versions"


@dataclass
class Backup:
    """One run of `backup`. `sessions` counts those whose copy is whole, and `copied` counts the new files."""

    folder: Path
    sessions: int = 0
    copied: int = 0
    notices: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def store(self, source: Path, target: Path, *, keep: bool = True) -> Path | None:
        """Copy `source` to `target`. If `keep`, a different file there is set aside, and its new place is given."""
        if is_copied(source, target):
            return None
        earlier = self.set_aside(target, target) if keep and target.exists() else None
        _copy(source, target)
        self.copied += 1
        return earlier

    def set_aside(self, source: Path, target: Path) -> Path:
        """Keep `source` as another version of `target`, in a folder that a restored study never reads."""
        day = datetime.date.fromtimestamp(source.stat().st_mtime)
        place = self.folder / EARLIER_FOLDER / target.relative_to(self.folder)
        return _copy(source, place.with_stem(f"{target.stem}.{day}.{checksum(source)[:8]}"))


def is_copied(source: Path, copy: Path) -> bool:
    return copy.exists() and checksum(source) == checksum(copy)


def is_start_of(shorter: Path, longer: Path) -> bool:
    """Whether `longer` begins with all of `shorter`. A log's line ends are ignored."""
    first, second = (path.read_bytes() for path in (shorter, longer))
    if shorter.name == LOG_NAME:
        first, second = (
            b"\n".join(one.removeprefix(codecs.BOM_UTF8).splitlines()) for one in (first, second)
        )
    return second.startswith(first)


def _copy(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        shutil.copyfile(source, draft)
        sync_file(draft)
        if not is_copied(source, draft):
            raise UserError(
                f"The copy of {source} does not match it. The backup disk may be failing: use another."
            )
        return draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
