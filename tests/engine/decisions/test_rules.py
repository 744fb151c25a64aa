"""The three rules for a status, over seeded random bridges. SCOURCAST_FOUNDATIONS sets how many."""

import os

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from scourcast.engine import assess, bridge_table, forecast, pier_table
from scourcast.engine.decisions.status import urgency
from scourcast.physics.hec18 import hec18

from .random_bridges import in_floods, random_foundations

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FOUNDATIONS = int(os.environ.get("SCOURCAST_FOUNDATIONS", 500))
NAMES = ["bridge_id", "pier_id"]
CLEARED = ("watch", "adequate")
FOOTING = [
    "footing_width_m",
    "footing_length_m",
    "footing_thickness_m",
    "footing_top_depth_m",
    "footing_overhang_m",
]
PILES = ["pile_width_m", "pile_spacing_m", "piles_across", "pile_rows", "pile_shape"]
DECK = ["low_chord_elevation_m", "low_chord_height_m", "deck_thickness_m"]


def run(inventory, floods, **settings):
    table = pier_table(assess(inventory, quantiles=floods, **settings), "si")
    return table.drop_duplicates(NAMES, keep="last").set_index(NAMES)


@pytest.fixture(scope="module")
def world():
    """An inventory whose foundations lie near their scour, flood data for half of its bridges, and its results."""
    rng = np.random.default_rng(11)
    foundations = random_foundations(rng, FOUNDATIONS)
    inventory = in_floods(rng, foundations)
    gauged = inventory.dropna(subset="discharge_cms")["bridge_id"].unique()[::2]
    hundred = foundations.groupby("bridge_id")["discharge_cms"].first()[gauged] * rng.uniform(
        0.9, 1.15, len(gauged)
    )
    floods = pd.concat(
        (hundred * size).round().reset_index().assign(return_period=years)
        for years, size in ((2, 0.3), (100, 1), (500, 1.4))
    )
    scour = 100 - run(inventory.assign(foundation_depth_m=100), floods)["governing_margin_m"]
    depth = (
        (scour * rng.choice([0.8, 0.97, 0.995, 1.01, 1.1, 1.4, 2, 4], len(scour))).clip(upper=150).round(3)
    )
    inventory = inventory.join(depth.rename("foundation_depth_m"), NAMES)
    return inventory, floods, run(inventory, floods)


def improved(before, after):
    """The foundations whose status, governing margin or trigger is better `after`."""
    after = after.reindex(before.index)
    late = after["trigger_discharge_cms"].mask(after["trigger_by"] == "not reached", np.inf)
    better = {
        "status": urgency(after["status"].to_numpy(object)) > urgency(before["status"].to_numpy(object)),
        "margin": after["governing_margin_m"] > before["governing_margin_m"] + 0.0015,
        "trigger": late > before["trigger_discharge_cms"] * 1.0005 + 0.001,
    }
    return pd.DataFrame(better, before.index).pipe(lambda found: found[found.any(axis=1)])


def times(*columns, by=1.15, where=None):
    def change(table, rng):
        rows = (rng.random(len(table)) < 0.6) & (True if where is None else where(table))
        return table.assign(**{name: table[name].mask(rows, table[name] * by) for name in columns})

    return change


def everywhere(**changes):
    return lambda table, _: table.assign(**changes)


def unmeasured(table):
    """The flow on a measured row is evidence about the site, and not only a load on it."""
    return table["scour_m"].isna()


def simple(table):
    return table["footing_width_m"].isna() & unmeasured(table)


def rises_with_depth(table):
    """HEC-18's footing sum and NCHRP 24-20 can ease in deeper water of one speed. A bridge has one water surface."""
    eases = table["footing_width_m"].notna() | table["approach_depth_m"].notna() | ~unmeasured(table)
    return ~eases.groupby(table["bridge_id"]).transform("any")


def wider(table, _):
    length = table["length_m"].mask((table["nose"] == "circular") & simple(table), table["length_m"] * 1.2)
    return table.assign(width_m=table["width_m"].mask(simple(table), table["width_m"] * 1.2), length_m=length)


