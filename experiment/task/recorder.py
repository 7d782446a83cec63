"""Keeps a trial's samples and messages, saves them, and has the trial scored."""

import contextlib
from collections.abc import Iterator, Mapping

import numpy as np

from analysis.messages import (
    PRACTICE,
    Window,
    assignment_variables,
    opening_messages,
    read_attempts,
    result_message,
    variable_message,
)
from analysis.recording import Message, Samples
from analysis.scoring.measure import Measure
from analysis.scoring.trial import ScoredTrial, score_recordings, score_trial
from analysis.session import events as log
from analysis.visual_angle import PxPerDegree, px_per_degree
from experiment.design.config import Config
from experiment.rig.protocols import Rig
from experiment.storage.journal import Journal

_TRACE_POINTS = 80
_RESULT_OK, _RESULT_CUT_OFF = 0, -1


class Recorder:
    """Records one trial at a time.

    Every message goes both to the tracker and to the log, so either can be scored alone.
    """

    def __init__(self, rig: Rig, journal: Journal, config: Config) -> None:
        self._rig = rig
        self._journal = journal
        self.presence = journal.presence
        self._config = config
        self._number = PRACTICE
        self.open_trial: int | None = None
        self._messages: list[Message] = []
        self._pieces: list[Samples] = []
        self._saved_messages = self._saved_pieces = 0
        self._is_committed = False
        self.dropped_frames = 0

    def time_ms(self, local_s: float) -> int:
        return round(self._rig.gaze.time_ms(local_s))

    def message(self, text: str, *, at: float | None = None) -> None:
        """Send a message. `at` is the local time of its event, if that was before now."""
        time_ms = self.time_ms(self._rig.clock.now() if at is None else at)
        self._messages.append(Message(time_ms, text))
        self._rig.gaze.send(text, None if at is None else time_ms)

    def open_file(self, *first_messages: str) -> None:
        self._messages.clear()  # Any that are left belong to a part in which no trial began.
        self._rig.gaze.open_file()
        for text in first_messages:
            self.message(text)

    def variables(self, values: Mapping[str, object]) -> None:
        for name, value in values.items():
            if value is not None:
                self.message(variable_message(name, value))

    def note(self, event: log.Event) -> None:
        """Log without waiting for the disk, as between two timed phases."""
        self._journal.add(event)
        self._journal.save(sync=False)

    def note_in_passing(self, event: log.Event) -> None:
        """Log with no write at all, as inside a timed phase. The next save takes it along."""
        self._journal.add(event)

    def samples_since(self, local_s: float) -> tuple[Samples, Window]:
        """The trial's samples so far, and the window from then until now."""
        self._rig.gaze.drain()
        self._collect()
        return Samples.joined(self._pieces), Window(
            self.time_ms(local_s), self.time_ms(self._rig.clock.now())
        )

    @contextlib.contextmanager
    def trial(self, number: int, *, status: str) -> Iterator[None]:
        """Record for the length of the block. However it ends, what was recorded is saved."""
        gaze = self._rig.gaze
        self._number, self._is_committed, self.dropped_frames = number, False, 0
        lost_before, result = gaze.lost_samples, _RESULT_CUT_OFF
        for text in opening_messages(number, self._px_per_degree()):
            self.message(text)
        game = self._config.protocol.game
        stakes = (game.low_stake_dollars, game.high_stake_dollars)
        self.variables(assignment_variables(self._journal.session.header.assignment, stakes))
        gaze.show_status(status)
        self.open_trial = number
        try:
            gaze.start()
            yield
            result = _RESULT_OK
        finally:
            self.open_trial = None
            gaze.stop()
            self.variables(
                {"dropped_frames": self.dropped_frames, "lost_samples": gaze.lost_samples - lost_before}
            )
            self.message(result_message(result))
            self._finish()

    def commit(self, *, stake_cents: int, returned_cents: int) -> None:
        """Put the choice and its outcome on disk. From here on the outcome counts as shown."""
        if self._number == PRACTICE:
            return
        self._rig.gaze.drain()
        time_ms = self.time_ms(self._rig.clock.now())
        self._queue()
        self._journal.save(sync=False)  # A full disk shows here, while the trial can still be played again.
        self._is_committed = True
        self._journal.record(
            log.Outcome(
                trial=self._number, time_ms=time_ms, stake_cents=stake_cents, returned_cents=returned_cents
            )
        )

    @contextlib.contextmanager
    def not_recording(self) -> Iterator[None]:
        """Stop recording for the length of the block, as for a calibration in the middle of a trial."""
        self._rig.gaze.stop()
        self._collect()
        yield
        self._rig.gaze.start()

    def score_unscored(self) -> None:
        """Score, from the folder, a trial that was cut off before its score was logged."""
        session = self._journal.session
        last = session.last(log.Scored)
        if (done := last.row["trial"] if last else 0) < session.trials_played:
            # Damage to an earlier trial must not keep a waiting participant from going on.
            intact = (part.recording for part in session.intact_samples())
            trials, _ = score_recordings(
                intact, game=self._config.protocol.game, settings=self._config.scoring
            )
            for scored in trials:
                if scored.row["trial"] > done:
                    self._log_score(scored)
            self._journal.save()

    def _finish(self) -> None:
        self._queue()
        messages, pieces = self._messages, self._pieces
        self._messages, self._pieces, self._saved_messages, self._saved_pieces = [], [], 0, 0
        if error := self._rig.gaze.clock_error():
            self._journal.add(
                log.ClockChecked(trial=self._number, disagreement_ms=error[0], round_trip_ms=error[1])
            )
        self._journal.save()  # Before scoring, so that no fault in scoring can cost the samples.
        is_practice = self._number == PRACTICE
        attempts = read_attempts(messages, with_practice=True) if is_practice or self._is_committed else []
        if attempts and (attempt := attempts[-1]).reached_baseline:
            samples = Samples.joined(pieces).between(attempt.opened_ms, attempt.closed_ms)
            scored = score_trial(
                attempt, samples, game=self._config.protocol.game, settings=self._config.scoring
            )
            if is_practice:
                self._journal.add(log.PracticeScored(row=scored.row))
            else:
                self._log_score(scored)
            self._journal.save(sync=False)

    def _px_per_degree(self) -> PxPerDegree:
        layout = self._rig.display.layout
        window = {"width_px": layout.width_px, "height_px": layout.height_px}
        return px_per_degree(self._config.rig.screen.model_dump(), window)

    def _collect(self) -> None:
        self._pieces.append(self._rig.gaze.take())

    def _queue(self) -> None:
        self._collect()
        fresh = Samples.joined(self._pieces[self._saved_pieces :])
        self._journal.add_recording(fresh, self._messages[self._saved_messages :])
        self._saved_messages, self._saved_pieces = len(self._messages), len(self._pieces)

    def _log_score(self, scored: ScoredTrial) -> None:
        self._journal.add(
            log.Scored(row=scored.row, gaze_trace=_thinned(scored.gaze), pupil_trace=_thinned(scored.pupil))
        )


def _thinned(measure: Measure) -> list[tuple[float, float]]:
    step = len(measure.values) // _TRACE_POINTS + 1
    return list(
        zip(measure.time_ms[::step].tolist(), np.round(measure.values[::step], 3).tolist(), strict=True)
    )
