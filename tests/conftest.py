import os
import runpy
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=50, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# Before any test module is collected, and for every process that a test starts.
GUARD = Path(__file__).with_name("guard")
runpy.run_path(str(GUARD / "sitecustomize.py"))
os.environ["PYTHONPATH"] = str(GUARD)
os.environ.pop("DISPLAY", None)  # A test that wants a window brings its own screen.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the command does, since idle threads spin.


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """Commands look for a study in the current folder."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def _three_sessions(tmp_path_factory):
    from tests.task.virtual import VirtualSession

    study = tmp_path_factory.mktemp("lab") / "study"
    for participant in ("001", "002", "007"):
        VirtualSession(study, participant=participant, trials=6).run()
    return study


@pytest.fixture
def small_study(_three_sessions, tmp_path):
    """Three short, finished sessions of the kind `lab`, played by simulated participants."""
    return Path(shutil.copytree(_three_sessions, tmp_path / "study"))


@pytest.fixture(scope="module")
def browser():
    """One Chromium for a file's tests."""
    from tests.browser import chromium

    with chromium() as opened:
        yield opened
