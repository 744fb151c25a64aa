"""The same made-up bridges in every layout."""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from scourcast.engine.assumptions import load_assumptions
from scourcast.engine.hyrisk import consequences
from scourcast.engine.screening import screen
from scourcast.sites.errors import InputError
from scourcast.sites.nbi import looks_like_nbi, match_bridges, read_nbi

pytestmark = pytest.mark.filterwarnings("error")

FOOT, MILE = 0.3048, 1.609344
BRIDGES = pd.DataFrame(
    [
        ("0101", "O'BRIEN CREEK", 12, 1, 6, 1961, 4200, 3, 62.0, 11.0, "5", "8", 10, "3", "A"),
        ("0102", "MILL RACE, EAST", 199, 2, 9, 1932, 150, 2, 24.1, 8.0, "4", "7", 4, "U", "A"),
        ("0103", "LONG RIVER", 3, 1, 1, 1988, 21000, 4, 88.5, 14.2, "7", "8", 18, "5", "A"),
        ("0104", "DRY FORK", 8, 4, 7, 1950, 900, 1, 12.2, 7.3, "3", "8", 0, "2", "K"),
        ("0105", "ASH BROOK", 21, 2, 8, 1975, 400, 1, 9.1, 7.9, "6", "8", 5, "6", "A"),
        ("0106", "ELK RIVER", 40, 1, 2, 1969, 7000, 5, 140.0, 12.5, "6", "8", 12, "4", "A"),
        ("0107", "BIG SLOUGH", 5, 3, 9, 1940, 50, 2, 18.0, 6.1, "2", "8", 2, "0", "K"),
        ("0108", "FOX RUN", 16, 1, 6, 1999, 1500, 2, 40.0, 10.0, "7", "8", 6, "7", "A"),
    ],
    columns=[
        *("number", "crosses", "km", "owner", "road", "year", "adt", "spans", "length", "width", "channel"),
        *("waterway", "trucks", "scour", "status"),
    ],
)
CROSSWALK = {
    "0": ("CD-T", "0"),
    "2": ("CD-T", "MA-T"),
    "3": ("CD-T", "MI-T"),
    "4": ("AB-T", "MO-T"),
    "5": ("AB-T", "MI-T"),
    "6": ("0", None),
    "7": ("BCE-T", "MI-T"),
    "U": ("U", None),
}
# FHWA's header, InfoBridge's, and the place in the fixed-width line.
ITEMS = {
    "state": ("STATE_CODE_001", "1 - State Code", 1, 2),
    "number": ("STRUCTURE_NUMBER_008", "8 - Structure Number", 4, 18),
    "record": ("RECORD_TYPE_005A", "5A - Record Type", 19, 19),
    "crosses": ("FEATURES_DESC_006A", "6A - Features Intersected", 38, 61),
    "north": ("LAT_016", "16 - Latitude (decimal)", 130, 137),
    "west": ("LONG_017", "17 - Longitude (decimal)", 138, 146),
    "km": ("DETOUR_KILOS_019", "19 - Bypass or Detour Length (miles)", 147, 149),
    "owner": ("OWNER_022", "22 - Owner Agency", 153, 154),
    "road": ("FUNCTIONAL_CLASS_026", "26 - Functional Class Code", 155, 156),
    "year": ("YEAR_BUILT_027", "27 - Year Built", 157, 160),
    "adt": ("ADT_029", "29 - Average Daily Traffic", 165, 170),
    "status": ("OPEN_CLOSED_POSTED_041", "41 - Structure Operational Status Code", 199, 199),
    "spans": ("MAIN_UNIT_SPANS_045", "45 - Number of Spans in Main Unit", 208, 210),
    "length": ("STRUCTURE_LEN_MT_049", "49 - Structure Length (ft.)", 223, 228),
    "width": ("DECK_WIDTH_MT_052", "52 - Deck Width - Out to Out (ft.)", 239, 242),
    "channel": ("CHANNEL_COND_061", "61 - Channel and Channel Protection Condition Rating", 262, 262),
    "waterway": ("WATERWAY_EVAL_071", "71 - Waterway Adequacy Appraisal", 276, 276),
    "trucks": ("PERCENT_ADT_TRUCK_109", "109 - Average Daily Truck Traffic (Percent ADT)", 370, 371),
    "scour": ("SCOUR_CRITICAL_113", "113 - Scour Critical Bridge Value", 375, 375),
}
CODED = BRIDGES.assign(state="08", record=1, north=39300000, west=105060000)[list(ITEMS)]


