"""What the viewer's pages say and draw, and whom they leave out."""

import html
import itertools
import json
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis import UserError, load_study
from analysis.session.events import ConsentAnswered, Marked
from experiment.storage.journal import open_journal
from experiment.viewer.figure import trial_figure
from experiment.viewer.lists import Place
from experiment.viewer.pages import page_at
from experiment.viewer.roster import Roster
from experiment.viewer.summary import oddities
from tests.designs.studies import make_study, visit
from tests.files import builders
from tests.support import KNOWN, ROOT, read_rows, trustgaze
from tests.task.virtual import VirtualSession

FAULTS = ROOT / "tests" / "scoring" / "faults"


def page(roster, **place):
    return page_at(roster, Place(**place))


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def charts(markup):
    return [json.loads(html.unescape(text)) for text in re.findall(r'data-chart="([^"]*)"', markup)]


def points(chart, label):
    return [
        (x, y)
        for line in chart["lines"]
        if line["label"] == label
        for x, y in line["points"]
        if y is not None
    ]


def scored(path):
    roster = Roster(path)
    for key in roster.entries:
        roster.open(key)
    return roster


def test_every_trial_has_the_scores_of_the_export():
    roster, trials = (
        Roster(KNOWN / "scoring-example.asc.gz"),
        load_study(KNOWN / "scoring-example.asc.gz").trials,
    )
    for row in trials.astype(object).where(trials.notna(), None).itertuples():
        said = words(page(roster, trial=row.trial, span="whole" * (row.trial % 2)))
        gaze = "Gaze Excluded" if row.gaze_exclusion else f"H {row.h_gaze:.2f} EU {row.eu_gaze:.3f}"
        pupil = "Pupil Excluded" if row.pupil_exclusion else f"area {row.pupil_area_change_pct:+z.1f}%"
        assert gaze in said and pupil in said and "_" not in said


def test_a_changed_config_counts_at_once(small_study):
    roster = Roster(small_study)
    assert "Gaze Excluded" not in words(page(roster, session="session-001", trial=1))
    (small_study / "config.yaml").write_text("scoring: {gaze: {min_bins: 900}}", encoding="utf-8")
    said = words(page_at(roster, Place("session-001", 1), is_check=True))
    assert "too briefly on the bar. A score needs 900 bins" in said


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("gaze-toggle", "gaze jumped and came back"),
        ("partial-blink-baseline", "the lid half closed"),
        ("partial-blink-feedback", "the lid half closed"),
        ("pupil-step", "a sudden, lasting step"),
        ("slow-lid-before-blink", "the lid half closed"),
        ("spike-baseline", "a false pupil"),
    ],
)
def test_a_fault_is_named_in_the_chart_and_in_words(name, label):
    markup = page(Roster(FAULTS / f"{name}.asc.gz"), trial=1)
    assert label in {band["label"] for band in charts(markup)[2]["bands"]}
    assert label in words(markup.partition('id="timelines"')[0])


def test_gaze_below_the_screen_is_drawn_there():
    down = charts(page(Roster(FAULTS / "offscreen-feedback.asc.gz"), trial=1))[1]
    assert {"y": 1024, "label": "screen's bottom"} in down["guides"]
    assert 1024 < max(y for _, y in points(down, "not used")) < down["y_span"][1]


def test_thinning_keeps_one_wild_sample_and_raw_gaze_lies_an_offset_away(tmp_path):
    content = builders.recording([1], rate_hz=2000)
    content.blocks[0].x[1301] = 1234
    builders.blink(content.blocks[0], 1800, 1900)
    builders.write(tmp_path / "one.asc", content)
    across, _, pupil = charts(page(Roster(tmp_path / "one.asc"), trial=1))
    assert len(points(across, "raw")) < 1000
    assert max(y for _, y in points(across, "raw")) == 1234
    assert max(y for _, y in points(across, "rejected")) == 1234 + 3
    assert not [x for x, _ in points(across, "raw") if 1.82 <= x < 1.92]

    trustgaze("export", tmp_path / "one.asc", "--traces", "--out", tmp_path / "out")
    bins = read_rows(tmp_path / "out" / "pupil_traces.csv")
    filled = [float(row["time_ms"]) for row in bins if row["filled"] == "1"]
    assert filled == list(range(300 - 60, 400 + 200, 10)) and {row["filled"] for row in bins} == {"0", "1"}
    drawn = [round(1000 * x - 1520 - 5) for x, _ in points(pupil, "filled in")]
    assert drawn[1:-1] == filled


