"""The tables that figures are drawn from: those of the tests, and some of their own."""

from typing import get_args

import numpy as np
import pandas as pd

from analysis.report.findings import Findings
from analysis.report.hypothesis import Table
from analysis.report.quality import quality_by_trial
from analysis.report.variables import contrast
from analysis.study import traces
from analysis.study.scored_people import Person

PREDICTION_SHOWN_S = 2
_TIME_BIN_S = 0.1
_BAR_BINS = 20


def figure_tables(findings: Findings) -> dict[str, pd.DataFrame]:
    sample, learning, trials = findings.sample, findings.learning, findings.tables.trials
    about = ["participant", "anxiety", "trajectory", "partner_round", "block", "loss"]
    rates = {"return_rate": "paid", "predicted_rate": "gaze"}
    sources = {"investment": "played", "simulated_investment": "model"}
    tables = {name: getattr(findings.tables, name) for name in get_args(Table)} | {
        "quality": quality_by_trial(sample.study.trials),
        "rates": pd.concat(
            trials[[*about, "break_even_pct"]].assign(rates=kind, rate_pct=100 * trials[column])
            for column, kind in rates.items()
        ),
        "choices": pd.concat(
            trials[about].assign(source=kind, investment=trials[column]) for column, kind in sources.items()
        ),
        "shuffled": trials[about].assign(h=trials["h_moved"], eu=trials["eu_moved"]),
        "fits": _evidence(learning.fits),
        "recovery": learning.recovery,
        **_trace_tables(sample.people, trials),
    }
    return {name: table.fillna({"anxiety": 0}) for name, table in tables.items()}


def _evidence(fits: pd.DataFrame) -> pd.DataFrame:
    """Each person's log evidence for each model, added up over their visits as in the comparison."""
    rows = fits.assign(anxiety=contrast(fits["anxiety_group"], "high", "low"))
    if rows.empty:
        return rows
    return rows.groupby(["participant", "anxiety", "model"], dropna=False, as_index=False)[
        ["log_evidence"]
    ].sum()


def _trace_tables(people: list[Person], trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Average the traces one participant at a time, since a large study's would not fit in memory twice."""
    by_visit = dict(list(trials.set_index("trial").groupby(["participant", "visit"])))
    pieces: dict[str, list[pd.DataFrame]] = {"pupil_course": [], "gaze_course": [], "gaze_spread": []}
    for person in people:
        if (own := by_visit.get((name := person.row["participant"], person.row["visit"]))) is None:
            continue
        means = (_pupil_course(person, own), *_gaze_means(person, own))
        for found, table in zip(pieces.values(), means, strict=True):
            found.append(table.assign(participant=name, anxiety=own["anxiety"].iloc[0]))
    return {name: pd.concat(found) if found else pd.DataFrame() for name, found in pieces.items()}


def _pupil_course(person: Person, trials: pd.DataFrame) -> pd.DataFrame:
    bins = traces([person], "pupil")
    keys = {"adjust": bins["trial"].map(trials["adjust"]), "feedback_s": _bin_middles(bins["time_ms"])}
    return bins.assign(**keys).groupby(list(keys))["area_change_pct"].mean().rename("pupil").reset_index()


def _gaze_means(person: Person, trials: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the mean position of gaze over time, and the share of gaze in each stretch of the bar."""
    bins = traces([person], "gaze")
    bins = bins.assign(
        valence=bins["trial"].map(trials["valence"]), prediction_s=_bin_middles(bins["time_ms"])
    )
    early = bins[bins["prediction_s"] < PREDICTION_SHOWN_S]
    middles = (np.arange(_BAR_BINS) + 0.5) / _BAR_BINS
    spread = [
        (valence, middle, 100 * count / len(own))
        for valence, own in bins.groupby("valence")["position"]
        for middle, count in zip(middles, np.histogram(own, _BAR_BINS, (0, 1))[0], strict=True)
    ]
    return (
        early.groupby(["valence", "prediction_s"])["position"].mean().reset_index(),
        pd.DataFrame(spread, columns=["valence", "position", "gaze_share"]),
    )


def _bin_middles(time_ms: pd.Series) -> pd.Series:
    return (np.floor(time_ms / (1000 * _TIME_BIN_S)) + 0.5) * _TIME_BIN_S
