"""The inventory page."""

import io
import os
import re
from pathlib import Path

import pandas as pd
import pytest

from .driving import EXAMPLES, HEADER, SCRIPT, download, drop, expect, fits_a_phone, made_with, printed

pytestmark = pytest.mark.xdist_group("browser")

BRIDGES, FLOODS = ((EXAMPLES / name).read_text(encoding="utf-8") for name in ("bridges.csv", "quantiles.csv"))
ONE = HEADER + "A,1,4,6,9\n"


@pytest.fixture
def page(page, address):
    page.goto(address + "#many-piers")
    return page


def test_a_budget_of_600k_gives_the_command_lines_files_and_a_report(page, scourcast):
    scourcast("assess", EXAMPLES / "bridges.csv", "--budget", "600000", "--no-report", "-o", "out")
    page.get_by_label("Budget").press_sequentially("600k")
    page.set_input_files("[name=inventory]", EXAMPLES / "bridges.csv")
    made_with(page, "bridges.csv; budget $600,000")
    for name in ("piers.csv", "plan.csv"):
        assert download(page.get_by_role("link", name=name)) == Path("out", name).read_bytes()
    assert fits_a_phone(page)
    page.goto(page.get_by_text("Read the full report").evaluate("link => link.href"))
    expect(page.get_by_label("Search")).to_be_visible()  # so its script was allowed to run


def test_a_budget_that_is_no_amount_is_refused_and_the_file_is_kept(page):
    page.get_by_label("Budget").fill("600 grand")
    drop(page, {"one.csv": ONE})
    expect(page.get_by_role("alert")).to_contain_text("Budget: '600 grand' is not an amount")
    page.get_by_label("Budget").fill("$1.5M")
    page.get_by_label("Budget").press("Enter")
    made_with(page, "one.csv; budget $1,500,000")
    expect(page.locator(".runs [data-run]")).to_have_count(1)


def test_runs_survive_a_second_upload_back_a_reload_and_a_restart_until_deleted(page, server):
    page.get_by_label("Budget").fill("50k")
    drop(page, {"first.csv": ONE})
    made_with(page, "first.csv; budget $50,000")
    page.get_by_label("Budget").fill("")
    drop(page, {"second.csv": ONE + "B,1,5,6,9\n"})
    made_with(page, "second.csv")
    page.go_back()
    made_with(page, "first.csv; budget $50,000")
    page.go_forward()
    made_with(page, "second.csv")

    server.stop()
    server.start()
    page.reload()
    made_with(page, "second.csv")
    runs = page.locator(".runs [data-run]")
    expect(runs).to_contain_text(["2 piers", "budget $50,000"])
    runs.get_by_role("link", name="first.csv").click()
    made_with(page, "first.csv; budget $50,000")
    expect(page.get_by_label("Budget")).to_have_value("50k")

    folder = Path(page.inner_text("#run-folder"))
    assert folder == server.home / ".scourcast" / "runs" and len(list(folder.iterdir())) == 2
    assert os.name != "posix" or folder.stat().st_mode & 0o077 == 0
    for words in ("Delete", "Delete for good"):
        runs.last.get_by_role("button", name=words, exact=True).click()
    expect(runs).to_have_count(1)
    expect(page.locator("#run-result")).to_be_empty()
    assert len(list(folder.iterdir())) == 1 and not list(folder.rglob("first.csv"))


def test_a_reload_keeps_the_budget_and_the_flood_file_for_the_next_upload(page):
    drop(page, {"floods.csv": FLOODS})
    expect(page.get_by_role("alert")).to_contain_text("no inventory")
    page.get_by_label("Budget").fill("600k")
    page.reload()
    expect(page.get_by_label("floods.csv")).to_have_value("quantiles")
    drop(page, {"bridges.csv": BRIDGES})
    made_with(page, "bridges.csv; floods.csv; budget $600,000")
    first = download(page.get_by_role("link", name="plan.csv"))
    page.reload()
    drop(page, {"again.csv": BRIDGES})
    made_with(page, "again.csv; floods.csv; budget $600,000")
    assert download(page.get_by_role("link", name="plan.csv")) == first

    page.get_by_role("link", name="New run").click()
    expect(page.get_by_label("Budget")).to_have_value("")
    expect(page.get_by_label("floods.csv")).to_have_count(0)


