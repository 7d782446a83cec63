"""Small synthetic trials, as recordings, tracker files and session folders."""

import json

import numpy as np

from analysis.recording import Message, Recording, Samples
from analysis.session import events as log
from analysis.session.folder import open_session
from analysis.study import load_study
from experiment.storage.journal import create_session, open_journal
from tests.files.asc_writer import write_asc
from tests.files.edf_writer import write_edf

TRIAL_MS = 5000
PHASES = {"choice": 100, "prediction": 300, "baseline": 1100, "feedback": 1500, "end": 2500}
WRITERS = {".asc": write_asc, ".edf": write_edf}


def trial(number, start_ms, *, participant="P1", rate_hz=1000, seed=0, source="eyelink"):
    """Messages and samples. Gaze wanders along the bar, and the pupil steps from 1000 to 1100 at feedback."""
    time = start_ms + np.arange(0, 2600, 1000 / rate_hz)
    x = np.round(640 + 300 * np.sin((time - start_ms) / 200 + number + seed), 1)
    pupil = np.where(time >= start_ms + PHASES["feedback"], 1100.0, 1000.0)
    variables = {
        "participant": participant,
        "gaze_source": source,
        "investment": (1, 10)[number % 2],
        "returned": 2,
    }
    opening = [f"TRIALID {number}", "BAR 177.5 396.5 1102.5 627.5", "DRIFT_OFFSET 3 -2"]
    opening += [f"!V TRIAL_VAR {name} {value}" for name, value in variables.items() if value]
    messages = [
        *(Message(start_ms - 20.0, text) for text in opening),
        *(Message(float(start_ms + onset), f"PHASE {name}") for name, onset in PHASES.items()),
        Message(start_ms + 2610.0, "TRIAL_RESULT 0"),
    ]
    return messages, Samples(time, x, np.full(len(time), 500.0), pupil, rate_hz)


def recording(numbers=(1, 2, 3), *, session=None, start_ms=100_000, **options):
    """`session` is the SESSION message's words."""
    messages = [Message(start_ms - 900.0, "DISPLAY_COORDS 0 0 1279 1023")]
    messages += [Message(start_ms - 900.0, f"SESSION {session}")] if session else []
    blocks = []
    for index, number in enumerate(numbers):
        sent, samples = trial(number, start_ms + index * TRIAL_MS, **options)
        messages += sent
        blocks.append(samples)
    return Recording(messages, blocks)


def blink(samples, start_ms, end_ms):
    """In place, by ms from the block's start."""
    closed = samples.between(samples.time_ms[0] + start_ms, samples.time_ms[0] + end_ms)
    closed.x[:], closed.y[:], closed.pupil_area[:] = np.nan, np.nan, 0


def write(path, content=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    WRITERS[path.suffix.lower()](path, content or recording(), **options)
    return path


def edit_lines(path, change):
    """Pass each of an ASC's lines through `change`."""
    path.write_bytes(b"".join(change(line) + b"\n" for line in path.read_bytes().splitlines()))
    return path


def scores(path, **options):
    return load_study(path, **options).trials


def lab_session(study, template, participant, parts, *, edfs=None, eyes=lambda link: None):
    """A session of three trials. `parts` gives each part's trial numbers and gaze source.

    `eyes` may change what link and EDF both hold.
    `edfs` may turn a part's recording into what its EDF holds, or into None for an EDF that was never fetched.
    """
    model = open_session(template)
    changes = {"participant": participant, "session_id": f"id{participant}", "kind": "lab"}
    folder = create_session(
        study, model.header.model_copy(update=changes | {"schedule": model.header.schedule[:3]})
    )
    with open_journal(folder) as journal:
        for part, (numbers, source) in enumerate(parts, start=1):
            name = f"PART{part}.EDF" if source == "eyelink" else None
            link = recording(
                numbers, session=f"id{participant} lab {part} 3", participant=participant, source=source
            )
            eyes(link)
            changes = {"part": part, "gaze_source": source, "edf_name": name, "rate_hz": 1000}
            journal.start_part(model.last(log.PartStarted).model_copy(update=changes))
            journal.add(log.Outcome(trial=numbers[-1], time_ms=0, stake_cents=100, returned_cents=200))
            journal.add_recording(Samples.joined(link.blocks) if name else Samples.empty(1000), link.messages)
            journal.save()
            if name and (content := edfs(link) if edfs else link):
                size = write(folder / name, content).stat().st_size
                journal.record(log.EdfFetched(edf_name=name, file=name, size=size))
    return folder


def mark(folder, status):
    with open_journal(folder) as journal:
        journal.record(log.Marked(status=status, reason="A private reason"))


def everything_in(folder):
    """The names and the text of an export, to search."""
    paths = sorted(folder.rglob("*"))
    texts = [path.read_text(encoding="utf-8") for path in paths if path.is_file() and path.suffix != ".gz"]
    return json.dumps([path.name for path in paths]) + "".join(texts)
