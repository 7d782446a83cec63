"""Times every command and API call on simulated studies, as wall time, CPU time and peak memory.

    python -m benchmarks.commands 1 100 1000      studies of so many sessions (7 MB of disk each)
    python -m benchmarks.commands long            one session of 960 trials
    python -m benchmarks.commands small           what does not depend on a study's size

Memory is the peak sum over the command's processes.
"""

import contextlib
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from analysis.messages import read_attempts
from analysis.scoring.trial import score_trial
from analysis.session.folder import open_session, session_folders
from analysis.settings import resolve_game, resolve_scoring
from tests.support import TRUSTGAZE
from tests.task.virtual import write_config
from tests.window.desk import desk

API = {
    "load_study()": "from analysis.study import load_study; load_study('study')",
    "pupil_traces()": "from analysis.study import load_study; load_study('study').pupil_traces()",
}


def measure(label, *command, **options):
    def cpu_s():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, cpu_before, peak = time.perf_counter(), cpu_s(), 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(
            list(map(str, command)), stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
        )
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(
                    peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
                )
            time.sleep(0.01 if time.perf_counter() - started < 2 else 0.1)
        output.seek(0)
        assert process.returncode == 0, output.read().decode()
    wall = time.perf_counter() - started
    print(f"  {label:28} {wall:7.2f} s {cpu_s() - cpu_before:7.2f} s CPU {peak / 1e6:6.0f} MB", flush=True)


def command(line, **options):
    measure(line.partition(" --out")[0], TRUSTGAZE, *line.split(), **options)


def study(sessions):
    command(f"simulate --participants {sessions} --out study")
    rows = (f"{folder.name.removeprefix('session-')},35" for folder in session_folders(Path("study")))
    Path("scores.csv").write_text("id,stai\n" + "\n".join(rows), encoding="utf-8")
    command("status study")
    command("export study --out csv")
    command("export study --format parquet --traces --out parquet")
    command("export study --format bids --out bids")
    shutil.rmtree("bids")
    for label, code in API.items():
        measure(label, sys.executable, "-c", code)
    command("fit study --out fit")
    command("fit study --method ml --out fit-ml")
    command("report study --out report")
    command("simulate --participants 1 --out study")
    measure("report, one session later", TRUSTGAZE, "report", "study", "--out", "report")
    command("backup study --to disk")
    command("import-scores scores.csv study --replace")


def long_session():
    rates = {name: list(rates) * 10 for name, rates in resolve_game().trajectories_pct}
    Path("study").mkdir()
    write_config("study/config.yaml", {"protocol": {"game": {"rounds": 320, "trajectories_pct": rates}}})
    study(1)


def small():
    for line in (
        "--help",
        "init new",
        "simulate --participants 1 --out study",
        "note study/session-sim001 hello",
    ):
        command(line)
    command("demo --out unseen")
    with desk(Path.cwd()) as seat:
        measure("demo, with a window", TRUSTGAZE, "demo", "--out", "seen", env=seat.environment)
    (recording,) = open_session(Path("study/session-sim001")).recordings()
    game, settings, costs = resolve_game(), resolve_scoring(), []
    for trial in read_attempts(recording.messages):
        started = time.perf_counter()
        score_trial(trial, recording.between(trial.opened_ms, trial.closed_ms), game=game, settings=settings)
        costs.append(1000 * (time.perf_counter() - started))
    print(f"  Scoring one trial: median {statistics.median(costs):.2f} ms, at most {max(costs):.2f} ms")


if __name__ == "__main__":
    for size in sys.argv[1:]:
        print(size)
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            study(int(size)) if size.isdigit() else {"long": long_session, "small": small}[size]()
