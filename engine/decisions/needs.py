"""Inputs without which no foundation is cleared, however deep it is."""

import numpy as np
import pandas as pd

from ...sites.arrays import is_blank
from ...sites.conditions import Flags, Floats
from ...sites.flows import DEPTH_EXPONENT
from ...sites.foundations import column
from ...sites.grouping import group_max, group_min, labels, name_key, number_groups
from .abutments import needs_local_scour
from .footings import lacks_footing, lacks_piles, mentions_footing
from .opening import has_opening
from .site import UNSTABLE, Site
from .status import Need

_DEEPEST_STRESS = 2.0  # a deck that stays dry in so many times the depth needs no thickness


def _given(site: Site, *names: str) -> Flags:
    """Whether each record has any of these cells."""
    return np.any([~np.isnan(column(site.rows.records, name)) for name in names], axis=0)


def lacks_contraction(site: Site) -> Flags:
    """It must be typed for the largest flood, or follow from the opening. An opening that is begun must be whole."""
    rows, flows, years = site.rows, site.flows, site.floods.years
    sized = (
        (has_opening(flows) & ~rows.was_assumed("d50")[rows.foundation]) | ~flows.wet | ~site.floods.stated
    )
    begun = rows.anywhere(_given(site, "opening_width", "channel_discharge", "opening_discharge") & flows.wet)
    whole = begun & ~rows.anywhere(~sized)
    designed = rows.anywhere(years >= site.rules.floods.design_years)[rows.foundation]
    size = np.where(site.floods.stated, np.where(designed, years, flows.velocity * flows.depth), np.nan)
    typed = rows.anywhere(
        _given(site, "contraction_scour") & (size == group_max(size, rows.foundation)[rows.foundation])
    )
    included = ~rows.anywhere(
        flows.wet & ~(flows.by_nchrp > 0)
    )  # NCHRP 24-20 holds it, and a dry bed has none
    return (begun & ~whole) | ~(typed | whole | included)


def _abutment_needs(site: Site) -> dict[Need, Flags]:
    rows, flows = site.rows, site.flows
    if is_blank(site.foundations.kind):
        return {}
    needed = needs_local_scour(site.foundations, site.rules)[rows.foundation]
    nchrp, wet = flows.by_nchrp > 0, flows.depth > 0
    both = (flows.approach_unit_discharge >= 0) & (flows.opening_unit_discharge >= 0)
    begun = rows.anywhere(_given(site, "approach_unit_discharge", "opening_unit_discharge"))[rows.foundation]
    records = {
        Need.TOE_FLOW: ~_given(site, "depth") | ~_given(site, "velocity"),
        Need.EMBANKMENT: ~(flows.by_nchrp + flows.by_hire + flows.by_froehlich > 0),
        Need.UNIT_DISCHARGES: wet & ~both & (nchrp | begun & (site.rules.abutment_method == "recommended")),
        Need.BLOCKED_FLOW: (flows.by_froehlich > 0)
        & wet
        & np.isnan(flows.blocked_discharge + flows.blocked_area + flows.embankment_length),
    }
    found = {need: rows.anywhere(needed & lacking) for need, lacking in records.items()}
    # One abutment's flow sets the other's rise in a larger flood, and its depth may stand for the opening's.
    opening = site.foundations.is_abutment[rows.foundation] & (flows.opening_width > 0)
    lacking = rows.anywhere((needed | opening) & records[Need.TOE_FLOW])
    return found | {Need.TOE_FLOW: rows.at_bridge(lacking) & rows.anywhere(needed | opening)}


def _lacks_a_flood(site: Site) -> Flags:
    """Whether each foundation may have lost a row, which under a blank or misspelled pier_id stands by itself.

    Once one lacks the bridge's rarest flood, any that lacks a flood may be where that row belongs.
    """
    rows, years = site.rows, site.floods.years
    rarest = group_max(years, rows.foundation)
    lacks = np.nan_to_num(rarest) < group_max(rarest, rows.bridge_of)[rows.bridge_of]
    floods = pd.DataFrame({"foundation": rows.foundation, "bridge": rows.bridge, "years": years})[years > 0]
    own, all_ = (
        np.bincount(floods.drop_duplicates([owner, "years"])[owner], minlength=len(lacks))
        for owner in ("foundation", "bridge")
    )
    unnamed = labels(rows.records, "pier_id", rows.first_rows) == ""
    strayed = rows.at_bridge(lacks & (rarest > 0)) & (own < all_[rows.bridge_of])
    return lacks | strayed | (rows.at_bridge(unnamed) & rows.at_bridge(~unnamed))


