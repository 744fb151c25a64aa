"""What `scourcast assess` says about a finished run."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..engine.decisions.status import UNKNOWN_FOUNDATION
from ..engine.plots.wording import count
from ..engine.results.ranking import rejected_table
from ..engine.results.writing import PIERS, REJECTED
from .decision_summary import decision_figures, print_decisions
from .terminal import print_table, say

_PIERS_SHOWN = 15
_FAULTS_SHOWN = 3


def summary(results: xr.Dataset, written: Path, folder: Path) -> dict[str, Any]:
    """Counts, and the head of the ranking that was written."""
    leading = pd.read_csv(
        written / PIERS,
        nrows=_PIERS_SHOWN,
        dtype={"bridge_id": str, "pier_id": str},
        keep_default_na=False,
        na_values=[""],
    )
    return {
        "source": results.attrs["source"],
        "method": results.attrs["method"],
        "confidence": float(results.attrs["confidence"]),
        "records": results.sizes["record"],
        "piers": results.sizes["pier"],
        "rejected_rows": len(np.unique(results["rejected_source_row"].values)),
        "piers_outside_domain": int((~results["envelope_in_domain"].values).sum()),
        "piers_not_stressed": int((~results["stressed"].values).sum()),
        "piers_measured_above_bound": int(np.sum(results.get("measured_above_bound", 0))),
        **decision_figures(results),
        "leading_piers": leading.to_dict("records"),
        "first_rejected": rejected_table(results.isel(rejected=slice(_FAULTS_SHOWN))).to_dict("records"),
        "folder": str(folder),
        "files": sorted(path.name for path in written.iterdir()),
    }


def _print_ranking(figures: dict[str, Any]) -> None:
    piers = figures["leading_piers"]
    unit = "ft" if "envelope_ft" in piers[0] else "m"
    level = f"{figures['confidence'] * 100:g}% bound"
    columns = {"#": "rank", "bridge": "bridge_id", "pier": "pier_id"}
    founded = any(pd.notna(pier.get(f"margin_{unit}")) for pier in piers)
    if any(pier["status"] != UNKNOWN_FOUNDATION for pier in piers):
        columns["status"] = "status"
    if founded:
        columns |= {"total": f"total_scour_{unit}", "margin": f"margin_{unit}"}
        columns |= {"by HEC-18": f"margin_hec18_{unit}", "basis": "basis", "measure": "measure"}
    else:
        columns |= {"scour": f"envelope_{unit}", level: f"envelope_upper_{unit}", "HEC-18": f"hec18_{unit}"}
        columns |= {"scenario": "governing_scenario", "driver": "driver"}
    for pier in piers:
        name = f"row {pier['governing_row']}" if pd.isna(pier["pier_id"]) else pier["pier_id"]
        pier["pier_id"] = name + ("" if pier["in_domain"] else " *")
    shown = {header: name for header, name in columns.items() if any(pd.notna(p.get(name)) for p in piers)}
    subject = f"Total scour ({level}) and the margin to the foundation" if founded else "Worst-case scour"
    say(f"{subject} in {'feet' if unit == 'ft' else 'metres'}, most urgent first:\n")
    print_table(
        list(shown), [[pier[name] for name in shown.values()] for pier in piers], digits=1 + (unit == "m")
    )
    if figures["piers"] > len(piers):
        say(f"... and {figures['piers'] - len(piers):,} more in {PIERS}")


def print_summary(figures: dict[str, Any]) -> None:
    say(
        f"{figures['source']}: {count(figures['piers'], 'pier')} from "
        f"{count(figures['records'], 'record')}, by the {figures['method']} method."
    )
    _print_ranking(figures)
    say()
    remarks = {
        "piers_outside_domain": "* Beyond the model's training data in some scenario: {}.",
        "piers_not_stressed": "Dry in every scenario, so not stressed (which is not safe): {}.",
        "piers_measured_above_bound": "Measured scour is deeper than the bound at {}: inspect.",
    }
    for name, remark in remarks.items():
        if figures[name]:
            say(remark.format(count(figures[name], "pier")))
    print_decisions(figures)
    if figures["rejected_rows"]:
        say(f"Rejected, and listed in {REJECTED}: {count(figures['rejected_rows'], 'row')}.")
        for fault in figures["first_rejected"]:
            say(f"  row {fault['source_row']}, column {fault['column']}: {fault['reason']}")
    say(f"Wrote {', '.join(figures['files'])} to {figures['folder']}")
