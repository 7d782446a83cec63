"""What tests of every kind share."""

import csv
import io
import subprocess
import sys
from pathlib import Path

import pytest

from experiment import cli

ROOT = Path(__file__).parent.parent
KNOWN = ROOT / "tests" / "known"  # Inputs with known answers.
TRUSTGAZE = str(Path(sys.executable).with_name("trustgaze"))
# These load the tracker's library or start other processes.
NEEDS_ITS_OWN_PROCESS = {"run", "check", "resume", "fetch-edf", "demo"}


def reference(name):
    """Other people's data, which may not be copied into the project."""
    path = ROOT.parent / "shared" / "reference" / name
    if not path.exists():
        pytest.skip(f"the reference data ({name}) is not beside this checkout")
    return path


def trustgaze(*arguments, status=0, cwd=".", env=None):
    """Run the command with nobody at the terminal, and give all that it printed.

    Starting Python costs more than most commands do, so it runs in this process unless it needs its own.
    """
    words = [str(argument) for argument in arguments]
    if env or words[0] in NEEDS_ITS_OWN_PROCESS:
        return run_program(TRUSTGAZE, *words, status=status, cwd=cwd, env=env)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(cwd)
        patch.setattr(sys, "argv", ["trustgaze", *words])
        patch.setattr(sys, "stdin", io.StringIO())
        patch.setattr(sys, "stdout", printed := io.StringIO())
        patch.setattr(sys, "stderr", printed)
        with pytest.raises(SystemExit) as ended:
            cli.main()
    said = printed.getvalue()
    assert "Traceback" not in said and (ended.value.code or 0) == status, said
    return said


def run_program(*command, status=0, **options):
    """Run a new process, and give all that it printed."""
    done = subprocess.run(
        [str(word) for word in command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
        **options,
    )
    assert "Traceback" not in done.stdout and done.returncode == status, done.stdout
    return done.stdout


def read_rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
