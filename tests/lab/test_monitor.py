"""The live page in Chromium: which session it follows, and what it says of the task and the files."""

import base64
import contextlib
import http.client
import json
import os
import re
import shutil
import subprocess
import sys
import time
from urllib.parse import urlsplit

import psutil
import pytest

from analysis.session.events import Noted
from analysis.session.presence import PRESENCE_NAME, running_task
from experiment.lab.closing import run_to_an_end, write_summaries
from experiment.storage.journal import CannotSave, open_journal
from tests.lab.live_page import LivePage, monitor, watching
from tests.support import ROOT, trustgaze
from tests.task.virtual import VirtualSession

pytestmark = pytest.mark.slow

NOTE = "<script>window.hacked = 1</script> =1+1"
HANGS_IN_TRIAL_2 = """
import sys, time
from tests.task.virtual import VirtualSession
VirtualSession(sys.argv[1]).on("choice", lambda: (print(flush=True), time.sleep(120)), nth=2).run()
"""


@pytest.fixture
def lab(tmp_path):
    return VirtualSession(tmp_path / "study")


def test_the_page_follows_a_session_from_its_start_to_its_backup(browser, tmp_path):
    trustgaze("init", tmp_path / "study")
    with watching(browser, tmp_path / "study") as page:
        page.advises(saying="Waiting for a session")
        lab = VirtualSession(tmp_path / "study")
        with open_journal(lab.folder) as journal:
            journal.record(Noted(text=NOTE))
        lab.on("ready", lambda: page.advises("green", saying=f"Trial {lab.count('feedback')} of 3")).run()
        page.says("Finished", NOTE, "trustgaze backup")
        assert page.run("return [window.hacked, document.querySelectorAll('canvas').length]") == [None, 6]
        requested = page.run("return performance.getEntriesByType('resource').map(entry => entry.name)")
        assert requested and all(url.startswith(browser.current_url) for url in requested)
        trustgaze("backup", lab.study, "--to", tmp_path / "disk")
        page.until(lambda: "trustgaze backup" not in page.text)


def test_a_killed_task_is_shown_as_stopped_and_can_be_resumed_meanwhile(browser, lab):
    command = [sys.executable, "-c", HANGS_IN_TRIAL_2, lab.study]
    with (
        watching(browser, lab.study) as page,
        subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as task,
    ):
        try:
            task.stdout.readline()
            page.advises("green", saying="Trial 1 of 3")
            for file in lab.folder.iterdir():
                os.utime(file, (time.time() - 125,) * 2)
            page.advises("silent", saying="Nothing has happened for 2 min")
        finally:
            task.kill()
        page.advises("stopped", saying=f"trustgaze resume {lab.folder}")
        assert "The task has stopped" in page.text
        assert lab.on("choice", lambda: page.advises("green"), nth=1).run().finished


def test_a_later_program_with_the_same_process_id_is_not_taken_for_the_task(tmp_path):
    def is_running(since):
        (tmp_path / PRESENCE_NAME).write_text(json.dumps({"process_id": os.getpid(), "since": since}))
        return running_task(tmp_path) is not None

    born = psutil.Process().create_time()
    assert (is_running(born + 5), is_running(born - 5)) == (True, False)


def test_a_pause_shows_its_menu_and_quitting_shows_how_to_resume(browser, lab):
    def at(menu, words, key):
        lab.on(menu, lambda: (page.advises(menu, saying=words), lab.press(key)))

    with watching(browser, lab.study) as page:
        at("paused", "Press N to carry on", "e")
        at("ask_to_end", "Q Quit for now", "q")
        with open_journal(lab.folder) as journal:
            run_to_an_end(lab.on("feedback", "p").runner(journal), journal)
            page.advises("closing")
        page.advises("stopped", saying="trustgaze resume")
    assert not (lab.folder / PRESENCE_NAME).exists()


def test_the_menu_for_a_full_disk_is_shown_although_the_log_cannot_grow(browser, lab):
    def refuse(**_):
        raise CannotSave(OSError(28, "No space left on device"))

    with watching(browser, lab.study) as page, open_journal(lab.folder) as journal:
        lab.on("choice", lambda: setattr(journal, "save", refuse), nth=2)
        lab.on(
            "cannot_save",
            lambda: (
                page.advises("cannot_save", saying="Do not quit"),
                delattr(journal, "save"),
                lab.press("r"),
            ),
        )
        lab.runner(journal).run()
    assert lab.count("cannot_save") == 1