@given(st.lists(st.floats(-5, 5), min_size=5, max_size=30), st.data())
def test_the_trial_that_lies_furthest_out_is_the_most_unusual(changes, data):
    index = data.draw(st.integers(0, len(changes) - 1))
    changes[index] = -80
    found = oddities(
        [{"eu_gaze": None, "pupil_baseline": 900, "pupil_area_change_pct": round(one, 3)} for one in changes]
    )
    assert max(found, key=lambda oddity: abs(oddity.z)) is found[index] and found[index].z < 0


def test_the_list_of_unusual_trials_leads_from_one_person_to_another(small_study):
    roster = scored(small_study)
    markup = page(roster, show="unusual")
    rows, sizes = (
        re.findall(r'data-row="(\S+) (\d+)"', markup),
        list(map(float, re.findall(r"([\d.]+) SDs", markup))),
    )
    assert len(rows) == 18 and sizes == sorted(sizes, reverse=True)
    for (session, trial), following in itertools.pairwise(rows[:5]):
        markup = page(roster, session=session, trial=int(trial), show="unusual", of="study")
        assert (
            re.search(r'session=([\w-]+)&amp;trial=(\d+)[^"]*" data-key="ArrowRight"', markup).groups()
            == following
        )


@pytest.mark.parametrize("how", ["marked", "a record alone", "in a new copy"])
def test_a_withdrawal_counts_while_the_viewer_is_open(small_study, tmp_path, how):
    roster, other = scored(small_study), shutil.copytree(small_study, tmp_path / "other")
    assert "Trial 2" in words(page(roster, session="session-002", trial=2))
    trustgaze(
        "mark", (small_study if how == "marked" else other) / "session-002", "withdrawn", "--reason", "x"
    )
    if how == "a record alone":
        shutil.copytree(other / "withdrawals", small_study / "withdrawals")
    elif how == "in a new copy":
        shutil.copytree(other / "session-002", small_study / "synced" / "session-002")
    assert "is not shown" in page_at(roster, Place("session-002", 2), is_check=True)
    for place in (
        {},
        {"show": "unusual"},
        {"session": "session-001"},
        {"session": "session-007", "trial": 1},
    ):
        assert "session-002" not in (markup := page(roster, **place)) and "002" not in words(markup).split()
    with pytest.raises(UserError, match=r"must be one of '001', '007'"):
        trial_figure(small_study, 1, participant="002")
    assert "withdrawn" in trustgaze("view", small_study / "session-002", status=1)


@pytest.mark.parametrize("is_scored_next", [False, True])
def test_someone_who_declines_after_being_listed_goes(small_study, is_scored_next):
    folder = VirtualSession(small_study, participant="003").folder
    roster = Roster(small_study)
    assert roster.may_show(roster.entries["session-003"])
    with open_journal(folder) as journal:
        journal.record(ConsentAnswered(agreed=False))
    while is_scored_next and roster._work_once():
        pass
    assert "did not consent: 1." in words(markup := page(roster)) and "session-003" not in markup
    assert "is not shown" in page(roster, session="session-003")


def test_a_file_that_comes_and_goes_leaves_the_open_participant_whole(small_study):
    roster = Roster(small_study)
    before = page(roster, session="session-002", trial=1)
    (lock := small_study / "session-002" / "~$scores.csv").touch()
    roster.may_show(roster.entries["session-002"])
    lock.unlink()
    assert page(roster, session="session-002", trial=1) == before


def test_a_tracker_file_goes_when_its_session_is_withdrawn(small_study):
    folder = small_study / "session-002"
    session = json.loads((folder / "session.json").read_bytes())["session_id"]
    builders.write(file := small_study / "files" / "a.asc", builders.recording(session=f"{session} lab 1 3"))
    roster = Roster(file)
    assert "002 › Trial 1" in words(page(roster, trial=1))
    trustgaze("mark", folder, "withdrawn", "--reason", "asked")
    assert "is not shown" in page(roster, trial=1)


def test_no_username_or_note_is_shown(tmp_path):
    lab = VirtualSession(tmp_path / "study")
    with open_journal(lab.folder) as journal:
        runner = lab.runner(journal)
        runner.username = "AnLe42"
        runner.run()
    trustgaze("note", lab.folder, "her name is Ann")
    typed = {
        one.text
        for screen in lab.shown
        if screen.name == "choice"
        for one in screen.elements
        if "You: " in getattr(one, "text", "")
    }
    roster = scored(lab.study)
    rebuilt = [scene.screen for scene in roster.open("session-001").replay(1).scenes]
    assert typed and not any(
        "You: " in getattr(one, "text", "") for screen in rebuilt for one in screen.elements
    )
    for markup in (page(roster), *(page(roster, trial=number) for number in (1, 2, 3))):
        assert "Ann" not in words(markup)


