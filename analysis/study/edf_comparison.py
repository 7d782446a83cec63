"""Scores a session from its EDFs, and compares them with what came over the link."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from analysis.common.column import Column, Row
from analysis.errors import UserError, some
from analysis.eyelink.identity import file_notices
from analysis.messages import TrialMessages, Window, counted_attempts, read_attempts
from analysis.recording import Recording, Samples
from analysis.scoring.columns import BEHAVIOUR_COLUMNS, FLAG, PARTICIPANT, SCORED_COLUMNS, TRIAL, VISIT
from analysis.scoring.data_quality import drift_skip_ms
from analysis.scoring.signal import reliable
from analysis.scoring.trial import ScoredTrial, score_recordings
from analysis.session import events as log
from analysis.session.folder import Session
from analysis.settings import Scoring
from analysis.study.scored_people import Comparison
from analysis.study.session_edfs import read_part_edf
from analysis.task.assignment import visit_label
from analysis.task.game import Game

# The file rounds gaze and pupil. It stamps whole ms, and the link's onsets rest on an estimate of its clock.
GAZE_TOLERANCE_PX, PUPIL_TOLERANCE, ONSET_TOLERANCE_MS = 0.1, 1, 2
TOLERANCES = (
    f"gaze within {GAZE_TOLERANCE_PX} px, pupil within {PUPIL_TOLERANCE} unit, "
    f"onsets within {ONSET_TOLERANCE_MS} ms"
)

COMPARISON_COLUMNS = (
    PARTICIPANT,
    VISIT,
    TRIAL,
    Column("scored_from", "text", "", "edf, or link where no EDF holds the trial"),
    Column("agrees", "integer", FLAG, "Empty if the trial was not tracked with an EyeLink"),
    Column("difference", "text", "", "What is beyond the tolerances"),
    Column("shared_samples", "integer", "", "Stamps in both, from the prediction to the feedback's end"),
    Column("only_in_link", "integer", "", "Samples that the EDF lacks"),
    Column("only_in_edf", "integer", "", "Samples that never came over the link"),
    Column("differing_samples", "integer", "", "Shared samples beyond the tolerances"),
    Column(
        "blanked_in_blinks",
        "integer",
        "",
        "Samples within a blink's margins that only the EDF has as missing",
    ),
    Column("max_gaze_difference_px", "number", "px", "In x or y"),
    Column("max_pupil_difference", "number", "tracker area units", "Between shared samples"),
    Column("max_onset_difference_ms", "number", "ms", "Between the phases' onsets"),
)
CELL_COLUMNS = (
    PARTICIPANT,
    VISIT,
    TRIAL,
    Column("column", "text", "", "A column of the trials table whose cell differs at all"),
    Column("link", "number", "", "Its value from the link, if it is a number"),
    Column("edf", "number", "", "Its value from the EDF, if it is a number"),
    Column("link_text", "text", "", "Its value from the link, if it is text"),
    Column("edf_text", "text", "", "Its value from the EDF, if it is text"),
)
_MUST_MATCH = {column.name for column in BEHAVIOUR_COLUMNS} | {"gaze_exclusion", "pupil_exclusion"}

_Attempt = tuple[TrialMessages, Recording]


def compare(
    session: Session,
    link: Sequence[Recording],
    link_trials: Sequence[ScoredTrial],
    *,
    game: Game,
    settings: Scoring,
) -> tuple[list[ScoredTrial], Comparison]:
    """Score the trials from the EDFs, and compare them with the link's. A trial in no EDF keeps the link's scores."""
    name, parts = session.header.participant, session.all(log.PartStarted)
    skip_ms = drift_skip_ms(session.header.config)
    notices: list[str] = []
    problems: list[str] = []
    edfs: dict[int, Recording] = {}
    from_edf: dict[int, ScoredTrial] = {}
    for part in (part for part in parts if part.edf_name in session.edfs):
        try:
            file, identity = read_part_edf(session, part)
            recording = replace(file.recording(settings.samples.eye), px_per_degree=part.px_per_degree)
            scored, _ = score_recordings([recording], game=game, settings=settings, skip_ms=skip_ms)
        except (UserError, OSError) as error:
            problems.append(f"{session.header.label}: part {part.part} is scored from the link. {error}")
        else:
            edfs[part.part] = recording
            from_edf |= {trial.row["trial"]: trial for trial in scored}
            notices += file_notices(file, identity)

    from_link = {trial.row["trial"]: trial for trial in link_trials}
    links = {part.part: recording for part, recording in zip(parts, link, strict=True)}
    ours, theirs = _counted_attempts(links), _counted_attempts(edfs)
    tracked = {part.part for part in parts if part.edf_name}
    trials: list[ScoredTrial] = []
    rows: list[Row] = []
    cells: list[Row] = []
    for number in sorted(from_link | from_edf):
        key = {"participant": name, "visit": session.header.assignment.visit, "trial": number}
        if number not in ours:
            trial, row = from_edf[number], _verdict("edf", ["not in the link's log"])
        elif (place := ours[number][1]) not in tracked:
            trial, row = from_link[number], {"scored_from": "link"}
        elif number not in theirs or theirs[number][1] != place:
            trial, row = from_link[number], _verdict("link", ["not in the EDF"])
        elif from_edf[number].row["interrupted"] and not from_link[number].row["interrupted"]:
            trial, row = from_link[number], _verdict("link", ["cut off in the EDF"])
        else:
            trial, changed = from_edf[number], _changed_cells(from_link[number].row, from_edf[number].row)
            row = _compare_trial(
                (ours[number][0], links[place]), (theirs[number][0], edfs[place]), changed, settings
            )
            cells += [key | cell for cell in changed]
        trial.row["participant"] = name
        trials.append(trial)
        rows.append(key | row)
    if untracked := [row["trial"] for row in rows if "agrees" not in row]:
        notices.append(f"{len(untracked)} trial(s) were played with no EyeLink, and are scored from the log")
    incomplete = {ours[row["trial"]][1] for row in rows if row["scored_from"] == "link"}
    return trials, Comparison(frozenset(edfs.keys() - incomplete), rows, cells, notices, problems)


def conclusion(comparisons: Sequence[Comparison]) -> str:
    """Say in plain words whether the link and the EDFs agree."""
    rows = [row for comparison in comparisons for row in comparison.trials if "agrees" in row]
    if differing := [row for row in rows if not row["agrees"]]:
        places = [
            f"{visit_label(row['participant'], row['visit'])}, trial {row['trial']}: {row['difference']}"
            for row in differing
        ]
        text = (
            f"The link and the EDF DIFFER on {len(differing)} of {len(rows)} trials (allowed: {TOLERANCES}):"
        )
        text += "\n  " + some(places, separator="\n  ")
    elif rows:
        shared = sum(row["shared_samples"] for row in rows)
        text = f"The link and the EDF agree on all {len(rows)} trials and {shared:,} samples: {TOLERANCES}."
    else:
        return "The EDFs hold no trial to compare with the link."
    largest: dict[str, float] = {}
    for cell in (cell for comparison in comparisons for cell in comparison.cells):
        if cell.get("link") is not None and cell.get("edf") is not None:
            largest[cell["column"]] = max(largest.get(cell["column"], 0), abs(cell["link"] - cell["edf"]))
    if not any(comparison.cells for comparison in comparisons):
        return text if differing else f"{text}\nTheir scores are the same."
    sizes = ", ".join(f"{column} {size:.2g}" for column, size in largest.items())
    return f"{text}\nThe largest differences in scores: {sizes or 'none in numbers'}."


def _counted_attempts(parts: dict[int, Recording]) -> dict[int, tuple[TrialMessages, int]]:
    """Return the attempt that counts for each trial, with the number of the part that holds it."""
    return counted_attempts((one, part) for part in parts for one in read_attempts(parts[part].messages))


def _verdict(source: str, faults: Sequence[str]) -> Row:
    return {"scored_from": source, "agrees": int(not faults), "difference": "; ".join(faults) or None}


def _changed_cells(link: Row, edf: Row) -> list[Row]:
    cells = []
    for name, kind, *_ in SCORED_COLUMNS[1:]:
        ours, theirs = link[name], edf[name]
        if kind == "text" and ours != theirs:
            cells.append({"column": name, "link_text": ours, "edf_text": theirs})
        elif ours != theirs and (None in (ours, theirs) or not math.isclose(ours, theirs, abs_tol=1e-9)):
            cells.append({"column": name, "link": ours, "edf": theirs})
    return cells


def _compare_trial(ours: _Attempt, theirs: _Attempt, changed: Sequence[Row], settings: Scoring) -> Row:
    (link, link_recording), (edf, edf_recording) = ours, theirs
    start = next(onset for phase in ("prediction", "baseline") if (onset := link.onset(phase)) is not None)
    # A crash can end the link's samples before its last onset, so an interrupted trial stops at the baseline.
    end = next(onset for phase in ("end", "baseline") if (onset := link.onset(phase)) is not None)
    window = Window(start, end)
    link_samples = link_recording.between(link.opened_ms, link.closed_ms)
    row = _compare_samples(link_samples, edf_recording.between(*window), window, settings)
    onsets, edf_onsets = dict(link.phases), dict(edf.phases)
    lag = max((abs(onsets[name] - edf_onsets[name]) for name in onsets.keys() & edf_onsets), default=0)
    row["max_onset_difference_ms"] = lag
    columns = [cell["column"] for cell in changed if cell["column"] in _MUST_MATCH]
    faults = {
        f"{row['only_in_edf']} samples only in the EDF": row["only_in_edf"],
        f"{row['only_in_link']} samples only in the link": row["only_in_link"],
        f"{row['differing_samples']} samples differ": row["differing_samples"],
        "neither has samples": not row["shared_samples"] + row["only_in_edf"] + row["only_in_link"]
        and end > start,
        f"onsets differ by {lag:g} ms": lag > ONSET_TOLERANCE_MS,
        "the bar's place differs": link.bar != edf.bar,
        f"{some(columns)} changed": columns,
    }
    return row | _verdict("edf", [fault for fault, holds in faults.items() if holds])


def _compare_samples(whole_trial: Samples, edf: Samples, window: Window, settings: Scoring) -> Row:
    link = whole_trial.between(*window)
    times, ours, theirs = np.intersect1d(link.time_ms, edf.time_ms, return_indices=True)
    link_missing, edf_missing = link.missing[ours], edf.missing[theirs]
    seen = ~link_missing & ~edf_missing
    x, y, pupil = (
        np.where(seen, np.abs(one[ours] - other[theirs]), 0)
        for one, other in zip(link.columns[1:], edf.columns[1:], strict=True)
    )
    gaze = np.maximum(x, y)
    # SR's library joins blinks that nearly touch, and blanks what lay between. Scoring drops those anyway.
    in_margins = ~np.isin(times, reliable(whole_trial, window, settings.samples).time_ms)
    blanked = edf_missing & ~link_missing & in_margins
    beyond = (gaze > GAZE_TOLERANCE_PX + 1e-3) | (pupil > PUPIL_TOLERANCE)
    return {
        "shared_samples": len(times),
        "only_in_link": len(link) - len(times),
        "only_in_edf": len(edf) - len(times),
        "differing_samples": int((beyond | (link_missing != edf_missing) & ~blanked).sum()),
        "blanked_in_blinks": int(blanked.sum()),
        "max_gaze_difference_px": float(gaze.max(initial=0)),
        "max_pupil_difference": float(pupil.max(initial=0)),
    }
