"""Turns a study's conditions and sides into a whole config for each."""

from collections.abc import Collection
from typing import NamedTuple

from analysis.common.documents import Document, merged, validated
from analysis.errors import UserError
from analysis.task.assignment import Cell
from analysis.task.partners import TRAJECTORIES
from experiment.design.config import Config

_SAME_FOR_EVERYONE = ("conditions", "counterbalance_sides", "visits")
_READ_AS_MISSING = ("na", "nan", "null", "none")


class Variant(NamedTuple):
    """One cell's config, which has no conditions of its own, and its changes to the study's texts."""

    config: Config
    texts: Document


def variants_of(config: Config, *, source: str) -> dict[Cell, Variant]:
    """Give every cell that can be dealt. A plain study has one. A fault in any of them is refused now."""
    conditions, variants = config.protocol.conditions, {}
    _check_names(conditions, source)
    for name, changes in (conditions or {"": {}}).items():
        variant = (
            _with_changes(config, changes, f"{source}, in the condition {name},")
            if name
            else Variant(config, {})
        )
        variants[Cell(name, "right")] = variant
        if config.protocol.counterbalance_sides:
            variants[Cell(name, "left")] = variant._replace(config=_with_keys_swapped(variant.config))
    games = [variant.config.protocol.game for variant in variants.values()]
    played = {name for game in games for name in game.played_trajectories}
    if unused := {name for game in games for name, _ in game.trajectories_pct} - {*played, *TRAJECTORIES}:
        raise UserError(
            f"In {source}, no partner gets the trajectory {min(unused)}. Check its spelling, or remove it."
        )
    return variants


def _check_names(names: Collection[str], source: str) -> None:
    if missing := [name for name in names if name.lower() in _READ_AS_MISSING]:
        raise UserError(
            f"In {source}, give the condition {missing[0]} another name. R and pandas read that one as missing."
        )
    if len({name.casefold() for name in names}) < len(names):
        raise UserError(f"In {source}, two conditions' names differ only in their capitals. Rename one.")


def _with_changes(config: Config, changes: Document, source: str) -> Variant:
    changes, document = dict(changes), config.model_dump(mode="json")
    if not isinstance(texts := changes.pop("texts", "") or {}, dict):
        raise UserError(f"{source} needs correcting: texts should have keys of texts.yaml indented under it.")
    if shared := [key for key in changes if key in _SAME_FOR_EVERYONE]:
        raise UserError(
            f"{source} sets {shared[0]}, which is the same for everyone. Put it directly under protocol."
        )
    del document["protocol"]["conditions"]
    return Variant(validated(Config, merged(document, {"protocol": changes}), source=source), texts)


def _with_keys_swapped(config: Config) -> Config:
    """Each key stays on its own side, so the stakes change keys when they change sides."""
    keys = config.protocol.keys
    swapped = keys.model_copy(update={"low_stake": keys.high_stake, "high_stake": keys.low_stake})
    return config.model_copy(update={"protocol": config.protocol.model_copy(update={"keys": swapped})})
