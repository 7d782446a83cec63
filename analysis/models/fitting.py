"""Fits the learning models to a cohort, compares them, and gives their values for each trial."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from analysis.common.output import output_folder
from analysis.common.parallel import in_parallel
from analysis.common.tables import write_csv
from analysis.errors import UserError, require_one_of, some
from analysis.models.definitions import (
    MAIN_MODEL,
    MODELS,
    Method,
    Model,
    all_parameters,
    file_records,
    with_built_in,
)
from analysis.models.estimation.caching import fit_person_cached
from analysis.models.estimation.flags import MIN_CHOICES, flagged, joined_flags
from analysis.models.estimation.ideal_learner import ideal_parameters
from analysis.models.estimation.trial_values import trial_values
from analysis.models.inputs.study_trials import games_by_condition, trials_by_game
from analysis.models.inputs.trust_trials import (
    TrustTrials,
    proportion_notices,
    read_trust_trials,
    stray_partners,
    with_ids,
)
from analysis.models.model_file.rule import FileRule
from analysis.models.rules.choices import Choices
from analysis.models.selection import by_person, compare_groups
from analysis.models.trial_table import all_trials, lab_columns, model_values, write_all_trials
from analysis.settings import ModelSettings, resolve_game, resolve_scoring
from analysis.study import Study
from analysis.study.visits import by_label
from analysis.task.game import Game

MAX_EVIDENCE_ERROR = 0.3
TRIALS_FILE = "model-trials.csv"
ML_BIAS = (
    "Maximum likelihood with AIC favours DBRL-2 even on data simulated from BRL, because its rugged "
    "likelihood fits noise. Compare models with the default method; `trustgaze recovery --method ml` "
    "measures the bias."
)

_NOT_COMPARED = {
    "no_choices": "answered no trial",
    "one_stake": "chose one stake throughout",
    "excluded": "marked as excluded",
}


@dataclass(frozen=True)
class Fits:
    """The result of fitting. docs/models.md describes each table's columns.

    Attributes:
        fits: A row for each participant, visit and model.
        comparison: A row for each group and model.
        trials: A row for each trial, with the values of DBRL-2 and of any lab's models before its choice.
        played: The trials and people that were fitted.
        notices: Sentences about anything that the user should check.
        models: The models that were fitted, by name.
        all_trials: From `fit_study` only: every exported column of each trial, with the models' values.
    """

    fits: pd.DataFrame
    comparison: pd.DataFrame
    trials: pd.DataFrame
    played: TrustTrials
    method: Method
    seed: int
    game: Game
    settings: ModelSettings
    notices: list[str]
    models: dict[str, Model]
    all_trials: pd.DataFrame | None = None

    @property
    def lab_models(self) -> list[Model]:
        return [model for model in self.models.values() if model.file]

    def parameters(self, model: str = MAIN_MODEL) -> pd.DataFrame:
        """Give the rows of `fits` for the model with this name, indexed by participant.

        A later visit's row has a label such as "001 (visit 2)".
        """
        return by_label(self.fits[self.fits["model"] == model])


def fit_study(
    study: Study,
    *,
    method: Method = "posterior",
    seed: int = 0,
    cache: Path | None = None,
    lab_models: Sequence[Model] = (),
) -> Fits:
    """Fit every learning model to everyone in a study who has a trial, with the study's own settings.

    Args:
        study: The result of `load_study`.
        method: "posterior" for posterior means and integrated evidence, or "ml" for maximum likelihood.
        seed: A whole number, 0 or more. The same seed gives the same numbers.
        cache: A folder in which to keep each person's fit for the next call.
        lab_models: A lab's own models, from `load_models`, to fit and compare beside the built-in ones.

    Returns:
        The fits, the comparison of the models, and the values for each trial.

    Raises:
        UserError: If the study has no trials, one condition has two games, or an argument is not valid.
    """
    played = trials_by_game(study)
    fits = fit_trials(
        pd.concat(played.values()),
        method=method,
        seed=seed,
        cache=cache,
        game=next(iter(played)),
        conditions=games_by_condition(played),
        settings=study.scoring.models,
        lab_models=lab_models,
    )
    return replace(fits, all_trials=all_trials(study, model_values(fits.trials, lab_models)))


def fit_trials(
    trials: pd.DataFrame | Path | str,
    *,
    method: Method = "posterior",
    seed: int = 0,
    cache: Path | None = None,
    game: Game | None = None,
    conditions: Mapping[str, Game] | None = None,
    settings: ModelSettings | None = None,
    lab_models: Sequence[Model] = (),
    main_only: bool = False,
) -> Fits:
    """Fit every learning model to each participant in a table of trials, and compare the models.

    Args:
        trials: A table, or the path of a CSV or Excel file. It needs the columns `participant`, `trial`,
            `partner`, `investment` and `returned`, the last two in dollars. It may also have
            `participant_excluded`, `anxiety_group`, `visit` and `condition`. Each visit is fitted by itself.
        method: "posterior" for posterior means and integrated evidence, or "ml" for maximum likelihood.
        seed: A whole number, 0 or more. The same seed gives the same numbers.
        cache: A folder in which to keep each person's fit for the next call.
        game: The game that was played. By default it is the shipped config's.
        conditions: The game of each condition in the table, where they differ from `game`.
        settings: The `scoring.models` settings. By default they are the shipped config's.
        lab_models: A lab's own models, from `load_models`, to fit and compare beside the built-in ones.
        main_only: Whether to fit DBRL-2 alone, which is quicker where no comparison is wanted.

    Returns:
        The fits, the comparison of the models, and the values for each trial.

    Raises:
        UserError: If an argument is not valid, or the table or a lab's model has a fault. The message names
            the row or the line.
    """
    require_one_of("method", method, get_args(Method))
    require_seed(seed)
    game, settings = game or resolve_game(), settings or resolve_scoring().models
    played = read_trust_trials(trials, game=game, conditions=conditions)
    models = {MAIN_MODEL: MODELS[MAIN_MODEL]} if main_only else with_built_in(lab_models)
    people = [
        (
            str(participant),
            own,
            Choices.of(own, game=played.games[str(participant)], link=settings.gamma_link),
        )
        for participant, own in played.trials.groupby("participant", sort=False)
    ]
    for model in models.values():
        if isinstance(model.rule, FileRule):
            model.rule.rehearse([choices for *_, choices in people])
    ideals = {one: ideal_parameters(one, settings.gamma_link) for one in set(played.games.values())}

    def fit(person: tuple[str, pd.DataFrame, Choices]) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        participant, own, choices = person
        estimates = fit_person_cached(choices, list(models.values()), method=method, seed=seed, cache=cache)
        answered = choices.stakes[choices.stakes != 0]
        facts = {"participant": participant, "n_choices": len(answered), "one_stake": len(set(answered)) == 1}
        # The draws would fill the memory in a large cohort.
        rows = [{"model": model, **found, **facts, "draws": None} for model, found in estimates.items()]
        values = trial_values(
            own,
            choices,
            fitted=estimates[MAIN_MODEL],
            ideal=ideals[played.games[participant]],
            kalman=settings.kalman,
        )
        for name, model in models.items():
            if model.file:
                point = model.vector(estimates[name])
                values |= zip(lab_columns(model), model.trace(choices, point), strict=True)
        return rows, values

    rows, values = zip(*in_parallel(fit, people, label="Fitting", using="threads"), strict=True)
    fits = _fits_table([row for person in rows for row in person], played, method, models.values())
    per_trial = played.trials[["participant", "trial"]].assign(
        **{name: np.concatenate([person[name] for person in values]) for name in values[0]}
    )
    notices = [*stray_partners(played), *proportion_notices(played), *_notices(fits, method)]
    fits, per_trial = with_ids(fits, played.ids), with_ids(per_trial, played.ids)
    comparison = compare_fits(fits, method)
    return Fits(fits, comparison, per_trial, played, method, int(seed), game, settings, notices, models)


def require_seed(seed: int) -> None:
    """Raise a UserError unless the seed is a whole number, 0 or more."""
    if not isinstance(seed, Integral) or seed < 0:
        raise UserError(f"seed must be a whole number, 0 or more, but is {seed!r}.")


def log_evidence(fits: pd.DataFrame, method: Method) -> pd.DataFrame:
    """Give the log evidence in a fits table, with a row for each participant and a column for each model.

    For maximum likelihood, the evidence is −AIC / 2. A person's visits are added up, so that they count once.
    """
    evidence = fits.assign(value=-fits["aic"] / 2 if method == "ml" else fits["log_evidence"])
    return by_person(evidence, "value")


def compare_fits(fits: pd.DataFrame, method: Method) -> pd.DataFrame:
    """Compare the models on the rows of a fits table that are marked as compared, giving comparison.csv."""
    compared = fits[fits["compared"] == 1]
    groups = compared.groupby("participant")["anxiety_group"].first()
    comparison = compare_groups(log_evidence(compared, method), groups)
    return comparison.assign(note=ML_BIAS) if method == "ml" else comparison


def write_fits(fits: Fits, folder: Path | str, *, unreadable_inputs: int = 0) -> None:
    """Write fits.csv, comparison.csv and model-trials.csv, with the settings in fit-settings.json.

    A study's fits also give all-trials.csv and its codebook.

    Args:
        fits: The result of `fit_trials` or `fit_study`.
        folder: Where to write. It is made if need be.
        unreadable_inputs: How many sessions could not be read. It is recorded with the settings.

    Raises:
        UserError: If the folder is inside a session, or a file there is open elsewhere or is another command's.
    """
    provenance = {
        "method": fits.method,
        "seed": fits.seed,
        "models": fits.settings.model_dump(),
        "lab_models": file_records(fits.lab_models),
        "game": fits.game.model_dump(),
        "ideal_learner": ideal_parameters(fits.game, fits.settings.gamma_link),
        "other_games": [
            {"game": game.model_dump(), "ideal_learner": ideal_parameters(game, fits.settings.gamma_link)}
            for game in dict.fromkeys(fits.played.games.values())
            if game != fits.game
        ],
        "notices": fits.notices,
        "unreadable_inputs": unreadable_inputs,
    }
    with output_folder(Path(folder), command="fit", provenance=provenance) as scratch:
        write_csv(fits.fits, scratch / "fits.csv")
        write_csv(fits.comparison, scratch / "comparison.csv")
        write_csv(fits.trials, scratch / TRIALS_FILE)
        if fits.all_trials is not None:
            write_all_trials(fits.all_trials, fits.lab_models, scratch)


def _fits_table(
    rows: list[dict[str, Any]], played: TrustTrials, method: Method, models: Collection[Model]
) -> pd.DataFrame:
    fits = pd.DataFrame(rows).join(played.people, on="participant")
    fits["no_choices"] = fits["n_choices"] == 0
    fits["few_trials"] = fits["n_choices"] < MIN_CHOICES
    fits["excluded"] = fits["participant_excluded"] == 1
    fits["compared"] = (~fits[list(_NOT_COMPARED)].any(axis=1)).astype(int)
    fits["imprecise"] = method == "posterior" and fits["log_evidence_error"] > MAX_EVIDENCE_ERROR
    fits["flag"] = joined_flags(fits[[*_NOT_COMPARED, "few_trials", "imprecise"]])
    about = ["n_choices", "anxiety_group", "participant_excluded", "compared", "flag"]
    intervals = [f"{name}_{end}" for name in all_parameters(models) for end in ("low", "high")]
    measures = ["aic"] if method == "ml" else ["log_evidence", "log_evidence_error", *intervals]
    return fits[["participant", "model", *all_parameters(models), "nll", *measures, *about]]


def _notices(fits: pd.DataFrame, method: Method) -> list[str]:
    notices = [
        f"Fitted, but left out of the comparison ({reason}): {some(people)}."
        for flag, reason in _NOT_COMPARED.items()
        if (people := flagged(fits, flag))
    ]
    if not fits["compared"].any():
        notices.append("Nobody is left to compare, so the comparison is empty.")
    if people := flagged(fits, "few_trials"):
        notices.append(f"Under {MIN_CHOICES} choices say little about the parameters of {some(people)}.")
    if people := flagged(fits, "imprecise"):
        notices.append(
            f"The Monte Carlo error of a log evidence is over {MAX_EVIDENCE_ERROR} for {some(people)}. "
            "Check that the comparison holds with another seed."
        )
    return [*notices, ML_BIAS] if method == "ml" else notices
