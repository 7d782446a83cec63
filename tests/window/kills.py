"""Kills a pilot at random moments, resumes it, and checks what survives."""

import random
import re
import threading
import time

from analysis.session.folder import session_folders
from analysis.study import load_study
from tests.task.virtual import BRIEF, write_config


def survive_kills(desk, folder, *, kills, seed):
    """Gives the trials, and the seconds from each resume to its first screen."""
    config = write_config(folder / "brief.yaml", {"protocol": {"timing": BRIEF}})
    study, moments = folder / "study", random.Random(seed)
    before, waits = None, []
    for _ in range(kills):
        started = time.perf_counter()
        if session_folders(study):
            desk.start("resume", study)
        else:
            desk.start("pilot", "--skip-intro", "--config", config, "--out", study)
        screen, outcomes_shown = desk.next_screen(), 0
        waits.append(time.perf_counter() - started)
        killer = threading.Timer(moments.uniform(0, 5), desk.process.kill)
        killer.start()
        while screen:
            outcomes_shown += screen == "feedback"
            if key := {"ready": "space", "choice": "j", "prediction": "space"}.get(screen):
                desk.look(0.3 if screen == "prediction" else 0).press(key)
            screen = desk.next_screen()
        killer.join()
        assert desk.process.wait() == -9, "".join(desk.output)

        trials = load_study(study).trials.drop(columns=["delta_epsilon", "participant_excluded"])
        known = 0 if before is None else len(before)
        assert trials["trial"].tolist() == list(range(1, len(trials) + 1))
        assert not known or trials[:known].equals(before), "an earlier trial changed, or was played again"
        assert outcomes_shown <= len(trials) - known, "an outcome was shown that a resume would show again"
        finished = {int(match[1]) for line in desk.output if (match := re.match(r"Trial +(\d+)", line))}
        assert finished <= set(trials["trial"]) and not trials["interrupted"][known:-1].any()
        before = trials
    return before, waits[1:]
