"""How well the design lets parameters and models be told apart, measured on simulated people."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.errors import UserError
from analysis.game import Game
from analysis.models.definitions import MAIN_MODEL, MODELS, Method, draw_parameters, model_named
from analysis.models.fitting import Fits, fit_trials, log_evidence, require_seed
from analysis.models.simulation import simulate_choices, simulate_cohort
from analysis.output import output_folder
from analysis.settings import ModelSettings, resolve_game, resolve_scoring
from analysis.tables import write_csv

MIN_PEOPLE = 3
MAX_PEOPLE = 5000


@dataclass(frozen=True)
class Recovery:
    """`parameters` has a row for each simulated person and parameter, with its `true` and `recovered` value.

    `summary` has one for each model and parameter, and `confusion` for each true and fitted model.
    """

    parameters: pd.DataFrame
    summary: pd.DataFrame
    confusion: pd.DataFrame
    method: Method
    seed: int
    game: Game
    settings: ModelSettings


def recover(
    *,
    participants: int = 47,
    models: Sequence[str] = tuple(MODELS),
    method: Method = "posterior",
    seed: int = 0,
    from_prior: bool = False,
    game: Game | None = None,
    settings: ModelSettings | None = None,
) -> Recovery:
    """Simulate a cohort from each of `models`, and fit all four models to each cohort.

    With `from_prior`, every parameter is drawn uniformly, which is what intervals are calibrated against.
    """
    require_seed(seed)
    if not MIN_PEOPLE <= participants <= MAX_PEOPLE:
        raise UserError(f"participants must be from {MIN_PEOPLE} to {MAX_PEOPLE}, but is {participants}.")
    game, settings = game or resolve_game(), settings or resolve_scoring().models
    cohorts = {}
    for model in map(model_named, models):
        random = np.random.default_rng([seed, list(MODELS).index(model.name)])
        truth = {
            f"simulated-{number:04}": {name: random.uniform(*bounds) for name, bounds in model.bounds.items()}
            if from_prior
            else draw_parameters(model.name, random)
            for number in range(1, participants + 1)
        }
        trials = simulate_cohort(model.name, truth, game=game, random=random, link=settings.gamma_link)
        fits = fit_trials(trials, method=method, seed=seed, game=game, settings=settings)
        cohorts[model.name] = (pd.DataFrame.from_dict(truth, orient="index"), fits)
    return _assemble(cohorts)


def recover_fits(fits: Fits, *, cache: Path | None = None) -> Recovery:
    """The paper's check: each compared person's fitted DBRL-2 plays their trials again, and is fitted anew."""
    fitted = fits.parameters()
    truth = fitted.loc[fitted["compared"] == 1, list(MODELS[MAIN_MODEL].parameters)]
    if len(truth) < MIN_PEOPLE:
        raise UserError(f"Recovery needs {MIN_PEOPLE} or more included participants, but has {len(truth)}.")
    trials = simulate_choices(fits, seed=fits.seed)
    refits = fit_trials(
        trials[trials["participant"].isin(truth.index)],
        method=fits.method,
        seed=fits.seed,
        cache=cache,
        game=fits.game,
        settings=fits.settings,
    )
    return _assemble({MAIN_MODEL: (truth, refits)})


def write_recovery(recovery: Recovery, folder: Path | str) -> None:
    """Write recovery.csv, recovery-parameters.csv, confusion.csv and recovery.png."""
    from analysis.models.recovery_figure import recovery_figure  # matplotlib is slow to import.

    provenance = {
        "data": "simulated",
        "method": recovery.method,
        "seed": recovery.seed,
        "models": recovery.settings.model_dump(),
        "game": recovery.game.model_dump(),
    }
    with output_folder(Path(folder), command="recovery", provenance=provenance) as scratch:
        write_csv(recovery.summary, scratch / "recovery.csv")
        write_csv(recovery.parameters, scratch / "recovery-parameters.csv")
        write_csv(recovery.confusion, scratch / "confusion.csv")
        recovery_figure(recovery).savefig(scratch / "recovery.png", dpi=150)


def _assemble(cohorts: dict[str, tuple[pd.DataFrame, Fits]]) -> Recovery:
    parameters = pd.concat([_pairs(model, *cohort) for model, cohort in cohorts.items()], ignore_index=True)
    confusion = pd.concat(
        [_confusion(model, fits) for model, (_, fits) in cohorts.items()], ignore_index=True
    )
    summary = pd.DataFrame(
        {"model": model, "parameter": name, **_agreement(pairs)}
        for (model, name), pairs in parameters.groupby(["model", "parameter"], sort=False)
    )
    _, fits = next(iter(cohorts.values()))
    return Recovery(parameters, summary, confusion, fits.method, fits.seed, fits.game, fits.settings)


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


def _agreement(pairs: pd.DataFrame) -> dict[str, float]:
    true, recovered = pairs["true"], pairs["recovered"]
    varies = min(true.std(), recovered.std()) > 1e-9
    return {
        "r": true.corr(recovered) if varies else np.nan,
        "bias": (recovered - true).mean(),
        "rmse": np.sqrt(np.square(recovered - true).mean()),
        "coverage": true.between(pairs["low"], pairs["high"])
        .where(pairs["low"].notna())
        .astype(float)
        .mean(),
        "participants": len(pairs),
    }


def _confusion(model: str, fits: Fits) -> pd.DataFrame:
    best = log_evidence(fits.fits[fits.fits["compared"] == 1], fits.method).reindex(columns=list(MODELS))
    shares = best.idxmax(axis=1).value_counts(normalize=True)
    found = fits.comparison.set_index("model").reindex(list(MODELS))
    return pd.DataFrame(
        {
            "true_model": model,
            "fitted_model": found.index,
            "best_share": shares.reindex(found.index, fill_value=0.0 if len(best) else np.nan),
            **found[["frequency", "exceedance", "protected_exceedance"]].astype(float),
            "participants": len(best),
        }
    )
