"""Runs a session from its first screen to its last.

The log says which steps are done, so a resumed session runs the same way.
"""

import functools
import itertools
from collections.abc import Callable, Iterator

from analysis.messages import PRACTICE, SessionMark, part_messages
from analysis.scoring.participant import PROBE
from analysis.session import events as log
from analysis.session.presence import CLOSING, Waiting
from analysis.session.visits import DEBRIEF, has_left
from analysis.task.schedule import ScheduledTrial
from experiment.design.loading import Design
from experiment.interruptions import Interruption, LinkLost, TrackerStopped
from experiment.rig.protocols import GazeSource, NoGaze, Rig
from experiment.storage.journal import CannotSave, Journal
from experiment.task.answering import Answering
from experiment.task.bonus import draw_bonus, explain_bonus
from experiment.task.calibration import Calibration
from experiment.task.dialogue import Dialogue
from experiment.task.drift import DriftCorrection
from experiment.task.gaze_lesson import GazeLessonPlayer
from experiment.task.operator import Operator, Quit, StepAbandoned, TrackingGivenUp
from experiment.task.questioning import ask_questionnaire
from experiment.task.recorder import Recorder
from experiment.task.session_screens import backdrop, trial_screens
from experiment.task.stage import Stage
from experiment.task.start_records import part_started
from experiment.task.trial import TrialPlayer
from stimuli.screens import TrialScreens
from stimuli.wording import Page, filled

Step = Callable[[], object]


