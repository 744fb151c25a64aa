"""The sheet, read as its checker reads it."""

import json
import re
import threading
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scourcast.app.report.page import report_html
from scourcast.app.sheet import sheet_html
from scourcast.engine import assess, bridge_table, open_results
from scourcast.engine.plots.elevation import elevation
from scourcast.engine.results.sections import stored_channels
from scourcast.engine.watch import action_levels
from scourcast.sites.errors import InputError
from scourcast.sites.notes import note, recorded, recording
from scourcast.sites.sections import read_sections

from .sheet_reading import bound_totals, checked_workings, words

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
FOOT = 0.3048
FLOW = {"discharge_cfs": 9000, "return_period": 100, "velocity_fps": 8, "depth_ft": 12, "d50_mm": 1}
FOUNDED = FLOW | {"bed_elevation_ft": 100, "foundation_depth_ft": 20, "degradation_ft": 1}
PIER = FOUNDED | {
    "width_ft": 4,
    "length_ft": 30,
    "attack_angle": 0,
    "nose": "round",
    "contraction_scour_ft": 2,
}
FOOTING = {
    "footing_width_ft": 12,
    "footing_length_ft": 36,
    "footing_thickness_ft": 4,
    "footing_overhang_ft": 2,
}
PILES = {"pile_width_ft": 1.5, "pile_spacing_ft": 4, "piles_across": 3, "pile_rows": 5}
OPENING = {
    **{
        "channel_width_ft": 110,
        "opening_width_ft": 80,
        "channel_discharge_cfs": 7000,
        "contraction_scour_ft": None,
    },
    **{"channel_depth_ft": 11, "opening_depth_ft": 10},
}
ABUTMENT = FOUNDED | {"kind": "abutment", "abutment_shape": "spill-through", "velocity_fps": 4, "depth_ft": 5}
UNIT_FLOWS = {"approach_depth_ft": 5, "approach_unit_discharge_ft2ps": 15, "opening_unit_discharge_ft2ps": 24}
BLOCKED = {"blocked_discharge_cfs": 700, "blocked_area_ft2": 300, "contraction_scour_ft": 1}
# Each case, and words that its sheet must have.
CASES = {
    "simple pier": (PIER, "Local scour, Eq. 7.1"),
    "skewed": (PIER | {"attack_angle": 20}, "Skew factor, Eq. 7.4"),
    "square to the flow": (PIER | {"attack_angle": 90}, "held at its widest"),
    "square nose": (PIER | {"attack_angle": 6, "nose": "square", "length_ft": 4}, "no less than at 5°"),
    "debris": (PIER | {"debris": "substantial", "attack_angle": 10}, "assumed for substantial debris"),
    "pile cap": (PIER | FOOTING | PILES | {"footing_top_depth_ft": -7}, "Piles' part"),
    "footing": (PIER | FOOTING | {"footing_top_depth_ft": 3}, "Footing's part, on the bed"),
    "undercut": (PIER | FOOTING | PILES | {"footing_top_depth_ft": 0, "degradation_ft": 6}, "undercut"),
    "buried": (PIER | FOOTING | {"footing_top_depth_ft": 18}, "does not reach the footing"),
    "pile bent": (PIER | PILES | {"pier_type": "group", "width_ft": 1.5}, "pile bent"),
    "live bed": (PIER | OPENING, "Live bed"),
    "clear water": (PIER | OPENING | {"d50_mm": 60, "d84_mm": 120}, "Coarse bed, Eq. 7.34 (not used)"),
    "pressure flow": (PIER | OPENING | {"low_chord_height_ft": 9, "deck_thickness_ft": 4}, "Eq. 6.14"),
    "bare deck": (PIER | {"low_chord_height_ft": 7, "deck_thickness_ft": 2}, "No opening is described"),
    "wide": (PIER | {"width_ft": 20}, "Wide pier"),
    "clay": (PIER | {"bed": "cohesive", "critical_velocity_fps": 2}, "Clay"),
    "rock": (PIER | {"rock_depth_ft": 6, "scour_ft": 4}, "scour stops at rock"),
    "measured": (PIER | {"scour_ft": 15}, "Before the site's measurements were counted"),
    "condition A": (
        ABUTMENT | UNIT_FLOWS | {"embankment_length_ft": 90, "floodplain_width_ft": 100},
        "held above",
    ),
    "condition B": (ABUTMENT | UNIT_FLOWS | {"contraction_scour_ft": 2}, "already holds contraction scour"),
    "HIRE": (
        ABUTMENT | BLOCKED | {"embankment_length_ft": 400, "embankment_angle": 110},
        "Eq. 8.1 (not used)",
    ),
    "Froehlich": (ABUTMENT | BLOCKED | {"embankment_length_ft": 30}, "Eq. 8.2 (not used)"),
    "held HIRE": (ABUTMENT | BLOCKED | {"embankment_length_ft": 120}, "HIRE in a shallower flow"),
    "dry": (PIER | {"depth_ft": 0, "velocity_fps": 0}, "no flow at the pier"),
}
CLEAR = PIER | {
    "return_period": 500,
    "foundation_depth_ft": 90,
    "debris": "insignificant",
    "abutments": "on rock",
}


