import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scourcast.engine.screening import pier_table, screen
from scourcast.sites import read_inventory
from scourcast.sites.errors import InputError, UsageError
from scourcast.sites.nbi import match_bridges, read_nbi

ALASKA = Path(__file__).parents[3] / "shared/data/nbi/AK19.txt"
BRIDGE = {
    "STATE_CODE_001": "02",
    "STRUCTURE_NUMBER_008": "",
    "RECORD_TYPE_005A": "1",
    "FEATURES_DESC_006A": "'O'BRIEN CREEK, EAST'",
    "LAT_016": "61303600",
    "LONG_017": "149150000",
    "DETOUR_KILOS_019": "16",
    "OWNER_022": "01",
    "FUNCTIONAL_CLASS_026": "06",
    "ADT_029": "2000",
    "APPR_WIDTH_MT_032": "8",
    "SERVICE_UND_042B": "5",
    "STRUCTURE_TYPE_043B": "02",
    "MAIN_UNIT_SPANS_045": "3",
    "STRUCTURE_LEN_MT_049": "60",
    "DECK_WIDTH_MT_052": "10",
    "CHANNEL_COND_061": "7",
    "WATERWAY_EVAL_071": "8",
    "PERCENT_ADT_TRUCK_109": "20",
    "SCOUR_CRITICAL_113": "3",
}


@pytest.fixture
def nbi(tmp_path):
    """Write invented bridges, numbered from 0001. Each differs from BRIDGE in the items given by number."""

    def write(*changes):
        lines = [",".join(BRIDGE)]
        for number, change in enumerate(changes, 1):
            change = {"008": f"{number:04d}".rjust(15)} | change
            lines.append(",".join(change.get(name.rpartition("_")[2], cell) for name, cell in BRIDGE.items()))
        (tmp_path / "nbi.txt").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "nbi.txt"

    return write


def in_file_order(path, **options):
    return screen(path, **options).bridges.sort_values("source_row", ignore_index=True)


def test_one_bridge_by_hand(nbi):
    bridge = screen(nbi({})).bridges.iloc[0]
    miles = 16 / 1.609344 * 2000 * 365
    cost = 1.6 * (
        1100 * 1.5 * 600
        + miles * (0.45 * 0.8 + 1.3 * 0.2 + (7 * 1.63 * 0.8 + 22.01 * 0.2) / 40)
        + 2 * 500_000
    )
    assert bridge["failure_cost"] == round(cost)
    assert bridge["expected_annual_loss"] == pytest.approx(0.0013 * cost)
    assert (bridge["structure_number"], bridge["crosses"]) == ("0001", "O'BRIEN CREEK, EAST")
    assert (bridge["latitude"], bridge["longitude"], bridge["assumed"]) == (61.51, -149.25, "")


def test_positions(nbi):
    path = nbi({"001": "66"}, {"001": "60"}, {"016": "0"}, {"017": "149750000"}, {"017": "-75300000"})
    places = read_nbi(path).records[["latitude", "longitude"]]
    expected = [[61.51, 149.25], [-61.51, -149.25], [np.nan] * 2, [np.nan] * 2, [61.51, -75.5]]
    np.testing.assert_array_equal(places, expected)


def test_detour_codes_are_flagged_and_not_driven(nbi):
    bridges = in_file_order(nbi({"019": "199"}, {"019": "999"}, {"019": "160"}))
    assert (
        bridges["detour_flag"].notna().tolist() == bridges["detour_km"].isna().tolist() == [True, True, False]
    )
    assert bridges["failure_cost"].nunique() == 1


def test_gaps_are_named_and_never_zero(nbi):
    bridges = in_file_order(nbi({}, {"029": ""}, {"052": "0"}, {"071": "N"}, {"113": "U"}, {"113": "8"}))
    assert bridges["assumed"].tolist() == [
        "",
        "traffic",
        "deck_width",
        "overtopping",
        "scour_vulnerability",
        "",
    ]
    loss = bridges["expected_annual_loss"]
    assert loss[1] > loss[0] < loss[3] and loss[4] > loss[5]
    assert bridges["deck_area_m2"][2] == 60 * 8


def test_probability_follows_the_ratings(nbi):
    changes = [
        {"071": "9.0", "113": "3.0"},
        {"071": "3"},
        {"071": "3", "026": "09"},
        {"113": "T"},
        {"113": "u", "061": "0"},
        {"113": "0"},
    ]
    assert in_file_order(nbi(*changes))["annual_probability"].tolist() == [
        0.0011,
        0.0016,
        0.002,
        0.00025,
        0.01,
        1,
    ]


def test_only_bridges_over_water_are_ranked_and_each_once(nbi):
    dry, doubtful = {"113": "N", "042B": "1"}, {"113": "N"}
    under, repeat = {"008": "0001", "005A": "A", "029": "x"}, {"008": "0001"}
    result = screen(nbi({}, dry, doubtful, {"113": "", "042B": ""}, under, repeat))
    assert result.bridges["structure_number"].tolist() == ["0001", "0003", "0004"]
    assert (result.counts["not_over_water"], result.counts["rejected_cells"]) == (1, 0)


