"""How right and how quick the scorer is, on real pupils and real recordings.

    python benchmarks/scoring.py [REFERENCE_FOLDER] [--seeds 0 1 2]

The folder holds artefacts/splice.py and recordings/, which are other people's data and not in this project.
"""

import argparse
import functools
import runpy
import statistics
import sys
import tempfile
import time
import timeit
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from analysis.export import export_study
from analysis.eyelink.files import read_file
from analysis.messages import Rectangle, TrialMessages, read_attempts
from analysis.recording import Samples
from analysis.scoring.trial import score_trial
from analysis.session.folder import open_session, session_folders
from analysis.settings import resolve_game, resolve_scoring
from analysis.study import load_study
from experiment.cli import app

RECORDINGS = ("eio_test_raw.edf", "sye_left_eye.edf", "fdb_remote250.asc", "pyp_test.edf")
PHASES = {"prediction": 400, "baseline": 2400, "feedback": 3400, "end": 6400}
TRIAL_MS, EVERY_MS = 6500, 500


def spliced(reference: Path, seed: int) -> None:
    """Real blinks laid over real clean traces, exported as a user would, and judged against the truth."""
    splice = runpy.run_path(str(reference / "artefacts" / "splice.py"))
    with tempfile.TemporaryDirectory() as scratch:
        splice["write"](scratch, seed)
        for state in ("clean", "spoiled"):
            export_study(load_study(Path(scratch, state)), Path(scratch, f"{state}-out"))
        print(f"Spliced traces, seed {seed}")
        splice["judge"](scratch)


def cut_into_trials(block: Samples) -> Iterator[tuple[TrialMessages, Samples]]:
    """These people did other tasks, so the bar is made to cover wherever they looked."""
    for start in np.arange(block.time_ms[0], block.time_ms[-1] - TRIAL_MS, EVERY_MS):
        trial = TrialMessages(
            1, start, bar=Rectangle(-5000, -5000, 7000, 6000), variables={"investment": "10"}
        )
        trial.phases = [(name, start + at) for name, at in PHASES.items()]
        yield trial, block.between(start, start + TRIAL_MS)


def whole_recordings(reference: Path) -> None:
    """A trial is lost to the cleaning if the paper's procedure scores it and ours does not."""
    game, settings = resolve_game(), resolve_scoring({"scoring": {"pupil": {"max_gaze_away_deg": 180}}})
    print(f"Whole recordings, with a trial starting every {EVERY_MS} ms")
    for name in RECORDINGS:
        file = read_file(reference / "recordings" / name)
        for eye in file.blocks[-1].eyes:
            rows = [
                score_trial(trial, samples, game=game, settings=settings).row
                for block in file.recording(eye).blocks
                for trial, samples in cut_into_trials(block)
            ]
            print(f"  {name}, {eye} eye, {len(rows)} trials")
            for signal, paper in (("gaze", "h_gaze_paper"), ("pupil", "pupil_area_change_pct_paper")):
                column = f"{signal}_exclusion"
                lost = Counter(row[column] for row in rows if row[column] and row[paper] is not None)
                rejected = statistics.mean(row[f"{signal}_rejected"] for row in rows)
                print(
                    f"    {signal}: {lost.total() / len(rows):.2%} of trials lost {dict(lost)}, "
                    f"{rejected:.1%} of samples rejected"
                )


def speed() -> None:
    """CPU time, for a simulated session of 96 trials at 1000 Hz, once the libraries are loaded."""
    game, settings = resolve_game(), resolve_scoring()
    with tempfile.TemporaryDirectory() as scratch:
        study = Path(scratch, "study")
        app(["simulate", "--participants", "1", "--out", str(study)], standalone_mode=False)
        (recording,) = open_session(session_folders(study)[0]).recordings()
        trials = [
            (trial, recording.between(trial.opened_ms, trial.closed_ms))
            for trial in read_attempts(recording.messages)
        ]
        scoring = [
            cpu_s(functools.partial(score_trial, trial, samples, game=game, settings=settings))
            for trial, samples in trials
        ]
        exporting = cpu_s(lambda: export_study(load_study(study), Path(scratch, "out")))
    print(
        f"Scoring a trial: median {1000 * statistics.median(scoring):.2f} ms, at most {1000 * max(scoring):.2f} ms"
    )
    print(f"Exporting a session: {exporting:.3f} s")


def cpu_s(work: Callable[[], object]) -> float:
    """The quickest of 15 runs, since other work on the computer can only add to the time."""
    return min(timeit.repeat(work, "gc.enable()", timer=time.process_time, number=1, repeat=15))


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    parser = argparse.ArgumentParser(description=__doc__)
    beside = Path(__file__).resolve().parents[2] / "shared" / "reference"
    parser.add_argument("reference", nargs="?", type=Path, default=beside)
    parser.add_argument("--seeds", nargs="*", type=int, default=[0])
    options = parser.parse_args()
    speed()
    if not (options.reference / "artefacts").is_dir():
        sys.exit(f"The reference data are not in {options.reference}. Give their folder as the argument.")
    whole_recordings(options.reference)
    for seed in options.seeds:
        spliced(options.reference, seed)
