import json
import re

import numpy as np
import pandas as pd
import pytest

from analysis.errors import UserError
from analysis.eyelink import files
from analysis.eyelink.files import read_file, read_recording
from analysis.eyelink.summary import summarise
from analysis.recording import Message, Recording, Samples
from tests.files.builders import blink, edit_lines, recording, scores, write
from tests.support import read_rows, reference, trustgaze

both_formats = pytest.mark.parametrize("suffix", [".asc", ".edf"])
REAL_FILES = [
    "eio_test_raw.edf",
    "fdb_remote250.asc",
    "pm_binocular_example.asc",
    "pm_monocular_2khz_example.asc",
    "pm_raccoons.asc",
    "pyp_events_only.asc",
    "pyp_test.edf",
    "sye_left_eye.asc",
    "sye_left_eye.edf",
]


def table_of(read):
    return np.column_stack(Samples.joined(read.blocks).columns)


def assert_same(found, expected):
    assert list(found.messages) == list(expected.messages)
    assert [(len(block), block.rate_hz) for block in found.blocks] == [
        (len(block), block.rate_hz) for block in expected.blocks
    ]
    np.testing.assert_allclose(table_of(found), table_of(expected), rtol=0, atol=1e-3)


def on_samples(change):
    return lambda line: change(line) if line[:1].isdigit() else line


@pytest.mark.parametrize("name", REAL_FILES)
def test_a_real_file_gives_its_known_counts(name):
    rows = {row["file"]: row for row in read_rows(reference("recordings/expected.csv"))}
    assert sorted(rows) == REAL_FILES
    summary = summarise(read_file(reference(f"recordings/{name}")))
    summary["mean_x"] = summary["mean_x"] and round(summary["mean_x"], 4)
    for key in ("samples", "rate_hz", "eyes", "blocks", "messages", "missing_gaze", "mean_x"):
        assert ("" if summary[key] is None else str(summary[key])) == rows[name][key], key


def test_real_twins_agree_sample_for_sample():
    asc, edf = (
        read_recording(reference(f"recordings/sye_left_eye.{end}"), eye="left") for end in ("asc", "edf")
    )
    assert_same(asc, edf)


def test_a_real_edf_keeps_the_gap_between_its_recordings():
    first, second = read_recording(reference("recordings/eio_test_raw.edf"), eye="left").blocks
    assert round((second.time_ms[0] - first.time_ms[-1]) / 1000) == 48


@both_formats
@pytest.mark.parametrize(("rate_hz", "eye"), [(250, "left"), (500, "right"), (1000, "right"), (2000, "left")])
def test_what_was_written_is_read(tmp_path, suffix, rate_hz, eye):
    content = recording(rate_hz=rate_hz)
    blink(content.blocks[1], 400, 520)
    content.messages.append(Message(200_000, "3 a delayed message"))
    assert_same(read_recording(write(tmp_path / f"a{suffix}", content, eye=eye), eye="left"), content)


def test_an_asc_with_no_end_line_or_cut_mid_line_keeps_its_whole_samples(tmp_path):
    path = write(tmp_path / "a.asc", recording([1]))
    content = path.read_bytes()
    start = content.index(b"\n100050\t") + 1
    length = content.index(b"\n", start) - start
    for kept in range(length + 2):
        path.write_bytes(content[: start + kept])
        file = read_file(path)
        assert file.cut_off
        assert len(file.blocks[0].time_ms) == 50 + (kept >= length)
        assert set(file.blocks[0].eyes["left"].pupil) == {1000}


def test_a_message_that_may_have_lost_digits_is_not_believed(tmp_path):
    path = write(tmp_path / "a.asc", recording([1]))
    path.write_bytes(path.read_bytes().partition(b"investment 10")[0] + b"investment 1")
    assert read_file(path).messages[-1].text == "!V TRIAL_VAR gaze_source eyelink"


@pytest.mark.parametrize("extra", [0, 1, 2, 5, 9, 10, 11])
def test_a_cut_off_edf_gives_its_whole_samples_and_no_torn_one(tmp_path, extra):
    content = recording([1])
    path = write(tmp_path / "a.edf", content)
    whole = path.read_bytes()
    path.write_bytes(whole[: whole.index(b"PHASE prediction\0\0") + 18 + 12 * 100 + extra])
    file = read_file(path)
    assert file.cut_off
    np.testing.assert_allclose(table_of(file.recording("left")), table_of(content)[:400], rtol=0, atol=1e-3)


@both_formats
def test_a_very_short_recording_and_one_that_starts_in_a_blink(tmp_path, suffix):
    first, second = recording([1, 2]).blocks
    blink(second, 0, 80)
    content = Recording([Message(5000, "hello")], [first[:3], second])
    assert_same(read_recording(write(tmp_path / f"a{suffix}", content), eye="left"), content)


