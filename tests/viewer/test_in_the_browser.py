"""The viewer as a researcher uses it: the real command, in Chromium, mostly from the keyboard."""

import contextlib
import re
import subprocess

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser import chromium
from tests.support import TRUSTGAZE, trustgaze
from tests.task.virtual import VirtualSession


@contextlib.contextmanager
def viewer(path):
    with subprocess.Popen(
        [TRUSTGAZE, "view", path, "--no-browser"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()


def files_in(study):
    return {file: (file.stat().st_size, file.stat().st_mtime_ns) for file in study.rglob("*")}


@pytest.mark.slow
def test_a_walk_from_the_study_to_a_replay_and_a_withdrawal(small_study):
    lab = VirtualSession(small_study, participant="003", trials=3)
    lab.on("choice", None, nth=2, instead=True).run()
    before = files_in(small_study)
    with viewer(small_study) as url, chromium() as page:

        def value(expression):
            return page.execute_script(f"return {expression}")

        def wait(expression):
            WebDriverWait(page, 30, 0.02).until(lambda _: value(expression))

        def press(*keys, title=None):
            ActionChains(page).send_keys(*keys).perform()
            if title:
                wait(f"document.title.startsWith({title!r}) && !visit.isLoading")

        def scene():
            return value("document.querySelector('[data-scene][aria-current]').innerText")

        page.get(url)
        wait("document.querySelectorAll('[data-row]').length === 4 && !document.getElementById('pending')")
        press(Keys.DOWN, Keys.DOWN, Keys.ENTER, title="002 ·")
        press(Keys.DOWN, Keys.ENTER, title="002, trial 1 ")
        press(Keys.RIGHT, title="002, trial 2 ")
        assert scene() == "prediction" and value("document.querySelectorAll('#timelines canvas').length") == 3
        assert value("getComputedStyle(document.getElementById('gaze')).display") != "none"

        press("1")
        start = value("player.time")
        assert scene() == "choice" and value("document.querySelectorAll('.scene:not([hidden])').length") == 1
        press("s", "s", "s", " ")
        wait(f"player.time > {start} + 0.1")
        press(" ")
        assert value("document.getElementById('play').innerText") == "Play" and scene() != "choice"
        page.find_element("id", "slider").send_keys(Keys.END)
        assert scene() == "feedback"
        press("w")
        wait("document.querySelector('[data-scene]').innerText === 'drift cross'")

        ActionChains(page).click(page.find_element("css selector", "#timelines canvas")).perform()
        assert scene() in ("ready", "search", "paired", "choice")

        press(Keys.ESCAPE, title="002 ·")
        assert value("document.activeElement.innerText") == "2"
        dot = value(
            "(({chart}) => { const dot = chart.getDatasetMeta(0).data[0]; return "
            "[dot.x - chart.width / 2, dot.y - chart.height / 2, chart.data.datasets[0].data[0].x]; })"
            "(drawnCharts.get('Pupil (%)'))"
        )
        canvas = page.find_elements("css selector", "canvas")[2]
        ActionChains(page).move_to_element_with_offset(canvas, round(dot[0]), round(dot[1])).click().perform()
        wait(f"document.title.startsWith('002, trial {dot[2]} ')")
        page.back()
        wait("document.title.startsWith('002 ·') && !visit.isLoading")
        press("?")
        wait("document.getElementById('keys').open")
        press(Keys.ESCAPE)
        press(Keys.ESCAPE, title="study ·")
        press("e")
        wait("document.body.innerText.includes('no choice was made in time')")
        press(Keys.DOWN, Keys.ENTER, title="003, trial 2 ")
        assert value("document.getElementById('position').innerText") == "1 of 1 excluded"
        assert scene() == "feedback" and "missed choice" in value("document.body.innerText")
        assert files_in(small_study) == before

        # Marking takes the session's lock, as resuming does.
        trustgaze("mark", lab.folder, "withdrawn", "--reason", "asked")
        wait("document.body.innerText.includes('This participant is not shown')")
        assert "003" not in page.page_source and not value("document.querySelector('canvas')")
        press(Keys.ESCAPE, title="study ·")
        assert value("[...document.querySelectorAll('[data-row]')].map(row => row.innerText)") == [
            "001",
            "002",
            "007",
        ]

        assert page.get_log("browser") == []
        requested = value("performance.getEntriesByType('resource').map(entry => entry.name)")
        assert requested and all(address.startswith(url) for address in requested)
