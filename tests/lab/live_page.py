"""The monitor's page in Chromium, as its tests and its benchmark see it."""

import contextlib
import re
import subprocess
import threading

from selenium.common import TimeoutException
from selenium.webdriver.support.wait import WebDriverWait

from experiment.lab.monitor import Monitor
from experiment.local_server import local_server
from tests.support import TRUSTGAZE

_RULES = (
    "return [...document.querySelectorAll('#advice > :not(.note)')].map(one => one.dataset.rule ?? 'green')"
)


@contextlib.contextmanager
def monitor(study):
    """Run the command itself, and give its process and its address."""
    command = [TRUSTGAZE, "monitor", study, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.kill()


class LivePage:
    """The page is never reloaded, so whatever a test waits for must arrive by itself."""

    def __init__(self, browser):
        self.browser, self.run = browser, browser.execute_script

    @property
    def text(self):
        return self.run("return document.body.innerText")

    def until(self, holds):
        try:
            WebDriverWait(self.browser, 30, 0.05).until(lambda _: holds())
        except TimeoutException:
            raise AssertionError(f"The page still says:\n{self.text}") from None

    def says(self, *phrases):
        self.until(lambda: all(phrase in self.text for phrase in phrases))

    def advises(self, *rules, saying=""):
        """Wait for exactly these rules, apart from notes. "green" stands for "Nothing needs doing"."""
        self.until(lambda: self.run(_RULES) == list(rules) and saying in self.text)

    def is_in_view_at_the_bottom(self, selector):
        return self.run(
            "scrollTo(0, document.body.scrollHeight);"
            "const box = document.querySelector(arguments[0]).getBoundingClientRect();"
            "return scrollY > 0 && box.height > 0 && box.top >= 0 && box.bottom <= innerHeight",
            selector,
        )


@contextlib.contextmanager
def watching(browser, path):
    """Serve from a thread, which is quicker than starting the command. The console must stay empty."""
    with local_server(Monitor(path).answer, 0, name="monitor") as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            browser.get_log("browser")
            browser.get(server.url)
            yield LivePage(browser)
            assert browser.get_log("browser") == []
        finally:
            browser.get("about:blank")
            server.shutdown()
