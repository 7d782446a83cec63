"""Draws every screen of 96 trials. Prints the pictures built inside phases, and the late growth in MB."""

from pathlib import Path

import psutil

from experiment.rig.clock import RealClock
from experiment.rig.opening import open_window
from tests.task.virtual import BRIEF, VirtualSession

lab = VirtualSession(Path("study"), trials=96, config={"protocol": {"timing": BRIEF}})
built, memory = [], []
with open_window(lab.design.config, RealClock()) as (display, _):

    def load(screen):
        before = display._picture.cache_info().misses
        display.load(screen)
        built.append(display._picture.cache_info().misses - before)
        if screen.name == "feedback":
            display.draw()
            memory.append(psutil.Process().memory_info().rss)

    lab.screen.prepare, lab.screen.load = display.prepare, load
    lab.run()
print(sum(built), (memory[-1] - memory[48]) / 1e6)