def delimited():
    table = CODED.assign(crosses="'" + CODED["crosses"] + "'").astype(str)
    return "\n".join(map(",".join, [[item[0] for item in ITEMS.values()], *table.to_numpy()]))


def ntad():
    table = CODED.assign(state=8, north=None, west=None).rename(columns=lambda name: ITEMS[name][0])
    return table.assign(LATDD=39.5, LONGDD=-105.1, OBJECTID=range(len(table)))


def infobridge():
    owners = [
        "State Highway Agency",
        "County Highway Agency",
        "Town or Township Highway Agency",
        "City or Municipal",
    ]
    table = CODED.assign(
        **{name: (CODED[name] / FOOT).round(1) for name in ("length", "width")},
        km=(CODED["km"] / MILE).round(1),
        owner=[owners[code - 1] for code in CODED["owner"]],
        north=39.5,
        west=-105.1,
    )
    return table.rename(columns=lambda name: ITEMS[name][1]).assign(**{"1 - State Name": "Colorado"})


def quoted_infobridge():
    table = infobridge().drop(columns="1 - State Code").astype(str)
    return "\n".join(",".join(f"'{cell}'" for cell in row) for row in [table.columns, *table.to_numpy()])


def fixed_width():
    lines = []
    for row in CODED.to_dict("records"):
        line = [" "] * 445
        for name, (_, _, first, last) in ITEMS.items():
            value, size = row[name], last - first + 1
            text = str(round(value * 10) if isinstance(value, float) else value)
            line[first - 1 : last] = text.ljust(size) if isinstance(value, str) else text.zfill(size)
        lines.append("".join(line))
    return "\r\n".join(lines)


def snbi():
    return [
        {
            "BL01": 8,
            "BID01": row.number,
            "BCL01": {1: "S01", 2: "L01", 3: "L02", 4: "L03"}[row.owner],
            **{"BL05": 39.5, "BL06": 105.1, "BW01": row.year, "BC09": row.channel},
            **{"BG02": round(row.length / FOOT, 1), "BG05": round(row.width / FOOT, 1)},
            "BAP02": {"8": "1", "7": "VLM-T"}[row.waterway],
            **dict(zip(("BAP03", "BC11"), CROSSWALK[row.scour], strict=True)),
            "Features": [
                {"BF01": "H02", "BF02": "B", "BH01": "1", "BH09": 90000, "BH10": 9000, "BH17": 50},
                {
                    **{"BF01": "H01", "BF02": "C", "BH09": row.adt, "BH10": row.adt * row.trucks // 100},
                    "BH01": {1: "1", 2: "3", 6: "4", 7: "5", 8: "6", 9: "7"}[row.road],
                    "BH17": 999 if row.km == 199 else row.km / MILE,
                },
                {"BF01": "W01", "BF02": "B", "BF03": row.crosses},
            ],
            "SpanSets": [{"BSP01": "M01", "BSP02": row.spans}, {"BSP01": "W01", "BSP02": row.spans}],
            "PostingStatuses": [
                {"BPS01": "C" if row.status == "K" else "PO", "BPS02": "20240315"},
                {"BPS01": "PO" if row.status == "K" else "C", "BPS02": "20190101"},
            ],
        }
        for row in BRIDGES.itertuples()
    ]


def snbi_tables():
    sets = ["Features", "SpanSets", "PostingStatuses"]
    tables = {name: pd.json_normalize(snbi(), name, "BID01") for name in sets}
    return tables | {"Bridges": pd.DataFrame(snbi()).drop(columns=sets)}


def snbi_joined():
    *sets, joined = snbi_tables().values()
    for table in sets:
        joined = joined.merge(table, on="BID01")
    return joined.rename(columns=lambda name: f"B.{name[1:-2]}.{name[-2:]} Title")


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def workbook(path):
    with pd.ExcelWriter(path) as book:
        for name, table in snbi_tables().items():
            table.to_excel(book, sheet_name=name, index=False)


TEXTS = {
    "ntad.csv": lambda: ntad().to_csv(index=False),
    "ntad.geojson": lambda: json.dumps(
        {
            "features": [
                {"properties": row, "geometry": {"coordinates": [1, 2]}} for row in ntad().to_dict("records")
            ]
        }
    ),
    "infobridge.csv": lambda: infobridge().to_csv(index=False),
    "infobridge.txt": quoted_infobridge,
    "fixed.txt": fixed_width,
    "trimmed.txt": lambda: "\n".join(line.rstrip() for line in fixed_width().splitlines()),
    "snbi.json": lambda: json.dumps(snbi(), indent=1),
    "lower.json": lambda: json.dumps(snbi()).replace('"B', '"b').replace('"bIG', '"BIG'),
    "joined.csv": lambda: snbi_joined().to_csv(index=False),
}
WRITERS = {
    **{
        name: lambda path, text=text: path.write_text(text(), encoding="utf-8")
        for name, text in TEXTS.items()
    },
    "delimited.zip": lambda path: zipped(path, {"2025/CO25.txt": delimited(), "guide.pdf": "%PDF"}),
    "json.zip": lambda path: zipped(path, {"snbi.json": json.dumps(snbi())}),
    "tables.zip": lambda path: zipped(
        path, {f"{name}.csv": rows.to_csv(index=False) for name, rows in snbi_tables().items()}
    ),
    "tables.xlsx": workbook,
}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="bridges.txt"):
        (tmp_path / name).write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    path = tmp_path_factory.mktemp("nbi") / "delimited.txt"
    path.write_text(delimited(), encoding="utf-8")
    return screen(path, budget=1e6)


