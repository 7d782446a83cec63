"""The age of the gaze sample at the flip, beside the usual read-draw-flip loop, and the cost of draining.

    python -m benchmarks.dot        (Linux with Xvfb, which has no vsync, so the refresh is emulated)

The tracker is the tests' stand-in. This is the sample's age, not end-to-end latency.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.window.desk import desk

ROUNDS, SECONDS = 6, 3


def sample_ages(folder):
    from experiment.design.config import load_config
    from experiment.design.loading import load_design
    from experiment.rig.clock import RealClock
    from experiment.rig.eyelink.station import Station
    from experiment.rig.opening import open_window
    from experiment.rig.protocols import Rig
    from experiment.task.stage import Stage
    from stimuli.screens import Backdrop, TrialScreens
    from tests.tracker.stand_in import Host, steady_eye

    config, clock = load_config(None, tracker_address="localhost"), RealClock()
    host = Host(clock, steady_eye(700, 500)).install(setattr)
    gaze = Station(config.rig, clock).gaze()
    screen = TrialScreens(
        Backdrop(128),
        load_design(folder).texts.trial,
        {},
        (1, 10),
        ("f", "j"),
        (925, 231),
        config.protocol.money,
    ).prediction(10)

    class Unrecorded:
        dropped_frames = 0

    with open_window(config, clock) as (display, keyboard):
        real_flip, flips = display.flip, []

        def flip():
            sample_ms = host.link._newest.getTime()
            flips.append((shown := real_flip(), gaze.time_ms(shown) - sample_ms))
            return shown

        def usual_loop():
            display.load(screen)
            end = clock.now() + SECONDS
            while clock.now() < end:
                gaze.drain()
                keyboard.poll()
                place = gaze.newest()
                display.draw()
                display.draw_dot(*place)
                display.flip()

        display.flip = flip
        display.prepare(screen)
        gaze.start()
        for hertz in (60, 120, 144):
            display.frame_s = 1 / hertz
            stage = Stage(
                Rig(clock, display, keyboard, gaze),
                Unrecorded(),
                dot_margin_ms=config.rig.screen.dot_margin_ms,
            )
            loops = {
                "trustgaze": lambda stage=stage: stage.phase(
                    screen, seconds=SECONDS, dot_offset=(0, 0), announce=False
                ),
                "usual": usual_loop,
            }
            ages, missed = {name: [] for name in loops}, dict.fromkeys(loops, 0)
            for _ in range(ROUNDS):
                for name, loop in loops.items():
                    flips.clear()
                    loop()
                    gaze.take()
                    ages[name] += [age for _, age in flips[1:]]
                    missed[name] += round((flips[-1][0] - flips[1][0]) * hertz) - (len(flips) - 2)
            ours, usual = (statistics.median(ages[name]) for name in loops)
            shares = [100 * missed[name] / (missed[name] + len(ages[name])) for name in loops]
            print(
                f"{hertz} Hz: median age {ours:.2f} ms, usual loop {usual:.2f} ms ({usual / ours:.1f}x); "
                f"missed frames {shares[0]:.2f}%, usual loop {shares[1]:.2f}%"
            )
    return gaze


def draining(gaze):
    """Against a bare queue that builds pylink's own sample objects, as the real link does."""
    from pylink.tracker import newSample

    class Queue:
        waiting, stamp = 0, int(gaze.time_ms(time.perf_counter()))
        isConnected, isRecording = staticmethod(lambda: 1), staticmethod(lambda: 0)

        def trackerTime(self):
            return self.stamp

        def getNextData(self):
            self.waiting -= 1
            return 200 if self.waiting >= 0 else 0

        def getFloatData(self):
            self.stamp += 1
            return newSample(self.stamp, 0x8000, *[(700.0, 500.0)] * 7, *[0] * 23)

    gaze._link._tracker = queue = Queue()
    for samples in (17, 34):
        costs = []
        for _ in range(2000):
            queue.waiting, started = samples, time.perf_counter()
            gaze.drain()
            costs.append(1000 * (time.perf_counter() - started))
        print(f"Draining {samples} samples: median {statistics.median(costs):.3f} ms")


if __name__ == "__main__":
    if sys.argv[1:]:
        draining(sample_ages(Path(sys.argv[1])))
    else:
        with tempfile.TemporaryDirectory() as scratch, desk(scratch) as seat:
            subprocess.run(
                [sys.executable, "-m", "benchmarks.dot", scratch], env=seat.environment, check=True
            )
