"""What tests of every kind share."""

import csv
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
KNOWN = ROOT / "tests" / "known"  # Inputs with known answers.
TRUSTGAZE = str(Path(sys.executable).with_name("trustgaze"))


def reference(name):
    """A file with known answers, which is not part of the project."""
    path = ROOT.parent / "shared" / "reference" / name
    if not path.exists():
        pytest.skip(f"the reference data ({name}) is not beside this checkout")
    return path


def trustgaze(*arguments, status=0, **options):
    """Run the installed command, and give all that it printed."""
    done = subprocess.run(
        [TRUSTGAZE, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
        **options,
    )
    assert "Traceback" not in done.stdout, done.stdout
    assert done.returncode == status, done.stdout
    return done.stdout


def read_rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
