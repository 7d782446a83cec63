"""The Kalman exploration model on any two-option task: its terms, a probit fit of each subset, a comparison."""

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from analysis.common.output import output_folder
from analysis.common.parallel import in_parallel
from analysis.common.tables import write_csv
from analysis.errors import UserError, require_one_of, some
from analysis.models.estimation.flags import MIN_CHOICES, flagged, joined_flags
from analysis.models.inputs.bandit_trials import read_bandit, trust_as_bandit
from analysis.models.inputs.study_trials import trials_by_game
from analysis.models.inputs.trust_trials import (
    proportion_notices,
    read_trust_trials,
    stray_partners,
    with_ids,
)
from analysis.models.kalman import Kalman
from analysis.models.search.probit import fit_probit
from analysis.models.selection import by_person, compare_groups
from analysis.settings import resolve_game, resolve_scoring
from analysis.study import Study
from analysis.task.game import Game

Outcome = Literal["cost", "reward"]

TERMS = {"V": "v", "V/TU": "v_over_tu", "RU": "ru", "PC": "pc"}
EVERY_SUBSET = [subset for size in range(len(TERMS) + 1) for subset in itertools.combinations(TERMS, size)]
_KEYS = ["participant", "block", "trial"]
_FLAGS = {
    "excluded": "Left out of the comparison, being marked as excluded",
    "no_choices": "Left out of the comparison, with no choice to predict",
    "one_option": "Left out of the comparison, having chosen alike throughout",
    "few_trials": f"Under {MIN_CHOICES} choices say little about the coefficients",
    "separation": "Some models predict choices perfectly, so their coefficients are shrunk to stay finite",
    "collinear": "Some models have terms that the data cannot tell apart",
}


@dataclass(frozen=True)
class BanditFits:
    """`components` has a row for each trial, `fits` for each participant and model, `comparison` for each model."""

    components: pd.DataFrame
    fits: pd.DataFrame
    comparison: pd.DataFrame
    settings: dict[str, Any]
    notices: list[str]


def fit_bandit(
    trials: pd.DataFrame | Path | str,
    kalman: Kalman,
    *,
    outcome: Outcome,
    target: str | int | None = None,
    models: Sequence[Sequence[str]] = EVERY_SUBSET,
    intercept: bool = True,
    first_choices: bool = False,
) -> BanditFits:
    """Fit the Kalman exploration model to each participant's choices between two options.

    Args:
        trials: A table, or the path of a CSV or Excel file. It needs the columns `participant`, `trial`,
            `choice` and `outcome`. Beliefs start afresh at each `block`, if there is such a column.
        kalman: The task's prior and noise, in the outcome's units.
        outcome: "reward" if more is better, or "cost" if less is.
        target: The option whose choice is modelled. By default it is the first label in sorted order.
        models: The models to compare. Each lists some of the terms V, V/TU, RU and PC.
        intercept: Whether each model has an intercept.
        first_choices: Whether to predict a block's first choice from the prior. Otherwise it is left out.

    Returns:
        The terms on each trial, each model's fit to each participant, and the comparison of the models.

    Raises:
        UserError: If an argument is not valid, or the table has a fault. The message names the row.
    """
    require_one_of("outcome", outcome, get_args(Outcome))
    named = _named_models(models, intercept, first_choices)
    table, target = read_bandit(trials, target)
    return _fit(
        table, kalman, named, outcome=outcome, target=target, intercept=intercept, first_choices=first_choices
    )


def fit_trust_bandit(
    trials: Study | pd.DataFrame | Path | str,
    kalman: Kalman | None = None,
    *,
    game: Game | None = None,
    conditions: Mapping[str, Game] | None = None,
    models: Sequence[Sequence[str]] = EVERY_SUBSET,
) -> BanditFits:
    """Fit the Kalman exploration model to the trust game.

    Each partner is a block, the modelled choice is the high stake, and the outcome is the net reward in dollars.

    Args:
        trials: The result of `load_study`, or a table or file such as `fit_trials` takes.
        kalman: The prior and noise, in dollars. By default they are the study's `scoring.models.kalman`, or for
            a table the shipped config's.
        game: The game that a table's people played. By default it is the shipped config's.
        conditions: The game of each condition in a table, where they differ from `game`.
        models: The models to compare. Each lists some of the terms V, V/TU, RU and PC.

    Returns:
        The same as `fit_bandit`. Trials keep their numbers, and anxiety groups are compared too.

    Raises:
        UserError: If a model is not valid, there are no trials, or the table has a fault.
    """
    named = _named_models(models, intercept=True, first_choices=False)
    games = trials_by_game(trials) if isinstance(trials, Study) else {game or resolve_game(): trials}
    scoring = trials.scoring if isinstance(trials, Study) else resolve_scoring()
    played = [read_trust_trials(own, game=game, conditions=conditions) for game, own in games.items()]
    table = pd.concat(map(trust_as_bandit, played), ignore_index=True)
    people = pd.concat(own.people for own in played)
    ids = pd.concat(own.ids for own in played)
    fits = _fit(
        table,
        kalman or Kalman.of(scoring.models.kalman),
        named,
        outcome="reward",
        target="high stake",
        people=people,
        ids=ids,
    )
    doubts = [text for own in played for text in (*stray_partners(own), *proportion_notices(own))]
    components = fits.components.rename(columns={"block": "partner"}).sort_values(
        ["participant", "visit", "trial"]
    )
    return replace(fits, components=components.reset_index(drop=True), notices=[*doubts, *fits.notices])


