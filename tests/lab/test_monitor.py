import contextlib
import http.client
import re
import subprocess

from selenium.webdriver.support.wait import WebDriverWait

from analysis.quality.advice import advice
from analysis.session.events import Noted
from experiment.storage.journal import open_journal
from tests.browser import chromium
from tests.support import TRUSTGAZE, trustgaze
from tests.task.virtual import VirtualSession

NOTE = "<script>window.hacked = 1</script> =1+1"


@contextlib.contextmanager
def monitor(study):
    with subprocess.Popen(
        [TRUSTGAZE, "monitor", study, "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield int(re.search(r"http://127\.0\.0\.1:(\d+)/", server.stdout.readline())[1])
        finally:
            server.terminate()


def test_the_page_follows_a_running_session(tmp_path):
    with monitor(tmp_path / "study") as port, chromium() as page:

        def wait_for(text):
            WebDriverWait(page, 30, 0.05).until(
                lambda _: text in page.execute_script("return document.body.innerText")
            )

        page.get(f"http://127.0.0.1:{port}/")
        wait_for("Waiting for a session")
        lab = VirtualSession(tmp_path / "study")
        with open_journal(lab.folder) as journal:
            journal.record(Noted(text=NOTE))
        lab.on("ready", lambda: wait_for(f"Trial {lab.count('feedback')} of 3")).run()
        wait_for("Finished")
        wait_for(NOTE)
        assert page.execute_script("return [window.hacked, document.querySelectorAll('canvas').length]") == [
            None,
            6,
        ]
        assert page.get_log("browser") == []
        requested = page.execute_script(
            "return performance.getEntriesByType('resource').map(entry => entry.name)"
        )
        assert requested and all(url.startswith(f"http://127.0.0.1:{port}/") for url in requested)


def test_the_server_only_reads_and_only_for_this_computer(small_study):
    def status(method, path, host="localhost"):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=20)) as connection:
            connection.request(method, path, headers={"Host": host})
            return connection.getresponse().status

    with monitor(small_study) as port:
        assert (status("GET", "/"), status("POST", "/")) == (200, 501)
        assert (status("GET", "/session-001/events.jsonl"), status("GET", "/", "example.invalid")) == (
            404,
            403,
        )
        assert "may be running already" in trustgaze("monitor", small_study, "--port", port, status=1)


def test_three_poor_trials_bring_advice_and_a_calibration_clears_it(tmp_path):
    from analysis.session.events import Calibrated

    lab, said = VirtualSession(tmp_path / "study", trials=5), []
    lab.gaze.calibrate = lambda: [Calibrated(result="good", message="")]
    lab.on("prediction", lambda: lab.press("space", after=0.05), instead=True).on("choice", "j", instead=True)
    lab.on("feedback", "p", nth=4).on("paused", "c").on(
        "ready", lambda: said.append(advice(lab.session))
    ).run()
    assert [bool(lines) for lines in said] == [False, False, False, True, False]
    assert said[3][0].startswith("Three poor trials running: recalibrate")
