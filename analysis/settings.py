"""The scoring settings, and where a config comes from."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import yaml
from pydantic import BeforeValidator, Field

from analysis.common.documents import Document, Strict, merged, read_document, require_known_keys, validated
from analysis.common.study_layout import CONFIG_NAME, home_of
from analysis.recording import Eye
from analysis.task.game import Game

_OPEN_SECTIONS = ("protocol.game.trajectories_pct", "protocol.conditions")

AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Share = Annotated[float, Field(ge=0, le=1)]
Milliseconds = Annotated[float, Field(ge=0, le=10_000)]
BinWidth = Annotated[float, Field(ge=0.5, le=1000)]


class SampleSettings(Strict):
    eye: Annotated[Eye, AnyCase]
    max_dropout: Share
    blink_margin_before_ms: Milliseconds
    blink_margin_after_ms: Milliseconds


class CleaningSettings(Strict):
    blink_settling_ms: Milliseconds
    max_change_pct: float = Field(gt=0)
    min_fault_pct: float = Field(gt=0)
    max_dip_ms: float = Field(ge=20, le=2000)
    margin_ms: Milliseconds
    max_step_pct: float = Field(gt=0)
    min_jump_deg: float = Field(gt=0, le=180)
    max_jump_ms: float = Field(ge=0, le=1000)
    noise_multiple: float = Field(ge=0, le=1000)


class GazeSettings(Strict):
    downsample_ms: BinWidth
    bin_ms: BinWidth
    bar_margin_px: float = Field(ge=0, le=2000)
    first_saccade_ms: Milliseconds
    min_on_bar_share: Share
    min_bins: int = Field(ge=1)
    trim_ms: Milliseconds
    min_trimmed_bins: int = Field(ge=1)


class PupilSettings(Strict):
    bin_ms: BinWidth
    baseline_ms: float = Field(gt=0, le=10_000)
    min_baseline_share: float = Field(gt=0, le=1)
    late_baseline_ms: float = Field(gt=0, le=10_000)
    min_reliable_share: float = Field(gt=0, le=1)
    max_gaze_away_deg: float = Field(gt=0, le=180)


class ParticipantSettings(Strict):
    max_excluded_share: Share
    anxiety_scales: Annotated[Literal["both", "gad7", "stai_trait"], AnyCase]
    gad7_cutoff: float = Field(ge=0, le=21)
    stai_trait_cutoff: float = Field(ge=20, le=80)


class KalmanSettings(Strict):
    prior_mean_dollars: float
    prior_variance: float = Field(gt=0)
    noise_variance: float = Field(gt=0)
    process_variance: float = Field(ge=0)


class ModelSettings(Strict):
    gamma_link: Annotated[Literal["linear", "logit"], AnyCase]
    kalman: KalmanSettings


class Scoring(Strict):
    samples: SampleSettings
    cleaning: CleaningSettings
    gaze: GazeSettings
    pupil: PupilSettings
    participants: ParticipantSettings
    models: ModelSettings


def shipped_config_path() -> Path:
    """Find the default config.yaml. It is inside this package when installed, and at the top of a checkout."""
    packaged = Path(__file__).with_name(CONFIG_NAME)
    return packaged if packaged.exists() else packaged.parent.parent / CONFIG_NAME


@functools.cache
def shipped_config() -> Mapping[str, Any]:
    # It needs none of the checks on a user's file, so every command can start on libyaml's quicker parser.
    return dict(yaml.load(shipped_config_path().read_bytes(), Loader=yaml.CBaseLoader))


class Changes(NamedTuple):
    """The keys that the user's config files set, and the names of those files for use in error messages."""

    keys: Document
    source: str


def find_config(path: Path) -> Path | None:
    """Find the config.yaml of a study, given the study or a session, file or exported table in it."""
    home = home_of(path)
    is_exported = path.is_file() and (home / "export-settings.json").exists()
    candidates = [folder / CONFIG_NAME for folder in ((home, home.parent) if is_exported else (home,))]
    return next(
        (file for file in candidates if file.is_file() and file != shipped_config_path().resolve()), None
    )


def read_changes(*configs: Path | None) -> Changes:
    """Read config files. Where two set the same key, the later one wins."""
    files = [config for config in configs if config]
    keys: Document = {}
    for file in files:
        document = read_document(file)
        require_known_keys(document, shipped_config(), source=file, open_sections=_OPEN_SECTIONS)
        keys = merged(keys, document)
    return Changes(keys, " with ".join(map(str, files)) or CONFIG_NAME)


def resolve_scoring(*layers: Mapping[str, Any], source: object = CONFIG_NAME) -> Scoring:
    """Return the scoring settings. They start from the defaults, and each config given overrides those before it."""
    config = functools.reduce(merged, layers, shipped_config())
    return validated(Scoring, config["scoring"], source=source, section="scoring")


def resolve_game(*layers: Mapping[str, Any], source: object = CONFIG_NAME) -> Game:
    """Return the rules of the game.

    Args:
        layers: Configs as nested dictionaries. Each overrides the defaults and the configs before it.
        source: What to call the configs in an error message.

    Returns:
        The game. With no configs it is the paper's.

    Raises:
        UserError: If a key under protocol.game is unknown or has a wrong value.
    """
    protocol = functools.reduce(merged, layers, shipped_config())["protocol"]
    game = protocol["game"] if isinstance(protocol, Mapping) else protocol
    return validated(Game, game, source=source, section="protocol.game")


def resolve_conditions(changes: Mapping[str, Any], *, source: object = CONFIG_NAME) -> dict[str, Game]:
    """Return the game of each condition that a user's config names. It is empty if there are none."""
    protocol = changes.get("protocol")
    conditions = protocol.get("conditions") if isinstance(protocol, Mapping) else None
    return {
        name: resolve_game(changes, {"protocol": own}, source=f"{source}, in the condition {name},")
        for name, own in (conditions.items() if isinstance(conditions, Mapping) else ())
    }
