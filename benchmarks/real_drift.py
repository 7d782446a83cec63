"""How wrong is real gaze after a drift correction? The simulated eyes take their errors from this.

python benchmarks/real_drift.py FOLDER   # of EyeLink files; those with no validation are passed over
"""

import argparse
import re
from pathlib import Path

import numpy as np

from analysis.eyelink.files import find_tracker_files, read_file

FIXATION_MS, TEST_MS, STEP_MS = 1700, 1500, 250
HELD_WITHIN_DEG, HELD_SHARE = 1, 0.8
POINT = re.compile(r"VALIDATE .*POINT (\d+) +(\w+) .* OFFSET ([\d.]+) deg\. +(\S+),(\S+) pix")
VERDICT = re.compile(r"VALIDATION \w+ \w+ +(\w+) +(\w+) ERROR")


def good_validations(file):
    """Each is a row for every point, the centre first: its error in degrees, and in pixels across and down."""
    validations, latest = [], {}
    for message in file.messages:
        if verdict := VERDICT.search(message.text):
            latest[verdict[1]] = []
            if verdict[2] == "GOOD":
                validations.append(latest[verdict[1]])
        elif point := POINT.search(message.text):
            latest[point[2]].append([float(value) for value in point.groups()[2:]])
    return [np.array(points) for points in validations if points]


def errors_at_the_cross(file, px_per_degree):
    """The task's own test, on every stretch in which gaze is held on one place."""
    for block in file.blocks:
        samples = block.samples("left")
        for start in np.arange(samples.time_ms[0], samples.time_ms[-1] - FIXATION_MS - TEST_MS, STEP_MS):
            stretch = samples.between(start, start + FIXATION_MS + TEST_MS)
            seen = stretch[~stretch.missing]
            gaze, is_test = np.c_[seen.x, seen.y] / px_per_degree, seen.time_ms >= start + FIXATION_MS
            expected = (FIXATION_MS + TEST_MS) * block.rate_hz / 1000
            if len(seen) < HELD_SHARE * expected:
                continue
            held = np.linalg.norm(gaze - np.median(gaze, axis=0), axis=1) < HELD_WITHIN_DEG
            if held.sum() >= HELD_SHARE * expected:
                yield np.linalg.norm(np.median(gaze[is_test], axis=0) - np.median(gaze[~is_test], axis=0))


def describe(errors):
    if not len(errors):
        return "none"
    return f"median {np.median(errors):.2f}°, 90% under {np.quantile(errors, 0.9):.2f}° (n = {len(errors)})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    # An EDF and its ASC count once.
    paths = {path.stem: path for path in find_tracker_files(parser.parse_args().folder)}
    all_at_cross, all_elsewhere = [], []
    for path in paths.values():
        file = read_file(path)
        if not (validations := good_validations(file)):
            continue
        points = np.concatenate(validations)
        px_per_degree = np.linalg.norm(points[:, 1:], axis=1).sum() / points[:, 0].sum()
        at_cross = list(errors_at_the_cross(file, px_per_degree))
        corrected = np.concatenate([points[1:, 1:] - points[0, 1:] for points in validations])
        elsewhere = list(np.linalg.norm(corrected, axis=1) / px_per_degree)
        print(f"{path.name}\n  At the cross: {describe(at_cross)}\n  Elsewhere:    {describe(elsewhere)}")
        all_at_cross += at_cross
        all_elsewhere += elsewhere
    print(f"All\n  At the cross: {describe(all_at_cross)}\n  Elsewhere:    {describe(all_elsewhere)}")
