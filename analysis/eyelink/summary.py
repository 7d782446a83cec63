"""Summarises any EyeLink file, for `trustgaze inspect`."""

from typing import Any

import numpy as np

from analysis.errors import some
from analysis.eyelink.contents import EYES, Block, TrackerFile
from analysis.eyelink.validations import validation_in
from analysis.messages import TRIAL_START, without_delay


def summarise(file: TrackerFile) -> dict[str, Any]:
    """Count what the file holds. If both eyes were tracked, the left is described. What does not apply is None."""
    blocks = file.blocks
    samples = sum(len(block.time_ms) for block in blocks)
    xs = [block.eyes[block.eye_for("left")].x for block in blocks]
    missing = sum(int(np.isnan(x).sum()) for x in xs)
    texts = [without_delay(message).text for message in file.messages]
    rates = list(dict.fromkeys(_plain(block.rate_hz) for block in blocks))
    measures = {"diameter" if block.pupil_is_diameter else "area" for block in blocks}
    return {
        "file": file.path.name,
        "format": file.format,
        "samples": samples,
        "rate_hz": rates[0] if rates else None,
        "other_rates_hz": rates[1:],
        "eyes": "".join(eye[0].upper() for eye in EYES if any(eye in block.eyes for block in blocks)) or None,
        "pupil": " and ".join(sorted(measures)) or None,
        "gaze_on_screen": all(block.is_screen_gaze for block in blocks) if blocks else None,
        "blocks": file.starts,
        "recorded_s": sum(len(block.time_ms) / block.rate_hz for block in blocks),
        "messages": len(file.messages),
        "trials": sum(text.split()[:1] == [TRIAL_START] for text in texts),
        "missing_gaze": missing,
        "absent_samples": sum(map(_absent, blocks)),
        "mean_x": sum(float(np.nansum(x)) for x in xs) / (samples - missing) if samples > missing else None,
        "validations": [
            one._asdict() | {"time_ms": _plain(one.time_ms)}
            for one in map(validation_in, file.messages)
            if one
        ],
        "cut_off": file.cut_off,
        "warnings": file.warnings,
    }


def describe(summary: dict[str, Any]) -> str:
    """Put a summary into words."""
    lines = {"File": f"{summary['file']} ({summary['format']})"}
    if samples := summary["samples"]:
        rates = some([summary["rate_hz"], *summary["other_rates_hz"]])
        lines["Samples"] = f"{samples:,} at {rates} Hz, {summary['recorded_s']:.1f} s in all"
        lines["Eyes"] = f"{summary['eyes']}, with pupil {summary['pupil']}"
        if not summary["gaze_on_screen"]:
            lines["Positions"] = "head-referenced or raw, not gaze on the screen, so they cannot be scored"
        lines["Data loss"] = (
            f"{summary['missing_gaze']:,} samples with no gaze ({summary['missing_gaze'] / samples:.1%}), "
            f"and {summary['absent_samples']:,} absent from within recordings"
        )
    else:
        lines["Samples"] = "none: the file is events-only"
    lines["Recordings"] = f"{summary['blocks']:,}"
    lines["Messages"] = f"{summary['messages']:,}, of which {summary['trials']:,} open a trial"
    lines["Calibration"] = f"\n{'':13}".join(map(_validation_line, summary["validations"])) or "not validated"
    if summary["cut_off"]:
        lines["Cut off"] = "the file ends part-way; all that it holds was read"
    if summary["warnings"]:
        lines["Warnings"] = "; ".join(summary["warnings"])
    return "\n".join(f"{label:<13}{text}" for label, text in lines.items())


def _validation_line(validation: dict[str, Any]) -> str:
    return (
        "{result}: {eye} eye, {type}, error {mean_error_deg:.2f} deg on average and "
        "{max_error_deg:.2f} at most, at {time_ms} ms"
    ).format_map(validation)


def _absent(block: Block) -> int:
    """Count the samples that are absent, going by the gaps between time stamps."""
    steps = np.rint(np.diff(block.time_ms) * block.rate_hz / 1000)
    return int(np.maximum(steps - 1, 0).sum())


def _plain(number: float) -> float:
    return int(number) if float(number).is_integer() else number
