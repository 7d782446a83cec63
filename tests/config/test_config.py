import shutil

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from analysis.common.documents import flattened
from analysis.errors import UserError
from analysis.settings import shipped_config
from experiment.design.config import load_config
from experiment.design.loading import load_design
from experiment.storage.participant_ids import folder_for, next_free_ids, require_free, require_valid
from tests.support import trustgaze
from tests.task.virtual import write_config


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "mine.yaml").write_text(text, encoding=encoding)
    return load_config(tmp_path / "mine.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "protocol: {timing: {feedbak_s: 2}}",
            r"timing.feedbak_s: unknown key. Did you mean protocol.timing.feedback_s",
        ),
        ("protocol: {feedback_s: 2}", r"Did you mean protocol.timing.feedback_s"),
        ("timing: {feedback_s: 2}", "timing: unknown key. Did you mean protocol.timing"),
        (
            "protocol: {timing: {feedback_s: -2}}",
            "feedback_s: should be greater than or equal to 0.05, but is '-2'",
        ),
        ("protocol:\n  timing:\n    feedback_s: 2,5", "should be a number, such as 2.5"),
        ("protocol: {timing: {feedback_s: nan}}", "finite number"),
        ("protocol:\n  timing: [\n", "line 3: this is not valid YAML"),
        ("rig:\n\tscreen: {}", "line 2: this is not valid YAML"),
        ("rig: {}\nlab: {}\nrig: {}", "line 3.*'rig' is given twice"),
        (
            "protocol: {game: {trajectories_pct: {neutral: [25, 25]}}}",
            "neutral has 2 rates, but rounds is 32",
        ),
        ("protocol: {practice: {return_rates_pct: [0.4]}}", "looks like fractions"),
        ("protocol: {practice: {return_rates_pct: [60]}}", "from 0 to 50"),
        ("protocol: {keys: {low_stake: j}}", "must differ"),
        ("protocol: {game: {rounds: 100000}}", "less than or equal to 1000"),
        ("rig: {tracker: {address: ''}}", "Host PC's address"),
        ("rig: 3", "should have indented"),
        ("just words", "key: value"),
        ("a: " + "[" * 5000, "nested over 16 deep"),
        ("a: &x [1]\nb: *x", "write the value out"),
        ("#" * 300_000, "over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_changed_keys_are_needed(tmp_path, encoding):
    config = load(tmp_path, "lab:\nrig:\n  screen: {distance_cm: 070}\n  tracker: {eye: Right}\n", encoding)
    assert (config.rig.screen.distance_cm, config.rig.tracker.eye, config.rig.screen.width_cm) == (
        70,
        "right",
        44,
    )


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("configs")


@given(
    key=st.sampled_from(sorted(flattened(shipped_config()))),
    depth=st.integers(1, 4),
    value=st.recursive(
        st.text(max_size=5) | st.floats() | st.integers(), lambda inner: st.lists(inner, max_size=3)
    ),
)
@example(key="protocol.timing.feedback_s", depth=3, value=2.5)
@example(key="protocol.timing.feedback_s", depth=3, value=float("inf"))
@example(key="rig.screen.width_px", depth=3, value=1280.5)
def test_any_value_is_taken_as_given_or_refused_by_name(scratch, key, depth, value):
    steps, changes = key.split(".")[:depth], value
    for step in reversed(steps):
        changes = {step: changes}
    try:
        settings = load_config(write_config(scratch / "any.yaml", changes)).model_dump(mode="json")
    except UserError as error:
        assert steps[-1] in str(error)
        return
    expected, found = (flattened(config) for config in (load_config(None).model_dump(mode="json"), settings))
    if value != "" or ".".join(steps) in found:  # A section that is left empty changes nothing.
        assert is_as_given(found.pop(".".join(steps)), value)
        del expected[".".join(steps)]
    assert found == expected


def is_as_given(taken, given):
    if isinstance(given, list):
        return len(taken) == len(given) and all(map(is_as_given, taken, given))
    if isinstance(taken, int | float):
        return taken == float(given)
    return (taken or "").strip() == str(given).strip()


def test_the_texts_follow_the_config(tmp_path):
    config = write_config(
        tmp_path / "c.yaml", {"protocol": {"game": {"high_stake_dollars": 5}, "keys": {"high_stake": "k"}}}
    )
    texts = load_design(tmp_path, config).texts
    assert "$5 (press K)" in texts.instructions[1].body and texts.quiz[0].options[2] == "$20"
    write_config(tmp_path / "texts.yaml", {"start": {"body": "{stakes}"}})
    with pytest.raises(UserError, match=r"uses \{stakes\}, which is unknown"):
        load_design(tmp_path)


@given(st.text(max_size=70) | st.text("a0./\\-_ ", max_size=6))
def test_an_id_is_refused_or_stays_in_the_study(scratch, participant):
    try:
        require_valid(participant)
    except UserError as error:
        assert "cannot be a participant ID" in str(error)
    else:
        assert folder_for(scratch, participant).resolve().parent == scratch.resolve()


@pytest.mark.parametrize("participant", ["007", "7", "01"])
def test_an_id_in_use_is_never_reused(small_study, participant):
    with pytest.raises(UserError, match="already has a session"):
        require_free(small_study, participant)


def test_the_next_free_id_is_never_that_of_a_deleted_session(small_study):
    shutil.rmtree(small_study / "session-007")
    assert next_free_ids(small_study, "lab", digits=3) == ["008"]
    assert next_free_ids(small_study, "pilot", digits=3, count=2) == ["pilot001", "pilot002"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no display to open a window on"),
        (["--participant", "../x"], "cannot be a participant ID"),
        (["--out", "file/study"], "cannot be written"),
        (["--config", "absent.yaml"], "is not a file"),
        (["--trials", "97"], "the schedule has 96"),
    ],
)
def test_pilot_refuses_before_the_window_and_leaves_nothing(tmp_path, arguments, message):
    (tmp_path / "file").touch()
    assert message in trustgaze("pilot", *arguments, status=1)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
