"""The one scorer: between trials in the lab, and offline from a session, an ASC or an EDF."""

from collections.abc import Iterable
from dataclasses import dataclass

from analysis.columns import SCORED_COLUMNS, Row
from analysis.errors import UserError
from analysis.game import Game
from analysis.messages import TrialMessages, Window, read_attempts
from analysis.recording import Recording, Samples
from analysis.scoring.behaviour import behaviour_cells
from analysis.scoring.gaze import score_gaze
from analysis.scoring.measure import Measure
from analysis.scoring.pupil import score_pupil
from analysis.settings import Scoring

MAX_PUPIL_WINDOW_MS = 600_000


@dataclass(frozen=True)
class ScoredTrial:
    row: Row
    gaze: Measure
    pupil: Measure


def score_trial(trial: TrialMessages, samples: Samples, *, game: Game, settings: Scoring) -> ScoredTrial:
    """Score an attempt that reached the baseline. `samples` are the whole trial's."""
    cells = behaviour_cells(trial, game)
    cells["interrupted"] = int(trial.onset("end") is None)
    gaze = _gaze(trial, samples, cells, settings)
    pupil = _pupil(trial, samples, cells, settings)
    if len(gaze.values) and "investment" in cells:
        cells["predicted_return"] = float(gaze.values.mean()) * 2 * cells["investment"]
        if "returned" in cells:
            cells["prediction_error"] = cells["returned"] - cells["predicted_return"]
    cells |= gaze.cells | pupil.cells
    return ScoredTrial({column.name: cells.get(column.name) for column in SCORED_COLUMNS}, gaze, pupil)


def score_recordings(
    recordings: Iterable[Recording], *, game: Game, settings: Scoring
) -> tuple[list[ScoredTrial], list[str]]:
    """One participant's trials in order, with a notice for each that was cut off.

    Of several attempts at a trial, the last to reach the baseline counts.
    """
    scored: dict[int, ScoredTrial] = {}
    opened: set[int] = set()
    for recording in recordings:
        for trial in read_attempts(recording.messages):
            opened.add(trial.number)
            if trial.reached_baseline:
                samples = recording.between(trial.opened_ms, trial.closed_ms)
                scored[trial.number] = score_trial(trial, samples, game=game, settings=settings)
    notices = []
    for number in sorted(opened):
        if number not in scored:
            notices.append(f"trial {number} was cut off before its baseline, and is left out")
        elif scored[number].row["interrupted"]:
            notices.append(f"trial {number} was cut off after its baseline began, and is flagged interrupted")
        elif scored[number].row["investment"] is None:
            notices.append(f"trial {number} has no investment message, so it has no predicted return")
    return [scored[number] for number in sorted(scored)], notices


def _gaze(trial: TrialMessages, samples: Samples, cells: Row, settings: Scoring) -> Measure:
    window = trial.window("prediction")
    if cells.get("missed") or (window is None and "investment" not in cells):
        return Measure({"gaze_exclusion": "missed"})
    if cells.get("gaze_source") == "none":
        return Measure({"gaze_exclusion": "not_tracked"})
    if window is None or trial.bar is None:
        raise _damaged(trial, f"has a choice but no {'BAR' if window else 'PHASE prediction'} message")
    return score_gaze(
        samples,
        window,
        bar=trial.bar,
        offset=trial.drift_offset or (0, 0),
        drift_failed=bool(cells["drift_failed"]),
        settings=settings,
    )


def _pupil(trial: TrialMessages, samples: Samples, cells: Row, settings: Scoring) -> Measure:
    if cells.get("gaze_source") == "none":
        return Measure({"pupil_exclusion": "not_tracked"})
    baseline, feedback, end = (trial.onset(phase) for phase in ("baseline", "feedback", "end"))
    if end is None:
        return Measure({"pupil_exclusion": "interrupted"})
    if (
        baseline is None
        or feedback is None
        or not baseline <= feedback <= end < baseline + MAX_PUPIL_WINDOW_MS
    ):
        raise _damaged(trial, "does not have PHASE baseline, feedback and end in turn, within ten minutes")
    return score_pupil(samples, Window(baseline, end), feedback_ms=feedback, settings=settings)


def _damaged(trial: TrialMessages, fault: str) -> UserError:
    return UserError(f"Trial {trial.number} {fault}. The file is damaged or was edited: use another copy.")