def _has_warning(site: Site) -> Flags:
    """Whether a row that the curve rests on, as far as it must be clear, carries a warning."""
    if "hydraulics_warning" not in site.rows.records:
        return np.zeros(site.foundations.size, bool)
    ratings, discharge = site.ratings, site.floods.discharge
    every = np.arange(len(ratings.gauged))
    last = ratings.curves.x[ratings.curves.bracket(every, np.nan_to_num(site.reach.to_clear))[1]]
    beyond = discharge > site.over_ratings(np.where(ratings.gauged, last, np.nan))[site.rows.foundation]
    return site.rows.anywhere(site.rows.records["hydraulics_warning"].notna().to_numpy() & ~beyond)


def _mixed_datums(site: Site) -> Flags:
    rows = site.rows
    if "datum" not in rows.records:
        return np.zeros(site.foundations.size, bool)
    keys = pd.Series(name_key(rows.records["datum"].array)).str.replace(r"\W|19(?=\d\d)", "", regex=True)
    datum = np.where(keys == "", np.nan, number_groups(keys))
    return (group_max(datum, rows.bridge) > group_min(datum, rows.bridge))[rows.bridge_of]


def needs(site: Site, lowering: Floats) -> dict[Need, Flags]:
    """`lowering` is the most that each foundation's bed sinks."""
    rows, own, flows = site.rows, site.foundations, site.flows
    pier = ~own.is_abutment
    deck = rows.at_bridge(
        rows.anywhere(_given(site, "low_chord_height", "low_chord_elevation", "deck_thickness"))
    )
    unplaced = deck & rows.anywhere(np.isnan(flows.low_chord_height) & flows.wet)
    untold = np.isnan(own.footing_width) & rows.at_bridge(mentions_footing(own) & pier)
    farthest = np.where(site.ratings.gauged, site.reach.to_clear / site.ratings.highest, 0.0)
    highest = _DEEPEST_STRESS * np.fmax(site.over_ratings(farthest), 1.0)[rows.foundation] ** DEPTH_EXPONENT
    raft = np.isnan(own.debris_width) != np.isnan(own.debris_height)
    found = {
        Need.DESIGN_FLOOD: ~site.designed,
        Need.ATTACK_ANGLE: pier & rows.was_assumed("attack_angle"),
        Need.CONTRACTION: lacks_contraction(site),
        Need.DEGRADATION: np.isnan(own.degradation),
        Need.DEBRIS: pier & raft,
        Need.BED_ELEVATION: np.isnan(own.bed_elevation)
        & (
            ~np.isnan(site.bridges.thalweg_elevation[rows.bridge_of]) & (pier | deck)
            | rows.anywhere(_given(site, "critical_elevation"))
        ),
        Need.FOOTING: pier & (lacks_footing(own) | untold),
        Need.PILES: pier & lacks_piles(own, lowering),
        Need.LOW_CHORD: unplaced,
        Need.DECK_THICKNESS: rows.anywhere(flows.deck_depth * highest > flows.low_chord_height)
        & np.isnan(site.bridges.deck_thickness[rows.bridge_of]),
        Need.OWN_FLOWS: _lacks_a_flood(site),
        Need.FAR_FLOOD: site.over_ratings(farthest) > site.rules.longest_scaling,
        Need.SOUND_HYDRAULICS: _has_warning(site),
        Need.WETTING_FLOW: ~rows.at_bridge(rows.anywhere(flows.wet | (flows.opening_unit_discharge > 0))),
        **_abutment_needs(site),
    }
    # Where the channel moves, each pier takes the bridge's lowest bed and its deepest contraction scour.
    means = _given(site, "channel_depth") & _given(site, "opening_depth")
    partial = np.isnan(own.bed_elevation) | pier & (
        found[Need.CONTRACTION] | rows.anywhere((flows.opening_width > 0) & ~means)
    )
    moving = site.bridges.channel_stability[rows.bridge_of] == UNSTABLE
    found[Need.CHANNEL] = pier & moving & rows.at_bridge(partial)
    on_rock = own.is_abutment & (own.rock_depth < own.foundation_depth)  # then no flow matters
    return {need: lacking & ~on_rock for need, lacking in found.items()} | {
        Need.FOUNDATION_DEPTH: np.isnan(own.foundation_depth),
        Need.MEASURED_SCOUR: np.isnan(own.scour) & rows.at_bridge(~np.isnan(own.scour)),
        Need.REJECTED_ROWS: rows.lost_rows > 0,
        Need.DAMAGED_INPUT: rows.bridge_damaged[rows.bridge_of] & (rows.lost_rows == 0),
        Need.ONE_DATUM: _mixed_datums(site),
    }
