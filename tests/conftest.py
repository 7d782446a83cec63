import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=50, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """Commands look for a study in the current folder."""
    monkeypatch.chdir(tmp_path)
