"""The whole of config.yaml, validated."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from analysis.common.documents import Strict, merged, optional, validated
from analysis.common.money import Money
from analysis.recording import Eye
from analysis.settings import AnyCase, Scoring, read_changes, shipped_config
from analysis.task.assignment import MAX_VISITS
from analysis.task.game import Game
from analysis.task.partners import Name
from experiment.design.keys import Keys
from experiment.design.language import Currency, LocaleName

BESIDE_BAR_PX = 120  # Both sides together, for the labels at the bar's ends.
# The rules of version 0.1.0, which no new session may use, and what replaces each.
RETIRED_BONUS_RULES = {"random_trial": "random_payoff", "mean_return": "mean_payoff"}

MAX_CONDITIONS = 16

_MayBeBlank = BeforeValidator(lambda section: section or {})
Seconds = Annotated[float, Field(ge=0.05, le=60)]
QuestionnaireName = Annotated[str, AnyCase, Field(pattern="^[a-z][a-z0-9_]{0,39}$")]
MarkerCode = Annotated[int, Field(ge=0, le=255)]
Centimetres = Annotated[float, Field(ge=10, le=250)]


class Timing(Strict):
    drift_fixation_s: Seconds
    drift_test_s: Seconds
    long_rest_s: float = Field(gt=0, le=3600)
    pairing_min_s: Seconds
    pairing_max_s: Seconds
    choice_deadline_s: Seconds
    missed_s: Seconds
    baseline_s: Seconds
    feedback_s: Seconds

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.pairing_min_s > self.pairing_max_s:
            raise ValueError("pairing_min_s must not be over pairing_max_s.")
        return self


class DriftSettings(Strict):
    skip_ms: float = Field(ge=0)
    max_error_px: float = Field(gt=0)
    max_offset_px: float = Field(gt=0)
    min_reliable_share: float = Field(gt=0, le=0.95)
    attempts_before_menu: int = Field(ge=1, le=10)


class LayoutSettings(Strict):
    background_grey: int = Field(ge=0, le=255)
    bar_width_px: float = Field(ge=500, le=1160)
    bar_height_px: float = Field(ge=20, le=600)
    bar_width_deg: float = Field(ge=0, le=90)
    bar_height_deg: float = Field(ge=0, le=90)
    dot_diameter_px: float = Field(ge=4, le=100)
    font_file: str


class Practice(Strict):
    partner: Name
    gaze_lesson_pct: tuple[Annotated[float, Field(ge=0, le=100)], ...] = Field(max_length=10)
    gaze_lesson_max_error_pct: float = Field(gt=0, le=100)
    return_rates_pct: tuple[float, ...] = Field(max_length=30)


class Bonus(Strict):
    rule: Annotated[Literal["random_payoff", "mean_payoff", "none", "random_trial", "mean_return"], AnyCase]
    min_dollars: float = Field(ge=0)
    max_dollars: float = Field(le=1000)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_dollars > self.max_dollars:
            raise ValueError("min_dollars must not be over max_dollars.")
        return self


class Protocol(Strict):
    locale: LocaleName
    currency: Currency
    game: Game
    timing: Timing
    drift: DriftSettings
    keys: Keys
    layout: LayoutSettings
    practice: Practice
    break_every_trials: int = Field(ge=0)
    questionnaires_before: tuple[QuestionnaireName, ...]
    questionnaires_after: tuple[QuestionnaireName, ...]
    bonus: Bonus
    conditions: Annotated[dict[Name, Annotated[dict[str, Any], _MayBeBlank]], _MayBeBlank] = optional(
        {}, max_length=MAX_CONDITIONS
    )
    counterbalance_sides: bool = optional(False)
    visits: int = optional(1, ge=1, le=MAX_VISITS)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.drift.skip_ms + 100 > 1000 * self.timing.drift_fixation_s:
            raise ValueError("timing.drift_fixation_s must last at least 100 ms longer than drift.skip_ms.")
        if self.practice.partner in self.game.partners:
            raise ValueError("practice.partner must not be one of game.partners.")
        if len(set(self.questionnaires)) < len(self.questionnaires):
            raise ValueError("a questionnaire is listed twice. To ask it twice, copy it under another name.")
        self.game.check_rates(self.practice.return_rates_pct, "practice.return_rates_pct")
        return self

    @property
    def money(self) -> Money:
        return Money(self.locale, self.currency)

    @property
    def language(self) -> str:
        return self.locale.partition("_")[0]

    @property
    def questionnaires(self) -> tuple[str, ...]:
        return self.questionnaires_before + self.questionnaires_after


class ScreenSettings(Strict):
    number: int = Field(ge=0, le=15)
    width_px: int = Field(ge=320, le=16384)
    height_px: int = Field(ge=240, le=16384)
    width_cm: Centimetres
    height_cm: Centimetres
    distance_cm: Centimetres
    refresh_hz: float = Field(ge=24, le=500)
    dot_margin_ms: float = Field(ge=0.5, le=40)

    def degrees(
        self, width_px: float, height_px: float, *, window_px: tuple[int, int]
    ) -> tuple[float, float]:
        """The visual angle of something centred on a screen that has `window_px` pixels."""
        sizes_cm = (width_px * self.width_cm / window_px[0], height_px * self.height_cm / window_px[1])
        across, down = (math.degrees(2 * math.atan(size / 2 / self.distance_cm)) for size in sizes_cm)
        return across, down

    def pixels(self, width_deg: float, height_deg: float) -> tuple[float, float]:
        """The size of something centred on this screen that has this visual angle."""
        across, down = (
            2 * self.distance_cm * math.tan(math.radians(angle / 2)) for angle in (width_deg, height_deg)
        )
        return across * self.width_px / self.width_cm, down * self.height_px / self.height_cm


class TrackerSettings(Strict):
    address: str
    eye: Annotated[Eye, AnyCase]
    sample_rate_hz: int
    calibration: Annotated[Literal["HV5", "HV9", "HV13"], BeforeValidator(lambda name: str(name).upper())]
    heuristic_filter: int = Field(ge=0, le=2)
    max_mean_error_deg: float = Field(gt=0, le=10)
    max_error_deg: float = Field(gt=0, le=20)

    @field_validator("address")
    @classmethod
    def _names_a_host(cls, address: str) -> str:
        # pylink would take an empty address to mean its own default.
        if not address.replace(".", "").replace("-", "").isalnum() or not address.isascii():
            raise ValueError("should be the Host PC's address, such as 100.1.1.1.")
        return address

    @field_validator("sample_rate_hz")
    @classmethod
    def _is_offered(cls, rate: int) -> int:
        if rate not in (250, 500, 1000, 2000):
            raise ValueError(f"should be 250, 500, 1000 or 2000, but is {rate}.")
        return rate


class MouseSettings(Strict):
    noise_px: float = Field(ge=0, le=200)
    drift_px_per_trial: float = Field(ge=0, le=200)


class MarkerCodes(Strict):
    drift_fixation: MarkerCode
    drift_test: MarkerCode
    ready: MarkerCode
    pairing: MarkerCode
    choice: MarkerCode
    prediction: MarkerCode
    missed: MarkerCode
    baseline: MarkerCode
    feedback: MarkerCode
    end: MarkerCode


class MarkerSettings(Strict):
    port: str = Field(max_length=200)
    baud: int = Field(ge=300, le=4_000_000)
    send_zero: bool
    codes: MarkerCodes


class RigSettings(Strict):
    screen: ScreenSettings
    tracker: TrackerSettings
    mouse: MouseSettings
    markers: MarkerSettings


class LabSettings(Strict):
    id_digits: int = Field(ge=1, le=10)
    dealing_seed: int = Field(ge=0)
    backup_folder: str
    min_free_disk_mb: float = Field(ge=0)
    monitor_port: int = Field(ge=0, le=65535)


class Config(Strict):
    protocol: Protocol
    scoring: Scoring
    rig: RigSettings
    lab: LabSettings

    @property
    def bar_px(self) -> tuple[float, float]:
        """The bar's width and height. A side that is given in degrees is worked out for this lab's screen."""
        layout = self.protocol.layout
        width, height = self.rig.screen.pixels(layout.bar_width_deg, layout.bar_height_deg)
        return round(width) or layout.bar_width_px, round(height) or layout.bar_height_px

    @model_validator(mode="after")
    def _bar_fits(self) -> Self:
        layout, screen = self.protocol.layout, self.rig.screen
        sizes = screen.pixels(layout.bar_width_deg, layout.bar_height_deg)
        limits = {"width": (500, max(screen.width_px, 1280) - BESIDE_BAR_PX), "height": (20, 600)}
        for size, (side, (least, most)) in zip(sizes, limits.items(), strict=True):
            if size and not least <= size <= most:
                raise ValueError(
                    f"protocol.layout.bar_{side}_deg makes the bar's {side} {size:.0f} px on this screen, but it must "
                    f"be from {least} to {most} px. Change the angle, or the chin rest's distance under rig.screen."
                )
        return self


def load_config(*files: Path | None, tracker_address: str | None = None) -> Config:
    """Load the shipped config, lay each of `files` over it in turn, and validate the result."""
    keys, source = read_changes(*files)
    document = merged(shipped_config(), keys)
    config = validated(Config, document, source=source)
    if tracker_address is None:
        return config
    document = merged(document, {"rig": {"tracker": {"address": tracker_address}}})
    return validated(Config, document, source="--tracker-address")
