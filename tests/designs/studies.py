"""Small studies with conditions and visits."""

from experiment.design.loading import load_design
from experiment.lab import intake
from experiment.storage.journal import create_session
from experiment.task.start_records import new_header
from tests.task.virtual import BRIEF, VirtualSession, write_config

CONDITIONS = {"small": {"game": {"high_stake_dollars": 5}}, "usual": {}}
SHORT_GAME = {
    "rounds": 8,
    "rounds_per_block": 2,
    "trajectories_pct": {
        "trustworthy": [45, 45, 45, 45, 5, 5, 5, 5],
        "neutral": [25, 25, 45, 45, 25, 25, 5, 5],
        "untrustworthy": [5, 5, 5, 5, 45, 45, 45, 45],
    },
}


def make_study(study, **protocol):
    study.mkdir(exist_ok=True)
    write_config(study / "config.yaml", {"protocol": {"timing": BRIEF} | protocol})
    return load_design(study)


def enrol(study, design, participant, kind="lab"):
    """Make a session's folder as `run` does, and play nothing. Gives its cell."""
    dealt = intake.new_assignment(study, kind, design, None)
    create_session(
        study, new_header(design.variants[dealt.cell], participant, kind, trials=1, assignment=dealt)
    )
    return dealt.cell


def visit(study, participant, number=1, *, trials=3, **options):
    """A session that is ready to be played, assigned as `run --visit` would."""
    design = load_design(study)
    if number == 1:
        dealt = intake.new_assignment(study, "lab", design, None)
    else:
        participant, dealt = intake.later_visit(study, "lab", design, participant, number)
    return VirtualSession(
        study, participant=participant, trials=trials, seed=number, assignment=dealt, **options
    )