def test_no_file_of_several_dropped_together_is_ignored(page):
    drop(
        page,
        {"floods.csv": FLOODS, "north.csv": BRIDGES, "south.csv": BRIDGES, "notes.txt": "Call the county."},
    )
    expect(page.get_by_role("alert")).to_contain_text("notes.txt is not a kind of file")
    expect(page.locator("#run-others")).to_contain_text("Each of the 2 inventories has a run")
    page.get_by_label("notes.txt").select_option("Leave this file out")
    page.get_by_role("button", name="Assess", exact=True).click()
    made_with(page, "north.csv; floods.csv")
    expect(page.locator(".runs a")).to_have_text(["north.csv", "south.csv"])


def test_results_are_marked_out_of_date_while_the_options_differ(page):
    drop(page, {"one.csv": ONE})
    made_with(page, "one.csv")
    stale = page.locator("#run-stale")
    expect(stale).to_be_hidden()
    page.get_by_label("Budget").fill("2M")
    expect(stale).to_be_visible()
    page.get_by_label("Budget").fill("")
    expect(stale).to_be_hidden()
    page.get_by_text("More options", exact=True).click()
    page.select_option("#upload-confidence", "0.99")
    page.reload()
    stale.get_by_role("button", name="Assess again").click()
    made_with(page, "one.csv; 99% bound")
    expect(stale).to_be_hidden()
    page.get_by_label("Budget").fill("2M")
    assert all(words in printed(page)[0] for words in ("out of date", "one.csv; 99% bound"))


def test_columns_are_matched_on_the_page_with_no_advice_for_the_command_line(page):
    drop(page, {"mine.csv": "Bridge,Width,How fast,Depth (ft),Dug to,Inspector\nA,4,6,9,2,x\n"})
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text("match it under Columns")
    assert "--" not in alert.inner_text()
    page.get_by_label("How fast holds").select_option("Velocity")
    expect(page.get_by_label("Unit of How fast")).to_have_value("")
    page.get_by_label("Unit of How fast").select_option("ft/s")
    page.reload()
    page.get_by_role("button", name="Assess with these columns").click()
    expect(alert).to_contain_text("no unit is given for 'Width'")
    assert "--" not in alert.inner_text()
    page.get_by_label("Units, where").select_option("feet")
    page.get_by_role("button", name="Assess", exact=True).click()

    expect(page.locator("#ignored")).to_contain_text("Columns not used: Dug to, Inspector.")
    page.get_by_role("button", name="Match columns").click()
    page.get_by_label("Dug to holds").select_option("Foundation depth")
    page.get_by_role("button", name="Assess again").click()
    expect(page.locator("#ignored")).to_contain_text("Columns not used: Inspector.")
    pier = pd.read_csv(io.BytesIO(download(page.get_by_role("link", name="piers.csv")))).iloc[0]
    assert pier["foundation_depth_ft"] == 2 and pier["hec18_ft"] > 5
    assert fits_a_phone(page)


def test_a_bad_cell_is_named_and_users_text_stays_text(page):
    drop(page, {"piers.csv": HEADER + "A,1,4,quick,9\n"})
    expect(page.get_by_role("alert")).to_contain_text("row 2, column 'velocity_fps', value 'quick'")
    rows = f"{SCRIPT},1,4,6,9,1\nB,1,4,6,{SCRIPT},1\n"
    drop(page, {"<img src=x>.csv": HEADER.replace("\n", f",{SCRIPT}\n") + rows})
    made_with(page, "<img src=x>.csv")
    expect(page.locator(".faults tbody td")).to_contain_text(["3", "depth_ft", SCRIPT])
    expect(page.locator("#ignored")).to_contain_text(SCRIPT)
    expect(page.locator("#answer tbody")).to_contain_text(SCRIPT)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_states_nbi_file_on_its_own_is_screened(page, scourcast):
    scourcast("screen", EXAMPLES / "state.csv", "--budget", "1M", "--no-report", "-o", "out")
    page.get_by_label("Budget").fill("1M")
    page.set_input_files("[name=inventory]", EXAMPLES / "state.csv")
    made_with(page, "state.csv; budget $1,000,000")
    expect(page.locator("#answer h1")).to_contain_text("bridges")
    expect(page.get_by_role("link", name="Read the screening report")).to_be_visible()
    assert download(page.get_by_role("link", name="plan.csv")) == Path("out/plan.csv").read_bytes()


