"""The scoring settings, and where a config comes from."""

import functools
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BeforeValidator, Field

from analysis.documents import Document, Strict, merged, read_document, validated
from analysis.errors import UserError, some
from analysis.game import Game
from analysis.session.header import HEADER_NAME

CONFIG_NAME = "config.yaml"

AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Eye = Literal["left", "right"]
Share = Annotated[float, Field(ge=0, le=1)]
Milliseconds = Annotated[float, Field(ge=0, le=10_000)]
BinWidth = Annotated[float, Field(ge=0.5, le=1000)]


class SampleSettings(Strict):
    eye: Annotated[Eye, AnyCase]
    max_dropout: Share
    blink_margin_before_ms: Milliseconds
    blink_margin_after_ms: Milliseconds


class GazeSettings(Strict):
    downsample_ms: BinWidth
    bin_ms: BinWidth
    bar_margin_px: float = Field(ge=0, le=2000)
    min_bins: int = Field(ge=1)
    trim_ms: Milliseconds
    min_trimmed_bins: int = Field(ge=1)


class PupilSettings(Strict):
    bin_ms: BinWidth
    late_baseline_ms: float = Field(gt=0, le=10_000)
    min_reliable_share: float = Field(gt=0, le=1)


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
    gaze: GazeSettings
    pupil: PupilSettings
    participants: ParticipantSettings
    models: ModelSettings


def trustgaze_version() -> str:
    return version("trustgaze")


def shipped_config_path() -> Path:
    """The wheel carries config.yaml inside this package; a checkout has it at the top."""
    packaged = Path(__file__).with_name(CONFIG_NAME)
    return packaged if packaged.exists() else packaged.parent.parent / CONFIG_NAME


@functools.cache
def shipped_config() -> Mapping[str, Any]:
    # It needs none of the checks on a user's file, so every command can start on libyaml's quicker parser.
    return dict(yaml.load(shipped_config_path().read_bytes(), Loader=yaml.CBaseLoader))


def find_config(path: Path) -> Path | None:
    """The config.yaml of the study that `path` is, or that this file or session lies directly inside."""
    path = path.resolve()
    is_inside = path.is_file() or (path / HEADER_NAME).exists()
    candidate = (path.parent if is_inside else path) / CONFIG_NAME
    return candidate if candidate.is_file() and candidate != shipped_config_path().resolve() else None


def read_changes(config: Path | None) -> Document:
    """The keys that a config file sets."""
    changes = read_document(config) if config else {}
    if unknown := [key for key in changes if key not in shipped_config()]:
        raise UserError(
            f"{config} needs correcting: unknown key {some(unknown)}. "
            f"The top-level keys are {', '.join(shipped_config())}; the others are indented under them."
        )
    return changes


def resolve_scoring(*layers: Mapping[str, Any], source: object = CONFIG_NAME) -> Scoring:
    """The scoring settings of the shipped config, with each of these configs laid over it in turn."""
    config = functools.reduce(merged, layers, shipped_config())
    return validated(Scoring, config["scoring"], source=source, section="scoring")


def resolve_game(*layers: Mapping[str, Any], source: object = CONFIG_NAME) -> Game:
    """The game of the shipped config, with each of these configs laid over it in turn."""
    protocol = functools.reduce(merged, layers, shipped_config())["protocol"]
    game = protocol["game"] if isinstance(protocol, Mapping) else protocol
    return validated(Game, game, source=source, section="protocol.game")
