"""Whatever a file holds, the only error that may come out is a UserError."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from analysis.errors import UserError
from analysis.eyelink.files import read_file
from analysis.eyelink.identity import identify
from analysis.eyelink.summary import describe, summarise
from analysis.recording import Message, Recording
from analysis.scoring.trial import score_recordings
from analysis.settings import resolve_game, resolve_scoring
from tests.files.builders import recording, write

GAME, SCORING = resolve_game(), resolve_scoring()
WORDS = (
    "MSG START END SAMPLES EVENTS GAZE LEFT RIGHT RATE PUPIL DIAMETER PRESCALER TRIALID TRIAL_RESULT PHASE BAR "
    "DRIFT_OFFSET SESSION !V TRIAL_VAR investment returned partner_round mean_return_rate prediction baseline "
    "feedback end 0 1 -1 -999999999 2000 100500 0.5 1,5 . ... nan inf -inf 1e999 1e-320 99999999999999999999 ² ٣"
)
words = st.sampled_from(WORDS.split())
phrases = st.builds(str.join, st.sampled_from([" ", "\t"]), st.lists(words, max_size=6))
many = settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def small_asc(tmp_path):
    """Few samples, so that most changes land on a line that matters."""
    whole = recording([1], rate_hz=250, session="abc lab 1 1")
    return write(tmp_path / "whole.asc", Recording(whole.messages, [whole.blocks[0][::40]]))


def assert_scored_or_refused(read):
    try:
        trials, _ = score_recordings([read()], game=GAME, settings=SCORING)
    except UserError as error:
        assert str(error).endswith(".")
    else:
        assert json.dumps([trial.row for trial in trials], allow_nan=False)


@many
@given(
    changes=st.lists(
        st.tuples(st.integers(0, 45), st.integers(0, 7), words.map(str.encode) | st.binary(max_size=6))
    ),
    lines=st.lists(st.tuples(st.integers(0, 45), phrases), max_size=2),
    lost=st.just(0) | st.integers(0, 1500),
)
def test_any_asc(small_asc, changes, lines, lost):
    content = [line.split(b"\t") for line in small_asc.read_bytes().split(b"\n")]
    for line, field, text in changes[:3]:
        content[line][field % len(content[line])] = text
    for line, text in lines:
        content.insert(line, [text.encode()])
    path = small_asc.with_name("changed.asc")
    path.write_bytes(b"\n".join(map(b"\t".join, content))[: -lost or None])

    def read():
        file = read_file(path)
        summary = summarise(file)
        assert json.dumps(summary, allow_nan=False)
        assert describe(summary)
        identify(file)
        return file.recording("left")

    assert_scored_or_refused(read)


@many
@given(
    changes=st.lists(
        st.tuples(st.integers(0, 13), st.integers(0, 4), words | st.text(max_size=4)), max_size=3
    ),
    extra=st.lists(
        st.tuples(st.integers(0, 13), st.integers(0, 2**32), phrases | st.text(max_size=20)), max_size=3
    ),
)
def test_any_messages(changes, extra):
    content = recording([1], rate_hz=250)
    for index, place, word in changes:
        time, text = content.messages[index]
        parts = text.split(" ")
        parts[place % len(parts)] = word
        content.messages[index] = Message(time, " ".join(parts))
    for index, time, text in extra:
        content.messages.insert(index, Message(float(time), text))
    assert_scored_or_refused(lambda: content)