def test_a_name_in_a_tracker_file_stays_text(tmp_path):
    builders.write(tmp_path / "one.asc", builders.recording(participant="<b>Al"))
    for markup in (page(Roster(tmp_path / "one.asc"), trial=number) for number in (0, 1)):
        assert "&lt;b&gt;Al" in markup and "<b>Al" not in markup


def test_an_old_session_with_a_resume_and_damaged_samples_can_be_walked_through(tmp_path):
    folder = shutil.copytree(
        ROOT / "tests" / "format" / "version-1" / "session-007", tmp_path / "session-007"
    )
    assert all(f"Trial {number}" in words(page(Roster(folder), trial=number)) for number in range(1, 6))
    (folder / "samples-02.arrows").unlink()
    roster = Roster(folder)
    assert "samples-02.arrows is missing" in words(page(roster))
    assert "its stored samples are damaged" in words(page(roster, trial=5)) and charts(page(roster, trial=1))


def test_bad_input_is_explained(small_study, tmp_path):
    (tmp_path / "empty.asc").touch()
    assert "does not exist" in trustgaze("view", tmp_path / "nowhere", status=1)
    assert "is empty" in trustgaze("view", tmp_path / "empty.asc", status=1)
    roster = Roster(small_study)
    assert "has no trial 77" in page(roster, session="session-001", trial=77)
    assert "is not shown" in page(roster, session="session-404")
    assert Place.of_query({"trial": "two", "page": "-1", "show": "all"}) == Place()


def test_the_figure_has_the_same_charts_and_sentences(tmp_path):
    path = FAULTS / "partial-blink-feedback.asc.gz"
    figure, markup = trial_figure(path, 1), page(Roster(path), trial=1)
    figure.savefig(tmp_path / "trial.png", dpi=40)
    *_, text, across, down, pupil = figure.axes
    for axes, chart in zip((across, down, pupil), charts(markup), strict=True):
        assert axes.get_title("left") == chart["title"]
        assert [list(line.get_xdata()) for line in axes.lines[: len(chart["lines"])]] == [
            [x for x, _ in line["points"]] for line in chart["lines"]
        ]
    assert "700 ms that were filled in" in " ".join(text.texts[0].get_text().split())
    with pytest.raises(UserError, match="has no trial 2"):
        trial_figure(path, 2)


def test_a_failed_drift_check_and_a_trial_with_no_tracking_are_explained(tmp_path):
    lab = VirtualSession(tmp_path / "study")
    lab.on("drift_fixation", lambda: lab.eyes.drift.fill(300))
    lab.on("drift_failed", lambda: lab.press("g", after=3), nth=1, instead=True)
    lab.on("drift_failed", "t y", nth=2, instead=True).run()
    roster = Roster(lab.study)
    said = words(page(roster, trial=1, span="whole"))
    assert "because drift correction failed" in said and "drift test operator's menu ready" in said
    said = words(page(roster, trial=3))
    assert "because the eyes were not tracked" in said and "no samples to draw" in said
    assert len(trial_figure(lab.folder, 3).axes) == 3


def test_a_trial_that_was_cut_off_is_replayed_as_far_as_it_got(tmp_path):
    content = builders.recording([1])
    del content.messages[-2:]
    builders.write(tmp_path / "cut.edf", content)
    (tmp_path / "config.yaml").write_text("protocol: {questionnaires_after: [absent]}", encoding="utf-8")
    markup = page(Roster(tmp_path / "cut.edf"), trial=1)
    assert "These screens have the default words" in markup
    assert "because the trial was interrupted" in words(markup) and points(charts(markup)[0], "scored")


def test_a_withdrawal_in_one_visits_log_hides_the_other_visit(tmp_path):
    make_study(study := tmp_path / "study", visits=2)
    for number in (1, 2):
        visit(study, "001", number).run()
    roster = scored(study)
    assert "001 (visit 2) › Trial 1" in words(page(roster, session="session-001+visit2", trial=1))
    with open_journal(study / "session-001") as journal:
        journal.record(Marked(status="withdrawn", reason="asked"))
    assert "is not shown" in page(roster, session="session-001+visit2", trial=1)
    assert "may have withdrawn: 1." in words(markup := page(roster)) and "session-001" not in markup
