"""ASCs as the converter's options write them, and as people store them."""

import gzip
import json

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from analysis.errors import UserError
from analysis.eyelink import files
from analysis.eyelink.files import read_file
from analysis.eyelink.summary import summarise
from tests.files.builders import blink, edit_lines, recording, scores, write
from tests.support import KNOWN, trustgaze


def packed(path):
    target = path.with_name(path.name + ".gz")
    target.write_bytes(gzip.compress(path.read_bytes()))
    return target


@pytest.mark.parametrize("mark", ["-1.0", "0.0", "9999", "-32768.0", "NA", "NaN", "  NA"])
def test_any_mark_for_missing_gaze_gives_the_same_as_the_dot(tmp_path, mark):
    content = recording()
    blink(content.blocks[0], 900, 1000)
    content.blocks[0].pupil_area[np.isnan(content.blocks[0].x)] = [800] * 10 + [0] * 90
    path = write(tmp_path / "a.asc", content)
    summary, trials = summarise(read_file(path)), scores(path)
    edit_lines(path, lambda line: line.replace(b"   .\t   .", f"{mark}\t{mark}".encode()))
    assert summarise(read_file(path)) == summary and summary["missing_gaze"] == 100
    assert_frame_equal(scores(path), trials)


def test_the_known_files_give_their_known_counts():
    marked = json.loads(trustgaze("inspect", KNOWN / "miss-number.asc.gz", "--json"))
    assert (marked["missing_gaze"], marked["mean_x"]) == (25, pytest.approx(501, abs=0.005))
    assert json.loads(trustgaze("inspect", KNOWN / "packed.asc.gz", "--json"))["samples"] == 1300


def test_gaze_on_the_diagonal_is_not_missing(tmp_path):
    content = recording()
    content.blocks[0].x[:] = content.blocks[0].y[:] = 500
    blink(content.blocks[0], 900, 1000)
    assert summarise(read_file(write(tmp_path / "a.asc", content)))["missing_gaze"] == 100


def test_a_gzipped_asc_is_inspected_and_scored_like_the_plain_one(tmp_path):
    plain = write(tmp_path / "files" / "P9.asc", recording(participant=None))
    path, trials, summary = packed(plain), scores(plain), summarise(read_file(plain))
    assert_frame_equal(scores(plain.parent), trials)  # Side by side, they count once.
    plain.unlink()
    assert json.loads(trustgaze("inspect", path, "--json")) == summary | {"file": "P9.asc.gz"}
    assert_frame_equal(scores(path.parent), trials)


def test_the_size_limit_holds_for_the_unpacked_text(tmp_path, monkeypatch):
    path = packed(write(tmp_path / "a.asc"))
    monkeypatch.setattr(files, "MAX_ASC_MB", 2 * path.stat().st_size / 1e6)
    with pytest.raises(UserError, match="unpacks to over the limit"):
        read_file(path)


def test_a_damaged_archive_or_one_of_something_else_is_refused(tmp_path):
    path = packed(write(tmp_path / "a.asc"))
    whole = path.read_bytes()
    for content, message in [
        (whole[:-200], "cannot be unpacked"),
        (whole[:-8] + bytes(8), "cannot be unpacked"),
        (gzip.compress(b"id,stai\n1,30\n"), "not an EyeLink file"),
        (packed(write(tmp_path / "a.edf")).read_bytes(), "gzipped EDF"),
    ]:
        path.write_bytes(content)
        with pytest.raises(UserError, match=message):
            read_file(path)


def test_inspect_says_that_positions_are_head_referenced(tmp_path):
    path = write(tmp_path / "a.asc")
    assert summarise(read_file(path))["gaze_on_screen"] is True
    edit_lines(path, lambda line: line.replace(b"\tGAZE\t", b"\tHREF\t"))
    assert summarise(read_file(path))["gaze_on_screen"] is False
    assert "head-referenced" in trustgaze("inspect", path)
