"""The web app and the report in headless Chromium, against a real `scourcast serve`."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = [
    pytest.mark.skipif(CHROMIUM is None, reason="no Chromium or Chrome was found on PATH"),
    pytest.mark.xdist_group("browser"),
]

BRIDGES = Path(__file__).parents[2] / "examples" / "bridges.csv"
SCRIPT = "<script>alert(1)</script>"
HEADER = "bridge_id,pier_id,width_ft,velocity_fps,depth_ft\n"
PATIENCE = 60_000  # ms: the first run on a machine compiles the kernels


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("server")
    line = [sys.executable, "-m", "scourcast.app", "serve", "--port", "0"]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()
    if os.name == "posix":  # Windows stops a process without letting it tidy up
        assert (server.returncode, list(scratch.iterdir())) == (0, [])


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser, address):
    """A page on which any console error, dialog or outside request fails the test."""
    faults = []
    with browser.new_context() as context:
        own = (address, "file:", "data:")
        context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        context.on(
            "console", lambda message: message.type in ("error", "warning") and faults.append(message.text)
        )
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield context.new_page()
    assert faults == []


def upload(page, address, text, name="piers.csv"):
    page.goto(address + "#many-piers")
    page.set_input_files("[name=inventory]", {"name": name, "mimeType": "text/csv", "buffer": text.encode()})


def download(page, link):
    with page.expect_download() as started:
        link.click()
    return Path(started.value.path()).read_bytes()


def column(page, number):
    return page.locator(f"#piers tbody td:nth-child({number})").all_inner_texts()


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_one_pier_typed_by_keyboard_gives_the_command_lines_figures(page, address, scourcast):
    typed = [
        "--width",
        "8ft",
        "--velocity",
        "9ft/s",
        "--depth",
        "14ft",
        "--d50",
        "0.6mm",
        "--duration",
        "12h",
    ]
    pier = json.loads(scourcast("predict", *typed, "--json").out)
    page.goto(address)
    page.get_by_label("Width (ft)", exact=True).select_text()
    for figure in ("8", "9", "14", "0.6"):
        page.keyboard.type(figure)
        page.keyboard.press("Tab")
    page.get_by_text("More inputs").press("Enter")
    page.get_by_label("Duration (h)").fill("12")

    headline = [pier["scour"], pier["scour_upper"], pier["equations"]["hec18"]]
    expect(page.locator("#pier-result .tile strong")).to_have_text([f"{value:.2f} ft" for value in headline])
    spread = page.get_by_role("img", name="Scour by member and equation").locator("text[x='478']")
    assert spread.all_text_contents() == [
        f"{value:.1f}" for value in (pier["members"] | pier["equations"]).values()
    ]
    # This duration changes the stressed figures alone, so only they show that its answer has arrived.
    expect(page.locator("#pier-result tbody td:nth-child(7)")).to_have_text(
        [f"{cell['scour_upper']:.1f}" for cell in pier["scenarios"].values()]
    )
    expect(page.get_by_role("img", name="What each input adds")).to_contain_text(f"{pier['scour']:.2f}")

    page.get_by_label("Metres").check()
    expect(page.get_by_label("Width (m)", exact=True)).to_have_value("2.4384")
    expect(page.locator("#pier-result .tile strong")).to_have_text(
        [f"{value * 0.3048:.2f} m" for value in headline]
    )
    assert fits_a_phone(page)


def test_an_input_beyond_the_data_is_marked_and_a_bad_one_clears_the_results(page, address):
    page.goto(address)
    page.fill("#velocity", "40")
    expect(page.locator("#velocity-remark")).to_contain_text("Beyond the data")
    expect(page.locator("#width-remark")).to_be_hidden()
    page.fill("#velocity", "fast")
    expect(page.get_by_role("alert")).to_contain_text("'fast' is not a number")
    expect(page.locator("#velocity")).to_have_attribute("aria-invalid", "true")
    expect(page.locator("#pier-result")).to_be_empty()


def test_an_upload_gives_the_command_lines_files_and_a_report(page, address, scourcast):
    scourcast("assess", BRIDGES, "--budget", "500000", "--no-report", "-o", "out")
    page.goto(address + "#many-piers")
    page.get_by_text("Options:").click()
    page.get_by_label("Budget").fill("500000")
    page.set_input_files("[name=inventory]", BRIDGES)
    critical = (pd.read_csv("out/piers.csv")["status"] == "critical").sum()
    expect(page.locator("#answer h1")).to_contain_text(f"{critical} of 11 piers are critical")
    for name in ("piers.csv", "plan.csv"):
        assert download(page, page.get_by_role("link", name=name)) == Path("out", name).read_bytes()
    assert fits_a_phone(page)

    with page.expect_popup() as opened:
        page.get_by_text("Read the full report").click()
    report = opened.value
    expect(report.get_by_label("Search")).to_be_visible()
    assert column(report, 8) == [
        f"{bound:.1f}" for bound in pd.read_csv("out/piers.csv")["envelope_upper_ft"]
    ]


def test_the_template_downloads_and_can_be_dropped_back(page, address):
    page.goto(address + "#many-piers")
    text = download(page, page.get_by_role("link", name="CSV").last).decode()
    assert "width_m" in pd.read_csv(io.StringIO(text))
    files = page.evaluate_handle(
        "text => { const files = new DataTransfer(); files.items.add(new File([text], 'mine.csv')); return files }",
        text,
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": files})
    expect(page.locator("#answer")).to_contain_text("mine.csv: 1 pier on 1 bridge")


def test_a_bad_upload_names_the_row_and_the_column(page, address):
    upload(page, address, HEADER + "A,1,4,quick,9\n")
    expect(page.get_by_role("alert")).to_contain_text("row 2, column 'velocity_fps', value 'quick'")

    upload(page, address, HEADER + f"{SCRIPT},1,4,6,9\nB,1,4,6,{SCRIPT}\n", name="<img src=x>.csv")
    expect(page.locator(".faults tbody td")).to_contain_text(["3", "depth_ft", SCRIPT])
    expect(page.locator("#answer")).to_contain_text("<img src=x>.csv")
    expect(page.locator("#answer tbody th")).to_have_text(f"{SCRIPT}, pier 1")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_the_report_sorts_searches_and_prints_from_a_file(page, scourcast):
    rows = [f"Creek {number},1,{number},6,9\n" for number in range(2, 40)]
    Path("piers.csv").write_text(HEADER + f"{SCRIPT},=1+1,45,6,9\n" + "".join(rows), encoding="utf-8")
    scourcast("assess", "piers.csv", "-o", "out")
    page.goto(Path("out/report.html").resolve().as_uri())
    assert (column(page, 2)[0], column(page, 3)[0], len(column(page, 1))) == (SCRIPT, "=1+1", 25)

    page.get_by_role("button", name="Show more").press("Enter")
    page.get_by_role("button", name="HEC-18").press("Enter")
    hec18 = [float(text) for text in column(page, 6)]
    assert hec18 == sorted(hec18) and len(hec18) == 39 and hec18[0] < 10 < hec18[-1]
    page.get_by_label("Search").fill("creek 37")
    assert column(page, 2) == ["Creek 37"]

    page.locator("#piers tbody a").press("Enter")
    expect(page.get_by_role("img", name="Elevation of Creek 37, pier 1")).to_be_visible()
    assert fits_a_phone(page)
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) > 12  # every sheet, open or not, has a page
