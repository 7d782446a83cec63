"""The whole command, on one small simulated study."""

import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from analysis.common.study_layout import HEADER_NAME, LOG_NAME
from analysis.errors import UserError
from analysis.models.estimation import caching
from analysis.report import build, learning
from analysis.report.build import write_report
from analysis.report.figures.catalogue import CHARTS
from analysis.session.events import Marked
from analysis.session.header import header_text, read_header
from analysis.session.samples import SCHEMA, samples_path
from experiment.design.loading import load_design
from experiment.simulation.study import simulate_session
from experiment.simulation.traits import draw_traits
from experiment.storage.journal import open_journal
from tests.browser import chromium
from tests.support import read_rows, trustgaze

COLUMNS = """id formula term estimate se t df p p_holm n_participants n_rows paper_t same_direction note
verdict confound controlled_estimate controlled_t controlled_df controlled_p
paper_scoring_estimate paper_scoring_t paper_scoring_df paper_scoring_p"""
PAPER_TESTS = """2A 2B 2C 2D-a 2D-b 3A-a 3A-b 3B 3C-a 3C-b 3D-a 3D-b 3E 3F-a 3F-b 4B 4C 4D 4E
S1A S1B-a S1B-b S1C S2-a S2-b 3F-c 3F-d"""
FIGURES = (
    "1B 2A 2B 2C 2D 3A 3B 3C 3D 3E 3F 4A 4B 4C 4D 4E S1A S1B S1C S2 S3 S4 gaze no-learning pupil quality"
)

A4_TEXT_PX = 680  # 210 mm, less the page's margins.

pytestmark = pytest.mark.slow


def mark(session, status):
    with open_journal(session) as journal:
        journal.record(Marked(status=status, reason="a private remark"))


def copy_of(study, count, to):
    return [
        shutil.copytree(session, to / session.name) for session in sorted(study.glob("session-*"))[:count]
    ]


def drop_questionnaires(session):
    lines = (session / LOG_NAME).read_bytes().splitlines(keepends=True)
    (session / LOG_NAME).write_bytes(b"".join(line for line in lines if b"questionnaire_done" not in line))