class SessionRunner:
    def __init__(
        self,
        rig: Rig,
        journal: Journal,
        design: Design,
        *,
        skip_intro: bool = False,
        reconnect: Callable[[], GazeSource] | None = None,
        screen_fault: str = "",
    ) -> None:
        """`reconnect` opens a lost link afresh. The operator must accept a `screen_fault` to begin."""
        config = design.config
        self._rig, self._journal, self._design, self._reconnect = rig, journal, design, reconnect
        self._session, self._protocol = journal.session, config.protocol
        self._trials_only = skip_intro or self._session.header.skip_intro
        self._look = backdrop(design, self._session.header.kind, rig.display.layout)
        self._recorder = Recorder(rig, journal, config)
        self._stage = Stage(rig, self._recorder, dot_margin_ms=config.rig.screen.dot_margin_ms)
        self._operator = Operator(
            self._stage, journal, self._look, design.texts.operator, self._protocol.money
        )
        self._answering = Answering(
            self._stage, self._look, design.texts.prompts, self._protocol.keys, self._protocol.money
        )
        self._dialogue = Dialogue(self._stage, journal, self._look, design.texts, self._answering)
        self._calibration = Calibration(rig, journal, self._stage, self._operator)
        drift = DriftCorrection(
            self._stage, self._recorder, self._operator, self._calibration, config, rig.display.layout.centre
        )
        self._player = TrialPlayer(
            rig, self._stage, self._recorder, drift, self._protocol, self._session.header.participant
        )
        self._lesson = GazeLessonPlayer(
            self._stage, self._recorder, drift, rig.display.layout, config, design.texts.gaze_lesson
        )
        self._has_part = False
        self._screen_fault = screen_fault
        self.username = ""

    def run(self) -> None:
        self._journal.presence.begin()
        try:
            self._run_to_the_end()
        finally:
            self._journal.presence.show(Waiting(screen=CLOSING))

    def _run_to_the_end(self) -> None:
        interruption: Interruption | None = None
        while interruption or not self._session.closed:
            try:
                if interruption:
                    self._handle(interruption)
                    interruption = None
                self._recorder.score_unscored()
                for step in self._steps():
                    self._stage.pause_if_asked()
                    self._stage.recover()
                    step()
            except Interruption as raised:
                if raised is interruption:
                    raise
                interruption = raised

    def _steps(self) -> Iterator[Step]:
        """Yield the steps that the log does not yet show as done. After an interruption this is called afresh."""
        session, texts, dialogue = self._session, self._design.texts, self._dialogue
        if texts.consent and not (session.header.skip_intro or session.last(log.ConsentAnswered)):
            if session.last(log.Ended):  # Someone who leaves at the consent page has not agreed.
                yield lambda: self._journal.record(log.ConsentAnswered(agreed=False))
            else:
                yield dialogue.consent
        if session.declined:
            yield from self._after_refusal()
            return
        if not session.last(log.Ended):
            if not session.finished:
                if self._screen_fault:
                    yield self._accept_screen
                if not self._has_part:
                    yield self._start_part
                if not self._trials_only:
                    yield from self._introduction()
                yield from self._trials()
            if not self._trials_only:
                yield from self._questionnaires(self._protocol.questionnaires_after)
        if self._trials_only and session.header.kind == "lab" and not session.header.skip_intro:
            raise Quit  # Closing it would lose the questionnaires and the debrief for good.
        if not session.last(log.BonusDrawn):
            yield lambda: self._journal.record(draw_bonus(session, self._protocol))
        if not self._trials_only:
            if self._is_last_visit():
                yield from self._once(DEBRIEF, self._debrief)
            yield from self._once("goodbye", self._say_goodbye)
        if not session.closed:
            yield lambda: self._journal.record(log.Ended(stage="closed"))

    def _after_refusal(self) -> Iterator[Step]:
        was_open = not self._session.closed
        if was_open:  # It is closed first, so that nothing can resume it.
            yield lambda: self._journal.record(log.Ended(stage="closed"))
        if self._session.header.assignment.visit > 1:  # They have played before, and will not come back.
            yield from self._once(DEBRIEF, self._debrief)
        if was_open:
            yield lambda: self._dialogue.read("declined", self._design.texts.consent_question.declined)

    def _debrief(self) -> None:
        self._dialogue.read("debrief", *self._design.texts.whole_debrief)

    def _introduction(self) -> Iterator[Step]:
        texts, dialogue, practice = self._design.texts, self._dialogue, self._protocol.practice
        if not self.username:
            yield lambda: setattr(self, "username", dialogue.username())
        if self._session.trials_played:
            return
        yield from self._questionnaires(self._protocol.questionnaires_before)
        pictures = self._screens(is_practice=True).pictures(self._protocol.layout.dot_diameter_px)
        questions = texts.quiz + (texts.bonus_quiz if self._protocol.bonus.rule != "none" else [])
        yield from self._once(
            "instructions", lambda: dialogue.read("instructions", *texts.instructions, pictures=pictures)
        )
        yield from self._once("quiz", lambda: {"tries": dialogue.quiz(questions)})
        yield from self._once("camera", lambda: dialogue.read("camera", texts.camera))
        if practice.gaze_lesson_pct and self._rig.gaze.tracks_eyes:
            yield from self._once("gaze_lesson", self._teach_the_eyes)
        for number, rate_pct in enumerate(practice.return_rates_pct, start=1):
            if number == 1:
                yield from self._once(
                    "practice", lambda: self._calibrated(dialogue.read, "practice", texts.practice)
                )
            yield from self._once(f"practice {number}", functools.partial(self._practise, rate_pct))
        if lobby := texts.lobby:
            yield from self._once("lobby", lambda: self._calibrated(dialogue.lobby, self._screens(), lobby))
        yield from self._once("start", lambda: self._calibrated(dialogue.read, "start", texts.start))

    def _trials(self) -> Iterator[Step]:
        schedule, every = self._session.header.schedule, self._protocol.break_every_trials
        screens = self._screens()
        for planned in schedule[self._session.trials_played :]:
            played = planned.trial - 1
            if every and played and played % every == 0 and not self._trials_only:
                yield from self._once(f"break {played}", self._take_a_break)
            status = f"Trial {planned.trial} of {len(schedule)}"
            yield functools.partial(self._calibrated, self._player.play, planned, screens, status=status)

    def _questionnaires(self, names: tuple[str, ...]) -> Iterator[Step]:
        for name in names:
            is_held_back = name == PROBE and not self._is_last_visit()  # It would give the partners away.
            if name not in self._session.questionnaires and not is_held_back:
                yield functools.partial(
                    ask_questionnaire, name, self._design.questionnaires[name], self._answering, self._journal
                )

    def _is_last_visit(self) -> bool:
        return has_left(self._session) or self._session.header.assignment.visit >= self._protocol.visits

    def _once(self, name: str, action: Callable[[], dict[str, object] | None]) -> Iterator[Step]:
        if all(done.step != name for done in self._session.all(log.StepDone)):
            yield lambda: self._journal.record(log.StepDone(step=name, details=action() or {}))

    def _calibrated(self, action: Callable[..., None], *arguments: object, **options: object) -> None:
        self._calibration.run_if_due()
        action(*arguments, **options)

    def _accept_screen(self) -> None:
        self._operator.doubt_screen(self._screen_fault)
        self._screen_fault = ""

    def _start_part(self) -> None:
        """Begin a new part.

        The EDF's name is logged before the tracker is given it, so that the file can always be found.
        """
        header, layout = self._session.header, self._rig.display.layout
        part = len(self._session.all(log.PartStarted)) + 1
        self._journal.start_part(started := part_started(part, self._rig, self._design.config))
        try:
            mark = SessionMark(header.session_id, header.kind, part, len(header.schedule))
            self._recorder.open_file(*part_messages(mark, layout.width_px, layout.height_px))
        except (LinkLost, TrackerStopped):
            self._journal.add(log.EdfGivenUp(edf_name=str(started.edf_name), reason="It was never opened."))
            raise
        self._has_part = self._calibration.is_due = True

    def _teach_the_eyes(self) -> None:
        """A second try follows by itself. If that fails too, the operator decides."""
        words = self._design.texts.gaze_lesson
        for tries in itertools.count(1):
            self._calibrated(
                self._dialogue.read, "gaze_lesson_page", words.again if tries > 1 else words.introduction
            )
            self._journal.record(result := self._lesson.play(self._screens(is_practice=True)))
            if result.passed or (tries > 1 and (choice := self._operator.lesson_failed(result)) == "accept"):
                return
            self._calibration.is_due = tries > 1 and choice == "recalibrate"

    def _practise(self, rate_pct: float) -> None:
        planned = ScheduledTrial(
            trial=PRACTICE,
            partner=self._protocol.practice.partner,
            trajectory="practice",
            partner_round=0,
            block=0,
            block_type="stable",
            policy_period="neutral",
            valence=self._protocol.game.valence(rate_pct / 100),
            mean_return_rate=rate_pct / 100,
            return_rate=rate_pct / 100,
            pairing_s=self._protocol.timing.pairing_min_s,
        )
        self._calibrated(self._player.play, planned, self._screens(is_practice=True), status="Practice")

    def _take_a_break(self) -> dict[str, object]:
        if recalibrate := self._dialogue.rest():
            self._calibration.is_due = True
        return {"recalibrate": recalibrate}

    def _say_goodbye(self) -> None:
        texts, bonus = self._design.texts, self._session.last(log.BonusDrawn)
        if bonus and bonus.rule != "none":
            sums = explain_bonus(self._session, bonus, self._protocol, texts.bonus_sums)
            title = filled(texts.bonus.title, amount=self._protocol.money.exact(bonus.cents / 100))
            self._dialogue.read(
                "bonus", Page.model_construct(title=title, body=f"{sums}\n{texts.bonus.body}".strip())
            )
        self._dialogue.read("goodbye", texts.goodbye)

    def _handle(self, interruption: Interruption) -> None:
        operator, choice = self._operator, None
        match interruption:
            case StepAbandoned():
                pass
            case CannotSave():
                operator.wait_for_disk(interruption)
            case TrackingGivenUp():
                self._rig.gaze, self._has_part = NoGaze(), False
            case LinkLost() if self._reconnect:
                operator.link_lost(str(interruption))
                self._rig.gaze, self._has_part = self._reconnect(), False
            case TrackerStopped() | LinkLost():
                choice = operator.tracker_stopped(str(interruption))
            case _:
                choice = operator.paused()
        if choice == "recalibrate":
            self._calibration.is_due = True

    def _screens(self, *, is_practice: bool = False) -> TrialScreens:
        kind, layout = self._session.header.kind, self._rig.display.layout
        return trial_screens(self._design, kind, layout, username=self.username, is_practice=is_practice)
