import pandas as pd

from analysis.common.tables import table
from analysis.report.catalogue import BY_ID
from analysis.report.results import RESULT_COLUMNS, run_test
from analysis.report.reuse import reused_table
from tests.report.synthetic import noise_trials, tables_of


def test_results_come_back_exactly_until_one_cell_of_their_data_changes(tmp_path):
    trials, made = noise_trials(3), []

    def fit():
        made.append(table([run_test(BY_ID[id], tables_of(trials)) for id in ("3C-a", "3B")], RESULT_COLUMNS))
        return made[-1]

    for _ in range(2):
        found = reused_table(tmp_path / "results", [trials], fit)
        pd.testing.assert_frame_equal(found, made[0], check_exact=True)
    assert len(made) == 1
    trials.loc[5, "h_gaze"] += 1e-9
    reused_table(tmp_path / "results", [trials], fit)
    assert len(made) == 2
