"""The command that helps to choose a study's size."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from analysis.errors import UserError
from experiment import terminal
from experiment.commands import options

if TYPE_CHECKING:
    from analysis.report.power.build import Power

app = typer.Typer()

_SIZES_SHOWN = 6


@app.command()
def power(
    path: Annotated[
        Path, typer.Argument(help="The study folder of a pilot, an earlier study or a simulated one.")
    ],
    participants: Annotated[
        str, typer.Option(metavar="N,N,...", help="The sizes of study to give the power for.")
    ] = "30,60,120",
    effect_share: Annotated[
        float,
        typer.Option(
            metavar="SHARE", help="The effect as a share of the pilot's, unless the plan states its size."
        ),
    ] = 0.5,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: power, in the study]")] = None,
    plan: options.Plan = None,
    config: options.Config = None,
    include_pilots: options.IncludePilots = False,
    pool_protocols: options.PoolProtocols = False,
    model: options.ModelFiles = None,
) -> None:
    """Give each test's power, and the participants needed for 80% and 90%: power.csv and a figure."""
    from analysis.report.power.build import write_power

    if not re.fullmatch(r"\s*\d{1,9}([,;\s]+\d{1,9})*[,;\s]*", participants):
        raise UserError(
            f"--participants is {participants!r}. Give whole numbers and commas, as in 30,60,120."
        )
    out = out or options.default_out(path, "power")
    written = write_power(
        path,
        out,
        participants=[int(size) for size in re.findall(r"\d+", participants)],
        effect_share=effect_share,
        plan=plan,
        config=config,
        include_pilots=include_pilots,
        pool_protocols=pool_protocols,
        lab_models=options.lab_models(model, near=path),
    )
    terminal.say(f"{written.basis}\n\n{_summary(written)}\n")
    terminal.say(
        f"In brackets is the 95% interval that the pilot leaves. The files and power.svg are in {out}"
    )
    terminal.report(written.notices, written.problems)


def _summary(written: "Power") -> str:
    from analysis.report.power.curve import MAX_PARTICIPANTS
    from analysis.report.power.forecast import GOALS
    from analysis.report.templating import percent

    needs = written.sample_sizes.dropna(subset="effect").set_index("id")
    shown = needs[[]].assign(Effect=needs["effect"].map("{:.3g}".format), From=needs["effect_from"])
    for size, rows in list(written.power.set_index("id").groupby("participants"))[:_SIZES_SHOWN]:
        shown[f"N={size}"] = rows["power"].map(lambda power: percent(power, 0))
    for goal in GOALS:
        ends = (
            needs[[f"n_{goal}", f"n_{goal}_low", f"n_{goal}_high"]]
            .astype("str")
            .fillna(f">{MAX_PARTICIPANTS}")
        )
        shown[f"N for {goal}%"] = [f"{best} ({low} to {high})" for best, low, high in ends.to_numpy()]
    return str(shown.rename_axis(None).to_string())