@pytest.mark.parametrize("name", WRITERS)
def test_every_layout_gives_one_ranking_and_one_plan(name, tmp_path, expected):
    WRITERS[name](tmp_path / name)
    found = screen(tmp_path / name, budget=1e6)
    differing = ["source_row", "snbi_codes", "detour_flag", "chance_reasons", "critical_chance"]
    pd.testing.assert_frame_equal(*(result.bridges.drop(columns=differing) for result in (found, expected)))
    pd.testing.assert_frame_equal(
        *(result.plan[["structure_number", "action", "cost"]] for result in (found, expected))
    )
    assert len(found.bridges) == len(BRIDGES) and len(found.plan) > 2 and found.rejected.empty
    assert looks_like_nbi(tmp_path / name)
    costs = consequences(tmp_path / name, load_assumptions())
    assert costs["year_built"][match_bridges(["102", "08-0101"], costs)].tolist() == [1932, 1961]


@pytest.mark.parametrize(
    ("appraisal", "seen", "foundation", "code"),
    [
        ("0", None, None, "6"),  # not appraised, and not failed
        (0, "7", "P01", "6"),
        ("0", "5", None, "6"),  # scour that is seen clears nothing
        ("0", None, "U", "U"),
        ("E", "6", None, "6"),
        ("A", "0", None, "0"),
        ("A", "3", None, "2"),
        ("A", "4", None, "3"),
        ("A", "5", None, "4"),
        ("A", None, None, "5"),
        ("A", "8", "U", "8"),
        ("B", "7", None, "7"),
        ("C", "9", None, "3"),
        ("D", "N", None, "3"),
        ("U", "2", "U", "2"),
        (None, "N", None, "N"),
        ("A", "two", None, ""),
        ("DD", "N", None, ""),
    ],
)
def test_snbi_codes_become_a_cautious_item_113(saved, appraisal, seen, foundation, code):
    sets = [{"BSB01": "A01", "BSB06": "F02"}, {"BSB01": "P01", "BSB06": foundation}]
    bridge = snbi()[0] | {"BAP03": appraisal, "BC11": seen, "SubstructureSets": sets}
    record = read_nbi(saved([bridge])).records.iloc[0]
    assert record.fillna("")["scour_code"] == code
    assert record["foundation"] == {None: "rock", "P01": "piles", "U": "unknown"}[foundation]


def test_snbi_adds_the_highways_carried_and_leaves_dry_bridges_out(saved):
    twin, dry, culvert = snbi()[:3]
    twin["Features"].append({"BID01": None, "BF01": "H03", "BF02": "L", "BH09": 800, "BH10": 80})
    dry |= {"BAP03": None, "BC11": "N", "Features": dry["Features"][:2]}
    culvert["SpanSets"] = [{"BSP01": "C01", "BSP02": 2}, {"BSP01": "V01", "BSP02": 2}]
    records = read_nbi(saved([twin, dry, culvert])).records
    assert records["traffic"][0] == 5000 and records["truck_percent"][0] == 10
    assert records["over_water"].tolist() == [True, False, True]
    assert (records["structure_type"][2], records["spans"][2]) == (19, 2)


