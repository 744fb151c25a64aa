"""The flood at which to close a bridge whose computed trigger cannot be trusted."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ...scenarios.design_floods import variate
from ...sites.conditions import Floats, Texts
from ...sites.grouping import Groups, group_max, group_min, name_key
from ...sites.nbi import SCOUR_CRITICAL
from ...sites.quantiles import Quantiles
from ..decisions.decide import NOT_ASSESSED, ONE_ASSESSED
from ..decisions.status import Need, first_of, listed
from ..decisions.triggers import NOT_REACHED
from .rules import Rules

_COMMONEST, _RAREST = 2.0, 500.0  # years. A flow of unknown return period is taken as the rarest.
_MINOR_NEEDS = (Need.CHECK_FLOOD, Need.NBI)


class Doubts(NamedTuple):
    """For each foundation: the return period at which to close (NaN with no doubt), and why."""

    years: Floats
    why: Texts


def figures(results: xr.Dataset, name: str) -> Floats:
    """A variable of each foundation, or NaN where the run has none."""
    return results[name].values if name in results else np.full(results.sizes["pier"], np.nan)


def doubts(results: xr.Dataset, rules: Rules) -> Doubts:
    """They do not go by status: a bridge that turns critical must not lose its cautious trigger."""
    needs, missing = results["need"].values, results["missing"].values
    unplaced = np.isnan(results["trigger_discharge"].values) & (results["trigger_by"].values != NOT_REACHED)
    reached = unplaced & (results["status"].values == "critical") & (results["trigger_by"].values != "")
    unknown = np.isnan(results["foundation_depth"].values)
    coded = np.isin(figures(results, "nbi_scour_code").astype(object), SCOUR_CRITICAL)
    lost = results["bridge_rejected_records"].values > 0
    major = missing[:, ~np.isin(needs, _MINOR_NEEDS)].any(axis=1)
    unseen = np.isin(figures(results, "abutments").astype(object), (NOT_ASSESSED, ONE_ASSESSED))
    cases = {
        "scour reaches the foundation at an unknown discharge": (reached, _COMMONEST),
        "the foundation is unknown": (unknown, rules.unknown_foundation_years),
        "the NBI rates the bridge scour critical": (coded, rules.unknown_foundation_years),
        "a row of the bridge could not be used": (lost, rules.unknown_foundation_years),
        "no trigger can be worked out": (unplaced, rules.unknown_foundation_years),
        "": (major, rules.missing_input_years),
        "the abutments are not assessed": (unseen | ("abutments" not in results), rules.unchecked_years),
    }
    conditions, periods = zip(*cases.values(), (missing.any(axis=1), rules.unchecked_years), strict=True)
    years = np.select(list(conditions), list(periods), np.nan)
    why = first_of({words: holds for words, (holds, _) in cases.items()})
    lacking = np.flatnonzero((why == "") & (years > 0))
    why[lacking] = "inputs are missing (" + listed(missing[lacking], list(needs)) + ")"
    return Doubts(years, why)


def scaled(discharge: Floats, stated: Floats, years: Floats | float, rules: Rules) -> Floats:
    """The flood of `years`, from one of `stated` years, along a log-normal curve of the assumed growth."""
    wanted, known = (
        variate(np.where(period > 1, period, _RAREST)) for period in (np.atleast_1d(years), stated)
    )
    return np.where(discharge > 0, discharge, np.nan) * rules.flood_growth ** (
        (wanted - known) / variate([100.0])
    )


def _on_curve(results: xr.Dataset, years: Floats) -> Floats:
    if "frequency_discharge" not in results:
        return np.full(len(years), np.nan)
    floods, periods = results["frequency_discharge"].values.astype(float), variate(results["period"].values)
    place = np.interp(variate(np.nan_to_num(years, nan=_RAREST)), periods, np.arange(len(periods)))
    low, rows = np.minimum(place.astype(int), len(periods) - 2), np.arange(len(years))
    return floods[rows, low] * (floods[rows, low + 1] / floods[rows, low]) ** (place - low)


def cautious_flood(results: xr.Dataset, bridge: Groups, years: Floats, rules: Rules) -> Floats:
    """Each foundation's flood of `years`: from its bridge's curve, else scaled from a flood that its bridge states."""
    flood = _on_curve(results, years)
    if "flow_discharge" in results:
        flows, periods = results["flow_discharge"], results["flood_return_period"]
        for name, reduce in (("design", group_min), ("check", group_min), ("governing", group_max)):
            stated, period = (values.sel(flood=name).values.astype(float) for values in (flows, periods))
            common = reduce(scaled(stated, period, 100.0, rules), bridge)[bridge]
            flood = np.where(np.isnan(flood), scaled(common, np.full(len(years), 100.0), years, rules), flood)
    # A run's flow factor is a what-if. It must not put off a closure today.
    return np.where(years > 0, flood / results.attrs.get("flow_factor", 1.0), np.nan)


def stated_floods(
    records: pd.DataFrame, quantiles: Quantiles, years: Mapping[str, float], rules: Rules
) -> Floats:
    """The flood of its `years` at bridges that the results give none, from the flood data or their rejected rows."""
    rows = records.reindex(columns=["discharge", "return_period"]).assign(
        key=name_key(records["bridge_id"].array)
    )
    rows = rows[rows["key"].isin(years)]
    wanted = rows["key"].map(years).to_numpy(float)
    flows = scaled(rows["discharge"].to_numpy(float), rows["return_period"].to_numpy(float), wanted, rules)
    found = pd.Series(flows).groupby(rows["key"].to_numpy()).min().reindex(list(years)).to_numpy(copy=True)
    for at, (key, period) in enumerate(years.items()):
        if (curve := quantiles.of([key])[1]).size:
            nearest = np.abs(np.log(curve[0] / period)).argmin(keepdims=True)
            found[at] = scaled(curve[1][nearest], curve[0][nearest], period, rules)[0]
    return found
