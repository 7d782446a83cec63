"""Commands that use the window or the tracker."""

from pathlib import Path
from typing import Annotated

import typer

from analysis.errors import UserError
from experiment.commands import options
from experiment.terminal import report, say

app = typer.Typer()

Participant = Annotated[str | None, typer.Option(metavar="ID", help="[default: the next free ID]")]
Trials = Annotated[int | None, typer.Option(metavar="N", min=1, help="Play only the first N trials.")]
SkipIntro = Annotated[bool, typer.Option("--skip-intro", help="Leave out everything but the trials.")]
Windowed = Annotated[bool, typer.Option("--windowed", help="Pilot in a window, not on the whole screen.")]
Address = Annotated[str | None, typer.Option(metavar="HOST", help="The Host PC. [default: the config's]")]
Visit = Annotated[int, typer.Option(metavar="N", min=1, help="Run a later visit of the same person.")]
Condition = Annotated[
    str | None, typer.Option(metavar="NAME", help="Try this condition. [default: the next dealt]")
]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help=options.STUDY_HELP)]


@app.command()
def pilot(
    participant: Participant = None,
    trials: Trials = None,
    skip_intro: SkipIntro = False,
    windowed: Windowed = False,
    seed: Annotated[int | None, typer.Option(metavar="S", min=0, help="[default: a random one]")] = None,
    visit: Visit = 1,
    condition: Condition = None,
    out: Out = None,
    config: options.Config = None,
) -> None:
    """Play the task with the mouse as gaze."""
    from experiment.design.loading import find_study, load_design
    from experiment.lab.launching import start

    study = find_study(out)
    design = load_design(study, config)
    start(
        study,
        design,
        "pilot",
        participant=participant,
        trials=trials,
        seed=seed,
        visit=visit,
        condition=condition,
        skip_intro=skip_intro,
        windowed=windowed,
    )


@app.command()
def run(
    participant: Participant = None,
    visit: Visit = 1,
    tracker_address: Address = None,
    test: Annotated[bool, typer.Option("--test", help="Try the rig; the rows are kept apart.")] = False,
    trials: Trials = None,
    skip_intro: SkipIntro = False,
    condition: Condition = None,
    out: Out = None,
    config: options.Config = None,
) -> None:
    """Run a participant on the EyeLink."""
    from experiment.design.loading import find_study, load_design
    from experiment.lab.launching import start
    from experiment.lab.study_choice import confirm_study

    if (trials or skip_intro) and not test:
        raise UserError("--trials and --skip-intro need --test, since a participant gets the whole session.")
    if condition is not None and not test:
        raise UserError("--condition needs --test, since a participant's condition is dealt.")
    study = find_study(out)
    confirm_study(study, "test" if test else "lab", was_named=out is not None)
    design = load_design(study, config, tracker_address=tracker_address)
    start(
        study,
        design,
        "test" if test else "lab",
        participant=participant,
        trials=trials,
        skip_intro=skip_intro,
        visit=visit,
        condition=condition,
    )


@app.command()
def resume(
    path: options.StudyOrSession = None,
    skip_intro: SkipIntro = False,
    windowed: Windowed = False,
    choices_only: Annotated[bool, typer.Option("--choices-only", help="Go on without the tracker.")] = False,
    tracker_address: Address = None,
    config: options.Config = None,
) -> None:
    """Go on with a session after a crash or a power cut."""
    from experiment.design.loading import find_study
    from experiment.lab import launching

    launching.resume(
        find_study(path),
        config=config,
        tracker_address=tracker_address,
        skip_intro=skip_intro,
        windowed=windowed,
        choices_only=choices_only,
    )


@app.command()
def check(tracker_address: Address = None, out: Out = None, config: options.Config = None) -> None:
    """Check the screen, keyboard, disk and tracker."""
    from experiment.design.loading import find_study, load_design
    from experiment.lab.rig_check import check_rig
    from experiment.task.legibility import require_legible

    study, failed = find_study(out), 0
    design = load_design(study, config, tracker_address=tracker_address)
    for variant in design.variants.values():
        require_legible(variant)
    for line in check_rig(study, design.config):
        say(str(line))
        failed += line.passed is False
    report([], [f"{failed} check(s) failed. Each has its remedy above."] if failed else [])


@app.command()
def fetch_edf(
    path: options.StudyOrSession = None,
    tracker_address: Address = None,
    give_up: Annotated[
        str | None, typer.Option(metavar="REASON", help="Log that one session's missing EDFs cannot be had.")
    ] = None,
    config: options.Config = None,
) -> None:
    """Fetch any EDF that is still only on the Host PC."""
    from experiment.design.loading import find_study
    from experiment.lab.fetching import fetch_late, give_up_on

    if give_up is not None:
        say(
            f"Given up: {', '.join(give_up_on(find_study(path), give_up)) or 'nothing, as no EDF is missing'}."
        )
        return
    report([], fetch_late(find_study(path), config, tracker_address))
    say("Every EDF is here.")
