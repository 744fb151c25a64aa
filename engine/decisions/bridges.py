"""The summary of each bridge, from its piers."""

import numpy as np
import pandas as pd
import xarray as xr

from ...sites.grouping import Groups, group_argmax, group_max, group_min, number_groups
from ...sites.units import display_unit, round_si
from .status import INCOMPLETE, STATUSES, Texts, urgency

ABUTMENTS = "Abutments are not assessed."


def pier_bridges(bridge_ids: Texts) -> Groups:
    """The number of each pier's bridge. A pier with no bridge is its own."""
    return number_groups(bridge_ids, alone=bridge_ids == "")


def bridge_table(results: xr.Dataset, units: str | None = None) -> pd.DataFrame:
    """The table of bridges.csv, most urgent first. A bridge has the status and risk of its worst pier."""
    bridge = pier_bridges(results["bridge_id"].values)
    place = urgency(results["status"].values)
    blank = np.zeros(len(bridge))
    worst = group_argmax(results["risk"].values if "risk" in results else blank, bridge)
    lost = results["bridge_rejected_records"].values[worst] if "margin" in results else blank[worst]
    # A pier may be missing from the results altogether, if every row of it was rejected.
    status = np.minimum(group_min(place, bridge), np.where(lost, STATUSES.index(INCOMPLETE), len(STATUSES)))
    table = {
        "bridge_id": results["bridge_id"].values[worst],
        "status": np.array(STATUSES, object)[status],
        "piers": np.bincount(bridge),
        "critical_piers": np.bincount(bridge[place == 0], minlength=len(worst)),
    }
    if "margin" in results:
        table["rejected_rows"] = lost
        for name, header, dimension in (
            ("margin", "least_margin", "length"),
            ("trigger_discharge",) * 2 + ("discharge",),
        ):
            unit = display_unit(dimension, units or results.attrs["unit_system"])
            table[f"{header}_{unit.suffix}"] = np.round(
                group_min(results[name].values, bridge) / unit.factor, 3
            )
        table["piers_without_trigger"] = np.bincount(
            bridge[
                np.isnan(results["trigger_discharge"].values)
                & (results["trigger_by"].values != "not reached")
            ],
            minlength=len(worst),
        )
    if "annual_probability" in results:
        probability = results["annual_probability"].values
        table["annual_probability"] = round_si(group_max(probability, bridge))
        table["piers_without_probability"] = np.bincount(bridge[np.isnan(probability)], minlength=len(worst))
    if "expected_annual_loss" in results:
        loss = results["expected_annual_loss"].values
        table["failure_cost"] = results["failure_cost"].values[worst].round()
        table["expected_annual_loss"] = pd.Series(loss).groupby(bridge).sum(min_count=1).round(2).to_numpy()
        table["loss_basis"] = results["loss_basis"].values[group_argmax(np.nan_to_num(loss, nan=-1), bridge)]
    if "risk" in results:
        table["risk"] = round_si(results["risk"].values[worst])
    shown = ("risk_basis", "in_nbi", "nbi_scour_code", "nbi_assumed", "nbi_detour_flag")
    table |= {name: results[name].values[worst] for name in shown if name in results}
    keys = pd.DataFrame(
        {"status": status, "risk": -table.get("risk", blank[worst]), "name": table["bridge_id"]}
    )
    return (
        pd.DataFrame(table)
        .assign(note=ABUTMENTS)
        .take(keys.sort_values(list(keys)).index)
        .reset_index(drop=True)
    )
