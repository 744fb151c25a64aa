"""The report, the workbook and the GeoJSON layer, read back as their users' programs read them."""

import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from scourcast.app import workbook
from scourcast.app.report import page, write_report
from scourcast.app.report.page import answer_html, report_html
from scourcast.engine import assess, bridge_table, open_results, pier_table
from scourcast.engine.decisions.plan import plan_table
from scourcast.engine.models.pier.storage import SHIPPED
from scourcast.scenarios.definitions import Scenario
from scourcast.sites.errors import InputError

from .sheet_reading import words

EXAMPLES = Path(__file__).parents[2] / "examples"
SCRIPT = "<script>alert(1)</script>"
PIER = {"width_ft": 4, "velocity_fps": 6, "depth_ft": 9}
COMPLETE = PIER | {
    "attack_angle": 0,
    "return_period": 100,
    "contraction_scour_ft": 0,
    "degradation_ft": 0,
    "abutments": "on rock",
}


@pytest.fixture(scope="module")
def planned():
    return assess(EXAMPLES / "bridges.csv", quantiles=EXAMPLES / "quantiles.csv", budget=600_000)


def test_knik_says_what_is_unknown_and_is_rebuilt_alike(scourcast):
    assert scourcast("assess", "-o", "out").code == 0
    report = Path("out/report.html")
    html = report.read_text(encoding="utf-8")
    assert "be cleared until its foundation depths are known" in words(html)
    assert "foundation_depth_ft" in html and "0 critical" not in words(html)
    assert html.count("What each input adds") == html.count('aria-label="Elevation of') == 8
    assert re.findall(r"""(?:src|href)=["'](?!#|data:)|url\(""", html) == []
    assert not Path("out/piers.geojson").exists()

    report.unlink()
    assert scourcast("report", "out").code == 0
    assert report.read_text(encoding="utf-8") == html
    assert scourcast("report", "out", "--units", "si").code == 0
    assert f"{open_results('out')['envelope'].max():.2f} m" in words(report.read_text(encoding="utf-8"))
    assert list(Path("out").glob("*.bak*")) == []
    assert scourcast("report", "elsewhere").code == 1


@pytest.mark.parametrize(
    ("piers", "headline"),
    [
        ([PIER], "The bridge cannot be cleared until its foundation depths are known"),
        ([PIER | {"foundation_depth_ft": 1}], "The bridge is critical"),
        (
            [PIER | {"foundation_depth_ft": 1}, PIER],
            "1 of 2 bridges is critical, and 1 more cannot be cleared yet",
        ),
        ([PIER | {"foundation_depth_ft": 90}, PIER], "2 of 2 bridges cannot be cleared until missing inputs"),
        (
            [COMPLETE | {"foundation_depth_ft": 90}] * 2,
            "All 2 bridges are clear at the check flood and under stress",
        ),
        (
            [COMPLETE | {"foundation_depth_ft": 90}, {"width_ft": 4}],
            "The bridge that could be assessed is clear",
        ),
        ([COMPLETE | {"foundation_depth_ft": 90, "depth_ft": 0}], "The bridge cannot be cleared"),
        ([COMPLETE | {"foundation_depth_ft": 90, "abutments": None}], "The bridge cannot be cleared"),
    ],
)
def test_the_headline_claims_no_more_than_is_known(piers, headline):
    assert headline in words(report_html(assess(pd.DataFrame(piers))))


def test_the_first_screen_and_the_sheets_carry_the_tables_figures(planned):
    table, bridges, plan = pier_table(planned), bridge_table(planned), plan_table(planned)
    first, answer = bridges.iloc[0], words(answer_html(planned, "report.html"))
    assert f"{(bridges['status'] == 'critical').sum()} of {len(bridges)} bridges are critical" in answer
    assert (
        f"{len(plan)} actions for ${plan['cost'].sum():,.0f} of the $600,000 budget, at illustrative costs"
        in answer
    )
    assert f"1 {first['bridge_id']} critical \u2212{-first['least_margin_ft']:.1f}" in answer

    html = report_html(planned)
    assert not re.search(r"\bnan\b", html)
    for pattern in (r'id="bridge-\d+" data-name="(.*?)"', r'<h2 class="title">(.*?)<'):
        assert re.findall(pattern, html) == bridges["bridge_id"].tolist()
    piers = html.split('<details class="sheet pier"')[1:]
    for sheet, row in zip(map(words, piers), table[table["kind"] == "pier"].itertuples(), strict=True):
        assert f"Total scour {row.total_scour_ft:.1f} ft" in sheet
        assert f"This pier {planned.envelope.values[row.Index] / 0.3048:.2f}" in sheet  # not rounded twice
        assert "Gradation \u03c3g 1.3 assumed" in sheet and " nan" not in sheet
        if row.trigger_by in ("bound", "HEC-18"):
            assert f"Trigger {row.trigger_velocity_fps:.1f} ft/s" in sheet


