"""One pier typed as quantities, such as `--width 5ft`, for the commands and the web app."""

import argparse
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..sites.errors import InputError, UsageError

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from ..sites.columns import Column
    from ..sites.tables import Table

EXAMPLE = "--width 5ft --velocity 6ft/s --depth 10ft --d50 1.8mm"
CAUTION_NOTE = "The inputs of .* cannot all be right"  # an inventory's note, which `warnings_about` replaces
INPUTS = {
    "width": "pier width, such as 5ft or 1.5m",
    "velocity": "approach velocity, such as 6ft/s or 1.8m/s",
    "depth": "approach depth, such as 10ft",
    "d50": "median grain size, such as 1.8mm",
    "length": "pier length",
    "attack_angle": "angle between the flow and the pier, in degrees",
    "nose": "round, circular, square or sharp",
    "debris": "insignificant, moderate or substantial",
    "width_normal": "pier width projected on the flow",
    "pier_type": "single or group",
    "bed": "cohesive or non-cohesive",
    "sigma_g": "gradation of the bed",
    "d84": "grain size with 84%% finer",
    "critical_velocity": "velocity at which the bed moves",
    "duration": "how long the flow lasts, such as 12h",
}


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_pier_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("one pier", f"for example: {EXAMPLE}")
    for name, meaning in INPUTS.items():
        group.add_argument(_option(name), metavar="X", help=meaning)


def typed_inputs(args: argparse.Namespace) -> dict[str, str]:
    return {name: getattr(args, name) for name in INPUTS if getattr(args, name) is not None}


def _refuse(faults: "pd.DataFrame", table: "Table") -> None:
    names = {header: name for name, header in table.headers.items()}
    for fault in faults.head(1).itertuples():
        name = names.get(fault.column, fault.column)
        raise UsageError(f"{name}: {fault.reason.removeprefix(f'{name} is ')}.")


def typed_table(typed: Mapping[str, str], columns: Sequence["Column"], units: str | None = None) -> "Table":
    """A one-row table from column names and their text. `units` serves bare figures."""
    import pandas as pd

    from ..sites.tables import read_table
    from ..sites.units import split_quantity

    known = {column.name: column for column in columns}
    cells: dict[str, list[str | float]] = {}
    for name, text in typed.items():
        if name not in known:
            raise UsageError(f"{name}: not a known input.")
        if not known[name].numeric:
            cells[name] = [text]
            continue
        try:
            figure, unit = split_quantity(text, known[name].dimension, units)
        except InputError as error:
            raise UsageError(f"{name}: {error}") from error
        cells[f"{name}_{unit.suffix}".rstrip("_")] = [figure]
    table = read_table(pd.DataFrame(cells), columns, units=units)
    _refuse(table.problems, table)
    return table


def pier_inventory(typed: Mapping[str, str], units: str | None = None) -> "Table":
    """A one-row inventory that can be assessed. An empty text is a gap."""
    from ..sites.inventory import INVENTORY_COLUMNS
    from ..sites.rejection import ESSENTIAL, reject_invalid_rows

    typed = {name: text for name, text in typed.items() if text.strip()}
    given = {"width" if name == "width_normal" else name for name in typed}
    if missing := [name for name in ESSENTIAL if name not in given]:
        raise UsageError(f"{', '.join(missing)}: missing. For example: {EXAMPLE}")
    inventory = typed_table(typed, INVENTORY_COLUMNS, units)
    _refuse(reject_invalid_rows(inventory, "field")[1], inventory)
    return inventory


def assess_pier(inventory: "Table", method: str, units: str | None = None, **settings: Any) -> "xr.Dataset":
    """The results of a `pier_inventory`, to be shown in `units`. HEC-18's figure counts the debris."""
    from ..engine.assessment import assess
    from ..engine.explanations.shares import count_debris

    results = assess(inventory, method, 1, **settings)
    count_debris(results, 0)
    results.attrs["unit_system"] = units or results.attrs["unit_system"]
    return results


def typed_figures(results: "xr.Dataset") -> dict[str, Any]:
    """The figures of one typed pier. Its `caution` says what is impossible about its inputs, if anything."""
    from ..engine.results.records import record_figures

    return record_figures(results, 0) | {"caution": results["caution"].item()}


def warnings_about(pier: Mapping[str, Any]) -> list[str]:
    """Why a typed pier's figures may be too low."""
    return (
        [f"Check the inputs: {pier['caution']}. The scour shown may be too low."] if pier["caution"] else []
    )
