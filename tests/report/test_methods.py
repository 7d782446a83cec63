"""The methods text and the saved scores, on three short sessions that ran on differing rigs."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analysis.common.study_layout import HEADER_NAME
from analysis.report.findings import Findings, make_tables
from analysis.report.learning import Learning
from analysis.report.methods import methods_text
from analysis.report.sample import Sample
from analysis.session.events import Marked
from analysis.session.header import header_text, read_header
from analysis.session.samples import samples_path
from analysis.study import load_study, rescoring
from analysis.study.saved_scores import save_scores
from experiment.design.loading import load_design
from experiment.simulation.study import simulate_session
from experiment.storage.journal import open_journal

RIGS = {
    "a": (4, "{}"),
    "b": (4, "{tracker: {eye: right, calibration: HV13, sample_rate_hz: 500}, screen: {distance_cm: 60}}"),
    "c": (3, "{}"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, config = tmp_path_factory.mktemp("rigs"), tmp_path_factory.mktemp("configs") / "rig.yaml"
    for name, (rounds, rig) in RIGS.items():
        rates = ", ".join(
            f"{start}: {[rate] * rounds}"
            for start, rate in [("trustworthy", 45), ("neutral", 25), ("untrustworthy", 5)]
        )
        game = f"{{rounds: {rounds}, trajectories_pct: {{{rates}}}}}"
        config.write_text(f"protocol: {{game: {game}}}\nrig: {rig}", encoding="utf-8")
        simulate_session(name, study=folder, design=load_design(folder, config), seed=0)
    return folder


@pytest.fixture(scope="module")
def study(folder):
    return load_study(folder)


def methods_of(study):
    sample, nothing = Sample(study), pd.DataFrame(columns=["id", "t"])
    return methods_text(Findings(sample, Learning(), make_tables(sample, Learning()), nothing, nothing))


def test_each_rig_is_counted_and_none_stands_for_the_others(study):
    def on_a_tracker(person):
        asked = {"gaze_source": "eyelink", "rate_hz": person.config["rig"]["tracker"]["sample_rate_hz"]}
        parts = [part.model_copy(update=asked) for part in person.started_parts]
        return replace(person, started_parts=parts)

    text = methods_of(replace(study, people=list(map(on_a_tracker, study.people))))
    assert "at 1000 Hz (2 sessions) or 500 Hz (1 session)" in text
    assert "the left eye (2 sessions) or the right eye (1 session)" in text
    assert "HV9 calibration (2 sessions) or HV13 calibration (1 session)" in text
    assert "60 to 80 cm" in text
    assert "calibration" not in methods_of(study)


def test_another_protocol_is_named_and_is_not_called_shortened(study):
    text = methods_of(study)
    assert "Another (1 session) differed from it in these settings: game.rounds" in text
    assert "fewer than the protocol" not in text
    first, *others = study.people
    trials = study.trials[(study.trials.participant != "a") | (study.trials.trial <= 9)]
    cut = replace(study, trials=trials, people=[replace(first, trials=first.trials[:9]), *others])
    assert "1 session had only 9 trials" in methods_of(cut)


def test_drift_is_said_to_be_corrected_only_where_it_was(study):
    trials = study.trials.assign(drift_failed=0)
    assert "before every trial" in methods_of(replace(study, trials=trials))
    trials.loc[:1, "drift_failed"], trials.loc[2, "drift_attempts"] = 1, None
    text = methods_of(replace(study, trials=trials))
    assert (
        "before 30 of 33 trials. The correction failed before 2 trials. None was recorded for 1 trial."
        in text
    )


def test_every_rule_of_exclusion_is_stated_although_nobody_met_it(study):
    text = methods_of(study)
    for rule in (
        "did not finish",
        "one stake",
        "over 50% of trials",
        "operator",
        "drift correction failed",
        "interrupted",
    ):
        assert rule in text


@pytest.mark.parametrize(("kind", "is_a_person"), [("lab", True), ("simulated", False)])
def test_only_a_lab_session_that_is_withdrawn_counts_as_a_person(folder, tmp_path, kind, is_a_person):
    session = shutil.copytree(folder, tmp_path / "study") / "session-c"
    header = read_header(session).model_copy(update={"kind": kind})
    (session / HEADER_NAME).write_text(header_text(header), encoding="utf-8")
    with open_journal(session) as journal:
        journal.record(Marked(status="withdrawn", reason="asked to"))
    assert ("withdrew" in methods_of(load_study(session.parent, include_pilots=True))) == is_a_person


def test_saved_scores_are_the_same_and_are_never_stale(folder, tmp_path, monkeypatch):
    copy, saved = shutil.copytree(folder, tmp_path / "study"), tmp_path / "saved"
    scored, verify = [], rescoring.verify
    monkeypatch.setattr(rescoring, "verify", lambda *given: scored.append(1) or verify(*given))

    def load(**options):
        scored.clear()
        found = load_study(copy, saved_scores=saved, **options)
        save_scores(saved, found.people)
        return found, len(scored)

    (fresh, first), (again, second) = load(), load()
    assert (first, second) == (3, 0)
    for table in (
        lambda s: s.trials,
        lambda s: s.participants,
        lambda s: s.gaze_traces(),
        lambda s: s.pupil_traces(),
    ):
        pd.testing.assert_frame_equal(table(fresh), table(again), check_exact=True)

    damaged = next(saved.iterdir())
    damaged.write_bytes(damaged.read_bytes().replace(b'"trial": 1,', b'"trial": 7,'))
    assert [load()[1], load()[1]] == [1, 0]

    samples = np.fromfile(path := samples_path(copy / "session-a", 1), np.uint8)
    samples[len(samples) // 2] ^= 1
    samples.tofile(path)
    assert load()[0].problems and load()[0].problems
    assert len(list(saved.iterdir())) == 2

    (config := tmp_path / "changed.yaml").write_text("scoring: {gaze: {bin_ms: 50}}", encoding="utf-8")
    assert load(config=config)[1] == 3
