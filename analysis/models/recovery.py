"""How well the design lets parameters and models be told apart, measured on simulated people."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.errors import UserError, require_one_of
from analysis.models.definitions import MAIN_MODEL, MODELS, Method, Model, draw_parameters, with_built_in
from analysis.models.estimation.person_fit import stream_of
from analysis.models.fitting import Fits, fit_trials, log_evidence, require_seed
from analysis.models.simulation import simulate_choices, simulate_cohort
from analysis.settings import ModelSettings, resolve_game, resolve_scoring
from analysis.task.game import Game

MIN_PEOPLE = 3
MAX_PEOPLE = 5000


@dataclass(frozen=True)
class Recovery:
    """`parameters` has a row for each simulated person and parameter, with its `true` and `recovered` value.

    `summary` has one for each model and parameter, and `confusion` for each true and fitted model. `models`
    has the models that were fitted, by name.
    """

    parameters: pd.DataFrame
    summary: pd.DataFrame
    confusion: pd.DataFrame
    method: Method
    seed: int
    game: Game
    settings: ModelSettings
    models: dict[str, Model]


def recover(
    *,
    participants: int = 47,
    models: Sequence[str] | None = None,
    method: Method = "posterior",
    seed: int = 0,
    from_prior: bool = False,
    game: Game | None = None,
    settings: ModelSettings | None = None,
    lab_models: Sequence[Model] = (),
) -> Recovery:
    """Simulate a cohort from each of `models`, and fit every model to each cohort.

    Args:
        participants: How many people to simulate from each model, from 3 to 5,000.
        models: The names of the models to simulate. By default they all are, a lab's own too.
        method: "posterior" or "ml", as for `fit_trials`.
        seed: A whole number, 0 or more. The same seed gives the same numbers.
        from_prior: Whether to draw every parameter uniformly. Use this to check the intervals' coverage.
        game: The game that is played. By default it is the shipped config's.
        settings: The `scoring.models` settings. By default they are the shipped config's.
        lab_models: A lab's own models, from `load_models`, to fit and compare beside the built-in ones.

    Returns:
        The true and recovered parameters, and how often each model is taken for another.

    Raises:
        UserError: If a model or the method is unknown, or a number is out of range.
    """
    require_seed(seed)
    if not MIN_PEOPLE <= participants <= MAX_PEOPLE:
        raise UserError(f"participants must be from {MIN_PEOPLE} to {MAX_PEOPLE}, but is {participants}.")
    game, settings = game or resolve_game(), settings or resolve_scoring().models
    known, cohorts = with_built_in(lab_models), {}
    for name in known if models is None else models:
        require_one_of("model", name, tuple(known))
        model = known[name]
        random = np.random.default_rng([seed, stream_of(model)])
        truth = {
            f"simulated-{number:04}": draw_parameters(model, random, from_prior=from_prior)
            for number in range(1, participants + 1)
        }
        trials = simulate_cohort(model, truth, game=game, random=random, link=settings.gamma_link)
        fits = fit_trials(
            trials, method=method, seed=seed, game=game, settings=settings, lab_models=lab_models
        )
        cohorts[model.name] = (pd.DataFrame.from_dict(truth, orient="index"), fits)
    return _assemble(cohorts)


def recover_fits(fits: Fits, *, cache: Path | None = None, main_only: bool = False) -> Recovery:
    """Run the paper's check: each compared person's fitted DBRL-2 plays their trials, and is fitted anew.

    Args:
        fits: The result of `fit_trials` or `fit_study`. Its method, seed and settings are used again.
        cache: A folder in which to keep each new fit for the next call.
        main_only: Whether to refit DBRL-2 alone, which is quicker where no confusion table is wanted.

    Returns:
        A recovery in which the true parameters are the ones that were first fitted.

    Raises:
        UserError: If fewer than three participants were compared.
    """
    fitted = fits.parameters()
    truth = fitted.loc[fitted["compared"] == 1, list(MODELS[MAIN_MODEL].parameters)]
    if len(truth) < MIN_PEOPLE:
        raise UserError(f"Recovery needs {MIN_PEOPLE} or more included participants, but has {len(truth)}.")
    # Each visit stands as a condition of its own, so that it is fitted again with its own game.
    trials = simulate_choices(fits, seed=fits.seed).assign(condition=lambda own: own["participant"])
    refits = fit_trials(
        trials[trials["participant"].isin(truth.index)],
        method=fits.method,
        seed=fits.seed,
        cache=cache,
        game=fits.game,
        conditions=fits.played.games,
        settings=fits.settings,
        lab_models=fits.lab_models,
        main_only=main_only,
    )
    return _assemble({MAIN_MODEL: (truth, refits)})


def _assemble(cohorts: dict[str, tuple[pd.DataFrame, Fits]]) -> Recovery:
    parameters = pd.concat([_pairs(model, *cohort) for model, cohort in cohorts.items()], ignore_index=True)
    confusion = pd.concat([_confusion(name, fits) for name, (_, fits) in cohorts.items()], ignore_index=True)
    summary = pd.DataFrame(
        {"model": model, "parameter": name, **agreement(pairs)}
        for (model, name), pairs in parameters.groupby(["model", "parameter"], sort=False)
    )
    _, fits = next(iter(cohorts.values()))
    return Recovery(
        parameters, summary, confusion, fits.method, fits.seed, fits.game, fits.settings, fits.models
    )


def _pairs(model: str, truth: pd.DataFrame, fits: Fits) -> pd.DataFrame:
    """Everyone is kept, those who chose one stake too: leaving them out would flatter the design."""
    fitted = fits.parameters(model).loc[truth.index]
    return pd.concat(
        pd.DataFrame(
            {
                "model": model,
                "participant": truth.index,
                "parameter": name,
                "true": truth[name],
                "recovered": fitted[name],
                "low": fitted.get(f"{name}_low", np.nan),
                "high": fitted.get(f"{name}_high", np.nan),
            }
        )
        for name in truth
    )


def agreement(pairs: pd.DataFrame) -> dict[str, float]:
    """Give the cells of recovery.csv, such as `r` and `bias`, for one parameter's rows of `Recovery.parameters`."""
    true, recovered = pairs["true"], pairs["recovered"]
    covered = true.between(pairs["low"], pairs["high"]).where(pairs["low"].notna())
    varies = min(true.std(), recovered.std()) > 1e-9
    return {
        "r": true.corr(recovered) if varies else np.nan,
        "bias": (recovered - true).mean(),
        "rmse": np.sqrt(np.square(recovered - true).mean()),
        "coverage": covered.astype(float).mean(),
        "participants": len(pairs),
    }


def _confusion(model: str, fits: Fits) -> pd.DataFrame:
    best = log_evidence(fits.fits[fits.fits["compared"] == 1], fits.method).reindex(columns=list(fits.models))
    shares = best.idxmax(axis=1).value_counts(normalize=True)
    found = fits.comparison.set_index("model").reindex(list(fits.models))
    return pd.DataFrame(
        {
            "true_model": model,
            "fitted_model": found.index,
            "best_share": shares.reindex(found.index, fill_value=0.0 if len(best) else np.nan),
            **found[["frequency", "exceedance", "protected_exceedance"]].astype(float),
            "participants": len(best),
        }
    )