def test_a_recording_of_one_sample_is_read_from_an_asc_and_reported_lost_from_an_edf(tmp_path):
    first, second = recording([1, 2]).blocks
    content = Recording([Message(5000, "hello")], [first[:1], second])
    assert_same(read_recording(write(tmp_path / "a.asc", content), eye="left"), content)
    assert "Sample at 100000" in read_file(write(tmp_path / "a.edf", content)).warnings[0]


def test_samples_that_the_library_puts_into_a_gap_do_not_change_the_eye(tmp_path):
    (block,) = recording([1]).blocks
    content = Recording([], [Samples.joined([block[:500], block[520:]])])
    file = read_file(write(tmp_path / "a.edf", content, eye="right"))
    (found,) = file.recording("left").blocks
    np.testing.assert_allclose(
        table_of(Recording([], [found[~found.missing]])), table_of(content), rtol=0, atol=1e-3
    )
    assert "Inserting dummy samples" in file.warnings[0]


@both_formats
def test_messages_that_are_not_ascii_or_not_utf8(tmp_path, suffix):
    content = recording()
    content.messages[:0] = [Message(5000, "größe 大"), Message(5001, "caf? au lait")]
    path = write(tmp_path / f"a{suffix}", content)
    path.write_bytes(path.read_bytes().replace(b"caf?", b"caf\xe9"))
    assert [message.text for message in read_file(path).messages[:2]] == ["größe 大", "caf\ufffd au lait"]
    assert len(scores(path)) == 3


@both_formats
def test_a_path_with_accents_opens_beside_a_users_own_modules(tmp_path, monkeypatch, suffix):
    path = write(tmp_path / "données été" / f"Zoë 大{suffix}")
    for name in ("analysis", "json", "eyelinkio"):
        path.with_name(f"{name}.py").write_text("raise SystemExit('the wrong module')", encoding="utf-8")
    monkeypatch.chdir(path.parent)
    assert_same(read_recording(path.relative_to(path.parent), eye="left"), recording())


@pytest.mark.parametrize("skipped", [0, 1])
def test_at_2000_hz_samples_with_one_stamp_are_kept_half_a_ms_apart(tmp_path, skipped):
    whole = recording([1], rate_hz=2000)
    content = Recording(whole.messages, [whole.blocks[0][skipped:]])
    path = edit_lines(
        write(tmp_path / "a.asc", content), lambda line: re.sub(rb"^(\d+)\.5\t", rb"\1\t", line)
    )
    assert path.read_bytes().count(b"\n100007\t") == 2
    assert_same(read_recording(path, eye="left"), content)


@both_formats
def test_both_parts_are_scored_when_the_tracked_eye_changes(tmp_path, suffix):
    left = write(tmp_path / f"left{suffix}", recording([1])).read_bytes()
    right = write(tmp_path / f"right{suffix}", recording([2], start_ms=105_000), eye="right").read_bytes()
    path = tmp_path / f"both{suffix}"
    path.write_bytes(left + right if suffix == ".asc" else left[:-2] + right.partition(b"ENDP:\n")[2])
    assert [list(block.eyes) for block in read_file(path).blocks] == [["left"], ["right"]]
    pd.testing.assert_frame_equal(scores(path), scores(write(tmp_path / f"one{suffix}", recording([1, 2]))))


@pytest.mark.parametrize(
    "change",
    [
        on_samples(lambda line: line.replace(b"\t...", b"\t   12.5\t   -3.1\t...")),
        on_samples(lambda line: line.replace(b"\t...", b"\t  12.5\t   .\t  40.10\t  41.00\t  127.0\t...")),
        on_samples(lambda line: line + b" \t-5420.0\t 3467.0\t  765.0 ....F........"),
        on_samples(lambda line: line + b" \t   .\t   .\t   . M............" * line.startswith(b"1007")),
        on_samples(lambda line: line.removesuffix(b"\t...")),
        on_samples(lambda line: line.replace(b"   .\t", b"NaN\t")),
        lambda line: line + b"\r",
        lambda line: line.replace(b"\t", b" "),
        lambda line: line if line.startswith(b"MSG") else re.sub(rb"(\d)\.(\d)", rb"\1,\2", line),
    ],
    ids=[
        "velocity",
        "resolution and input",
        "remote",
        "ragged",
        "no flags",
        "NaN",
        "CRLF",
        "spaces",
        "commas",
    ],
)
def test_other_columns_and_layouts_change_no_score(tmp_path, change):
    content = recording([1, 2])
    blink(content.blocks[0], 500, 560)
    path = write(tmp_path / "a.asc", content)
    before, expected = path.read_bytes(), scores(path)
    assert edit_lines(path, change).read_bytes() != before
    pd.testing.assert_frame_equal(scores(path), expected)


def test_a_diameter_is_squared(tmp_path):
    path = edit_lines(
        write(tmp_path / "a.asc"), lambda line: line.replace(b"PUPIL\tAREA", b"PUPIL\tDIAMETER")
    )
    assert list(scores(path)["pupil_area_change_pct"]) == pytest.approx([21] * 3)