def text_of(folder):
    return "".join(path.read_text(encoding="utf-8") for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Four included participants in each group, and then one whom the operator excluded."""
    folder = tmp_path_factory.mktemp("a study")
    design, names = load_design(folder, None), {"low": [], "high": []}
    for name in (f"sim{number:03}" for number in range(1, 40)):
        names[draw_traits(np.random.default_rng([0, *name.encode()]), null=False).anxiety_group].append(name)
    for name in [*names["low"][:4], *names["high"][:4], "sim099"]:
        session = simulate_session(name, study=folder, design=design, seed=0)
    mark(session, "excluded")
    return folder


@pytest.fixture(scope="module")
def report(study):
    assert "Fitted 25 of the paper's 25 tests" in trustgaze("report", study)
    return study / "report"


@pytest.fixture
def no_figures(monkeypatch):
    """They take most of a small report's time."""
    monkeypatch.setattr(build, "draw_figures", lambda findings: {})


def test_results_have_every_test_and_leave_out_excluded_people_and_missed_trials(report):
    rows = read_rows(report / "results.csv")
    assert list(rows[0]) == COLUMNS.split()
    assert [row["id"] for row in rows] == PAPER_TESTS.split()
    assert max(int(row["n_participants"]) for row in rows) == 8
    trials = pd.read_csv(report / "tables" / "trials.csv")
    assert "sim099" not in set(trials["participant"])
    assert trials["investment"].min() == 1
    assert list(trials["delta"]) == pytest.approx(list(trials["delta_epsilon"]), nan_ok=True)


def test_the_strongest_planted_effects_show_even_in_eight_people(report, study):
    results = pd.read_csv(report / "results.csv", index_col="id")
    assert results.loc[["2C", "3B", "3D-a", "3D-b", "3E", "4D", "S1A", "S1C"], "same_direction"].all()
    assert read_header(study / "session-sim099").simulated_truth["effects"]["scans_if_settled"] > 0


def test_every_figure_is_saved_and_marked_as_simulated(report):
    assert sorted(path.stem for path in (report / "figures").iterdir()) == FIGURES.split()
    for chart in CHARTS:
        words = "".join(ElementTree.parse(report / "figures" / f"{chart.id}.svg").getroot().itertext())
        assert chart.heading in words
        assert "SIMULATED DATA" in words


def test_no_date_path_or_free_text_enters_the_report(report, study):
    everything = text_of(report)
    assert "a private remark" not in everything
    assert study.name not in everything
    assert read_header(study / "session-sim099").started[:10] not in everything


def test_lme4_agrees(report, tmp_path):
    check = ["Rscript", "-e", "library(lmerTest)"]
    if not shutil.which("Rscript") or subprocess.run(check, capture_output=True).returncode:
        pytest.skip("R with lmerTest is not installed")
    done = subprocess.run(
        ["Rscript", report / "refit.R", tmp_path / "lme4.csv"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    ours, theirs = (
        pd.read_csv(path, index_col="id") for path in (report / "results.csv", tmp_path / "lme4.csv")
    )
    assert theirs["n_rows"].to_dict() == ours["n_rows"].to_dict()
    assert list(theirs["t"]) == pytest.approx(list(ours["t"]), abs=0.01)
    with_controls = theirs["controlled_t"].dropna()
    assert len(with_controls) == 24
    assert list(with_controls) == pytest.approx(list(ours["controlled_t"][with_controls.index]), abs=0.01)
    inside = ~theirs["singular"] & ours["note"].isna()
    assert list(theirs["df"][inside]) == pytest.approx(list(ours["df"][inside]), rel=0.01)


def test_the_page_stands_alone_in_a_browser(report, tmp_path):
    address = (tmp_path / "report.html").as_uri()
    shutil.copy(report / "report.html", tmp_path)
    with chromium() as page:
        page.get("about:blank")
        page.get_log("performance")
        page.get(address)
        events = [json.loads(entry["message"])["message"] for entry in page.get_log("performance")]
        requests = [
            e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"
        ]
        assert requests == [address]
        assert page.get_log("browser") == []

        def each(selector, value):
            return page.execute_script(
                f"return [...document.querySelectorAll('{selector}')].map(e => {value})"
            )

        assert each("body", "e.innerText")[0].startswith("SIMULATED DATA")
        assert each("figure svg", "e.getBoundingClientRect().height > 200") == [True] * len(FIGURES.split())
        ids = each("[id]", "e.id")
        assert len(set(ids)) == len(ids)
        assert set(each('a[href^="#"]', "e.hash.slice(1)")) <= set(ids)
        assert "Excluded by the operator" in each("#excluded", "e.innerText")[0]
        for row in read_rows(report / "results.csv"):
            cells = each(f"#test-{row['id']} .main td", "e.innerText.replace('−', '-')")
            assert float(cells[3]) == pytest.approx(float(row["t"]), abs=0.0051)
            assert cells[8] == (f"{float(row['paper_t']):.2f}" if row["paper_t"] else "–")
            assert each(f"#test-{row['id']} .verdict", "e.classList[1]") == [row["verdict"]]
        assert "Trimmed gaze" in each("#test-2C", "e.innerText")[0]
        assert "With no learning at all, EU" in each("main", "e.innerText")[0]
        counts = each("#verdicts tbody strong", "+e.innerText")
        verdicts = [row["verdict"] for row in read_rows(report / "results.csv")[:25] if row["id"] != "2B"]
        assert (counts[0], sum(counts)) == (verdicts.count("replicated"), 24)
        assert all("N = " in caption for caption in each("figcaption", "e.innerText"))
        for file in each('a:not([href^="#"])', "e.getAttribute(`href`)"):
            assert (report / file).exists()


@pytest.mark.parametrize(("media", "width"), [("screen", 1280), ("screen", 360), ("print", A4_TEXT_PX)])
def test_the_page_fits_the_window_and_the_paper(report, media, width):
    with chromium() as page:
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
        page.get((report / "report.html").as_uri())
        too_wide = """return [...document.querySelectorAll('html, .scroll, figure')]
            .filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText.slice(0, 60))"""
        assert page.execute_script(too_wide) == []
        if media == "screen":
            figure_top, contents_top, contents_bottom = page.execute_script(
                """[...document.querySelectorAll('#tests a')].find(a => a.innerText == '3C-b').click()
                const [figure, contents] = ['#figure-3C', 'nav']
                    .map(s => document.querySelector(s).getBoundingClientRect())
                return [figure.top, contents.top, contents.bottom]"""
            )
            assert 0 <= contents_top < contents_bottom <= figure_top < 200


def test_one_participant_with_no_group_gives_figures_and_a_reason_for_each_test(study, tmp_path):
    (session,) = copy_of(study, 1, tmp_path)
    drop_questionnaires(session)
    written = write_report(session, tmp_path / "out")
    assert written.results["t"].isna().all()
    assert written.results["note"].str.contains("has 1\\.|anxiety group").all()
    assert set(written.results["verdict"]) == {"not_testable"}
    assert "No group" in (tmp_path / "out" / "figures" / "3C.svg").read_text(encoding="utf-8")
    assert not (tmp_path / "out" / "figures" / "3B.svg").exists()
    page = written.page.read_text(encoding="utf-8")
    assert "trustgaze import-scores" in page
    assert "confidence intervals" not in page


def test_no_questionnaires_still_give_the_tests_that_need_no_group(study, tmp_path, no_figures):
    for session in copy_of(study, 3, tmp_path):
        drop_questionnaires(session)
    written = write_report(tmp_path, tmp_path / "out")
    results = written.results.set_index("id")
    assert "questionnaire scores" in results.loc["3B", "note"]
    assert results.loc[["2A", "3C-a", "3D-a", "4B"], "t"].notna().all()
    assert "No anxiety groups were formed" in written.page.read_text(encoding="utf-8")


def test_no_pupil_data_gives_a_report_that_says_why_nobody_is_left(study, tmp_path):
    for session in copy_of(study, 2, tmp_path):
        path = samples_path(session, 1)
        samples = pa.ipc.open_stream(path.read_bytes()).read_all()
        with pa.ipc.new_stream(path, SCHEMA) as file:
            file.write_table(samples.set_column(3, "pupil_area", pa.array(np.zeros(len(samples)))))
    written = write_report(tmp_path, tmp_path / "out")
    assert list(written.results["id"]) == PAPER_TESTS.split()
    assert written.results["note"].str.contains("every participant is excluded.*no usable pupil").all()
    assert "0 of 2 participants" in written.page.read_text(encoding="utf-8")


def test_protocols_are_pooled_only_when_asked(study, tmp_path, no_figures):
    copy_of(study, 1, tmp_path)
    (config := tmp_path / "other.yaml").write_text(
        "protocol: {game: {high_stake_dollars: 20}}", encoding="utf-8"
    )
    simulate_session("other", study=tmp_path, design=load_design(tmp_path, config), seed=0)
    with pytest.raises(UserError, match=r"(?s)2 different protocols.*high_stake_dollars.*--pool-protocols"):
        write_report(tmp_path, tmp_path / "out")
    assert not (tmp_path / "out").exists()
    written = write_report(tmp_path, tmp_path / "out", pool_protocols=True)
    assert "different protocols are pooled" in written.page.read_text(encoding="utf-8")
    trials = pd.read_csv(tmp_path / "out" / "tables" / "trials.csv")
    assert set(trials["investment"]) == {1, 10, 20}
    assert trials["model_h"].notna().all()


def test_saved_fits_are_reused_but_never_stale_nor_kept_for_someone_who_withdrew(
    study, tmp_path, monkeypatch, no_figures
):
    first, second = copy_of(study, 2, tmp_path)
    out, fitted, fit_person = tmp_path / "out", [], caching.fit_person
    monkeypatch.setattr(caching, "fit_person", lambda *a, **k: fitted.append(1) or fit_person(*a, **k))

    def fits_made(**options):
        fitted.clear()
        write_report(tmp_path, out, **options)
        return len(fitted)

    assert fits_made() == 2
    page = (out / "report.html").read_bytes()
    assert (fits_made(), (out / "report.html").read_bytes()) == (0, page)
    mark(second, "withdrawn")
    assert fits_made() == 1
    assert second.name.removeprefix("session-") not in text_of(out)
    assert len(list((out / learning.CACHE_NAME).glob("*"))) == 2  # One fit, and the roster.

    changes = (
        "scoring: {models: {gamma_link: logit}, gaze: {bin_ms: 50}, participants: {anxiety_scales: gad7}}"
    )
    (config := tmp_path / "changed.yaml").write_text(changes, encoding="utf-8")
    assert fits_made(config=config) == 1
    assert re.search(
        "GAD-7 alone.*50 ms bins.*logit", (out / "methods.txt").read_text(encoding="utf-8"), re.S
    )
    monkeypatch.setattr(caching, "code_fingerprint", lambda: "edited")
    assert fits_made() == 1
    assert first.name.removeprefix("session-") in text_of(out)


def test_sessions_that_are_left_out_are_counted_and_an_id_stays_text(study, tmp_path, no_figures):
    lab, _, damaged = copy_of(study, 3, tmp_path)
    header = read_header(lab).model_copy(update={"kind": "lab", "participant": "<b>x"})
    (lab / HEADER_NAME).write_text(header_text(header), encoding="utf-8")
    mark(lab, "excluded")
    (damaged / HEADER_NAME).write_text("{", encoding="utf-8")
    written = write_report(tmp_path, tmp_path / "out")
    page = written.page.read_text(encoding="utf-8")
    assert "damaged" in written.problems[0]
    assert "1 session could not be read" in page
    assert "pilot, test or simulated: 1 session" in page
    assert "SIMULATED" not in page
    assert "&lt;b&gt;x" in page and "<b>x" not in page


def test_a_folder_with_no_session_is_refused(tmp_path):
    with pytest.raises(UserError, match="holds no session"):
        write_report(tmp_path, tmp_path / "out")
