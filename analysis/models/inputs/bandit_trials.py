"""The trials of a two-option task, checked and in order."""

from pathlib import Path

import numpy as np
import pandas as pd

from analysis.common.sheets import BLANKS, read_sheet
from analysis.errors import UserError
from analysis.models.inputs.checked_table import CheckedTable, as_text
from analysis.models.inputs.trust_trials import TrustTrials
from analysis.models.rules.choices import stake_signs


def read_bandit(data: pd.DataFrame | Path | str, target: str | int | None) -> tuple[pd.DataFrame, str]:
    """Read and check a table or its file, and give its trials in order and the target's label.

    The added column `sign` is 1 for the target, -1 for the other option, and 0 for a missed trial. A UserError
    names the row of any fault.
    """
    table = CheckedTable.of(
        data,
        texts=["participant", "block", "choice", "partner"],
        numbers=["trial", "outcome"],
        optional=["block", "partner"],
    )
    frame = table.frame
    within = ["participant", "block"] if "block" in frame else ["participant"]
    table.require_filled(*within)
    _require_one_partner(table, within)
    missed = frame["choice"].str.lower().isin(BLANKS)
    table.refuse(
        missed & frame["outcome"].notna(),
        "choice is empty, but there is an outcome. Fill in the choice, or empty both for a missed trial.",
    )
    table.refuse(
        ~missed & frame["outcome"].isna(),
        "outcome is empty, but there is a choice. Fill in the outcome, or empty both for a missed trial.",
    )
    target = _target(table, frame.loc[~missed, "choice"], target)
    frame["sign"] = np.select([missed, frame["choice"] == target], [0, 1], -1)
    trials = table.in_order(within, if_skipped="Add its row, with choice and outcome empty if it was missed.")
    _require_whole_blocks(table, trials, within)
    if "block" not in trials:
        return trials.assign(block="1").reset_index(drop=True), target
    # Blocks stand alone, so their order is only for the reader: 2 comes before 10.
    trials["number"] = pd.to_numeric(trials["block"], errors="coerce")
    return trials.sort_values(["participant", "number", "block", "trial"], ignore_index=True), target


def is_trust_game(path: Path) -> bool:
    """Tell whether a file holds the trust game's own columns, and no `choice` of its own."""
    header = read_sheet(path, required=[["participant"], ["trial"]], keep={"choice", "investment"}).header
    return header == ["investment"]


def trust_as_bandit(played: TrustTrials) -> pd.DataFrame:
    """Give the trust game's trials as `read_bandit` would, with a block for each partner."""
    trials = played.trials
    high = trials["participant"].map({label: game.high_stake_dollars for label, game in played.games.items()})
    table = trials[["participant", "trial"]].assign(
        block=trials["partner"],
        sign=stake_signs(trials["investment"].to_numpy(), high.to_numpy()),
        outcome=trials["returned"] - trials["investment"],
    )
    return table.sort_values(["participant", "block", "trial"])


def _require_one_partner(table: CheckedTable, within: list[str]) -> None:
    """The trust game's own `block` is a run of rounds with all the partners, so it would mix their outcomes."""
    if "partner" in table.frame:
        named = table.frame[table.frame["partner"] != ""]
        table.refuse(
            named["partner"] != named.groupby(within)["partner"].transform("first"),
            "partner changes to '{partner}' within a block, so what is learned of one partner would be carried "
            "to another. For the trust game, give the study's folder or its trials.csv as it was exported. For "
            "another task, give each partner a block, or remove the partner column if beliefs do carry over.",
        )


def _require_whole_blocks(table: CheckedTable, trials: pd.DataFrame, within: list[str]) -> None:
    """Beliefs begin at the prior, so a block must start at 0 or 1, or number on from another block."""
    blocks = trials.groupby(within)
    firsts, lasts = blocks.head(1), blocks.tail(1)
    followers = set(zip(lasts["participant"], lasts["trial"] + 1, strict=True))
    starts = zip(firsts["participant"], firsts["trial"], strict=True)
    table.refuse(
        pd.Series([start[1] > 1 and start not in followers for start in starts], firsts.index),
        "trial is {trial:g}, and the trials before it are absent. Add their rows, or number the block from 1.",
    )


def _target(table: CheckedTable, choices: "pd.Series[str]", target: str | int | None) -> str:
    # The rarest label is the likeliest slip, wherever in the file it first appears.
    options = sorted(choices.value_counts().index[:2])
    if not options:
        raise UserError(f"{table.source} has no choices: every trial is empty. Check the choice column.")
    listed = " and ".join(f"'{option}'" for option in options)
    table.refuse(
        ~choices.isin(options),
        lambda at: (
            f"choice is '{choices[at]}', a third option beside {listed}. The model takes two: correct it."
        ),
    )
    label = options[0] if target is None else as_text(target)
    if label not in options and len(options) == 2:
        raise UserError(
            f"The target is '{label}', but the options in {table.source} are {listed}. Give one of them."
        )
    return label
