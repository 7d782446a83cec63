"""`fetch-edf` against the stand-in. None of this has been run on a tracker."""

import pytest

pytest.importorskip("pylink")

from analysis.study import load_study
from experiment.lab.backup import back_up
from experiment.lab.fetching import fetch_late
from tests.lab.mishaps import change
from tests.support import trustgaze
from tests.tracker.test_sessions import TrackedSession


@pytest.mark.parametrize(("share", "was_backed_up"), [(0, False), (0.5, True)])
def test_an_edf_that_is_cut_short_is_fetched_again(tmp_path, monkeypatch, share, was_backed_up):
    lab = TrackedSession(tmp_path, monkeypatch)
    monkeypatch.setattr("experiment.lab.fetching.RealClock", lambda: lab.clock)
    ((name, path),) = lab.run().edfs.items()
    whole = path.read_bytes()
    if was_backed_up:
        back_up(lab.study, tmp_path / "disk")
    change(path, lambda data: data[: int(len(data) * share)])
    assert "MISSING" in trustgaze("status", lab.study)
    assert "cut short" in trustgaze("export", lab.study, "--from-edf", status=1)
    assert back_up(lab.study, tmp_path / "disk").sessions == 0

    assert fetch_late(lab.study, None, None) == []
    assert lab.session.edfs[name] == path and path.read_bytes() == whole
    assert load_study(lab.study, from_edf=True).problems == []
    assert back_up(lab.study, tmp_path / "disk").problems == []
    assert "MISSING" not in trustgaze("status", lab.study)
