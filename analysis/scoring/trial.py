"""The one scorer: between trials in the lab, and offline from a session, an ASC or an EDF."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from analysis.common.column import Row
from analysis.errors import UserError
from analysis.messages import (
    OUTCOME_WIDTH_VARIABLE,
    USUAL_OUTCOME_WIDTH_PX,
    TrialMessages,
    Window,
    counted_attempts,
    read_attempts,
)
from analysis.recording import Recording, Samples
from analysis.scoring.bar import ScoredArea, with_labels
from analysis.scoring.behaviour import behaviour_cells
from analysis.scoring.cleaning import Cleaned, clean
from analysis.scoring.columns import SCORED_COLUMNS
from analysis.scoring.data_quality import TrialQuality, trial_quality
from analysis.scoring.gaze import final_position, score_gaze
from analysis.scoring.measure import Measure
from analysis.scoring.paper import paper_gaze, paper_pupil
from analysis.scoring.pupil import Outcome, outcome_text, score_pupil
from analysis.settings import Scoring, shipped_config
from analysis.task.game import Game
from analysis.visual_angle import PxPerDegree, px_per_degree

MAX_PUPIL_WINDOW_MS = 600_000
# The cleaning looks this far outside the scored phases, to see the whole of a blink that straddles an edge.
_CONTEXT_MS = 400


@dataclass(frozen=True)
class ScoredTrial:
    row: Row
    gaze: Measure
    pupil: Measure
    quality: TrialQuality = field(default_factory=TrialQuality)


class TrialNotice(NamedTuple):
    """Says that a trial is incomplete, and in what way. `str` turns it into words."""

    trial: int
    kind: Literal["left_out", "interrupted", "no_investment"]

    def __str__(self) -> str:
        return (
            f"trial {self.trial} "
            + {
                "left_out": "was cut off before its baseline, and is left out",
                "interrupted": "was cut off after its baseline began, and is flagged interrupted",
                "no_investment": "has no investment message, so it has no predicted return",
            }[self.kind]
        )


def score_trial(
    trial: TrialMessages, samples: Samples, *, game: Game, settings: Scoring, scale: PxPerDegree | None = None
) -> ScoredTrial:
    """Score an attempt that reached the baseline. `samples` must cover its `scored_span`.

    Degrees are as the trial's messages give them, or else as `scale` does, or else as on the default screen.
    """
    scale = scale_of(trial, scale)
    cleaned = clean(samples.between(*scored_span(trial, settings)), scale, settings)
    cells = behaviour_cells(trial, game)
    cells["interrupted"] = int(trial.onset("end") is None)
    gaze = _gaze(trial, cleaned, cells, scale, settings)
    pupil = _pupil(trial, cleaned, cells, scale, settings)
    cells |= gaze.cells | pupil.cells
    return ScoredTrial({column.name: cells.get(column.name) for column in SCORED_COLUMNS}, gaze, pupil)


def score_recordings(
    recordings: Iterable[Recording], *, game: Game, settings: Scoring, skip_ms: float | None = None
) -> tuple[list[ScoredTrial], list[TrialNotice]]:
    """Score one participant's trials in order, and give a notice for each trial that is incomplete.

    Each trial's `quality` is measured too if `skip_ms` is given, which is the setting protocol.drift.skip_ms.
    """
    scored: dict[int, ScoredTrial] = {}
    opened: set[int] = set()
    for recording in recordings:  # One at a time, so that only one recording need be in memory.
        attempts = read_attempts(recording.messages)
        opened.update(attempt.number for attempt in attempts)
        for number, (trial, _) in counted_attempts((one, recording) for one in attempts).items():
            samples, scale = recording.between(*scored_span(trial, settings)), recording.px_per_degree
            scored[number] = score_trial(trial, samples, game=game, settings=settings, scale=scale)
            if skip_ms is not None:
                row, scale = scored[number].row, scale_of(trial, scale)
                quality = trial_quality(
                    trial, row, recording, scale, skip_ms=skip_ms, settings=settings.samples
                )
                scored[number] = replace(scored[number], quality=quality)
    notices = []
    for number in sorted(opened):
        if number not in scored:
            notices.append(TrialNotice(number, "left_out"))
        elif scored[number].row["interrupted"]:
            notices.append(TrialNotice(number, "interrupted"))
        elif scored[number].row["investment"] is None:
            notices.append(TrialNotice(number, "no_investment"))
    return [scored[number] for number in sorted(scored)], notices


def scale_of(trial: TrialMessages, fallback: PxPerDegree | None) -> PxPerDegree:
    return trial.px_per_degree or fallback or px_per_degree(shipped_config()["rig"]["screen"])


def scored_span(trial: TrialMessages, settings: Scoring) -> Window:
    """The prediction, the baseline and the feedback, with a little more of the trial on either side."""
    windows = [window for phase in ("prediction", "baseline", "feedback") if (window := trial.window(phase))]
    if not windows:
        return Window(trial.opened_ms, trial.opened_ms)
    margins = settings.samples.blink_margin_before_ms, settings.samples.blink_margin_after_ms
    context = max(_CONTEXT_MS, max(margins) + 1)
    start, end = min(start for start, _ in windows), max(end for _, end in windows)
    return Window(max(start - context, trial.opened_ms), min(end + context, trial.closed_ms))


def scored_area(trial: TrialMessages, settings: Scoring) -> ScoredArea:
    if trial.bar is None:
        raise _damaged(trial, "has a choice but no BAR message")
    edges = with_labels(trial.bar, labels_in_bar=trial.labels_in_bar)
    return ScoredArea(trial.bar, edges, trial.drift_offset or (0, 0), settings.gaze.bar_margin_px)


def outcome_of(trial: TrialMessages) -> Outcome | None:
    """None if the trial was cut off. The feedback ends where the next phase begins, whichever that is."""
    baseline, feedback, end = trial.onset("baseline"), trial.window("feedback"), trial.onset("end")
    if end is None:
        return None
    if (
        baseline is None
        or feedback is None
        or not baseline <= feedback.start_ms <= min(end, feedback.end_ms)
        or feedback.end_ms >= baseline + MAX_PUPIL_WINDOW_MS
    ):
        raise _damaged(trial, "does not have PHASE baseline, feedback and end in turn, within ten minutes")
    return Outcome(baseline, *feedback)


def _gaze(
    trial: TrialMessages, cleaned: Cleaned, cells: Row, scale: PxPerDegree, settings: Scoring
) -> Measure:
    window, stake = trial.window("prediction"), cells.get("investment")
    if cells.get("missed") or (window is None and stake is None):
        return Measure({"gaze_exclusion": "missed"})
    if cells.get("gaze_source") == "none":
        return Measure({"gaze_exclusion": "not_tracked"})
    if window is None:
        raise _damaged(trial, "has a choice but no PHASE prediction message")
    area, drift_failed = scored_area(trial, settings), bool(cells["drift_failed"])
    gaze = score_gaze(cleaned, window, area, scale, drift_failed=drift_failed, settings=settings)
    if not drift_failed:
        gaze.cells.update(paper_gaze(cleaned, window, area, stake=stake, settings=settings))
    if len(gaze.values) and stake is not None:
        predicted = gaze.cells["predicted_return"] = float(gaze.values.mean()) * 2 * stake
        if "returned" in cells:
            gaze.cells["prediction_error"] = cells["returned"] - predicted
        onset, end = window
        key_ms = min(end, onset + 1000 * cells["prediction_rt_s"]) if "prediction_rt_s" in cells else end
        final = final_position(
            cleaned.kept, area, from_ms=onset + gaze.cells["gaze_scored_from_ms"], key_ms=key_ms
        )
        gaze.cells["final_prediction"] = None if final is None else final * 2 * stake
    return gaze


def _pupil(
    trial: TrialMessages, cleaned: Cleaned, cells: Row, scale: PxPerDegree, settings: Scoring
) -> Measure:
    source = cells.get("gaze_source")
    if source == "none":
        return Measure({"pupil_exclusion": "not_tracked"})
    if (outcome := outcome_of(trial)) is None:
        return Measure({"pupil_exclusion": "interrupted"})
    # A mouse stays where the prediction left it, which says nothing of where its user is looking.
    width = trial.variables.get(OUTCOME_WIDTH_VARIABLE, str(USUAL_OUTCOME_WIDTH_PX))
    if not width.isdecimal():
        raise _damaged(trial, f"has an {OUTCOME_WIDTH_VARIABLE} that is not a whole number")
    text = (
        outcome_text(trial.bar, trial.drift_offset or (0, 0), int(width))
        if trial.bar and source != "mouse"
        else None
    )
    pupil = score_pupil(cleaned, outcome, text, scale, settings=settings)
    pupil.cells.update(paper_pupil(cleaned, outcome, settings=settings))
    return pupil


def _damaged(trial: TrialMessages, fault: str) -> UserError:
    return UserError(f"Trial {trial.number} {fault}. The file is damaged or was edited: use another copy.")
