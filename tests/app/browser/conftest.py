import os
import re
import shutil
import subprocess
import sys

import pytest

BROWSERS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
PATIENCE = 60_000  # ms: the first run on a machine compiles the kernels


@pytest.fixture(scope="package")
def address(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("server")
    line = [sys.executable, "-m", "scourcast.app", "serve", "--port", "0"]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()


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
        yield context.new_page()
    assert faults == []
