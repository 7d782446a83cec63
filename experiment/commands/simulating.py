"""Commands that need no participant."""

from pathlib import Path
from typing import Annotated

import typer

from experiment.commands import options
from experiment.terminal import say

app = typer.Typer()

MAX_PARTICIPANTS = 10_000


@app.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The study folder.")] = Path("trustgaze-demo"),
    config: options.Config = None,
) -> None:
    """Show a few trials, then simulate a small study and report on it."""
    from experiment.design.loading import load_design
    from experiment.simulation.demo import run_demo

    run_demo(out, load_design(out, config))


@app.command()
def simulate(
    participants: Annotated[int, typer.Option(metavar="N", min=1, max=MAX_PARTICIPANTS)],
    seed: Annotated[int, typer.Option(metavar="S", min=0)] = 0,
    null: Annotated[bool, typer.Option("--null", help="Plant none of the paper's effects.")] = False,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The study folder.")] = Path("trustgaze-simulated"),
    config: options.Config = None,
) -> None:
    """Add simulated participants to a study folder."""
    from experiment.design.loading import load_design
    from experiment.simulation.study import simulate_study

    folders = simulate_study(out, load_design(out, config), participants=participants, seed=seed, null=null)
    say(f"Simulated {len(folders)} session(s) in {out}: {folders[0].name} to {folders[-1].name}")