def inventory(cases):
    return pd.DataFrame([{"bridge_id": name, "pier_id": "1", **row} for name, row in cases.items()])


def assert_traceable(html, results, bridge):
    """Every figure follows from the printed inputs, and the totals are the stored ones."""
    own, unit = results.isel(pier=results["bridge_id"].values == bridge), results.attrs["unit_system"]
    found = list(checked_workings(html))
    assert found
    for _, flood, printed, worked, put_in in found:
        for symbol, value in (*worked.items(), *put_in.items()):
            assert value == pytest.approx(printed[symbol], rel=0.015, abs=0.06 if unit == "us" else 0.02), (
                symbol
            )
        stored = own["flood_total_scour_hec18"].sel(flood=flood).item() / (FOOT if unit == "us" else 1)
        assert printed["Z"] == pytest.approx(stored, abs=0.0051)
    deepest = own["total_scour_hec18"].item() / (FOOT if unit == "us" else 1)
    assert any(printed["Z"] == pytest.approx(deepest, abs=0.0051) for _, _, printed, _, _ in found)
    assert len(bound_totals(html)) == (own["kind"].item() == "pier")
    for total, from_numbers in bound_totals(html):
        assert from_numbers == pytest.approx(total, abs=0.021)


@pytest.fixture(scope="module")
def cases():
    return assess(inventory({name: row for name, (row, _) in CASES.items()}))


@pytest.mark.parametrize("case", CASES)
def test_each_total_follows_from_the_numbers_printed(cases, case):
    for units in ("us", "si"):
        results = cases.assign_attrs(unit_system=units)
        html = sheet_html(results, case)
        assert_traceable(html, results, case)
        assert CASES[case][1] in words(html) and not re.search(r"\bnan\b", html)
    assert ("design equation's alone" in words(html)) == (CASES[case][0].get("kind") == "abutment")


@pytest.mark.parametrize("allowed", [False, True])
def test_so_does_every_mixture_of_them(allowed):
    rng, rows = np.random.default_rng(3), {}
    piers = [row for row, _ in CASES.values() if "kind" not in row and row["depth_ft"]]
    for number in range(40):
        row = dict(PIER)
        for at in rng.choice(len(piers), 3):
            row |= {name: value for name, value in piers[at].items() if value != PIER.get(name)}
        sizes = (name for name in row if name.endswith(("_ft", "_fps")) and row[name])
        rows[str(number)] = row | {name: row[name] * rng.uniform(0.6, 1.5) for name in sizes}
    forms = dict.fromkeys(("coarse_bed", "wide_pier", "cohesive"), allowed)
    results = assess(inventory(rows), assumptions={"hec18": forms})
    for bridge in results["bridge_id"].values:
        assert_traceable(sheet_html(results, bridge), results, bridge)


def test_a_total_that_no_longer_follows_stops_the_sheet(cases):
    edited = cases.assign(given_width=cases["given_width"] * 0.9)
    with pytest.raises(InputError, match=r"skewed, pier 1: in the design flood.* Assess the inventory again"):
        sheet_html(edited, "skewed")
    assert "There are no sheets" in report_html(edited)


def codes(html):
    return re.search(r"Status (.*?) Proposed item 113 (\S+) Proposed B.AP.03 (\S+)", words(html)).groups()


