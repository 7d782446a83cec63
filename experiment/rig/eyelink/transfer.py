"""Names a session's EDFs, fetches them from the Host PC, and checks them."""

import contextlib
import secrets
import string
from pathlib import Path

from analysis.common.output import checksum, scratch_folder
from analysis.errors import UserError, some
from analysis.messages import are_from_part, counted_attempts, read_attempts
from analysis.session.events import EdfFetched
from analysis.session.folder import Session
from experiment.interruptions import Interruption
from experiment.rig.eyelink.driver import Link
from experiment.storage.durable import sync_file

ATTEMPTS = 3
_DEST_IS_A_PATH = 6


def new_edf_name() -> str:
    """Make a random name, since other studies share the Host PC, and it overwrites a file of the same name."""
    return "T" + "".join(secrets.choice(string.ascii_uppercase + string.digits) for _ in range(7)) + ".EDF"


def fetch_edf(link: Link, session: Session, name: str) -> EdfFetched:
    """Fetch and check one EDF, in up to three tries.

    A last copy that fails is kept too, under a name that no export reads.
    """
    for attempt in range(1, ATTEMPTS + 1):
        with scratch_folder(session.folder) as folder:
            received = None
            try:
                received = _receive(link, name, folder.resolve())
                _check(received, session, name)
            except (UserError, Interruption) as error:
                fault = str(error)
                if received and attempt == ATTEMPTS:
                    fault += f" What arrived is kept as {_keep(received, session.folder / f'{name}.unverified').name}."
            else:
                path = _keep(received, session.folder / name)
                return EdfFetched(
                    edf_name=name, file=path.name, size=path.stat().st_size, sha256=checksum(path)
                )
    raise UserError(fault)


def _receive(link: Link, name: str, folder: Path) -> Path:
    # A bare name in an empty folder: the library may not take accents, and may pick another name.
    with contextlib.chdir(folder), link.tracker() as tracker:
        size = tracker.receiveDataFile(name, name, _DEST_IS_A_PATH)
    files = [path for path in folder.iterdir() if path.suffix.lower() == ".edf"]
    if len(files) != 1 or not size or files[0].stat().st_size != size:
        raise UserError(f"{sum(path.stat().st_size for path in files)} bytes arrived, of {size}.")
    return files[0]


def _check(path: Path, session: Session, name: str) -> None:
    from analysis.eyelink.edf import MAGIC
    from analysis.eyelink.files import read_recording

    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            raise UserError("What arrived does not begin as an EDF does.")
    messages = read_recording(path, eye="left").messages
    part, sent, _ = next(one for one in session.parts() if one[0].edf_name == name)
    if not are_from_part(messages, session.header.session_id, part.part):
        raise UserError("The file of that name is not this session's.")
    finished = {attempt.number for attempt in read_attempts(sent) if attempt.onset("end") is not None}
    if absent := finished - counted_attempts((attempt, path) for attempt in read_attempts(messages)).keys():
        raise UserError(f"It lacks trial {some(sorted(absent))}.")


def _keep(received: Path, path: Path) -> Path:
    """Give the new copy the real name. A different file of that name, such as one cut short, is set aside."""
    if path.exists() and checksum(path) != checksum(received):
        path.rename(path.with_name(f"{path.stem}-{secrets.token_hex(3)}.unverified"))
    received.replace(path)
    sync_file(path)
    return path
