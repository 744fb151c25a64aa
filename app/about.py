"""What a reviewer needs to repeat a run, as the report, the workbook and the sheets state it."""

import json

import xarray as xr

from ..engine.wording import bound_name, label


def about(results: xr.Dataset) -> dict[str, str]:
    attrs = results.attrs
    sources = json.loads(attrs.get("decision_sources", "{}"))
    peaks = [f"{name} ({bridge or 'every bridge'})" for bridge, name in sources.pop("peaks", {}).items()]
    factor = attrs.get("flow_factor", 1)
    facts = {
        "Inventory": attrs["source"],
        **{label(kind): name for kind, name in sources.items()},
        "Annual peaks": ", ".join(peaks),
        "Flow factor": "" if factor == 1 else f"{factor:g}",
        "Assessed on": attrs.get("assessed_on"),
        "Method": attrs["method"],
        "Model": attrs["model"],
        "scourcast version": attrs["scourcast_version"],
        "Upper bound": bound_name(attrs["confidence"]),
        "Noise seed": attrs["seed"],
        "Columns not used": ", ".join(json.loads(attrs["ignored_columns"])),
    }
    return {words: str(fact) for words, fact in facts.items() if fact}