def test_a_proposed_code_is_no_better_than_the_status():
    deep = CLEAR | FOOTING | {"footing_top_depth_ft": 60}
    rows = {
        "reached": (CLEAR | {"foundation_depth_ft": 5}, ("critical", "3", "D")),
        "riprap": (
            CLEAR | {"foundation_depth_ft": 5, "countermeasure": "designed riprap"},
            ("critical", "3", "D"),
        ),
        "unknown": (CLEAR | {"foundation_depth_ft": None}, ("unknown foundation", "U", "U")),
        "no abutments": (deep | {"abutments": None}, ("incomplete", "6", "0")),
        "a bad cell": (deep | {"rock_depth_ft": "deep"}, ("incomplete", "6", "0")),
        "a bad row": (deep | {"width_ft": -4}, ("incomplete", "6", "0")),
        "no footing given": (CLEAR, ("adequate", "5", "A")),
        "protected": (deep | {"abutments": "protected"}, ("adequate", "5", "B")),
        "above the footing": (deep, ("adequate", "8", "A")),
        "stand-in": (deep | {"return_period": 100, "footing_top_depth_ft": 12.5}, ("adequate", "5", "A")),
    }
    results = assess(inventory({name: row for name, (row, _) in rows.items()}))
    assert {name: codes(sheet_html(results, name)) for name in rows} == {
        name: row[1] for name, row in rows.items()
    }
    assert "Row 5 (1): the cell is left out" in words(sheet_html(results, "a bad cell"))
    assert "No foundation of this bridge is assessed" in words(sheet_html(results, "a bad row"))
    assert "The abutments are not assessed" in words(sheet_html(results, "no abutments"))
    eased = assess(inventory({"eased": deep}), flow_factor=0.5)
    assert codes(sheet_html(eased, "eased"))[1:] == ("6", "0")
    for coded, proposed in {"2": "2", "3": "3"}.items():
        listed = results.assign(nbi_scour_code=("pier", np.full(results.sizes["pier"], coded, object)))
        listed["risk"] = listed["envelope"]
        assert codes(sheet_html(listed, "reached"))[1] == proposed


def test_the_sheet_lists_what_was_taken_as_absent(cases):
    absent = [
        "footing or pile cap that scour could expose",
        "low enough for pressure flow",
        "a measured scour hole",
    ]
    for case, stated in {"simple pier": None, "footing": 0, "pressure flow": 1, "measured": 2}.items():
        text = words(sheet_html(cases, case))
        assert [phrase in text for phrase in absent] == [at != stated for at in range(3)]
        assert "a thalweg lower" not in text and "1.7 times the design flow stands in" in text
    bare = assess(inventory({"B": PIER | {"bed_elevation_ft": None, "hydraulics_warning": "unsteady"}}))
    assert "a thalweg lower" in words(sheet_html(bare, "b")) and "unsteady" in sheet_html(bare, 1)


def test_an_abutment_with_nothing_to_compute_is_drawn_and_says_so():
    bare = {"kind": "abutment", "foundation_depth_ft": 9}
    rows = [bare | {"bridge_id": name, "pier_id": end} for name in "AB" for end in ("West", "East")]
    results = assess(
        pd.DataFrame([*rows, {"bridge_id": "A", "pier_id": "1", "width_ft": 3}]), estimate_flow=True
    )
    for html in (sheet_html(results, "A"), sheet_html(results, "B"), report_html(results)):
        assert "too little is given to work out any scour" in html and not re.search(r"\bnan\b", html)
    assert codes(sheet_html(results, "B")) == ("incomplete", "6", "0")
    assert "nan" not in elevation(results, 0).svg


def test_a_repeated_calculation_is_printed_once():
    piers = [PIER, PIER | {"rock_depth_ft": 5}, PIER | {"width_ft": 5}]
    rows = [pier | {"bridge_id": "A", "pier_id": at} for at, pier in enumerate(piers, 1)]
    text = words(sheet_html(assess(pd.DataFrame(rows)), "A"))
    assert text.count("Local scour, Eq. 7.1") == 2 and text.count("Total scour (ft)") == 3
    assert "as at pier 1. depth to rock R = 5.00 ft" in text


def test_bridges_without_names_go_by_rank():
    depths = [90, 5, None, 8]
    results = assess(pd.DataFrame([PIER | {"foundation_depth_ft": depth} for depth in depths]))
    for rank, bridge in enumerate(bridge_table(results).itertuples(), 1):
        text = words(sheet_html(results, rank))
        assert f"Status {bridge.status} " in text
        assert np.isnan(bridge.least_margin_ft) or f"{abs(bridge.least_margin_ft):.2f}" in text


