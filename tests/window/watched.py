"""The trustgaze command, saying which screen it has up, so that a test knows when to press a key.

With STAND_IN set, pylink talks to the stand-in, whose eye rests at that "x,y".
"""

import os

from experiment import cli
from experiment.stage import Stage


def announce_screens():
    hold = Stage._hold

    def tell(method):
        def telling(stage, screen, *arguments, **options):
            stage.name = screen.name
            return method(stage, screen, *arguments, **options)

        return telling

    def holding(stage, *arguments):
        print(f"SCREEN {stage.name}", flush=True)
        return hold(stage, *arguments)

    Stage.phase, Stage.page, Stage._hold = tell(Stage.phase), tell(Stage.page), holding


if __name__ == "__main__":
    announce_screens()
    if place := os.environ.get("STAND_IN"):
        from tests.tracker.stand_in import Host, WallClock, steady_eye

        host = Host(WallClock, steady_eye(*map(float, place.split(",")))).install(setattr)
        host.shows_targets = "SHOW_TARGETS" in os.environ
    cli.main()
