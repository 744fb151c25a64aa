"""The web app and the report in headless Chromium, against a real `scourcast serve`."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

from .driving import EXAMPLES, HEADER, SCRIPT, download, expect, fits_a_phone

pytestmark = pytest.mark.xdist_group("browser")
BRIDGES = EXAMPLES / "bridges.csv"


def upload(page, address, text, name="piers.csv"):
    page.goto(address + "#many-piers")
    page.set_input_files("[name=inventory]", {"name": name, "mimeType": "text/csv", "buffer": text.encode()})


def column(page, number):
    return page.locator(f"#piers tbody td:nth-child({number})").all_inner_texts()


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
