"""Piers from a HEC-RAS output file whose geometry has no roughness, and so allows no stream tubes."""

import math

import numpy as np

from ..errors import InputError
from .checks import check_line
from .crossing import Support, wetted_widths
from .model import return_period
from .ras_hdf import SECTIONS, Plan, number, place, text
from .rows import Columns, support_facts

METHOD = "HEC-RAS 1D steady: the main channel's greatest depth and mean velocity, upstream of the bridge"
WARNING = "the file holds no roughness, so this is the channel's mean velocity, which the fastest stream tube exceeds"


def has_roughness(plan: Plan) -> bool:
    return len(plan.table(f"{SECTIONS}/Manning's n Values")) > 0


def channel_rows(plan: Plan) -> tuple[list[Columns], dict[str, str]]:
    """Each pier's rows, and the structures that are left out."""
    sections = plan.table(f"{SECTIONS}/Attributes")
    drawn = {place(row): at for at, row in enumerate(sections)}
    levels, flows = plan.result("Water Surface", "length"), np.abs(plan.result("Flow", "discharge"))
    velocities = np.abs(plan.result("Additional Variables/Velocity Channel", "velocity"))
    rows, left_out, count = [], {}, len(plan.profiles)
    for at, bridge in enumerate(plan.of_structure("Attributes")):
        name, upstream, piers = text(bridge["Groupname"]), place(bridge, "US "), plan.piers(at, "US")
        if not piers or upstream not in plan.computed:
            left_out[name] = "it has no cross section upstream" if piers else "it has no piers"
            continue
        x, z = check_line(plan.of_section(drawn[upstream], "Station Elevation").astype(float), "a section").T
        banks, column = sections[drawn[upstream]], plan.computed[upstream]
        bed = z[(x >= banks["Left Bank"]) & (x <= banks["Right Bank"])].min() * plan.unit
        for count_, pier in enumerate(sorted(piers, key=lambda pier: pier.station), 1):
            facts = support_facts(
                Support(str(count_), pier.station, math.nan, 0, pier),
                number(bridge, "Weir Width") * plan.unit,
            )
            facts |= {
                "bridge_id": name,
                "rating_only": "no",
                "hydraulics_warning": WARNING,
                "hydraulics_note": METHOD,
            }
            rows.append(
                {
                    name: np.full(count, fact, float if isinstance(fact, float) else object)
                    for name, fact in facts.items()
                }
                | {
                    "flow_name": np.array(plan.profiles, object),
                    "return_period": np.array([return_period(profile) for profile in plan.profiles]),
                    "width": wetted_widths(pier.outline, bed, levels[:, column]),
                    "velocity": velocities[:, column],
                    "depth": np.maximum(levels[:, column] - bed, 0),
                    "discharge": flows[:, column],
                    "water_surface_elevation": levels[:, column],
                }
            )
    if not rows:
        raise InputError("none of its bridges has piers and a cross section upstream.")
    return rows, left_out
