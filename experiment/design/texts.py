"""Loads a study's texts.yaml, and fills in the amounts and keys from its config."""

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from analysis.common.documents import Document, merged, read_document, validated
from analysis.errors import UserError
from analysis.session.folder import session_folders
from analysis.session.header import Header, read_header
from experiment.design.config import RETIRED_BONUS_RULES, Protocol
from stimuli.wording import LATE_PLACEHOLDERS, PLACEHOLDER, SHIPPED_TEXTS, TEXTS_NAME, Texts, filled


def load_texts(study: Path, homes: Sequence[Path], protocol: Protocol) -> Texts:
    """The first texts.yaml in `homes`, with the shipped wording for whatever it lacks.

    The lobby is a deception that an ethics board must have seen, so no study gets it unasked.
    """
    own = read_document(path := _texts_file(homes))
    document = merged(read_document(SHIPPED_TEXTS), own)
    if "lobby" not in own or (path == SHIPPED_TEXTS and _began_without_lobby(study)):
        del document["lobby"]
    texts = validated(Texts, document, source=path)
    is_shown = any("{bonus_rule}" in page.title + page.body for page in texts.instructions)
    if not is_shown and protocol.bonus.rule not in ("none", *RETIRED_BONUS_RULES):
        raise UserError(
            f"The instructions in {path} do not have {{bonus_rule}}, so a participant could be paid by a rule that "
            "they were not shown. Put {bonus_rule} where the bonus is explained, and your own wording of the rule "
            f"under bonus_rules.{protocol.bonus.rule}."
        )
    return _with_values(texts, protocol, path)


def borrowed_texts(homes: Sequence[Path]) -> str:
    """Word a notice that names the texts which an older study's texts.yaml lacks, and which are shown in English."""
    own = read_document(path := _texts_file(homes))
    shipped = read_document(SHIPPED_TEXTS)
    if not all(section in own for section in ("trial", "instructions", "debrief")):
        return ""  # A file of a few changes is meant to borrow the rest.
    lacking = [section for section in shipped if section not in (*own, "lobby")] + [
        f"{section}.{key}"
        for section, texts in own.items()
        if isinstance(texts, dict) and section != "lobby"
        for key in shipped[section]
        if key not in texts
    ]
    if not lacking:
        return ""
    return (
        f"{path} lacks {', '.join(lacking)}, so the shipped English is shown for them. "
        f"To read, approve or translate them, copy them from {SHIPPED_TEXTS}."
    )


def stored_texts(header: Header, protocol: Protocol) -> Texts:
    """The words that a session began with. One of format 1 gains no lobby and no new question."""
    shipped = _with_values(Texts.model_validate(read_document(SHIPPED_TEXTS)), protocol, SHIPPED_TEXTS)
    return Texts.model_validate(
        merged(shipped.model_dump() | {"lobby": None, "bonus_quiz": []}, header.texts)
    )


def _texts_file(homes: Sequence[Path]) -> Path:
    return next((home / TEXTS_NAME for home in homes if (home / TEXTS_NAME).is_file()), SHIPPED_TEXTS)


def _began_without_lobby(study: Path) -> bool:
    for folder in session_folders(study):
        with contextlib.suppress(UserError, OSError):
            if (header := read_header(folder)).kind == "lab":
                return not header.texts.get("lobby")
    return False


def _with_values(texts: Texts, protocol: Protocol, source: Path) -> Texts:
    game, bonus = protocol.game, protocol.bonus
    values = {
        "low_stake": f"${game.low_stake_dollars}",
        "high_stake": f"${game.high_stake_dollars}",
        "high_less_low": f"${game.high_stake_dollars - game.low_stake_dollars}",
        "low_key": protocol.keys.low_stake.upper(),
        "high_key": protocol.keys.high_stake.upper(),
        "multiplier": f"{game.multiplier:g}",
        "high_received": f"${game.multiplier * game.high_stake_dollars:g}",
        "break_even_pct": f"{100 * game.break_even:.3g}",
        "max_return_pct": f"{200 * game.break_even:.3g}",
        "deadline_s": f"{protocol.timing.choice_deadline_s:g}",
        "trials": str(game.rounds * len(game.partners)),
        "min_bonus": f"${bonus.min_dollars:.2f}",
        "max_bonus": f"${bonus.max_dollars:.2f}",
    }
    values["bonus_rule"] = filled(getattr(texts.bonus_rules, bonus.rule), **values).strip()
    if bonus.rule.endswith("payoff") and (
        bonus.min_dollars > 0 or bonus.max_dollars < 2 * game.high_stake_dollars
    ):
        values["bonus_rule"] += " " + filled(
            texts.bonus_sums.limited, **values
        )  # The limits are part of the rule.
    document: Document = _fill(texts.model_dump(), values, source, place="")
    return validated(Texts, document, source=source)


def _fill(part: Any, values: Mapping[str, str], source: Path, *, place: str) -> Any:
    if isinstance(part, dict):
        return {
            key: _fill(value, values, source, place=f"{place}.{key}".lstrip("."))
            for key, value in part.items()
        }
    if isinstance(part, list):
        return [_fill(value, values, source, place=place) for value in part]
    if not isinstance(part, str):
        return part
    known = [*LATE_PLACEHOLDERS.get(place, ()), *values]
    if unknown := [name for name in PLACEHOLDER.findall(part) if name not in known]:
        raise UserError(f"{source} uses {{{unknown[0]}}}, which is unknown. Use one of: {', '.join(known)}.")
    return filled(part, **values).strip()
