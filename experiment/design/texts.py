"""Loads a study's texts.yaml, and fills in the amounts and keys from its config."""

import contextlib
import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from analysis.common.documents import (
    Document,
    flattened,
    merged,
    read_document,
    require_known_keys,
    validated,
)
from analysis.errors import UserError
from analysis.session.folder import session_folders
from analysis.session.header import Header, read_header
from experiment.design.config import RETIRED_BONUS_RULES, Protocol
from stimuli.wording import (
    LATE_PLACEHOLDERS,
    PLACEHOLDER,
    TEXTS_NAME,
    OperatorWords,
    Texts,
    filled,
    key_label,
    shipped_texts,
)

# Sections that a study has only if it asks for them.
_OPTIONAL = ("lobby", "consent", "consent_question")


def load_texts(study: Path, homes: Sequence[Path], protocol: Protocol, changes: Document) -> Texts:
    """The first texts.yaml in `homes`, with the shipped wording for whatever it lacks and a condition's `changes`.

    The lobby is a deception that an ethics board must have seen, so no study gets it unasked.
    """
    shipped_path = shipped_texts(protocol.language)
    own, shipped = read_document(path := _texts_file(homes) or shipped_path), read_document(shipped_path)
    require_known_keys({"operator": own.get("operator", {})}, shipped, source=path)
    document = merged(shipped, own)
    if "lobby" not in own or (
        path == shipped_path and (first := first_lab_header(study)) and not first.texts.get("lobby")
    ):
        del document["lobby"]
    source = f"{path}, with a condition's texts from the config," if changes else path
    texts = validated(Texts, merged(document, changes), source=source)
    is_shown = any("{bonus_rule}" in page.title + page.body for page in texts.instructions)
    if not is_shown and protocol.bonus.rule not in ("none", *RETIRED_BONUS_RULES):
        raise UserError(
            f"The instructions in {path} do not have {{bonus_rule}}, so a participant could be paid by a rule that "
            "they were not shown. Put {bonus_rule} where the bonus is explained, and your own wording of the rule "
            f"under bonus_rules.{protocol.bonus.rule}."
        )
    _require_true_words(texts, protocol, path)
    return _with_values(texts, protocol, path)


def borrowed_texts(homes: Sequence[Path], protocol: Protocol) -> str:
    """Word a notice that names the texts which an older study's texts.yaml lacks, and borrows."""
    shipped_path = shipped_texts(protocol.language)
    own, shipped = read_document(path := _texts_file(homes) or shipped_path), read_document(shipped_path)
    if not all(section in own for section in ("trial", "instructions", "debrief")):
        return ""  # A file of a few changes is meant to borrow the rest.
    lacking = [section for section in shipped if section not in (*own, *_OPTIONAL)] + [
        f"{section}.{key}"
        for section, texts in own.items()
        if isinstance(texts, dict) and section != "lobby"
        for key in shipped[section]
        if key not in texts
    ]
    if not lacking:
        return ""
    return (
        f"{path} lacks {', '.join(lacking)}, so the shipped wording is shown for them. "
        f"To read, approve or translate them, copy them from {shipped_path}."
    )


def stored_texts(header: Header, protocol: Protocol) -> Texts:
    """The words that a session began with. One of format 1 gains no lobby and no new question."""
    path = shipped_texts(protocol.language)
    shipped = _with_values(Texts.model_validate(read_document(path)), protocol, path).model_dump()
    unasked = {"lobby": None, "bonus_quiz": [], "prompts": shipped["prompts"] | {"back": ""}}
    return Texts.model_validate(merged(shipped | unasked, header.texts))


@functools.cache
def english_operator_words() -> OperatorWords:
    return OperatorWords.model_validate(read_document(shipped_texts("en"))["operator"])


def first_lab_header(study: Path) -> Header | None:
    """The header that shows what a study that has begun puts its participants through."""
    for folder in session_folders(study):
        with contextlib.suppress(UserError, OSError):
            if (header := read_header(folder)).kind == "lab":
                return header
    return None


def _texts_file(homes: Sequence[Path]) -> Path | None:
    return next((home / TEXTS_NAME for home in homes if (home / TEXTS_NAME).is_file()), None)


def _require_true_words(texts: Texts, protocol: Protocol, source: Path) -> None:
    """Refuse words that were written for the default design, where the config has made them false."""
    keys, partners = protocol.keys, len(protocol.game.partners)
    rules = [
        (keys.confirm != "space", r"\bSPACE\b", f"the confirming key is {keys.confirm}", "{confirm_key}"),
        (
            partners != 3,
            r"\bthree (other people|partners)|one of the three\b",
            f"there are {partners}",
            "{partners}",
        ),
    ]
    # SPACE still confirms a typed or picked answer.
    about_the_game = texts.model_dump(include={"trial", "instructions", "quiz", "gaze_lesson", "start"})
    for place, words in flattened(about_the_game).items():
        for applies, pattern, fact, placeholder in rules:
            if applies and (found := re.search(pattern, str(words))):
                raise UserError(
                    f"{source} says '{found[0]}' under {place}, but {fact}. Write {placeholder} there."
                )


def _with_values(texts: Texts, protocol: Protocol, source: Path) -> Texts:
    game, bonus, money, keys = protocol.game, protocol.bonus, protocol.money, protocol.keys
    values = {
        "low_stake": money.brief(game.low_stake_dollars),
        "high_stake": money.brief(game.high_stake_dollars),
        "high_less_low": money.brief(game.high_stake_dollars - game.low_stake_dollars),
        "low_key": key_label(keys.low_stake, texts.key_names),
        "high_key": key_label(keys.high_stake, texts.key_names),
        "confirm_key": key_label(keys.confirm, texts.key_names),
        "answer_key": key_label(keys.answer, texts.key_names),
        "multiplier": money.number(game.multiplier),
        "high_received": money.brief(game.multiplier * game.high_stake_dollars),
        "break_even_pct": money.number(round(100 * game.break_even, 1)),
        "max_return_pct": money.number(round(200 * game.break_even, 1)),
        "deadline_s": money.number(protocol.timing.choice_deadline_s),
        "trials": str(game.rounds * len(game.partners)),
        "partners": texts.numbers.get(str(len(game.partners)), str(len(game.partners))),
        "min_bonus": money.exact(bonus.min_dollars),
        "max_bonus": money.exact(bonus.max_dollars),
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
