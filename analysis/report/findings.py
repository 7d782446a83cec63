"""Everything that a report says, worked out once from a study."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from analysis.models.definitions import Model
from analysis.models.estimation.caching import open_cache
from analysis.report.applicability import inapplicable, without_inapplicable
from analysis.report.design import DesignFindings, analyse_design
from analysis.report.learning import CACHE_NAME, TRIAL_KEYS, Learning, fit_learning
from analysis.report.moved_gaze import with_moved_gaze
from analysis.report.results import run_tests
from analysis.report.reuse import SAVED_NAME, reused_table
from analysis.report.sample import Sample
from analysis.report.sensitivity import run_checks
from analysis.report.variables import Tables, code_design
from analysis.report.verdicts import with_verdicts


@dataclass(frozen=True)
class Findings:
    sample: Sample
    learning: Learning
    tables: Tables
    results: pd.DataFrame
    sensitivity: pd.DataFrame

    @functools.cached_property
    def design(self) -> DesignFindings:
        return analyse_design(self.sample, self.tables, self.learning)


def analyse(sample: Sample, out: Path, lab_models: Sequence[Model] = ()) -> Findings:
    """Fit the models and run the tests. Slow work is saved in the report's folder, `out`, for the next run."""
    cache = open_cache(out / CACHE_NAME, list(sample.study.participants["participant"]))
    learning = fit_learning(
        sample.trials_by_game(), sample.study.scoring.models, cache=cache, lab_models=lab_models
    )
    tables = make_tables(sample, learning)
    reasons = inapplicable(sample.trials_by_game())
    saved, data = out / SAVED_NAME, [tables.answered, tables.parameters, sample.why_nobody]
    fitted = reused_table(saved / "tests", data, lambda: run_tests(tables, nobody=sample.why_nobody))
    results = without_inapplicable(fitted, reasons)
    sensitivity = reused_table(saved / "checks", [*data, results], lambda: run_checks(tables, results))
    return Findings(sample, learning, tables, with_verdicts(results, sensitivity), sensitivity)


def make_tables(sample: Sample, learning: Learning) -> Tables:
    coded = pd.concat(code_design(trials, game) for game, trials in sample.trials_by_game().items())
    answered = coded[coded["missed"] == 0].merge(learning.trials, on=TRIAL_KEYS, how="left")
    return Tables(with_moved_gaze(answered, sample.study.gaze_traces()), learning.parameters)
