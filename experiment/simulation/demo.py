"""A tour with no input: a few trials in a window, then a small simulated study and its report."""

import multiprocessing
from pathlib import Path

from analysis.common.output import output_folder
from analysis.errors import UserError, quoted
from analysis.export import export_study
from analysis.quality.session_picture import draw_session
from analysis.report.build import write_report
from analysis.session.folder import session_folders
from analysis.session.header import read_header
from analysis.study import load_study
from experiment.design.loading import Design
from experiment.simulation.preview import preview
from experiment.simulation.study import simulate_study
from experiment.terminal import say

PARTICIPANTS = 12
SEED = 5  # It gives six in each anxiety group.
PICTURE_NAME = "session.png"


def run_demo(study: Path, design: Design) -> None:
    present = session_folders(study)
    if any(read_header(folder).kind != "simulated" for folder in present):
        raise UserError(
            f"{study} holds real sessions, which the demo keeps away from. Give another --out folder."
        )
    study.mkdir(parents=True, exist_ok=True)
    # In a process of its own, so that the study is ready by the time that the window closes.
    window = multiprocessing.get_context("spawn").Process(target=preview, args=(design,), daemon=True)
    window.start()
    if len(present) < PARTICIPANTS:
        simulate_study(study, design, participants=PARTICIPANTS - len(present), seed=SEED)
    scored = load_study(study)
    export_study(scored, study / "export")
    first = scored.trials[scored.trials["participant"] == scored.participants["participant"][0]]
    with output_folder(study, command="demo", provenance={"data": "simulated"}) as scratch:
        draw_session(first, scored.game, design.config.protocol.money, scratch / PICTURE_NAME)
    report = write_report(study, study / "report")
    window.join()
    say(
        f"{len(scored.participants)} simulated participants are in {study}\n"
        f"  Their trials:  {study / 'export' / 'trials.csv'}\n"
        f"  One session:   {study / PICTURE_NAME}\n"
        f"  The report:    {report.page}\n"
        "To play it yourself, with the mouse as gaze: trustgaze pilot --trials 6\n"
        f"To replay any of their trials in your browser: trustgaze view {quoted(study)}"
    )
