import pytest

from tests.support import trustgaze


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """One full simulated session, which no test may change."""
    study = tmp_path_factory.mktemp("simulated")
    trustgaze("simulate", "--participants", 1, "--out", study, cwd=study)
    return next(study.glob("*/session.json")).parent
