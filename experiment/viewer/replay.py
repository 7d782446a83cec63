"""Gathers all that is shown of a trial: its row in the export, its screens, its samples and their verdicts."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from analysis.common.column import Row
from analysis.common.money import money_of
from analysis.common.study_layout import home_of
from analysis.errors import UserError
from analysis.messages import TrialMessages, Window, counted_attempts, read_attempts
from analysis.recording import Samples
from analysis.scoring.review import TrialReview, review_trial
from analysis.scoring.trial import scored_span
from analysis.session.header import read_header
from analysis.settings import Scoring, resolve_game
from analysis.study.scored_people import Part, Person
from analysis.task.assignment import Cell
from analysis.visual_angle import px_per_degree
from experiment.design.config import load_config
from experiment.design.loading import Design, load_design, stored_design
from experiment.design.texts import load_texts
from experiment.task.scenes import Scene, scenes_of
from stimuli.layout import Layout


@dataclass(frozen=True)
class Replay:
    """One trial. Times are on the tracker's clock. `notes` say where the screens may not be those that were seen."""

    messages: TrialMessages
    samples: Samples
    review: TrialReview
    scenes: list[Scene]
    layout: Layout
    grey: int
    font_file: str
    notes: list[str]

    @property
    def offset(self) -> tuple[float, float]:
        return self.messages.drift_offset or (0, 0)

    def seconds(self, time_ms: float) -> float:
        return round((time_ms - self.messages.opened_ms) / 1000, 4)

    def span(self, *, whole: bool) -> Window:
        """The whole trial, or else from the choice on. A trial that was cut off ends with its last sample."""
        start = self.scenes[0].onset_ms if whole else self.messages.onset("choice") or self.scenes[0].onset_ms
        last = max([self.scenes[-1].onset_ms, *self.samples.time_ms[-1:].tolist()])
        return Window(start, max(self.messages.onset("end") or last, start + 1))

    def scene_windows(self, span: Window) -> list[tuple[Scene, Window]]:
        ends = [*(scene.onset_ms for scene in self.scenes[1:]), span.end_ms]
        return [
            (scene, Window(scene.onset_ms, end))
            for scene, end in zip(self.scenes, ends, strict=True)
            if span.start_ms <= scene.onset_ms < span.end_ms
        ]


class Replays:
    """One person's trials. It holds their raw samples. `session` is their session's folder, if there is one."""

    def __init__(self, person: Person, session: Path | None, scoring: Scoring, config: Path | None) -> None:
        self.person, self.scoring, self.game = person, scoring, resolve_game(person.config or {})
        self.money = money_of(person.config or {}).in_english.exact
        self.rows: dict[int, Row] = {trial.row["trial"]: trial.row for trial in person.trials}
        self._attempts: dict[int, tuple[TrialMessages, Part]] = {}
        for part in person.read_parts():
            with contextlib.suppress(UserError):  # The export has kept only the choices of such trials.
                self._attempts |= counted_attempts(
                    (one, part) for one in read_attempts(part.recording.messages)
                )
        self.design, self._notes = _design(person, session, config)
        self._font_file = self.design.config.protocol.layout.font_file
        if self._font_file and not Path(self._font_file).is_file():
            self._font_file = ""
            self._notes.append(
                "The session's font is not on this computer, so its words are in the built-in one."
            )

    def replay(self, number: int) -> Replay | None:
        """None if the trial's samples are damaged, as they then say nothing that can be trusted."""
        row = self.rows[number]
        if number not in self._attempts or row["gaze_exclusion"] == "damaged":
            return None
        trial, (recording, _, screen, *_) = self._attempts[number]
        scored = recording.between(*scored_span(trial, self.scoring))
        scale = recording.px_per_degree or px_per_degree(screen)
        layout = Layout(int(screen["width_px"]), int(screen["height_px"]))
        return Replay(
            trial,
            recording.between(trial.opened_ms, trial.closed_ms),
            review_trial(trial, scored, game=self.game, settings=self.scoring, scale=scale),
            scenes_of(trial, row, self.design, self.person.row["session_kind"] or "lab", layout),
            layout,
            self.design.config.protocol.layout.background_grey,
            self._font_file,
            self._notes,
        )


def _design(person: Person, session: Path | None, config: Path | None) -> tuple[Design, list[str]]:
    if session:
        return stored_design(read_header(session)), []
    note = "A tracker file holds no words or colours, so these screens take them from the config."
    home = home_of(person.files[0])
    try:
        design = load_design(home, config)
    except (
        UserError
    ) as error:  # Scoring needs no picture or questionnaire, so a missing one must not stop a replay.
        defaults = load_config()
        design = Design(defaults, load_texts(home, [], defaults.protocol, {}), {})
        note = f"These screens have the default words, money and colours, as the study's cannot be loaded. {error}"
    return design.variants.get(Cell(person.row["condition"] or "", person.row["high_stake_side"]), design), [
        note
    ]
