import os
import re
import shutil
import subprocess
import sys

import httpx
import pytest

BROWSERS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
PATIENCE = 60_000  # ms: the first run on a machine compiles the kernels


class Server:
    """`scourcast serve`, with a home folder of its own."""

    def __init__(self, home):
        self.home, self.port = home, 0

    def start(self):
        line = [sys.executable, "-m", "scourcast.app", "serve", "--port", str(self.port)]
        environment = os.environ | dict.fromkeys(("HOME", "USERPROFILE"), str(self.home))
        self.process = subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment)
        self.address, self.port = re.search(
            r"(http://127\.0\.0\.1:(\d+)/)", self.process.stdout.readline()
        ).groups()

    def stop(self):
        with self.process:
            self.process.terminate()


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("home"))
    server.start()
    yield server
    server.stop()


@pytest.fixture
def address(server):
    """The server's address. Its runs are deleted after each test."""
    yield server.address
    with httpx.Client(base_url=server.address, trust_env=False) as client:
        for run in client.get("/api/inventories").json():
            client.delete(run["url"])


@pytest.fixture(scope="package")
def browser():
    """Chromium, or with SCOURCAST_BROWSER=firefox an ordinary Firefox, driven by WebDriver BiDi."""
    from .driving import expect, playwright

    name = os.environ.get("SCOURCAST_BROWSER", "chromium")
    program = next(filter(None, map(shutil.which, BROWSERS[name])), None) or pytest.skip(
        f"no {name} is on PATH"
    )
    options = (
        {"channel": "moz-firefox"} if name == "firefox" else {"args": ["--disable-gpu", "--disable-quic"]}
    )
    expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        yield driver[name].launch(executable_path=program, **options)


@pytest.fixture
def page(browser):
    """A page on which any script error, blocked content, dialog or outside request fails the test."""
    faults = []

    def logged(message):
        if message.type in ("error", "warning") and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    with browser.new_context() as context:
        own = ("http://127.0.0.1:", "file:", "data:")
        context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        context.on("response", lambda answer: answer.status >= 500 and faults.append(answer.url))
        context.on("console", logged)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        context.set_default_timeout(PATIENCE)
        yield context.new_page()
    assert faults == []
