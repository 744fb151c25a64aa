"""The report's ranking and map, opened from a file."""

import numpy as np
import pandas as pd
import pytest

from scourcast.app.report.page import report_html
from scourcast.engine import assess

from .driving import SCRIPT, expect, fits_a_phone, printed

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    named = [("Mill Road", 1), ("Mill Road", 2), ("Mill Road", 12), ("Old Mill Road", 2), ("Río Peñasco", 1)]
    named += [(SCRIPT, "=1+1")] + [(f"Route {number}", 1) for number in range(1, 115)]
    piers = pd.DataFrame(named, columns=["bridge_id", "pier_id"]).astype(str)
    number = (piers.groupby("bridge_id").ngroup() + 60) % 118
    piers = piers.assign(
        width_ft=2 + np.arange(120) / 20, length_ft=30, attack_angle=0, velocity_fps=6, depth_ft=9, d50_mm=1,
        return_period=500, contraction_scour_ft=np.resize([0, 0, 0, 0, np.nan], 120), degradation_ft=0,
        foundation_depth_ft=np.resize([1, np.nan, 90, 90], 120),
        latitude=44 + number // 11 / 10, longitude=-73 + number % 11 / 10,
    )  # fmt: skip
    piers.loc[0, "longitude"] += 0.002
    piers.loc[119, "longitude"] *= -1
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(report_html(assess(piers)), encoding="utf-8")
    return path.as_uri()


@pytest.fixture
def report(page, stored):
    page.goto(stored)
    return page


def column(page, heading):
    headings = page.locator("#piers thead tr:last-child th").all_text_contents()
    return page.locator(f"#piers tbody td:nth-child({headings.index(heading) + 1})").all_inner_texts()


def test_the_search_finds_a_pier_by_the_name_that_the_report_gives_it(report):
    for typed, found in {
        "Mill Road, pier 2": [("Mill Road", "2")],
        "mill pier #2": [("Mill Road", "2"), ("Old Mill Road", "2")],
        "Route 2, pier 1": [("Route 2", "1")],
        "rio penasco": [("Río Peñasco", "1")],
        "alert": [(SCRIPT, "=1+1")],
        "Mill Road, pier 3": [],
    }.items():
        report.get_by_label("Find a foundation").fill(typed)
        assert sorted(zip(column(report, "Bridge"), column(report, "Pier"), strict=True)) == found


def test_status_sorts_by_urgency_and_figures_by_size(report):
    assert len(column(report, "Status")) == 25
    for _ in range(2):
        report.locator("#ranking").get_by_role("button", name="Show more").press("Enter")
    urgency = list(dict.fromkeys(column(report, "Status")))
    assert urgency[:3] == ["critical", "unknown foundation", "incomplete"]
    for expected in (urgency, urgency[::-1]):
        report.locator("#ranking").get_by_role("button", name="Status").press("Enter")
        assert list(dict.fromkeys(column(report, "Status"))) == expected
    report.get_by_role("button", name="Estimate").press("Enter")
    estimates = [float(text) for text in column(report, "Estimate")]
    assert estimates == sorted(estimates) and len(estimates) == 120


def test_a_rank_opens_its_pier_and_the_page_fits_a_phone(report):
    report.locator("#piers tbody a").nth(2).press("Enter")
    expect(report.locator("#pier-3").get_by_role("img", name="Elevation of")).to_be_visible()
    assert fits_a_phone(report)


def test_every_printed_page_of_the_ranking_has_its_headings(report):
    pages = printed(report)
    ranking = [page for page in pages if "Worst-case local scour (ft)" in page and page.count("Route") > 15]
    assert len(ranking) > 1 and all("Bridge Pier Status" in page for page in ranking)
    assert not any("Proposed item 113" in page for page in pages)  # a sheet prints only if it is open


def test_a_bridge_leads_to_its_sheet_at_any_rank(report):
    links = report.locator("#bridges tbody a")
    links.nth(1).click()
    expect(report.locator("#sheet-2").get_by_role("img", name="The bridge in elevation")).to_be_visible()
    assert fits_a_phone(report)
    links.nth(20).click()
    found = report.locator("#finder li")
    expect(found).to_contain_text(f"21. {links.nth(20).inner_text()}")
    expect(found.locator("code")).to_have_text("scourcast sheet . --rank 21 -o sheet-21.html")
    report.get_by_label("Any bridge's sheet").fill("rio penasco")
    expect(found).to_contain_text("Río Peñasco (")
    report.get_by_label("Any bridge's sheet").fill("alert")
    expect(found).to_contain_text(SCRIPT)


def test_a_sheet_prints_alone(report):
    report.evaluate("window.print = () => {}")
    report.locator("#bridges tbody a").nth(1).click()
    report.locator("#sheet-2").get_by_role("button", name="Print this sheet alone").click()
    pages = printed(report)
    assert len(pages) <= 3 and all("not valid until signed" in page for page in pages)


def test_the_map_zooms_moves_and_leads_to_a_bridges_row(report):
    figure = report.locator("figure:has([data-map])")
    marks, scale = figure.locator("[data-part=places] path"), figure.locator("[data-part=scale]")
    expect(figure).to_contain_text("is the longitude's sign wrong?")
    assert marks.count() > 100  # the stray has not collapsed the rest
    expect(figure.locator("[data-part=regions]")).to_contain_text("Caledonia")

    mill = marks.filter(has_text=". Mill Road")
    first = scale.text_content()
    mill.click(force=True)  # the wheel scrolls the page until then
    for _ in range(10):
        report.mouse.wheel(0, -100)
    expect(scale).to_have_text("0.5 mi")
    before = mill.last.bounding_box()
    report.mouse.move(before["x"] + 20, before["y"] - 60)
    report.mouse.down()
    report.mouse.move(before["x"] + 60, before["y"] - 60, steps=2)
    report.mouse.up()
    assert mill.last.bounding_box()["x"] == pytest.approx(before["x"] + 40, abs=1.5)

    mill.first.click(force=True)
    out = figure.get_by_role("link", name="OpenStreetMap")
    assert "mlat=44.50000&mlon=-72.39800" in out.get_attribute("href")
    figure.get_by_role("link", name="Mill Road").click()
    row = report.locator("#bridges tr.highlight")
    expect(row).to_have_attribute("data-name", "Mill Road")
    expect(row).to_be_in_viewport()

    figure.get_by_role("button", name="Show all").click()
    expect(marks.filter(has_text="Route 114")).to_have_count(1)
    figure.get_by_role("button", name="First view").click()
    assert scale.text_content() == first
