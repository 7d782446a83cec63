"""Commands that fit models to choices."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from analysis.errors import UserError
from experiment.commands import options
from experiment.terminal import report, say

if TYPE_CHECKING:
    import pandas as pd

    from analysis.settings import ModelSettings
    from analysis.task.game import Game

app = typer.Typer()

Method = Annotated[
    Literal["posterior", "ml"],
    typer.Option(
        case_sensitive=False,
        help="posterior compares integrated evidence. ml is the paper's, and its AIC favours DBRL-2.",
    ),
]
Seed = Annotated[int, typer.Option(min=0, metavar="S", help="The same seed gives the same numbers.")]
SHOWN_BANDIT_MODELS = 4


@app.command()
def fit(
    path: Annotated[Path, typer.Argument(help="A study folder, a session folder, or a CSV of trials.")],
    method: Method = "posterior",
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: fit, in the study]")] = None,
    seed: Seed = 0,
    config: options.Config = None,
    include_pilots: options.IncludePilots = False,
    model: options.ModelFiles = None,
) -> None:
    """Fit and compare the learning models, and write their values for each trial."""
    from analysis.models.fitting import fit_study, fit_trials, write_fits
    from analysis.study import load_study

    notices: list[str] = []
    problems: list[str] = []
    _require_trials(path)
    lab_models = options.lab_models(model, near=path)
    if path.is_dir():
        study = load_study(path, config=config, include_pilots=include_pilots)
        fits = fit_study(study, method=method, seed=seed, lab_models=lab_models)
        notices, problems = study.notices, study.problems
    else:
        game, conditions, settings = _configured(config, near=path)
        fits = fit_trials(
            path,
            method=method,
            seed=seed,
            game=game,
            conditions=conditions,
            settings=settings,
            lab_models=lab_models,
        )
        if path.with_name("participants.csv").exists() and fits.played.people["anxiety_group"].isna().all():
            notices = [f"{path} gives no anxiety_group. Fit the study folder to compare by group too."]
    out = out or options.default_out(path, "fit")
    write_fits(fits, out, unreadable_inputs=len(problems))
    _show_comparison(fits.comparison, most=len(fits.models))
    say(f"Fitted {fits.fits['participant'].nunique()} participant(s). The tables are in {out}")
    report([*notices, *fits.notices], problems)


@app.command()
def bandit(
    path: Annotated[
        Path,
        typer.Argument(
            help="A study folder, a session folder or an exported trials.csv. For another task, a CSV with "
            "participant, trial, choice, outcome and perhaps block."
        ),
    ],
    outcome: Annotated[
        Literal["cost", "reward"] | None,
        typer.Option(case_sensitive=False, help="Whether less or more is better."),
    ] = None,
    prior_mean: Annotated[
        float | None, typer.Option(metavar="M", help="The outcome expected before any is seen.")
    ] = None,
    prior_variance: Annotated[
        float | None, typer.Option(metavar="V", help="Of an option's mean, before any trial.")
    ] = None,
    noise_variance: Annotated[
        float | None, typer.Option(metavar="V", help="Of outcomes around an option's mean.")
    ] = None,
    process_variance: Annotated[
        float | None, typer.Option(metavar="V", help="Added to both options' variances after each trial.")
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(
            metavar="LABEL", help="The option whose choice is modelled. [default: the first, sorted]"
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: bandit, in the study or beside the file]")
    ] = None,
    config: options.Config = None,
    include_pilots: options.IncludePilots = False,
) -> None:
    """Fit the Kalman exploration model to the trust game, or to any choices between two options.

    The trust game needs no options: its prior and variances are in the config. Another task needs --outcome,
    --prior-mean, --prior-variance and --noise-variance.
    """
    from analysis.models.bandit import fit_bandit, fit_trust_bandit, write_bandit
    from analysis.models.inputs.bandit_trials import is_trust_game
    from analysis.models.kalman import Kalman
    from analysis.study import load_study

    needed = {"prior_mean": prior_mean, "prior_variance": prior_variance, "noise_variance": noise_variance}
    given = {
        name: value
        for name, value in (needed | {"process_variance": process_variance}).items()
        if value is not None
    }
    notices: list[str] = []
    problems: list[str] = []
    _require_trials(path)
    if not path.is_dir() and not is_trust_game(path):
        if absent := [
            f"--{name.replace('_', '-')}"
            for name, value in {"outcome": outcome, **needed}.items()
            if value is None
        ]:
            raise typer.BadParameter(f"{path} is not a table of the trust game, so give {', '.join(absent)}.")
        fits = fit_bandit(path, Kalman(**given), outcome=outcome or "reward", target=target)
    elif outcome == "cost" or target is not None:
        raise UserError(
            "In the trust game the outcome is the net reward, and the modelled choice is the high stake. "
            "Leave out --outcome and --target."
        )
    elif path.is_dir():
        study = load_study(path, config=config, include_pilots=include_pilots)
        fits = fit_trust_bandit(study, replace(Kalman.of(study.scoring.models.kalman), **given))
        notices, problems = study.notices, study.problems
    else:
        game, conditions, settings = _configured(config, near=path)
        fits = fit_trust_bandit(
            path, replace(Kalman.of(settings.kalman), **given), game=game, conditions=conditions
        )
    out = out or options.default_out(path, "bandit")
    write_bandit(fits, out)
    _show_comparison(fits.comparison, most=SHOWN_BANDIT_MODELS)
    people = fits.fits["participant"].nunique()
    say(
        f"Fitted the choice of '{fits.settings['target']}' for {people} participant(s). The tables are in {out}"
    )
    report([*notices, *fits.notices], problems)


@app.command()
def recovery(
    participants: Annotated[int, typer.Option(metavar="N", help="Simulated people for each model.")] = 47,
    method: Method = "posterior",
    seed: Seed = 0,
    out: Annotated[Path, typer.Option(metavar="DIR")] = Path("recovery"),
    config: options.Config = None,
    model: options.ModelFiles = None,
) -> None:
    """Simulate each learning model on the configured schedule, and see what fitting recovers."""
    from analysis.models.definitions import MAIN_MODEL
    from analysis.models.recovery import recover
    from analysis.models.recovery_figure import write_recovery

    game, conditions, settings = _configured(config, near=Path())
    if any(own != game for own in conditions.values()):
        report(
            [
                "This simulates protocol.game alone. To simulate a condition's game, give its keys with --config."
            ]
        )
    lab_models = options.lab_models(model, near=Path())
    found = recover(
        participants=participants,
        method=method,
        seed=seed,
        game=game,
        settings=settings,
        lab_models=lab_models,
    )
    write_recovery(found, out)
    for shown in (MAIN_MODEL, *(own.name for own in lab_models)):
        rows = found.summary[found.summary["model"] == shown]
        say(f"Correlation of true and recovered {shown} parameters, in {participants} simulated people:")
        say("  " + ", ".join(f"{name} {r:.2f}" for name, r in zip(rows["parameter"], rows["r"], strict=True)))
    say("Protected exceedance of each fitted model, in a simulated cohort of each true model:")
    matrix = found.confusion.pivot(index="true_model", columns="fitted_model", values="protected_exceedance")
    say(matrix.rename_axis(index=None, columns="true \\ fitted").to_string(float_format="{:.3f}".format))
    say(f"The tables and the figure are in {out}")


def _require_trials(path: Path) -> None:
    if not path.exists():
        raise UserError(f"{path} does not exist. Give a study folder, a session folder or a CSV of trials.")


def _configured(config: Path | None, *, near: Path) -> "tuple[Game, dict[str, Game], ModelSettings]":
    """Data that carry no settings of their own take those of --config, or of the study that they lie in."""
    from analysis.settings import find_config, read_changes, resolve_conditions, resolve_game, resolve_scoring

    if own := find_config(near):
        report([f"Using the settings of {own}."])
    changes, source = read_changes(own, config)
    return (
        resolve_game(changes, source=source),
        resolve_conditions(changes, source=source),
        resolve_scoring(changes, source=source).models,
    )


def _show_comparison(comparison: "pd.DataFrame", *, most: int) -> None:
    for group, rows in comparison.groupby("group", sort=False):
        best = rows.sort_values("frequency", ascending=False, kind="stable").head(most)
        who = "Everyone compared" if group == "all" else f"{group.capitalize()} anxiety"
        shares = ", ".join(f"{row.model} {row.protected_exceedance:.3f}" for row in best.itertuples())
        say(f"{who} (n = {rows['participants'].iloc[0]}), protected exceedance: {shares}")
