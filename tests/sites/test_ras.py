"""Output files with no roughness, which give only the channel's mean flow."""

import random

import h5py
import numpy as np
import pytest

from scourcast.sites import InputError, read_inventory
from scourcast.sites.ras import import_ras

pytestmark = pytest.mark.filterwarnings("ignore:Left out")
PROFILES = "Results/Steady/Output/Output Blocks/Base Output/Steady Profiles"
VELOCITY = f"{PROFILES}/Cross Sections/Additional Variables/Velocity Channel"


def table(*rows):
    return np.rec.fromrecords([tuple(row.values()) for row in rows], names=list(rows[0]))


def write_plan(path, change=lambda plan: None, skew=0.0):
    """A small SI plan: a ditch on the floodplain is deeper than the channel, and pier 1 has a buried footing."""
    reach = {"River": b"Mill", "Reach": b"Main"}
    upstream = {"US River": b"Mill", "US Reach": b"Main", "US RS": b"20"}
    bridge = {
        "Type": b"Bridge",
        "Groupname": b"Mill, Main (15)",
        **upstream,
        "Weir Width": 12.0,
        "Pier Skew": skew,
    }
    banks = {"Left Bank": 10.0, "Right Bank": 30.0}

    def pier(station, start, count, debris):
        outline = {"US Profile (Index)": start, "US Profile (Count)": count}
        return {"Structure ID": 1, "US Station": station, "Use Debris": debris, **outline}

    with h5py.File(path, "w") as plan:
        plan.attrs.update({"File Type": b"HEC-RAS Results", "Units System": b"SI Units"})
        plan.create_group("Results/Steady/Summary").attrs["Solution"] = b"Steady Finished Successfully"
        plan["Results/Steady/Output/Geometry Info/Cross Section Attributes"] = table(
            reach | {"Station": b"10"}, reach | {"Station": b"20"}
        )
        plan[f"{PROFILES}/Profile Names"] = [b"low", b"100-yr"]
        for name, unit, values in [
            (f"{PROFILES}/Cross Sections/Water Surface", b"m", [[100, 101], [103, 104]]),
            (f"{PROFILES}/Cross Sections/Flow", b"m3/s", [[20, 20], [250, 250]]),
            (VELOCITY, b"m/s", [[9, 1], [9, 2.5]]),
        ]:
            plan.create_dataset(name, data=values, dtype="f4").attrs["Variable_Unit"] = np.array(
                [[b"", unit]]
            )
        sections, structures = (
            plan.create_group("Geometry/Cross Sections"),
            plan.create_group("Geometry/Structures"),
        )
        sections["Attributes"] = table(reach | {"RS": b"20"} | banks, reach | {"RS": b"10"} | banks)
        sections["Station Elevation Info"] = [[0, 4], [4, 1]]
        sections["Station Elevation Values"] = [[0.0, 99], [10, 103], [20, 100], [30, 103], [20, 90]]
        structures["Attributes"] = table(bridge | {"Type": b"Culvert"}, bridge)
        structures["Table Info"] = table(
            *[{"US BR Lid Profile (Index)": 0, "US BR Lid Profile (Count)": 1}] * 2
        )
        structures["Profile Data"] = [[20.0, 105]]
        structures["Pier Attributes"] = table(pier(25.0, 4, 2, 1), pier(15.0, 0, 4, 0))
        structures["Pier Data"] = [[4.0, 95], [4, 99], [1, 99], [1, 105], [1, 100], [2, 105]]
        change(plan)
    return path


def test_each_pier_and_profile_takes_the_channel_upstream(tmp_path):
    piers = import_ras(write_plan(tmp_path / "plan.hdf"))
    assert piers[["pier_id", "width_m", "velocity_mps", "depth_m", "discharge_cms"]].to_numpy().tolist() == [
        ["1", 1, 1, 1, 20],
        ["1", 1, 2.5, 4, 250],
        ["2", 1.2, 1, 1, 20],
        ["2", 1.8, 2.5, 4, 250],
    ]
    assert piers["return_period_yr"].fillna(0).tolist() == [0, 100, 0, 100]
    assert piers["debris"].notna().tolist() == [False, False, True, True]
    assert piers[["attack_angle_deg", "length_m", "nose", "d50_mm"]].isna().all(axis=None)
    assert read_inventory(piers).problems.empty


def test_a_skew_that_was_entered_is_the_attack_angle(tmp_path):
    piers = import_ras(write_plan(tmp_path / "plan.hdf", skew=20.0))
    assert piers.loc[0, ["attack_angle_deg", "length_m"]].tolist() == [20, 12]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda plan: plan.create_group("Results/Unsteady"), "an unsteady plan"),
        (
            lambda plan: [plan.create_group(name) for name in ("Results/Unsteady", "Geometry/2D Flow Areas")],
            "a 2D plan",
        ),
        (lambda plan: plan.pop("Geometry/Structures"), "no bridge"),
        (lambda plan: plan.pop("Geometry/Structures/Pier Attributes"), "none of its bridges has piers"),
        (lambda plan: plan.pop("Results"), "no steady flow results"),
        (lambda plan: plan.pop(VELOCITY), "not a whole HEC-RAS"),
        (lambda plan: plan.attrs.update({"Units System": b"US Customary"}), "not the unit of the plan"),
        (lambda plan: plan["Results/Steady/Summary"].attrs.update({"Solution": b"Failed"}), "did not finish"),
    ],
)
def test_other_plans_get_a_clear_message(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        import_ras(write_plan(tmp_path / "plan.hdf", change))


def test_a_cut_off_plan_is_refused(tmp_path):
    path = write_plan(tmp_path / "plan.hdf")
    whole, rng = path.read_bytes(), random.Random(3)
    for _ in range(20):
        path.write_bytes(whole[: rng.randrange(len(whole))])
        with pytest.raises(InputError, match="not a whole HEC-RAS"):
            import_ras(path)


def test_results_are_read_whatever_the_file_calls_itself(tmp_path):
    path = write_plan(
        tmp_path / "plan.hdf", lambda plan: plan.attrs.update({"File Type": b"HEC-RAS Geometry"})
    )
    assert import_ras(path).equals(import_ras(write_plan(tmp_path / "other.hdf")))


def test_a_mean_velocity_clears_nothing(tmp_path):
    assert (
        import_ras(write_plan(tmp_path / "plan.hdf"))["hydraulics_warning"]
        .str.contains("mean velocity")
        .all()
    )
