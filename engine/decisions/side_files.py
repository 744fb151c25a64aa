"""What the flood data, the cross-sections and the National Bridge Inventory say of a block's bridges."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...sites.arrays import or_else
from ...sites.conditions import Flags, Floats, Texts
from ...sites.foundations import column
from ...sites.grouping import group_min, name_key
from ...sites.nbi import SCOUR_CRITICAL, match_bridges
from ...sites.quantiles import EVERY_BRIDGE
from ...sites.resolved import Resolved
from ..sections import lowest_bed
from .settings import Decisions

SCOUR_SEEN = SCOUR_CRITICAL[:3]  # item 113 of 0 to 2 is an inspector's finding; 3 is a calculation
_OTHER_DATUM = 15.0  # m: a surveyed thalweg this far from the inventory's is not on the same datum
_BESIDE = 3.0  # m: how far from a foundation's face a surveyed point still counts as at it
_ROUNDING = 0.01  # m


class Consequences(NamedTuple):
    """Of each foundation's bridge. None where the run has no such source."""

    failure_cost: Floats | None = None
    in_nbi: Flags | None = None
    nbi_scour_code: Texts | None = None
    nbi_probability: Floats | None = None
    nbi_assumed: Texts | None = None
    nbi_detour_flag: Texts | None = None
    latitude: Floats | None = None  # of each record: as typed, else the NBI's
    longitude: Floats | None = None


def consequences(rows: Resolved, decisions: Decisions) -> Consequences:
    """The cost of the bridge's failure is as typed, else the NBI's."""
    typed = rows.bridges.failure_cost[rows.bridge_of]
    if decisions.nbi is None:
        return Consequences(typed if "failure_cost" in rows.records else None)
    row = match_bridges(rows.bridge_names, decisions.nbi)[rows.bridge_of]
    matched = decisions.nbi.reindex(row)
    believed = matched["unreadable"].eq(False) | matched["scour_code"].isin(SCOUR_CRITICAL)
    position = [column(rows.records, name) for name in ("latitude", "longitude")]
    listed = (matched[name].to_numpy(np.float64)[rows.foundation] for name in ("latitude", "longitude"))
    latitude, longitude = np.where(np.isnan(sum(position)), list(listed), position)
    return Consequences(
        failure_cost=or_else(typed, matched["failure_cost"].to_numpy(np.float64)),
        in_nbi=row >= 0,
        # A damaged row's code may hide a critical one, so only a critical code is believed.
        nbi_scour_code=matched["scour_code"].where(believed).to_numpy(object, na_value=""),
        nbi_probability=matched["annual_probability"].to_numpy(np.float64),
        nbi_assumed=matched["assumed"].to_numpy(object, na_value=""),
        nbi_detour_flag=matched["detour_flag"].to_numpy(object, na_value=""),
        latitude=latitude,
        longitude=longitude,
    )


def year_built(rows: Resolved, decisions: Decisions) -> Floats:
    """Of each foundation's bridge: as typed, else NBI item 27."""
    year = rows.bridges.year_built
    if decisions.nbi is not None:
        listed = decisions.nbi["year_built"].reindex(match_bridges(rows.bridge_names, decisions.nbi))
        year = or_else(year, listed.to_numpy(np.float64))
    return year[rows.bridge_of]


def lacks_floods(rows: Resolved, decisions: Decisions) -> Flags:
    """The bridges whose check flood may be in the flood data, under a name that matches nothing."""
    if not decisions.stray_floods:
        return np.zeros(rows.bridges.size, bool)
    keys, quantiles = name_key(rows.bridge_names), decisions.quantiles
    counts, (years, _) = quantiles.of(keys)
    checked = np.bincount(
        np.arange(len(keys)).repeat(counts), years >= decisions.rules.floods.check_years, len(keys)
    )
    return np.array([key == EVERY_BRIDGE or key not in quantiles.places for key in keys]) | (checked == 0)


def with_sections(rows: Resolved, decisions: Decisions) -> tuple[Resolved, Flags, Flags]:
    """With each surveyed bridge's thalweg, its lowest beds, and a falling trend where no degradation is typed.

    Also the bridges whose sections may have been missed, and those whose sections are on another datum.
    """
    channels, own, bridge = decisions.channels, rows.foundations, rows.bridge_of
    if channels is None:
        return rows, np.zeros(rows.bridges.size, bool), np.zeros(rows.bridges.size, bool)
    at = channels.sections.find(rows.bridge_names)
    thalweg = np.where(at >= 0, channels.thalweg_elevation[at], np.nan)
    apart = np.abs(thalweg - rows.bridges.thalweg_elevation) > _OTHER_DATUM
    fall = np.where(at >= 0, channels.degradation(decisions.horizon)[at], np.nan)[bridge]
    reach = _BESIDE + np.nan_to_num(own.width) / 2
    lowest = lowest_bed(
        channels.sections, np.where(apart, -1, at)[bridge], np.array(own.station), reach
    ).elevation
    ever = group_min(channels.thalwegs.elevation, channels.sections.bridge)

    def below_bed(elevation: Floats) -> Floats:
        return np.where(own.bed_elevation - elevation > _ROUNDING, own.bed_elevation - elevation, np.nan)

    foundations = replace(
        own,
        degradation=or_else(own.degradation, np.where(fall > 0, fall, np.nan)),
        surveyed_scour=below_bed(lowest),
        deepest_surveyed=below_bed(np.where((at >= 0) & ~apart, ever[at], np.nan)[bridge]),
    )
    thalweg = np.fmin(rows.bridges.thalweg_elevation, np.where(apart, np.nan, thalweg))
    rows = replace(rows, foundations=foundations, bridges=replace(rows.bridges, thalweg_elevation=thalweg))
    return rows, (at < 0) & decisions.stray_sections, apart
