"""Says in plain sentences what happened in a trial, and how each of its scores came about."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis.common.column import Row
from analysis.scoring.reasons import reason_words
from analysis.scoring.review import Stretch
from analysis.scoring.trial import outcome_of
from analysis.settings import Scoring
from experiment.viewer.replay import Replay, Replays
from experiment.viewer.traces import REJECTIONS


class Account(NamedTuple):
    """`scores` has each score's name and its value as text, and is empty if the measure is excluded."""

    title: str
    scores: dict[str, str]
    text: str


def accounts(person: Replays, number: int, replay: Replay | None) -> list[Account]:
    """Every figure of a score is that of the trial's row in the export."""
    row = person.rows[number]
    return [_gaze(person, row, replay), _pupil(row, replay, person.scoring)]


def what_happened(person: Replays, number: int) -> str:
    row = person.rows[number]
    partner = row["partner"] or "the partner"
    if row["missed"]:
        return f"No choice was made in time with {partner}."
    if row["investment"] is None or row["returned"] is None:
        return "The file does not say what was invested and returned."
    invested, returned = person.money(row["investment"]), person.money(row["returned"])
    return f"The participant invested {invested}, and {partner} returned {returned}."


def _gaze(person: Replays, row: Row, replay: Replay | None) -> Account:
    rules, cleaning = person.scoring.gaze, _cleaning(replay.review.gaze, replay) if replay else ""
    if reason := row["gaze_exclusion"]:
        limit = {
            "dropout": _missing(row["gaze_dropout"], person.scoring),
            "off_bar": f"At least {rules.min_on_bar_share:.0%} must be on the bar or its labels.",
            "too_few_bins": f"A score needs {rules.min_bins} bins of {rules.bin_ms:g} ms.",
            "drift_failed": "The gaze shown is corrected as in the last check that passed.",
        }.get(reason, "")
        return Account(
            "Gaze", {}, _joined(f"There is no score, because {reason_words(reason)}.", limit, cleaning)
        )
    scores = {"H": f"{row['h_gaze']:.2f}", "EU": f"{row['eu_gaze']:.3f}"}
    start = "as the bar appeared"
    if row["gaze_scored_from_ms"]:
        start = f"when the first saccade landed, {row['gaze_scored_from_ms']:.0f} ms after the bar appeared"
    text = (
        f"Scoring began {start}. From then on, {row['gaze_on_bar']:.0%} of the good gaze was on the bar, "
        f"and gave {row['gaze_bins']} bins of {rules.bin_ms:g} ms. H is {scores['H']} bits, because "
        f"{row['p_gain']:.0%} of the bins lay right of the midpoint. EU is their SD, in bar widths."
    )
    if row["predicted_return"] is not None:
        scores["Predicted"] = person.money(row["predicted_return"])
        text += " The prediction is their mean."
    return Account("Gaze", scores, _joined(text, cleaning))


def _pupil(row: Row, replay: Replay | None, scoring: Scoring) -> Account:
    rules, cleaning = scoring.pupil, _cleaning(replay.review.pupil, replay) if replay else ""
    if reason := row["pupil_exclusion"]:
        limit = {
            "dropout": _missing(row["pupil_dropout"], scoring),
            "no_baseline": f"At least {rules.min_baseline_share:.0%} of {rules.baseline_ms:g} ms must be good.",
            "unreliable": f"At least {rules.min_reliable_share:.0%} of its bins must hold a good sample.",
            "looked_away": f"The limit is {rules.max_gaze_away_deg:g} degrees, as a turned eye's pupil looks smaller.",
            "area_step": f"A step of over {scoring.cleaning.max_step_pct:g}% is a fault in tracking, not a response.",
        }.get(reason, "")
        return Account(
            "Pupil", {}, _joined(f"There is no score, because {reason_words(reason)}.", limit, cleaning)
        )
    change, baseline = row["pupil_area_change_pct"], row["pupil_baseline"]
    baseline_ms, filled = rules.baseline_ms, ""
    if replay and (outcome := outcome_of(replay.messages)):
        baseline_ms, trace = (
            min(baseline_ms, outcome.feedback_ms - outcome.baseline_ms),
            replay.review.scored.pupil,
        )
        if count := np.count_nonzero(trace.filled & (trace.time_ms >= -baseline_ms)):
            filled = f"The means include {count * rules.bin_ms:g} ms that were filled in from either side."
    text = (
        f"The mean area was {baseline:.0f} in the baseline's last {baseline_ms:.0f} ms, and "
        f"{baseline * (1 + change / 100):.0f} during the feedback, which is a change of {change:+z.1f}%."
    )
    return Account("Pupil", {"Change in area": f"{change:+z.1f}%"}, _joined(text, cleaning, filled))


def _missing(share: float | None, scoring: Scoring) -> str:
    return (
        f"Of the samples, {share or 0:.1%} were missing, and the limit is {scoring.samples.max_dropout:.0%}."
    )


def _cleaning(stretches: Sequence[Stretch], replay: Replay) -> str:
    lasted: Counter[str] = Counter()
    for first, last, verdict in stretches:
        lasted[verdict] += round(1000 * (last - first) + 1e6 / replay.samples.rate_hz)  # In microseconds.
    rejected = [
        f"{lasted[one] / 1000:.0f} ms ({words})" for one, (_, words) in REJECTIONS.items() if lasted[one]
    ]
    return _joined(
        f"No eye was seen for {lasted['missing'] / 1000:.0f} ms." if lasted["missing"] else "",
        f"The cleaning rejected {' and '.join(rejected)}." if rejected else "",
    )


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
