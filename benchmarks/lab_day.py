"""Kills and resumes a real window 50 times, and measures what the monitor costs a running session.

python -m benchmarks.lab_day kills
python -m benchmarks.lab_day monitor        (both need Linux with Xvfb; the second, Chromium too)
"""

import contextlib
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from analysis.study import load_study
from tests.browser import chromium
from tests.lab.live_page import monitor
from tests.task.virtual import BRIEF, write_config
from tests.window.desk import desk
from tests.window.kills import survive_kills

TRIALS, RUNS = 10, 3


def kills(seat, folder):
    trials, waits = survive_kills(seat, folder, kills=50, seed=1)
    print(
        f"50 kills: {len(trials)} trials kept, {trials['interrupted'].sum()} of them flagged; none lost or shown twice"
    )
    print(
        f"From resume to the first screen: median {statistics.median(waits):.1f} s, at most {max(waits):.1f} s"
    )


def cpu_s(process):
    return sum(sum(one.cpu_times()[:4]) for one in (process, *process.children(recursive=True)))


def monitoring(seat, folder):
    config = write_config(folder / "brief.yaml", {"protocol": {"timing": BRIEF}})
    dropped, delays, costs = {False: [], True: []}, [], []
    for run, is_watched in enumerate([False, True] * RUNS):
        study = folder / f"study-{run}"
        with contextlib.ExitStack() as stack:
            if is_watched:
                page = stack.enter_context(chromium())
                server, url = stack.enter_context(monitor(study))
                page.get(url)
                page.execute_script(
                    "window.seen = {}; new MutationObserver(() => {"
                    "seen[document.querySelectorAll('tbody tr').length] ??= Date.now() / 1000"
                    "}).observe(document.body, {childList: true})"
                )
                watchers = [psutil.Process(server.pid), psutil.Process(page.service.process.pid)]
            seat.start("pilot", "--skip-intro", "--trials", TRIALS, "--config", config, "--out", study)
            ends, used = [], []
            for _ in range(TRIALS):
                seat.play_trial()
                seat.wait_for("end")
                ends.append(time.time())
                used.append([cpu_s(one) for one in watchers] if is_watched else [])
            seat.finish()
            if is_watched:
                costs.append(
                    [(last - first) / (TRIALS - 1) for first, last in zip(used[0], used[-1], strict=True)]
                )
                time.sleep(2)
                seen = page.execute_script("return seen")
                delays += [seen[str(number)] - end for number, end in enumerate(ends, start=1)]
        dropped[is_watched].append(int(load_study(study).trials["dropped_frames"].sum()))
    print(
        f"Dropped frames in runs of {TRIALS} trials: {dropped[False]} alone, {dropped[True]} with the monitor"
    )
    server_s, browser_s = map(statistics.median, zip(*costs, strict=True))
    print(
        f"CPU time for each trial: {server_s:.2f} s in the monitor, {browser_s:.2f} s in Chromium with no GPU"
    )
    print(
        f"From a trial's end to the page: median {statistics.median(delays):.2f} s, at most {max(delays):.2f} s"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, desk(scratch) as seat:
        {"kills": kills, "monitor": monitoring}[sys.argv[1]](seat, Path(scratch))
