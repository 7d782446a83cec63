"""The viewer's speed in Chromium, and its memory, on simulated sessions.

Run: python -m benchmarks.viewer [--participants 100] [--study FOLDER]
"""

import argparse
import contextlib
import re
import statistics
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import psutil
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser import chromium
from tests.support import TRUSTGAZE

# From the key to the frame after the one in which the new page was drawn.
PRESS = """
const [key, done] = arguments, start = performance.now();
document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
const finish = () => setTimeout(() => done(performance.now() - start));
const wait = () => visit.isLoading ? setTimeout(wait, 2) : requestAnimationFrame(finish);
wait();
"""


def cpu_s(*processes):
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


def watch_memory(process, seen):
    with contextlib.suppress(psutil.NoSuchProcess):
        while True:
            seen.append(process.memory_info().rss)
            time.sleep(0.02)


def time_key(label, page, server, key, times):
    browser = psutil.Process(page.service.process.pid).children(recursive=True)
    before = cpu_s(server), cpu_s(*browser)
    taken = [page.execute_async_script(PRESS, key) for _ in range(times)]
    ours, theirs = (
        1000 * (now - then) / times
        for now, then in zip((cpu_s(server), cpu_s(*browser)), before, strict=True)
    )
    print(
        f"{label}: median {statistics.median(taken):.0f} ms, at most {max(taken):.0f} ms. "
        f"CPU: {ours:.0f} ms in the viewer, {theirs:.0f} ms in Chromium.",
        flush=True,
    )


def measure(study):
    with chromium() as page:

        def wait(expression):
            WebDriverWait(page, 3600, 0.05).until(lambda _: page.execute_script(f"return {expression}"))

        page.get("data:,")
        start, memory = time.perf_counter(), []
        server = psutil.Popen([TRUSTGAZE, "view", study, "--no-browser"], stdout=subprocess.PIPE, text=True)
        threading.Thread(target=watch_memory, args=(server, memory), daemon=True).start()
        try:
            page.get(url := re.search(r"http://\S+", server.stdout.readline())[0])
            rows = page.execute_script(
                "return [...document.querySelectorAll('[data-row]')].map(row => row.href)"
            )
            print(
                f"The first page, from starting the command: {time.perf_counter() - start:.2f} s, "
                f"{cpu_s(server):.2f} s of CPU, with {len(rows)} participants listed so far."
            )
            page.get(f"{rows[0]}&trial=1")
            time_key("The next trial, before everyone is scored", page, server, "ArrowRight", 20)
            page.get(url)
            wait("!document.getElementById('pending')")
            print(
                f"Everyone is scored after {time.perf_counter() - start:.0f} s, {cpu_s(server):.0f} s of CPU."
            )
            page.get(f"{rows[0]}&trial=21")
            time_key("The next trial", page, server, "ArrowRight", 40)
            time_key("Another participant's trial", page, server, "n", 10)
            print(f"The viewer's peak memory: {max(memory) / 1e6:.0f} MB")
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=100)
    parser.add_argument("--study", type=Path, help="one that is already simulated, with at least 11 people")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not (study := options.study):
            study = Path(scratch) / "study"
            simulate = [TRUSTGAZE, "simulate", "--participants", str(options.participants), "--out", study]
            subprocess.run(simulate, check=True)
        measure(study)
