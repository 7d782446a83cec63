import numpy as np
import pytest

from analysis.models.definitions import draw_parameters
from analysis.models.simulation import simulate_cohort
from analysis.settings import resolve_game


@pytest.fixture(scope="session")
def _simulated():
    random = np.random.default_rng(3)
    people = {name: draw_parameters("DBRL-2", random) | {"psi": 0.5} for name in ("007", "010", "7", "b")}
    return simulate_cohort("DBRL-2", people, game=resolve_game(), random=random)


@pytest.fixture
def trials(_simulated):
    """Four simulated people, each of whom uses both stakes."""
    return _simulated.copy()