def test_users_text_stays_text_everywhere(scourcast):
    names = [SCRIPT, "=1+1", "007", "a_x0041_ & ]]> \u6a4b", "https://example.org"]
    rows = [PIER | {"bridge_id": name, "pier_id": name, "foundation_depth_ft": 2} for name in names]
    frame = pd.DataFrame([*rows, PIER | {"bridge_id": "B", "depth_ft": "=1+1"}])
    frame.assign(latitude=44, longitude=-72, **{SCRIPT: 1}).to_csv("piers.csv", index=False)
    Path("own.toml").write_text(
        f'[[scenario]]\nname = "={SCRIPT}"\nvelocity = 3\ndepth = 3', encoding="utf-8"
    )
    assert scourcast("assess", "piers.csv", "--scenarios", "own.toml", "--budget", 9e6, "-o", "out").code == 3

    html = Path("out/report.html").read_text(encoding="utf-8")
    assert html.count("<script") == 1 and all(name in words(html) for name in names)
    assert re.search(r"7 B depth_ft =1\+1 .* the row", words(html))
    assert set(pd.read_excel("out/piers.xlsx", engine="calamine", dtype=str)["Bridge"]) == {*names, "B"}
    book = openpyxl.load_workbook("out/piers.xlsx")
    assert book.sheetnames == ["Summary", "Piers", "Bridges", "Plan", "Records", "Rejected", "About"]
    assert not any(cell.data_type == "f" or cell.hyperlink for sheet in book for row in sheet for cell in row)
    for sheet in book.sheetnames[1:5]:
        assert set(pd.read_excel("out/piers.xlsx", sheet, engine="calamine", dtype=str)["bridge_id"]) == {
            *names,
            *"B" * (sheet == "Bridges"),
        }
    for table in Path("out").glob("*.csv"):
        assert '"=' not in table.read_text(encoding="utf-8") and "'=1+1" in table.read_text(encoding="utf-8")
    layer = json.loads(Path("out/piers.geojson").read_text(encoding="utf-8"))
    assert {feature["properties"]["bridge_id"] for feature in layer["features"]} == set(names)


def test_the_workbook_and_the_layer_hold_the_pier_table(planned, tmp_path):
    results = planned.copy(deep=True)
    results["latitude"][1] = np.nan
    write_report(results, tmp_path)
    table = pier_table(results).replace("", np.nan).reset_index(drop=True)
    sheet = pd.read_excel(tmp_path / "piers.xlsx", "Piers", engine="openpyxl", dtype={"pier_id": str})
    pd.testing.assert_frame_equal(sheet, table, check_dtype=False)

    first = pd.read_excel(tmp_path / "piers.xlsx", engine="calamine").groupby("Bridge", sort=False)
    bridges = bridge_table(results).set_index("bridge_id")
    assert len(first.first().columns) < 17 and first.first().index.equals(bridges.index)
    np.testing.assert_allclose(first["Margin (ft)"].min(), bridges["least_margin_ft"], atol=0.006)

    features = json.loads((tmp_path / "piers.geojson").read_text(encoding="utf-8"))["features"]
    places = {(f["properties"]["bridge_id"], f["properties"]["pier_id"]): f["geometry"] for f in features}
    assert places["Mill Road", "1"] is None
    assert places["Mill Road", "2"] == {"type": "Point", "coordinates": [-72.0307, 44.512]}
    assert [feature["properties"]["envelope_ft"] for feature in features] == table["envelope_ft"].tolist()


@pytest.mark.filterwarnings("ignore:.*flume")
@pytest.mark.parametrize("method", ["field", "published"])
def test_a_long_report_says_what_it_leaves_out(varied_piers, monkeypatch, tmp_path, method):
    monkeypatch.setattr(page, "RANKED_ROWS", 50)
    monkeypatch.setattr(page, "BRIDGE_ROWS", 20)
    monkeypatch.setattr(page, "LISTED_ROWS", 3)
    monkeypatch.setattr(workbook, "MAX_ROWS", 400)
    results = assess(varied_piers, method, scenarios=[Scenario("Spring melt", velocity=1.2)])
    with pytest.warns(UserWarning, match="Excel holds only the first 400"):
        write_report(results, tmp_path)
    text = words((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert f"The other {results.sizes['pier'] - 50} are in piers.csv" in text
    assert "hold the 20 most urgent of 80 bridges" in text
    assert "rejected.csv has them all" in text and "Spring melt" in text
    assert ("learned from flume tests alone" in text) == (method == "published")
    book = pd.read_excel(tmp_path / "piers.xlsx", None, engine="calamine")
    assert book["Piers"]["rank"].tolist() == list(range(1, results.sizes["pier"] + 1))
    assert (len(book["Records"]), book["About"].columns[0]) == (400, "Records is cut short")


def test_another_models_results_are_never_explained(planned):
    with pytest.warns(UserWarning, match="not at hand"):
        html = report_html(planned.assign_attrs(model="0123abcd"))
    assert "What each input adds" not in html and "model 0123abcd, which is not at hand" in html
    assert "What each input adds" in report_html(planned, SHIPPED)
    with pytest.raises(InputError, match="but model 0123abcd gave these results"):
        report_html(planned.assign_attrs(model="0123abcd"), SHIPPED)