def test_marks_show_on_their_own_pages_and_do_not_draw_the_monitor_away(browser, small_study):
    def mark_the_others():
        trustgaze("note", "001", "slept badly", cwd=small_study)
        trustgaze("mark", "001", "excluded", "--reason", "fell asleep", cwd=small_study)
        write_summaries(VirtualSession(small_study, participant="002").session)
        trustgaze("mark", "002", "withdrawn", "--reason", "asked", cwd=small_study)

    lab = VirtualSession(small_study, participant="008")
    with watching(browser, small_study) as page:
        lab.on("choice", mark_the_others, nth=1)
        lab.on("choice", lambda: page.advises("green", saying="Trial 1 of 3"), nth=2).run()
    trustgaze("note", "007", "left a coat", cwd=small_study)
    with watching(browser, small_study) as page:
        page.says("Participant 008")
        trustgaze("mark", "008", "withdrawn", "--reason", "asked", cwd=small_study)
        page.advises("withdrawn", "backup")
        browser.get((small_study / "session-001" / "quality.html").as_uri())
        page.advises("excluded", saying="fell asleep")
        browser.get((small_study / "session-002" / "quality.html").as_uri())
        page.advises("withdrawn", saying="has withdrawn")
        assert page.run("return document.querySelectorAll('table, canvas').length") == 0


def test_a_withdrawal_during_the_session_shows_at_once_and_on_the_saved_page(browser, lab):
    def withdraw():
        trustgaze("mark", "001", "withdrawn", "--reason", "asked", cwd=lab.study)
        page.advises("withdrawn", saying="press Escape, E and then Y")

    with watching(browser, lab.study) as page, open_journal(lab.folder) as journal:
        lab.on("choice", withdraw, nth=1).runner(journal).run()
        write_summaries(journal.session)
    assert "has withdrawn" in (lab.folder / "quality.html").read_text(encoding="utf-8")


def test_a_damaged_log_and_a_wrong_folder_bring_warnings_that_stay_in_view(browser, small_study):
    with watching(browser, small_study / "sesion-001") as page:
        page.advises("no_study", saying="There is no folder")
        (small_study / "sesion-001").mkdir()
        page.advises("no_study", saying="holds no study")
    log = small_study / "session-001" / "events.jsonl"
    with watching(browser, log.parent) as page:
        log.write_bytes(log.read_bytes().replace(b'"error_px"', b'"error_py"', 1))
        page.says("The session's log is damaged")
        assert page.is_in_view_at_the_bottom("[data-rule=damaged]") and "Nothing needs" not in page.text
        log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:-1]) + b'{"status":\n')
        page.says("may have withdrawn")
        log.unlink()
        page.advises("unreadable", saying="Restore it from the backup")


def test_the_command_only_reads_and_its_page_warns_while_it_is_suspended(browser, small_study):
    def status(method, path, host="localhost"):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=20)) as connection:
            connection.request(method, path, headers={"Host": host})
            return connection.getresponse().status

    with monitor(small_study) as (server, url):
        port, page = urlsplit(url).port, LivePage(browser)
        assert (status("GET", "/"), status("POST", "/")) == (200, 501)
        assert (status("GET", "/session-001/events.jsonl"), status("GET", "/", "example.invalid")) == (
            404,
            403,
        )
        assert "may be running already" in trustgaze("monitor", small_study, "--port", port, status=1)
        browser.get(url)
        psutil.Process(server.pid).suspend()
        page.says("no longer live")
        assert page.is_in_view_at_the_bottom("#offline")
        psutil.Process(server.pid).resume()
        page.until(lambda: "no longer live" not in page.text)
        assert browser.get_log("browser") == []
        browser.get("about:blank")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on PATH")
def test_the_saved_page_prints_whole_on_a4(browser, tmp_path):
    lab = VirtualSession(tmp_path / "study", trials=4)
    lab.on("prediction", lambda: lab.press("space", after=0.05), instead=True).run()
    with open_journal(lab.folder) as journal:
        for number in range(40):
            journal.record(Noted(text=f"remark {number}."))
        write_summaries(journal.session)
    browser.get((lab.folder / "quality.html").as_uri())
    assert browser.title.startswith(f"Participant 001, {lab.session.header.started[:10]}")
    printed = browser.execute_cdp_cmd("Page.printToPDF", {"paperWidth": 8.27, "paperHeight": 11.69})
    pdf = base64.b64decode(printed["data"])
    text = " ".join(subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=pdf).decode().split())
    assert len(re.findall(r"Gaze: gaze was [a-z ]+ the bar\.", text)) == 4 and "_" not in text
    assert "Part 1 began" in text and all(f"remark {number}." in text for number in range(40))
    assert browser.get_log("browser") == []
