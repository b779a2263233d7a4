import os
import shutil
import subprocess
import sys

import pytest

from tests.support.office import needs

CHROMIUM = shutil.which("chromium")
_QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(needs(CHROMIUM, "Chromium"))


class App:
    """`sheetminer app`, as its own process on loopback."""

    def __init__(self, home, *arguments, browser=False):
        self.home = home
        command = [sys.executable, "-m", "sheetminer", "app", *map(str, arguments)]
        command += [] if browser else ["--no-browser"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | {"SHEETMINER_HOME": str(home)}
        )
        self.address = self.process.stdout.readline().strip()

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=30)


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    started = App(tmp_path_factory.mktemp("app"))
    yield started
    started.stop()


@pytest.fixture
def start_app(tmp_path):
    started = []
    yield lambda *arguments, **how: started.append(App(tmp_path / "home", *arguments, **how)) or started[-1]
    for one in started:
        one.stop()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


@pytest.fixture
def page(browser, app):
    """The first page. Any script error or breach of the content policy fails the test."""
    with browser.new_context(viewport={"width": 1280, "height": 860}) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on(
            "request",
            lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url),
        )
        page.goto(app.address)
        yield page
        assert faults == []