def test_a_json_fault_names_its_bridge(saved):
    bridges = snbi()[:4]
    bridges[1]["Features"][1]["BH09"] = "many"
    bridges[2]["BAP03"] = "Z"
    del bridges[3]["BID01"]
    table = read_nbi(saved(bridges))
    assert sorted(table.problems[["source_row", "column"]].to_numpy().tolist()) == [
        [2, "BH09"],
        [3, "BAP03"],
        [4, "BID01"],
    ]
    assert table.records["unreadable"].tolist() == [False, False, True]


@pytest.mark.parametrize("lost", [1, 3, 9])
def test_a_row_that_has_lost_cells_is_rejected_and_clears_nothing(saved, lost):
    lines = delimited().splitlines()
    cells = lines[3].split(",")
    lines[3] = ",".join(cells[:5] + cells[5 + lost :])
    path = saved("\n".join(lines))
    result = screen(path)
    assert "0103" not in result.bridges["structure_number"].tolist() and len(result.bridges) == 7
    assert result.rejected[["source_row", "value"]].to_numpy().tolist() == [[4, "0103"]]
    with pytest.warns(UserWarning, match="Unusable"):
        kept = consequences(path, load_assumptions())
    assert kept["unreadable"].tolist() == (kept["structure_number"] == "0103").tolist()


def test_a_row_that_has_lost_only_its_tail_is_read(saved):
    head, whole, other, *_ = delimited().splitlines()
    under = "08,0101,2,'RAILWAY'"
    table = read_nbi(saved(f"{head},YEAR_OF_FUTURE_ADT_115,DECK_AREA\n{whole},2040,9\n{other},2040\n{under}"))
    assert table.records["scour_code"].tolist() == ["3", "U"] and table.problems.empty


def test_a_fixed_width_line_that_has_lost_characters_is_rejected(saved):
    lines = fixed_width().splitlines()
    lines[2] = lines[2][:100] + lines[2][101:]
    table = read_nbi(saved("\n".join(lines)))
    assert table.problems["source_row"].tolist() == [3] and len(table.records) == 7


def test_of_several_years_the_latest_is_read(saved):
    years = [infobridge().assign(Year=2024), infobridge().assign(**{"Year": 2019, ITEMS["scour"][1]: "8"})]
    with pytest.warns(UserWarning, match="several years"):
        records = read_nbi(saved(pd.concat(years).to_csv(index=False))).records
    assert records["scour_code"].tolist() == BRIDGES["scour"].tolist()


def test_sets_that_match_no_bridge_are_listed(tmp_path):
    tables = snbi_tables()
    tables["Features"].loc[1, "BID01"] = "9999"
    zipped(tmp_path / "t.zip", {f"{name}.csv": rows.to_csv(index=False) for name, rows in tables.items()})
    (problem,) = read_nbi(tmp_path / "t.zip").problems.to_dict("records")
    assert (problem["source_row"], problem["value"]) == (3, "9999") and "Features.csv" in problem["reason"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '[{"BID01": "1", ', "not valid JSON at line 1"),
        ("a.json", r'[{"BID01": "\ud800", "BAP03": "D"}]', "text is damaged"),
        ("a.json", "[]", "holds no bridge"),
        ("a.json", '[{"BID01": "1", "BW01": 1950}]', "no column gives SCOUR_CRITICAL_113, or SNBI's BAP03"),
        ("a.zip", "PK\x03\x04 cut", "cut short"),
        ("a.csv", "8 - Structure Number,49 - Structure Length,113 - Scour\n1,20,3", "no unit is given"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(saved, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_nbi(saved(text, name))


def test_a_read_me_in_a_zip_is_passed_over(tmp_path):
    zipped(
        tmp_path / "t.zip", {"CO.txt": delimited(), "readme.txt": "Item 8 is the structure number, as text."}
    )
    with pytest.warns(UserWarning, match="no table of bridges: readme.txt"):
        assert len(read_nbi(tmp_path / "t.zip").records) == len(BRIDGES)


def test_an_inventory_of_piers_is_not_taken_for_the_nbi():
    assert not looks_like_nbi(Path(__file__).parents[2] / "examples/bridges.csv")
