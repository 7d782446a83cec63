"""Simulates whole sessions, on a virtual clock."""

import dataclasses
import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from analysis.common.output import require_outside_sessions
from analysis.common.parallel import in_parallel
from analysis.errors import UserError
from analysis.scoring.participant import PROBE
from analysis.session.events import QuestionnaireDone
from analysis.session.folder import session_folders
from analysis.session.header import read_header
from analysis.task.assignment import Assignment
from experiment.design.loading import Design
from experiment.lab.dealing import next_assignments
from experiment.rig.clock import VirtualClock
from experiment.simulation.participant import SimulatedParticipant
from experiment.simulation.rig import VirtualDisplay, seat
from experiment.simulation.traits import draw_traits
from experiment.storage.journal import create_session, open_journal
from experiment.storage.participant_ids import next_free_ids
from experiment.task.session import SessionRunner
from experiment.task.start_records import new_header
from stimuli.layout import Layout


def simulate_study(
    study: Path,
    design: Design,
    *,
    participants: int,
    seed: int,
    null: bool = False,
    habits: Mapping[str, Any] | None = None,
) -> list[Path]:
    """Add sessions to `study`. Each depends only on `seed`, its own ID and the cell that it is dealt.

    Everyone makes every planned visit.

    `habits` gives everyone these values of `Habits`, and leaves the people otherwise as they were.
    """
    earlier = (read_header(folder).simulated_truth for folder in session_folders(study))
    if any(truth and truth["null"] != null for truth in earlier):
        raise UserError(
            f"{study} holds participants simulated {'without' if null else 'with'} --null, and the two kinds "
            "must not be mixed. Give another --out folder."
        )
    require_outside_sessions(study)
    ids = next_free_ids(study, "simulated", digits=design.config.lab.id_digits, count=participants)
    simulate = functools.partial(
        _simulate_person, study=study, design=design, seed=seed, null=null, habits=habits
    )
    people = list(zip(ids, next_assignments(study, "simulated", design), strict=False))
    return [
        folder
        for visits in in_parallel(simulate, people, label="Simulating", worthwhile_from=8)
        for folder in visits
    ]


def _simulate_person(person: tuple[str, Assignment], *, design: Design, **options: Any) -> list[Path]:
    participant, assignment = person
    simulate = functools.partial(
        simulate_session, participant, design=design.variants[assignment.cell], **options
    )
    first = simulate(assignment=assignment)
    later = {"place": None, "first_session_id": read_header(first).session_id}
    visits = range(2, design.config.protocol.visits + 1)
    return [
        first,
        *(simulate(assignment=assignment.model_copy(update=later | {"visit": visit})) for visit in visits),
    ]


def simulate_session(
    participant: str,
    *,
    study: Path,
    design: Design,
    seed: int,
    null: bool = False,
    habits: Mapping[str, Any] | None = None,
    assignment: Assignment | None = None,
) -> Path:
    random = np.random.default_rng([seed, *participant.encode()])
    screen, clock = design.config.rig.screen, VirtualClock()
    layout = Layout(screen.width_px, screen.height_px)
    traits = draw_traits(random, null=null)
    traits = dataclasses.replace(traits, habits=dataclasses.replace(traits.habits, **(habits or {})))
    visit = assignment.visit if assignment else 1
    if visit > 1:  # The same traits, on another day.
        random = np.random.default_rng([seed, *participant.encode(), visit])
    person = SimulatedParticipant(traits, design.config, clock, layout, random)
    eyes = {name: getattr(person.eyes, name) for name in ("noise_deg", "blinks_per_minute", "pupil_area")}
    truth = dataclasses.asdict(traits) | eyes | {"null": null}
    header = new_header(
        design,
        participant,
        "simulated",
        seed=int(random.integers(2**32)),
        skip_intro=True,
        assignment=assignment,
        simulated_truth=truth,
    )
    folder = create_session(study, header)
    with open_journal(folder) as journal:
        scores = {"gad7": traits.gad7, "stai_trait": traits.stai_trait, PROBE: int(traits.doubts_partners)}
        if visit < design.config.protocol.visits:
            del scores[PROBE]
        for name, score in scores.items():
            journal.add(QuestionnaireDone(questionnaire=name, source="simulated", answers={}, score=score))
        SessionRunner(
            seat(person, clock, VirtualDisplay(clock, layout, screen.refresh_hz)), journal, design
        ).run()
    return folder