WORSE = {
    "faster": times("velocity_mps", where=unmeasured),
    "a little faster": times("velocity_mps", by=1.01, where=unmeasured),
    "deeper": everywhere(
        depth_m=lambda table: table["depth_m"].mask(rises_with_depth(table), table["depth_m"] * 1.15)
    ),
    "more frequent": everywhere(
        return_period=lambda table: table["return_period"].replace({1000: 500, 500: 200, 100: 50})
    ),
    "more contraction scour": times("contraction_scour_m", by=1.5),
    "more flow through the opening": times("opening_unit_discharge_m2ps"),
    "more degradation": everywhere(degradation_m=lambda table: table["degradation_m"] + 0.3),
    "more debris": everywhere(
        debris=lambda table: table["debris"].mask(
            unmeasured(table),
            table["debris"].map(
                {"insignificant": "moderate", "moderate": "substantial", "substantial": "substantial"}
            ),
        )
    ),
    "a lower deck": everywhere(
        low_chord_elevation_m=lambda table: table["low_chord_elevation_m"] - 0.25,
        low_chord_height_m=lambda table: table["low_chord_height_m"] - 0.25,
    ),
    "a shallower foundation": everywhere(foundation_depth_m=lambda table: table["foundation_depth_m"] * 0.97),
    "wider": wider,
    "more skew": everywhere(attack_angle=lambda table: table["attack_angle"] + 3 * simple(table)),
    "a deeper hole": times("scour_m", by=1.5),
}


@pytest.mark.parametrize("change", WORSE)
def test_worse_is_never_safer(world, change):
    inventory, floods, before = world
    after = run(WORSE[change](inventory, np.random.default_rng(1)), floods)
    assert not after["governing_margin_m"].equals(before["governing_margin_m"])
    assert improved(before, after).empty


def test_nor_are_larger_floods(world):
    inventory, floods, before = world
    assert improved(before, run(inventory, floods.assign(discharge_cms=floods["discharge_cms"] * 1.1))).empty
    assert improved(before, run(inventory, floods, flow_factor=1.1)).empty


def newly_cleared(world, inventory, floods=None, unknowable=()):
    """The critical foundations that are cleared after the change."""
    before = world[2].drop(index=list(unknowable), level="bridge_id", errors="ignore")
    after = run(inventory, world[1] if floods is None else floods).reindex(before.index)
    return after[(before["status"] == "critical") & after["status"].isin(CLEARED)]


def one_cell_a_bridge(inventory, rng):
    """A mask of one filled cell in each bridge."""
    cells = inventory.notna().stack()
    cells = cells[cells].index.to_frame(index=False, name=["row", "column"])
    picked = (
        cells.assign(bridge=inventory["bridge_id"].to_numpy()[cells["row"]])
        .sample(frac=1, random_state=rng)
        .drop_duplicates("bridge")
    )
    mask = pd.DataFrame(False, inventory.index, inventory.columns)
    for column, rows in picked.groupby("column")["row"]:
        mask.loc[rows, column] = True
    return mask


def unmentioned(before, after):
    """The bridges that no longer mention a footing, a deck or a measured hole."""

    def mentions(table, columns):
        return table[columns].notna().any(axis=1).groupby(before["bridge_id"]).any()

    lost = [
        mentions(before, columns) & ~mentions(after, columns)
        for columns in (FOOTING + PILES, DECK, ["scour_m"])
    ]
    return lost[0].index[np.any(lost, axis=0)]


@pytest.mark.parametrize("seed", range(3))
def test_a_blank_cell_clears_nothing(world, seed):
    inventory = world[0]
    blanked = inventory.mask(one_cell_a_bridge(inventory, np.random.default_rng(seed)))
    assert newly_cleared(world, blanked, unknowable=unmentioned(inventory, blanked)).empty


def test_nor_does_a_fact_left_off_every_row_of_a_foundation(world):
    inventory, rng = world[0], np.random.default_rng(2)
    for columns in np.array_split(rng.permutation(inventory.columns.drop(NAMES)), 12):
        chosen = pd.Series(columns[pd.factorize(inventory["bridge_id"])[0] % len(columns)]).where(
            inventory["pier_id"] == "1"
        )
        blanked = inventory.assign(**{name: inventory[name].mask(chosen == name) for name in columns})
        assert newly_cleared(world, blanked, unknowable=unmentioned(inventory, blanked)).empty, columns


def test_nor_does_a_damaged_cell(world):
    inventory = world[0]
    mask = one_cell_a_bridge(inventory, np.random.default_rng(3))
    text = inventory.astype(object).where(inventory.notna(), "").astype(str)
    damaged = text.mask(mask, text + "?x")
    damaged["bridge_id"] = text["bridge_id"].mask(
        mask["bridge_id"], text["bridge_id"].str.replace("id", "di")
    )
    assert newly_cleared(world, damaged).empty