def test_the_survey_template_downloads_and_is_solved_when_dropped_back(page):
    drop(page, {"mine.xlsx": download(page.get_by_role("link", name="metres"))})
    made_with(page, "mine.xlsx")
    expect(page.get_by_label("mine.xlsx")).to_have_value("river")
    assert "velocity_mps" in download(page.get_by_role("link", name="inventory.csv")).decode()
    page.goto(page.get_by_text("Check the hydraulics").evaluate("link => link.href"))
    expect(page.get_by_text("Upstream face")).to_be_visible()


def test_a_flood_watch_keeps_a_bridge_closed_when_newer_readings_replace_the_file(page):
    def readings(*rows):
        return "gauge,time,discharge_cfs\n" + "".join(
            f"G1,2025-04-02T{hour}:00Z,{flow}\n" for hour, flow in rows
        )

    page.get_by_text("More options", exact=True).click()
    page.get_by_label("Replay a time").fill("2025-04-02 14:00")
    gauges = "bridge_id,gauge\nMill Road,G1\n"
    drop(
        page, {"b.csv": BRIDGES, "q.csv": FLOODS, "g.csv": gauges, "r.csv": readings((10, 90_000), (11, 200))}
    )
    expect(page.locator("#watch.alarm")).to_be_visible()
    drop(page, {"r.csv": readings((13, 100), (14, 100))})
    made_with(page, "b.csv; q.csv; g.csv; r.csv; r.csv; as known at 2025-04-02 14:00")
    table = pd.read_csv(
        io.BytesIO(download(page.get_by_role("link", name="watch.csv"))), index_col="bridge_id"
    )
    assert table.loc["Mill Road", ["action", "discharge_cfs"]].tolist() == ["close", 100]
    page.goto(page.get_by_text("Open the flood watch").evaluate("link => link.href"))
    expect(page.locator("main")).to_contain_text("Mill Road")


def test_a_run_offers_the_sheet_of_a_bridge_at_any_rank(page):
    rows = "".join(f"Route {number} & Elm,1,4,6,9,{number}\n" for number in range(1, 41))
    drop(page, {"routes.csv": HEADER.replace("\n", ",foundation_depth_ft\n") + rows})
    made_with(page, "routes.csv")
    for typed, title in {
        "route 40 & elm": "Route 40 & Elm",
        "#39": "Route 39 & Elm",
        "Oak": "No sheet",
    }.items():
        page.get_by_label("Printable sheet of").fill(typed)
        with page.context.expect_page() as opened:
            page.get_by_role("button", name="Open the sheet").click()
        expect(opened.value).to_have_title(re.compile(title))
        opened.value.close()
    expect(page.locator("#run-stale")).to_be_hidden()


def test_the_templates_example_is_not_ranked_beside_the_users_piers(page):
    template = pd.read_csv(io.BytesIO(download(page.get_by_role("link", name="CSV").last)))
    mine = pd.DataFrame([{"bridge_id": "Oak Lane", "width_m": 1, "velocity_mps": 2, "depth_m": 3}])
    drop(page, {"mine.csv": pd.concat([template, mine]).to_csv(index=False)})
    expect(page.locator(".notes")).to_contain_text("Left out as the template's example")
    assert pd.read_csv(io.BytesIO(download(page.get_by_role("link", name="piers.csv"))))[
        "bridge_id"
    ].tolist() == ["Oak Lane"]