def test_owners(nbi):
    path = nbi({}, {"022": "02"}, {"022": "64"})
    for owners, expected in ((["1"], ["01"]), ("county", ["02"]), (["State,64"], ["01", "64"])):
        assert in_file_order(path, owners=owners)["owner"].tolist() == expected
    with pytest.raises(InputError, match="Its owners are: 01, 02, 64"):
        screen(path, owners="railroad")
    with pytest.raises(UsageError, match="Unknown owner"):
        screen(path, owners="mine")


def test_matching(nbi):
    bridges = read_nbi(nbi({}, {}, {"008": "ab-1"}, {"008": "0002", "001": "06"}, {"008": "001"})).records
    ids = ["0001", "AB-1", "06-0002", "", "nowhere", "0001", "001"]
    assert match_bridges(ids, bridges).tolist() == [0, 2, 3, -1, -1, 0, 4]
    assert match_bridges(["2", "7"], bridges[:3]).tolist() == [1, -1]
    assert match_bridges(["nowhere"], bridges).tolist() == [-1]
    with pytest.raises(InputError, match=r"matches 2 rows.*02-0002"):
        match_bridges(["0002"], bridges)


def test_the_pier_table_fills_in_to_an_inventory(nbi):
    bridges = screen(
        nbi({}, {"045": "1"}, {"043B": "19"}, {"113": "0"}, {"113": "5", "045": "2"}, {"113": "9"})
    ).bridges
    piers = pier_table(bridges, top=3)
    records = read_inventory(piers.assign(width_ft=4, velocity_fps=6, depth_ft=9)).records
    assert records[["bridge_id", "pier_id"]].to_numpy().tolist() == [
        *(["0001", name] for name in ("A1", "1", "2", "A2")),
        *(["0002", name] for name in ("A1", "A2")),
        *(["0005", name] for name in ("A1", "1", "A2")),
    ]
    assert (records["kind"] == "abutment").equals(records["pier_id"].str.startswith("A"))
    assert (records["longitude"] == -149.25).all()
    assert pier_table(bridges[bridges["culvert"]]).empty


def test_the_command(scourcast, nbi):
    path = nbi({"113": "8", "006A": "'=HYPERLINK(1)'"}, {"029": "many"}, {"008": ""})
    Path("mine.toml").write_text("format_version = 1\n[hyrisk]\ncost_per_death = 1", encoding="utf-8")
    done = scourcast("screen", path, "-o", "out", "--json", "--assumptions", "mine.toml")
    bridges = pd.read_csv("out/bridges.csv", dtype={"structure_number": str})
    assert done.code == 3 and json.loads(done.out)["ranked"] == 2
    assert bridges["structure_number"].tolist() == ["0002", "0001"]
    assert bridges["crosses"][1] == "'=HYPERLINK(1)" and bridges["life_cost"].tolist() == [10, 2]
    rejected = pd.read_csv("out/rejected.csv")[["source_row", "column"]]
    assert rejected.to_numpy().tolist() == [[3, "ADT_029"], [4, "STRUCTURE_NUMBER_008"]]
    assert json.loads(Path("out/screening.json").read_bytes())["hyrisk"]["cost_per_death"] == 1
    assert scourcast("screen", nbi({}), "-o", "out").code == 0
    assert not Path("out/rejected.csv").exists()


def test_another_table_is_refused_and_nothing_written(scourcast):
    Path("piers.csv").write_text("structure number,width_ft\n1,4\n", encoding="utf-8")
    done = scourcast("screen", "piers.csv", "-o", "out")
    assert done.code == 1 and "SCOUR_CRITICAL_113" in done.err
    assert not Path("out").exists()


@pytest.mark.skipif(not ALASKA.exists(), reason="FHWA's file is not part of the project")
def test_alaska():
    result = screen(ALASKA)
    bridges = result.bridges.set_index("structure_number")
    assert (len(bridges), result.counts["not_over_water"], len(result.rejected)) == (1476, 119, 0)
    assert (bridges["expected_annual_loss"] > 0).all() and bridges[
        "expected_annual_loss"
    ].is_monotonic_decreasing
    knik = bridges.loc[["0539", "1121", "1885", "1887", "1888"]]
    assert knik["latitude"].between(61.4, 61.6).all() and knik["longitude"].between(-149.4, -149).all()


def test_a_slip_in_one_item_does_not_drop_or_lower_a_bridge(nbi):
    path = nbi({"005A": "2"}, {"113": "N", "042B": ""}, {"113": "", "042B": "1"}, {"113": "03"})
    codes = screen(path).bridges.set_index("structure_number")["scour_code"].fillna("").to_dict()
    assert codes == {"0001": "3", "0002": "N", "0003": "", "0004": "3"}


def test_a_stable_code_does_not_hide_a_failing_channel(nbi):
    found = screen(nbi({"113": "8", "061": "3"}, {"113": "8"})).bridges.sort_values("structure_number")
    assert found["next_step"].fillna("").tolist() == ["re-evaluation", ""]
