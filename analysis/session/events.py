"""The kinds of event that a session's log holds."""

from typing import Any, Literal

from pydantic import Field

from analysis.common.documents import Strict
from analysis.recording import Message
from analysis.visual_angle import PxPerDegree, px_per_degree


class BaseEvent(Strict):
    at: str = ""  # The wall clock, set when the event is written.


class ScreenGeometry(Strict):
    width_px: int
    height_px: int
    scale: float
    refresh_hz: float
    vsync: bool
    px_per_degree: float
    bar_width_deg: float
    bar_height_deg: float


class PartStarted(BaseEvent):
    """A part has one tracker clock, one samples file and at most one EDF."""

    event: Literal["part_started"] = "part_started"
    part: int
    gaze_source: str  # A key of GAZE_SOURCES.
    rate_hz: float = Field(gt=0)
    screen: ScreenGeometry
    rig: dict[str, Any]
    versions: dict[str, str]
    edf_name: str | None = None
    screens_version: int = 1  # Later than the header's, if trustgaze was upgraded before a resume.

    @property
    def px_per_degree(self) -> PxPerDegree:
        """The window has its own pixels, and the rig says how large and how far away they were."""
        window = self.screen.model_dump(include={"width_px", "height_px"})
        return px_per_degree(self.rig.get("screen"), window, source=f"The record of part {self.part}")


class StoredBatch(Strict):
    """Where a batch of samples lies in its part's file, and the CRC-32 of those bytes."""

    part: int
    rate_hz: float
    start: int
    size: int
    checksum: int


class Recorded(BaseEvent):
    """The messages since the last such event, and how many samples the part's file now holds."""

    event: Literal["recorded"] = "recorded"
    messages: list[Message]
    samples: int
    batch: StoredBatch | None = None  # Format 1 has none.


class Outcome(BaseEvent):
    """Synced before the baseline: from here on the outcome counts as shown."""

    event: Literal["outcome"] = "outcome"
    trial: int
    time_ms: float
    stake_cents: int
    returned_cents: int


class Scored(BaseEvent):
    """The online score, with thinned traces for the monitor."""

    event: Literal["scored"] = "scored"
    row: dict[str, Any]
    gaze_trace: list[tuple[float, float]]
    pupil_trace: list[tuple[float, float]]


class DriftAttempt(BaseEvent):
    event: Literal["drift_attempt"] = "drift_attempt"
    trial: int  # 0 in practice.
    offset_px: tuple[float, float] | None
    error_px: float | None
    failure: str | None


class PracticeScored(BaseEvent):
    """A practice trial's score, for the operator. It is in no export."""

    event: Literal["practice_scored"] = "practice_scored"
    row: dict[str, Any]


class GazeLessonTried(BaseEvent):
    """The amounts that the participant was asked to look at, and where their gaze rested, if it was seen."""

    event: Literal["gaze_lesson_tried"] = "gaze_lesson_tried"
    asked_dollars: list[float]
    looked_dollars: list[float | None]
    error_pct: float | None  # The largest, as a share of the bar's width.
    passed: bool
    currency: str = "USD"


class Calibrated(BaseEvent):
    """One visit to the tracker's set-up. The errors are those of a validation made during that visit."""

    event: Literal["calibrated"] = "calibrated"
    result: str
    message: str
    mean_error_deg: float | None = None
    max_error_deg: float | None = None


class FocusChanged(BaseEvent):
    """The task's window lost the focus to another window, or got it back."""

    event: Literal["focus_changed"] = "focus_changed"
    has_focus: bool
    trial: int | None  # None outside the trials, and 0 in practice.


class MarkerSent(BaseEvent):
    """An event marker for the EEG. `delay_ms` runs from the phase's flip, and is None if the marker did not leave."""

    event: Literal["marker_sent"] = "marker_sent"
    trial: int | None  # 0 in practice.
    phase: str
    code: int
    onset_ms: float
    delay_ms: float | None


class MarkerPortChanged(BaseEvent):
    """The port for event markers has failed, or it works again if `fault` is empty."""

    event: Literal["marker_port_changed"] = "marker_port_changed"
    fault: str


class ClockChecked(BaseEvent):
    """How far the tracker's clock moved against the local one during a trial."""

    event: Literal["clock_checked"] = "clock_checked"
    trial: int
    disagreement_ms: float
    round_trip_ms: float | None


class OperatorChose(BaseEvent):
    event: Literal["operator_chose"] = "operator_chose"
    cause: str
    details: str
    choice: str


class StepDone(BaseEvent):
    event: Literal["step_done"] = "step_done"
    step: str
    details: dict[str, Any] = Field(default_factory=dict)


class ItemAnswered(BaseEvent):
    """One answer, kept at once so that a crash does not lose it."""

    event: Literal["item_answered"] = "item_answered"
    questionnaire: str
    item: str
    answer: float | str | None


class TextAnswered(BaseEvent):
    """A free-text answer. It could name someone, so it is kept apart from the answers that are exported."""

    event: Literal["text_answered"] = "text_answered"
    questionnaire: str
    item: str
    text: str


class ConsentAnswered(BaseEvent):
    event: Literal["consent_answered"] = "consent_answered"
    agreed: bool


class QuestionnaireDone(BaseEvent):
    event: Literal["questionnaire_done"] = "questionnaire_done"
    questionnaire: str
    source: Literal["screen", "import", "simulated"]
    answers: dict[str, float | str | None]
    score: float | None


class BonusDrawn(BaseEvent):
    event: Literal["bonus_drawn"] = "bonus_drawn"
    rule: str
    trial: int | None
    cents: int


class Ended(BaseEvent):
    """`early`: no more trials will be played. `closed`: nothing is left to resume."""

    event: Literal["ended"] = "ended"
    stage: Literal["early", "closed"]


class Marked(BaseEvent):
    """A withdrawal with a `token` stands until a later mark lists that token in `undoes`."""

    event: Literal["marked"] = "marked"
    status: Literal["excluded", "withdrawn", "included"]
    reason: str
    token: str | None = None
    undoes: tuple[str, ...] = ()


class Renamed(BaseEvent):
    """The session was given another participant ID."""

    event: Literal["renamed"] = "renamed"
    previous: str
    participant: str
    reason: str


class Noted(BaseEvent):
    event: Literal["noted"] = "noted"
    text: str


class EdfFetched(BaseEvent):
    event: Literal["edf_fetched"] = "edf_fetched"
    edf_name: str
    file: str  # Relative to the session folder.
    size: int
    sha256: str | None = None  # Format 1 has none.


class EdfGivenUp(BaseEvent):
    event: Literal["edf_given_up"] = "edf_given_up"
    edf_name: str
    reason: str


class Trouble(BaseEvent):
    event: Literal["trouble"] = "trouble"
    text: str


class TornLine(BaseEvent):
    """The line above was half-written when the program died. It stays, and readers pass over it."""

    event: Literal["torn_line"] = "torn_line"


Event = (
    PartStarted
    | Recorded
    | Outcome
    | Scored
    | DriftAttempt
    | PracticeScored
    | GazeLessonTried
    | Calibrated
    | FocusChanged
    | MarkerSent
    | MarkerPortChanged
    | ClockChecked
    | OperatorChose
    | StepDone
    | ItemAnswered
    | TextAnswered
    | ConsentAnswered
    | QuestionnaireDone
    | BonusDrawn
    | Ended
    | Marked
    | Renamed
    | Noted
    | EdfFetched
    | EdfGivenUp
    | Trouble
    | TornLine
)