def _fit(
    table: pd.DataFrame,
    kalman: Kalman,
    named: dict[str, list[str]],
    *,
    outcome: Outcome,
    target: str,
    intercept: bool = True,
    first_choices: bool = False,
    people: pd.DataFrame | None = None,
    ids: pd.DataFrame | None = None,
) -> BanditFits:
    """`people` and `ids` are for the trust game, as `TrustTrials` has them."""
    opens = ~table.duplicated(["participant", "block"]).to_numpy()
    signs = table["sign"].to_numpy(np.int8)
    before, after = kalman.components(opens, signs, table["outcome"].to_numpy(), costs=outcome == "cost")
    chose_target = pd.Series(signs > 0, dtype=float).where(signs != 0)
    last_choice = chose_target.groupby(opens.cumsum()).ffill()
    components = table[_KEYS].assign(**after, pc=last_choice.astype("Int64"))

    previous = last_choice.shift().mask(opens)
    predictors = table[["participant"]].assign(**before, pc=previous, intercept=1.0, chosen=chose_target)
    predictors["counts"] = chose_target.notna() & (previous.notna() | first_choices)
    each = [person for _, person in predictors.groupby("participant", sort=False)]
    fitted = in_parallel(
        functools.partial(_fit_person, models=named), each, label="Fitting", worthwhile_from=200
    )
    fits = _fits_table([row for rows in fitted for row in rows], people)

    notices = [f"{text}: {some(who)}." for flag, text in _FLAGS.items() if (who := flagged(fits, flag))]
    groups = None
    if people is not None and ids is not None:
        fits, components = with_ids(fits, ids), with_ids(components, ids)
        groups = people["anxiety_group"].groupby(ids["participant"]).first()
    evidence = by_person(fits[fits["compared"] == 1], "log_evidence")
    comparison = compare_groups(evidence.reindex(columns=list(named)), groups)
    if people is None and (missed := int((signs == 0).sum())):
        notices.append(f"{missed} trial(s) with no choice and no outcome were taken as missed.")
    settings = {"outcome": outcome, "target": target, **asdict(kalman), "first_choices": first_choices}
    return BanditFits(components, fits, comparison, settings | {"intercept": intercept}, notices)


def write_bandit(fits: BanditFits, folder: Path | str) -> None:
    """Write components.csv, fits.csv and comparison.csv.

    Args:
        fits: The result of `fit_bandit`.
        folder: Where to write. It is made if need be.

    Raises:
        UserError: If the folder is inside a session, or a file there is open elsewhere or is another command's.
    """
    provenance = {**fits.settings, "notices": fits.notices}
    with output_folder(Path(folder), command="bandit", provenance=provenance) as scratch:
        write_csv(fits.components, scratch / "components.csv")
        write_csv(fits.fits, scratch / "fits.csv")
        write_csv(fits.comparison, scratch / "comparison.csv")


def _named_models(
    models: Sequence[Sequence[str]], intercept: bool, first_choices: bool
) -> dict[str, list[str]]:
    """Each model's name, and the columns of its terms."""
    named = {}
    for terms in models:
        for term in terms:
            require_one_of("A model's term", term, tuple(TERMS))
        if first_choices and "PC" in terms:
            raise UserError(
                "A first choice has no previous choice. With first_choices, give models without PC."
            )
        used = [term for term in TERMS if term in terms]
        named["+".join(used) or "none"] = ["intercept"] * intercept + [TERMS[term] for term in used]
    if not named or len(named) < len(models):
        raise UserError("models must list one or more different models, such as [['V'], ['V', 'RU']].")
    return named


def _fit_person(person: pd.DataFrame, *, models: dict[str, list[str]]) -> list[dict[str, Any]]:
    counts = person["counts"].to_numpy()
    columns = {name: person[name].to_numpy()[counts] for name in ("intercept", "chosen", *TERMS.values())}
    chosen, participant = columns["chosen"], person["participant"].iloc[0]
    rows = []
    for name, used in models.items():
        terms = np.array([columns[term] for term in used]).reshape(len(used), len(chosen)).T
        fit = fit_probit(terms, chosen)
        rows.append(
            {
                "participant": participant,
                "model": name,
                **{f"b_{term}": value for term, value in zip(used, fit.coefficients, strict=True)},
                "nll": fit.nll,
                "bic": 2 * fit.nll + len(used) * math.log(max(len(chosen), 1)),
                "n_choices": len(chosen),
                "no_choices": not len(chosen),
                "one_option": len(set(chosen)) == 1,
                "few_trials": len(chosen) < MIN_CHOICES,
                "separation": fit.separated,
                "collinear": fit.collinear,
            }
        )
    return rows


def _fits_table(rows: list[dict[str, Any]], people: pd.DataFrame | None) -> pd.DataFrame:
    fits = pd.DataFrame(rows)
    about = pd.DataFrame() if people is None else people.loc[fits["participant"]].reset_index(drop=True)
    fits["excluded"] = about.get("participant_excluded", 0) == 1
    coefficients = [f"b_{term}" for term in ("intercept", *TERMS.values())]
    return fits.reindex(columns=["participant", "model", *coefficients, "nll", "bic"]).assign(
        log_evidence=-fits["bic"] / 2,
        n_choices=fits["n_choices"],
        **{str(name): cells for name, cells in about.items()},
        compared=(~fits[["excluded", "no_choices", "one_option"]].any(axis=1)).astype(int),
        flag=joined_flags(fits[list(_FLAGS)]),
    )
