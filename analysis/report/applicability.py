"""Works out which of the paper's tests a study's game cannot address, whatever its data are."""

import itertools
import re
from collections.abc import Collection, Mapping

import pandas as pd

from analysis.report.catalogue import TESTS, PaperTest
from analysis.report.results import holm
from analysis.task.game import Game

_STARTS = {"trustworthy": "gain", "untrustworthy": "loss"}


def inapplicable(games: Collection[Game]) -> dict[str, str]:
    """Give the reason, by its ID, for each test that applies to none of these games."""
    reasons = {test.id: [_why_not(test, game) for game in games] for test in TESTS}
    return {id: found[0] for id, found in reasons.items() if found and all(found)}


def without_inapplicable(results: pd.DataFrame, reasons: Mapping[str, str]) -> pd.DataFrame:
    """Empty these tests' rows of results.csv, so that they get no verdict and do not count in Holm's adjustment."""
    why, results = results["id"].map(reasons), results.copy()
    results.loc[why.notna(), ["estimate", "se", "t", "df", "p", "same_direction"]] = None
    results.loc[why.notna(), "note"] = [f"Does not apply: {reason}." for reason in why.dropna()]
    return results.assign(p_holm=holm(results["p"]))


def _why_not(test: PaperTest, game: Game) -> str:
    courses = {name: game.rounds_of(name) for name in game.played_trajectories}
    if named := re.search(r"trajectory == '(\w+)'", test.where):
        if (name := named[1]) not in courses:
            return f"no partner follows the trajectory {name}"
        if courses[name][0].valence != _STARTS[name]:
            return f"the trajectory {name} does not start with a {_STARTS[name]}"
        courses = {name: courses[name]}
    rounds = [one for course in courses.values() for one in course]
    if {"loss", "neutral"} & set(test.columns) and not {"gain", "loss"} <= {one.valence for one in rounds}:
        return "it needs both gains and losses"
    if "adjust" in test.columns and not {"adjust", "exploit"} <= {one.policy_period for one in rounds}:
        return "it needs both adjust and exploit periods"
    if "neutral" in test.columns and ("stable", "neutral") not in {
        (one.block_type, one.valence) for one in rounds
    }:
        return "no partner stays at break-even for a whole block"
    periods = (
        [(one.valence, one.policy_period) for one in course if one.policy_period in ("adjust", "exploit")]
        for course in courses.values()
    )
    turns = {pair for course in periods for pair in itertools.pairwise(course)}
    if test.table == "reversals" and (("gain", "exploit"), ("loss", "adjust")) not in turns:
        return "no partner turns from gains to losses"
    return ""
