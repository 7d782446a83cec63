"""Commands that fit models to choices."""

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
SHOWN_MODELS = 4


@app.command()
def fit(
    path: Annotated[Path, typer.Argument(help="A study folder, a session folder, or a CSV of trials.")],
    method: Method = "posterior",
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: fit, in the study]")] = None,
    seed: Seed = 0,
    config: options.Config = None,
    include_pilots: options.IncludePilots = False,
) -> None:
    """Fit and compare the learning models, and write their values for each trial."""
    from analysis.models.fitting import fit_study, fit_trials, write_fits
    from analysis.study import load_study

    notices: list[str] = []
    problems: list[str] = []
    if not path.exists():
        raise UserError(f"{path} does not exist. Give a study folder, a session folder or a CSV of trials.")
    if path.is_dir():
        study = load_study(path, config=config, include_pilots=include_pilots)
        fits = fit_study(study, method=method, seed=seed)
        notices, problems = study.notices, study.problems
    else:
        game, settings = _configured(config, near=path)
        fits = fit_trials(path, method=method, seed=seed, game=game, settings=settings)
        if path.with_name("participants.csv").exists() and fits.played.people["anxiety_group"].isna().all():
            notices = [f"{path} gives no anxiety_group. Fit the study folder to compare by group too."]
    out = out or options.default_out(path, "fit")
    write_fits(fits, out, unreadable_inputs=len(problems))
    _show_comparison(fits.comparison)
    say(f"Fitted {len(fits.played.people)} participant(s). The tables are in {out}")
    report([*notices, *fits.notices], problems)


@app.command()
def bandit(
    path: Annotated[
        Path,
        typer.Argument(metavar="CSV", help="With participant, trial, choice, outcome and perhaps block."),
    ],
    outcome: Annotated[
        Literal["cost", "reward"], typer.Option(case_sensitive=False, help="Whether less or more is better.")
    ],
    prior_mean: Annotated[float, typer.Option(metavar="M", help="The outcome expected before any is seen.")],
    prior_variance: Annotated[
        float, typer.Option(metavar="V", help="Of an option's mean, before any trial.")
    ],
    noise_variance: Annotated[float, typer.Option(metavar="V", help="Of outcomes around an option's mean.")],
    process_variance: Annotated[
        float, typer.Option(metavar="V", help="Added to both options' variances after each trial.")
    ] = 0,
    target: Annotated[
        str | None,
        typer.Option(
            metavar="LABEL", help="The option whose choice is modelled. [default: the first, sorted]"
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: beside the file]")] = None,
) -> None:
    """Fit the Kalman exploration model to choices between two options."""
    from analysis.models.bandit import fit_bandit, write_bandit
    from analysis.models.kalman import Kalman

    kalman = Kalman(prior_mean, prior_variance, noise_variance, process_variance)
    fits = fit_bandit(path, kalman, outcome=outcome, target=target)
    out = out or options.default_out(path, "bandit")
    write_bandit(fits, out)
    _show_comparison(fits.comparison)
    people = fits.fits["participant"].nunique()
    say(
        f"Fitted the choice of '{fits.settings['target']}' for {people} participant(s). The tables are in {out}"
    )
    report(fits.notices)


@app.command()
def recovery(
    participants: Annotated[int, typer.Option(metavar="N", help="Simulated people for each model.")] = 47,
    method: Method = "posterior",
    seed: Seed = 0,
    out: Annotated[Path, typer.Option(metavar="DIR")] = Path("recovery"),
    config: options.Config = None,
) -> None:
    """Simulate each learning model on the configured schedule, and see what fitting recovers."""
    from analysis.models.definitions import MAIN_MODEL
    from analysis.models.recovery import recover
    from analysis.models.recovery_figure import write_recovery

    game, settings = _configured(config, near=Path())
    found = recover(participants=participants, method=method, seed=seed, game=game, settings=settings)
    write_recovery(found, out)
    main = found.summary[found.summary["model"] == MAIN_MODEL]
    say(f"Correlation of true and recovered {MAIN_MODEL} parameters, in {participants} simulated people:")
    say("  " + ", ".join(f"{name} {r:.2f}" for name, r in zip(main["parameter"], main["r"], strict=True)))
    say("Protected exceedance of each fitted model, in a simulated cohort of each true model:")
    matrix = found.confusion.pivot(index="true_model", columns="fitted_model", values="protected_exceedance")
    say(matrix.rename_axis(index=None, columns="true \\ fitted").to_string(float_format="{:.3f}".format))
    say(f"The tables and the figure are in {out}")


def _configured(config: Path | None, *, near: Path) -> "tuple[Game, ModelSettings]":
    """Data that carry no settings of their own take those of --config, or of the study that they lie in."""
    from analysis.settings import find_config, read_changes, resolve_game, resolve_scoring

    if own := find_config(near):
        report([f"Using the settings of {own}."])
    changes, source = read_changes(own, config)
    return resolve_game(changes, source=source), resolve_scoring(changes, source=source).models


def _show_comparison(comparison: "pd.DataFrame") -> None:
    for group, rows in comparison.groupby("group", sort=False):
        best = rows.sort_values("frequency", ascending=False, kind="stable").head(SHOWN_MODELS)
        who = "Everyone compared" if group == "all" else f"{group.capitalize()} anxiety"
        shares = ", ".join(f"{row.model} {row.protected_exceedance:.3f}" for row in best.itertuples())
        say(f"{who} (n = {rows['participants'].iloc[0]}), protected exceedance: {shares}")