@pytest.mark.parametrize(
    "header", ["footing_width_m", "low_chord_height_m", "scour_m", "debris", "return_period", "kind"]
)
def test_nor_does_a_misspelled_header(world, header):
    assert newly_cleared(
        world, world[0].rename(columns={header: header[0] + header[2] + header[1] + header[3:]})
    ).empty


def test_nor_does_flood_data_that_fails_to_match(world):
    inventory, floods, _ = world
    names = floods["bridge_id"]
    assert newly_cleared(
        world,
        inventory,
        floods.assign(bridge_id=names.mask(names.str.endswith(("1", "2", "3")), "No. " + names)),
    ).empty
    assert run(inventory, floods.assign(bridge_id=names.str.upper())).equals(world[2])


def test_no_stated_flow_at_which_the_plain_equation_reaches_a_simple_pier_is_cleared(world):
    inventory, _, found = world
    rows = inventory[
        (inventory["kind"] == "pier") & inventory[["footing_width_m", "rock_depth_m"]].isna().all(axis=1)
    ]
    rows = rows[~(rows["return_period"] > 500)]
    local = hec18(
        *(rows[name] for name in ("width_m", "depth_m", "velocity_mps", "length_m", "attack_angle", "nose"))
    )
    total = local + rows["degradation_m"] + rows["contraction_scour_m"].fillna(0)
    failing = pd.MultiIndex.from_frame(rows[NAMES][total > rows["foundation_depth_m"] + 1e-4]).unique()
    assert len(failing) > 5 and (found["status"][failing] == "critical").all()


def test_no_flow_past_a_trigger_has_a_margin_and_every_flow_short_of_it_has(world):
    inventory, floods, found = world
    found = found[found["trigger_discharge_cms"] > 0].sample(40, random_state=1)
    inventory = inventory[inventory["bridge_id"].isin(found.index.get_level_values(0))]
    floods = floods[floods["bridge_id"].isin(inventory["bridge_id"])]
    discharge = np.sort(np.outer(found["trigger_discharge_cms"], [0.999, 1.001]).ravel())
    rising = pd.DataFrame({"time_h": np.arange(len(discharge)), "discharge_cms": discharge})
    history = (
        forecast(inventory, rising, quantiles=floods)
        .history.astype(dict.fromkeys(NAMES, str))
        .join(found["trigger_discharge_cms"], NAMES)
    )
    ratio = history["discharge_cms"] / history["trigger_discharge_cms"]
    assert (history["governing_margin_m"][ratio > 1.0005] <= 0).all()
    assert (history["governing_margin_m"][ratio < 0.9995] >= 0).all()


def test_a_foundation_is_critical_exactly_when_its_trigger_is_within_the_stated_floods(world):
    inventory, floods, found = world
    whole = inventory.groupby("bridge_id")["discharge_cms"].transform(lambda flows: flows.notna().all())
    stated = pd.concat([inventory[whole & ~(inventory["return_period"] > 500)], floods])
    largest = stated.groupby("bridge_id")["discharge_cms"].max().round(2)
    found = found[found["basis"].str.contains("design flood")].join(largest, how="inner")
    assert len(found) > 100
    assert (
        (found["trigger_discharge_cms"] <= found["discharge_cms"] + 0.01) == (found["status"] == "critical")
    ).all()


def test_what_if_factors_agree_with_a_run_at_each(world):
    inventory, floods, _ = world
    results = assess(inventory, quantiles=floods, what_if=[1.5, 1.2])
    assert results["what_if"].values.tolist() == [1.2, 1.5] and "least_margin_x1.2_m" in bridge_table(results)
    read = results["what_if_margin"].sel(what_if=1.2).values
    exact = assess(inventory, quantiles=floods, flow_factor=1.2)["governing_margin"].values
    given = np.isfinite(read)
    assert given.mean() > 0.9
    np.testing.assert_allclose(read[given], exact[given], atol=1e-4)


def test_no_figure_depends_on_which_bridges_share_a_block(world):
    inventory, floods, _ = world
    measured = inventory.dropna(subset="scour_m")["bridge_id"].unique()[:3]
    inventory = inventory[(inventory.index < 100) | inventory["bridge_id"].isin(measured)]
    floods = floods[floods["bridge_id"].isin(inventory["bridge_id"])]
    together, apart = (assess(inventory, quantiles=floods, chunk_size=size) for size in (1000, 10))
    xr.testing.assert_allclose(together, apart, rtol=1e-5, atol=0)  # probabilities are summed in float32
