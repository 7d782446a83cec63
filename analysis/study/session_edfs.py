"""Reads a session's raw data, part by part, from its own sample files or from its EDFs."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from analysis.errors import UserError
from analysis.eyelink.contents import TrackerFile
from analysis.eyelink.files import read_file
from analysis.eyelink.identity import Identity, identify, require_scorable
from analysis.messages import are_from_part
from analysis.recording import Eye
from analysis.session import events as log
from analysis.session.folder import Session, open_session
from analysis.study.scored_people import Part


def read_part_edf(session: Session, part: log.PartStarted) -> tuple[TrackerFile, Identity]:
    """Read the EDF of one part, and refuse it if it is missing, has changed or is another recording."""
    if fault := session.lost_edfs.get(part.edf_name or ""):
        raise UserError(str(fault))
    if not (path := session.edfs.get(part.edf_name or "")):
        raise UserError(f"{part.edf_name} is not in {session.folder}. Get it with `trustgaze fetch-edf`.")
    file = read_file(path)
    identity = identify(file)
    if not are_from_part(file.messages, session.header.session_id, part.part):
        raise UserError(
            f"{path} is not the recording of this session's part {part.part}. "
            f"Put {part.edf_name} from the Host PC or the backup in its place."
        )
    if fault := session.changed_edf(part.edf_name or ""):
        raise UserError(str(fault))
    require_scorable(file, identity)
    return file, identity


def part_of(file: TrackerFile, eye: Eye, screen: Mapping[str, Any]) -> Part:
    return Part(file.recording(eye), [block.eye_for(eye) for block in file.blocks], screen)


def read_session_parts(folder: Path, eye: Eye, from_edf: Collection[int]) -> list[Part]:
    """The parts numbered in `from_edf` come from their EDFs, and the others from the link."""
    session = open_session(folder)
    parts = []
    for part, (link, *_) in zip(session.all(log.PartStarted), session.intact_samples(), strict=True):
        screen = part.rig["screen"] | part.screen.model_dump(include={"width_px", "height_px", "refresh_hz"})
        if part.part in from_edf:
            parts.append(part_of(read_part_edf(session, part)[0], eye, screen))
        else:
            parts.append(Part(link, [part.rig["tracker"]["eye"]] * len(link.blocks), screen))
    return parts