def test_the_command(scourcast):
    side = ("--quantiles", EXAMPLES / "quantiles.csv", "--sections", EXAMPLES / "sections.csv")
    assert scourcast("assess", EXAMPLES / "bridges.csv", *side, "--no-report", "-o", "out").code == 0
    results = open_results("out")
    Path("rating.csv").write_text("stage_ft,discharge_cfs\n1,100\n20,20000\n")
    assert (
        scourcast("sheet", "out", "--bridge", "MILL  road", "--rating", "rating.csv", "-o", "mill.html").code
        == 0
    )
    html, close = (
        Path("mill.html").read_text("utf-8"),
        action_levels(results, "Mill Road", "rating.csv").close,
    )
    levels = f"{close.discharge / FOOT**3:,.0f} {close.elevation / FOOT:.2f}"
    assert f"Close {levels} {close.stage / FOOT:.2f}" in words(html) and "Datum: NAVD88" in words(html)
    assert f"Close {levels} –" in words(sheet_html(results, "Mill Road"))
    assert ">Ground<" in html and re.findall(r"""(?:src|href)=["'](?!#|data:)|url\(|<script""", html) == []

    statuses = bridge_table(results)["status"]
    assert scourcast("sheet", "out", "--status", "Critical", "--units", "si").code == 0
    assert Path("sheet.html").read_text("utf-8").count("<article") == (statuses == "critical").sum()
    assert scourcast("sheet", "out", "--all", "--each").code == 0
    assert len(list(Path("sheets").glob("*.html"))) == len(statuses)
    for options, code, message in (
        ((), 2, "Choose with --bridge"),
        (("--bridge", "Mil Road"), 1, "They have Mill Road"),
        (("--rank", 99), 1, "no bridge of rank 99"),
        (("--all", "--rating", "rating.csv"), 2, "one gauge"),
        (("--all", "-o", "out/envelopes.nc"), 1, "would replace the input"),
        (("--all", "-o", "no.pdf"), 2, "print it from a browser"),
    ):
        outcome = scourcast("sheet", "out", "-o", "no.html", *options)
        assert (outcome.code, message in outcome.err, Path("no.html").exists()) == (code, True, False)


def test_version_1_results_give_a_report_but_no_sheet(scourcast):
    zipfile.ZipFile(ROOT / "tests/engine/results/version-1.zip").extractall()
    for stored in Path().glob("**/envelopes.*"):
        assert scourcast("report", stored.parent).code == 0
        assert "their statuses predate today's rules" in words(
            (stored.parent / "report.html").read_text("utf-8")
        )
        outcome = scourcast("sheet", stored, "--all")
        assert outcome.code == 1 and "Assess the inventory again" in outcome.err
    assert stored


@pytest.mark.parametrize("kind", ["netcdf", "zarr"])
def test_sections_and_warnings_are_stored_with_the_results(scourcast, kind):
    name = "<b>=Mill</b>"
    rows = inventory({name: PIER | {"station_ft": 50}}).rename(columns={"d50_mm": "d50"})
    rows.assign(remark="x").to_parquet("piers.parquet")
    points = [
        (bridge, f"{2000 + 5 * number}-06-01", station, level - number * (station == 50))
        for bridge in (name, "Elsewhere")
        for number in range(4)
        for station, level in ((0, 115), (50, 103), (100, 115))
    ]
    pd.DataFrame(points, columns=["bridge_id", "date", "station_ft", "elevation_ft"]).to_csv(
        "s.csv", index=False
    )
    outcome = scourcast(
        "assess",
        "piers.parquet",
        "--sections",
        "s.csv",
        "--units",
        "us",
        "--format",
        kind,
        "--no-report",
        "-o",
        "out",
    )
    notes = [note[6:] for note in outcome.err.splitlines() if note.startswith("Note: ")]
    results = open_results("out")
    assert len(notes) == 2 and json.loads(results.attrs["warnings"]) == notes
    np.testing.assert_equal(vars(stored_channels(results).sections), vars(read_sections("s.csv")))
    for html in (sheet_html(results, name), report_html(results.load())):
        assert all(note in words(html) for note in notes) and "remark" in words(html)
        assert "The thalweg has fallen by 0.20" in html and name not in html and name in words(html)


def test_runs_on_threads_keep_their_own_warnings():
    both = threading.Barrier(2, timeout=30)

    def run(name):
        with recording():
            both.wait()
            note(name)
            both.wait()
            return recorded()

    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(2) as pool:
        before = warnings.showwarning, list(warnings.filters)
        assert list(pool.map(run, "ab")) == [["a"], ["b"]]
        assert (warnings.showwarning, warnings.filters) == before
