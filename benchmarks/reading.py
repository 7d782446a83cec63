"""CPU time and memory for reading tracker files, beside MNE and eyelinkio. The data are simulated.

Run it from the top of the checkout: python -m benchmarks.reading [more .asc or .edf files]

Each reading runs in a fresh process, with its imports taken off. The CPU time includes any process that it starts.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

REPEATS = 3


def make_files(folder: Path) -> list[Path]:
    """A full session, and its first five trials."""
    from analysis.recording import Message, Recording
    from analysis.session.folder import open_session, require_sessions
    from tests.files.asc_writer import write_asc
    from tests.files.edf_writer import write_edf

    command = Path(sys.executable).with_name("trustgaze")
    subprocess.run([command, "simulate", "--participants", "1", "--out", folder / "study"], check=True)
    (session,) = open_session(require_sessions(folder / "study")[0]).recordings()
    # The outside readers need this message, which a tracker writes by itself.
    messages = [
        Message(session.messages[0].time_ms, "GAZE_COORDS 0.00 0.00 1279.00 1023.00"),
        *session.messages,
    ]
    full = Recording(messages, [session.between(start, end) for start, end in trial_spans(session.messages)])
    end_ms = next(time for time, text in messages if text == "TRIALID 6")
    small = Recording([message for message in messages if message.time_ms < end_ms], full.blocks[:5])
    paths = []
    for suffix, write in ((".asc", write_asc), (".edf", write_edf)):
        for name, recording in (("full", full), ("small", small)):
            paths.append(folder / f"{name}{suffix}")
            write(paths[-1], recording)
    return paths


def trial_spans(messages: list) -> list[tuple[float, float]]:
    from analysis.messages import read_attempts

    return [(attempt.opened_ms, attempt.closed_ms) for attempt in read_attempts(messages)]


def reader(name: str) -> Callable[[Path], object]:
    if name == "mne":
        import mne.io.eyelink
        import pandas  # noqa: F401  MNE imports it on first use.

        return lambda path: mne.io.read_raw_eyelink(path, verbose="error")
    if name == "eyelinkio":
        import eyelinkio

        return eyelinkio.read_edf
    if name == "export":
        from analysis.export import export_study
        from analysis.study import load_study

        return lambda path: export_study(load_study(path), path.with_suffix(".export"))
    from analysis.eyelink.files import read_recording

    return lambda path: read_recording(path, eye="left")


def cpu_s() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure_here(name: str, path: Path) -> None:
    read = reader(name)
    start = cpu_s()
    read(path)
    spent = cpu_s() - start
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(json.dumps([spent, peak / (1e6 if sys.platform == "darwin" else 1e3)]), file=sys.stderr)


def in_fresh_process(*arguments: str | Path) -> str:
    command = [sys.executable, "-m", "benchmarks.reading", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stderr.splitlines()[-1]


def measure(name: str, path: Path) -> tuple[float, float]:
    """The least CPU time of a few runs, with that run's peak memory in MB."""
    return min(tuple(json.loads(in_fresh_process("--measure", name, path))) for _ in range(REPEATS))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        # Made elsewhere, because a process inherits its parent's peak memory.
        made = [Path(name) for name in json.loads(in_fresh_process("--make", folder))]
        for path in [*made, *map(Path, sys.argv[1:])]:
            outside = "mne" if path.suffix.lower() == ".asc" else "eyelinkio"
            their_s, their_mb = measure(outside, path)
            print(
                f"{path.name}, {path.stat().st_size / 1e6:.1f} MB: {outside} {their_s:.3f} s, {their_mb:.0f} MB"
            )
            for name in ("read", "export") if path in made else ("read",):
                our_s, our_mb = measure(name, path)
                print(
                    f"  {name:<7}{our_s:.3f} s, {our_mb:.0f} MB: "
                    f"{their_s / our_s:.1f} times less CPU, {our_mb / their_mb:.0%} of the memory"
                )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--measure", name, path]:
            measure_here(name, Path(path))
        case ["--make", folder]:
            print(json.dumps(list(map(os.fspath, make_files(Path(folder))))), file=sys.stderr)
        case _:
            main()
