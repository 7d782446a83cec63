"""What disks, sync programs, editors and people do to a study's files."""

import shutil

from tests.support import ROOT

FORMAT_1 = ROOT / "tests" / "format" / "version-1" / "session-007"
CONFLICT_NAMES = [
    "events (Lab PC's conflicted copy 2027-01-02).jsonl",  # Dropbox
    "events-LABPC.jsonl",  # OneDrive
    "events (1).jsonl",  # Google Drive
    "events.sync-conflict-20270102-101500-ABCDEFG.jsonl",  # Syncthing
    "events (conflicted copy 2027-01-02 101500).jsonl",  # Nextcloud
    "events.jsonl.orig",  # git
]


def with_format_1(study):
    """Participant 007 becomes the frozen session of format 1, in a subfolder."""
    shutil.rmtree(study / "session-007")
    shutil.copytree(FORMAT_1, study / "old" / "session-007")
    return study


def change(path, how):
    before = path.read_bytes()
    path.write_bytes(how(before))
    assert path.read_bytes() != before


def flip_digit(after, nth=1):
    """One bit of the digit that follows the nth `after`. The line is still valid JSON."""

    def flip(data):
        at = len(after.join(data.split(after)[:nth])) + len(after)
        return data[:at] + bytes([data[at] ^ 2]) + data[at + 1 :]

    return flip


def on_lines(how):
    return lambda data: b"".join(how(data.splitlines(keepends=True)))


def _flip_bit(path, random):
    if data := bytearray(path.read_bytes()):
        data[random.randrange(len(data))] ^= 1 << random.randrange(8)
        path.write_bytes(data)


def _zero_sector(path, random):
    data = bytearray(path.read_bytes())
    at = random.randrange(len(data) // 512 + 1) * 512
    data[at : at + 512] = bytes(len(data[at : at + 512]))
    path.write_bytes(data)


def _cut(path, random):
    data = path.read_bytes()
    path.write_bytes(data[: random.randrange(len(data) + 1)])


def _edit_lines(path, random):
    if lines := path.read_bytes().splitlines(keepends=True):
        index, other = random.randrange(len(lines)), random.randrange(len(lines))
        dropped = lines[:index] + lines[index + 1 :]
        doubled = [*lines[:index], lines[index], *lines[index:]]
        moved = [*dropped[:other], lines[index], *dropped[other:]]
        path.write_bytes(b"".join(random.choice([dropped, doubled, moved, lines[:index]])))


def _line_ends(path, random):
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))


def _namesakes(path):
    study = next(folder for folder in path.parents if folder.name == "study")
    return sorted(other for other in study.rglob(path.name) if other != path) or [path]


def _overwrite_another(path, random):
    random.choice(_namesakes(path)).write_bytes(path.read_bytes())


def _swap(path, random):
    other = random.choice(_namesakes(path))
    ours, theirs = path.read_bytes(), other.read_bytes()
    path.write_bytes(theirs)
    other.write_bytes(ours)


def _conflict_copy(path, random):
    copy = path.with_stem(f"{path.stem} (conflicted copy)")
    random.choice([shutil.copy, shutil.move])(path, copy)


def _delete(path, random):
    path.unlink()


def _copy_or_move_folder(path, random):
    folder = path.parent
    target = random.choice([folder.with_name(f"{folder.name} - Copy"), folder.parent / "rig 2" / "x"])
    if folder.name != "withdrawals" and not target.exists():
        target.parent.mkdir(exist_ok=True)
        random.choice([shutil.copytree, shutil.move])(folder, target)


MISHAPS = [
    _flip_bit,
    _flip_bit,
    _zero_sector,
    _cut,
    _edit_lines,
    _edit_lines,
    _line_ends,
    _overwrite_another,
    _swap,
    _conflict_copy,
    _delete,
    _copy_or_move_folder,
]