def test_a_prescaler_divides_gaze(tmp_path):
    path = edit_lines(write(tmp_path / "a.asc"), lambda line: line.replace(b"PRESCALER\t1", b"PRESCALER\t10"))
    assert set(read_recording(path, eye="left").blocks[0].y) == {50}


def test_the_configured_eye_of_a_binocular_file_is_scored(tmp_path):
    path = write(tmp_path / "a.asc")
    edit_lines(
        path,
        lambda line: line.replace(b"LEFT", b"LEFT\tRIGHT").replace(b"\t...", b"\t 400\t 500\t 70\t....."),
    )
    config = tmp_path / "right.yaml"
    config.write_text("scoring: {samples: {eye: right}}", encoding="utf-8")
    assert set(scores(path)["pupil_baseline"]) == {1000}
    assert set(scores(path, config=config)["pupil_baseline"]) == {70}


def test_a_message_of_several_lines_is_not_taken_for_samples(tmp_path):
    content = recording([1])
    content.messages.insert(-2, Message(101_600, "list\n12 apples\n  3.5 4.5"))
    assert_same(read_recording(write(tmp_path / "a.asc", content), eye="left"), content)


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        (b"\n100050\t", b"\n100050\tx", r"line \d+ \('100050.*is not a whole sample"),
        (b"\n100050\t", b"\nx00050\t", "is neither a sample"),
        (b"\n100050\t", b"\n100020\t", "time runs backwards after 100049"),
        (b"MSG\t100100", b"MSG\t1?0100", "no valid time"),
        (b"1000.00", b"0.00", "sample rate of 0 Hz"),
        (b"START\t100000", b"** ", "samples-only or was edited"),
        (b"SAMPLES\tGAZE", b"SAMPLES\tHREF", "not gaze on the screen"),
    ],
)
def test_a_damaged_asc_is_refused_with_its_fault(tmp_path, old, new, error):
    path = write(tmp_path / "a.asc", recording([1]))
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(UserError, match=error):
        read_recording(path, eye="left")


def test_two_files_joined_end_to_end_are_refused(tmp_path):
    path = write(tmp_path / "a.asc")
    path.write_bytes(path.read_bytes() * 2)
    with pytest.raises(UserError, match="as if two files were joined"):
        read_recording(path, eye="left")


def test_an_edf_that_the_library_reads_only_part_of_is_refused(tmp_path):
    path = write(tmp_path / "a.edf")
    content = path.read_bytes()
    path.write_bytes(content[:9000] + bytes(500) + content[9500:])
    with pytest.raises(UserError, match=r"stops part-way, with 2 trial"):
        read_file(path)


def test_an_edf_that_crashes_the_library_gives_an_error(tmp_path):
    path = write(tmp_path / "a.edf", recording([1]))
    # The library reads through a null pointer if a recording starts 1000 ms after the clock.
    path.write_bytes(path.read_bytes().replace((100_000).to_bytes(4), (1000).to_bytes(4)))
    with pytest.raises(UserError, match="is damaged: SR Research's library cannot read it"):
        read_file(path)


@pytest.mark.parametrize(("suffix", "limit"), [(".asc", "MAX_ASC_MB"), (".edf", "MAX_EDF_MB")])
def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch, suffix, limit):
    monkeypatch.setattr(files, limit, 0.01)
    with pytest.raises(UserError, match=r"over the limit of 0\.01 MB"):
        read_file(write(tmp_path / f"a{suffix}"))


def test_inspect_gives_calibration_errors_and_data_loss(tmp_path):
    content = recording([1])
    blink(content.blocks[0], 0, 260)
    content.messages.insert(
        0, Message(5000, "!CAL VALIDATION HV9 L LEFT  POOR ERROR 3.58 avg. 3.73 max  OFFSET 1")
    )
    path = edit_lines(
        write(tmp_path / "a.asc", content), lambda line: b"" if line.startswith(b"10100") else line
    )
    said = trustgaze("inspect", path)
    assert "260 samples with no gaze (10.0%), and 10 absent" in said
    assert "poor: left eye, HV9, error 3.58 deg on average and 3.73 at most" in said
    summary = json.loads(trustgaze("inspect", path, "--json"))
    assert (summary["samples"], summary["eyes"], summary["validations"][0]["max_error_deg"]) == (
        2590,
        "L",
        3.73,
    )


def test_an_edfs_diameter_is_squared(tmp_path):
    path = write(tmp_path / "a.edf")
    path.write_bytes(
        path.read_bytes().replace(b"\x56\x00\x01\x93", b"\x56\x00\x80\x93")
    )  # The pupil's scale.
    assert summarise(read_file(path))["pupil"] == "diameter"
    assert list(scores(path)["pupil_area_change_pct"]) == pytest.approx([21] * 3)
