"""One surveyed bridge as a river to solve: its sections, copies where it lacks any, and its tailwater."""

import math
from dataclasses import replace

import numpy as np

from ...physics.hydraulics.geometry import FAR, River, Section
from ...physics.hydraulics.profile import lay_out
from ..display import Display
from .ladder import bed_slope, rated_levels
from .model import MOST_PROFILES, Flood, Model, return_period
from .survey import Survey
from .survey_parts import abutment_rows, require, surveyed_bridge, surveyed_sections

METHOD = "1D steady flow, solved by scourcast from a survey; stream tubes upstream of the bridge"
SLOPE_RANGE, ROUGHNESS_RANGE = 2.0, 0.2  # where the user states none
_GAP = 3.0  # m, from the deck to the section on each side
_AT_A_BRIDGE = {"contraction": 0.3, "expansion": 0.5}
_EXPANSION_REACH = 2.0  # embankment lengths below the bridge; the contraction takes one above it
_NO_FLOODPLAIN = "the survey stops at the abutments, so the flow that the embankments block is unknown"
_DEEPEST = 100.0  # m


def _moved(section: Section, name: str, rise: float) -> Section:
    ground = section.ground.copy()
    ground[:, 1] += rise
    return replace(section, name=name, ground=ground)


def _beside(section: Section, left: float, right: float, top: float) -> Section:
    """The section next to an embankment, along which the water is dead until it spills over."""
    blocks = np.array([[-FAR, left - _GAP, top, 0], [right + _GAP, FAR, top, 0]])
    return replace(section, ineffective=blocks)


def _river(survey: Survey, known_tailwater: bool, unit: float) -> tuple[River, dict[int, str]]:
    ends = abutment_rows(survey)
    left, right = survey.supports["station"][list(ends)].tolist()
    found = surveyed_sections(survey, (left, right), unit)
    face = found.pop(0.0)
    bridge, road = surveyed_bridge(survey, face, ends, _GAP)
    slope, foot = float(np.nan_to_num(survey.bridge["slope"])), -bridge.width - _GAP
    upstream = sorted(distance for distance in found if distance > _GAP)
    downstream = sorted(distance for distance in found if distance < foot - _GAP)
    # A section surveyed at the downstream face has stations of its own, and serves only if nothing is below it.
    close = [distance for distance in found if foot - _GAP <= distance < 0]
    places = {distance: found[distance] for distance in (*upstream, *downstream)}
    spill = min(road, (road + survey.bridge["low_chord_elevation"]) / 2)
    places[foot] = _beside(_moved(face, "downstream face", 0), left, right, spill)
    places[_GAP] = _beside(replace(face, name="upstream face"), left, right, road)

    embankment = (np.ptp(face.ground[:, 0]) - (right - left)) / 2
    reach = max(min(embankment, 5 * (right - left)), right - left)
    if not upstream or upstream[-1] < (right - left) / 2:
        last = upstream[-1] if upstream else 0.0
        places[last + _GAP + reach] = _moved(
            found.get(last, face), "approach (copied)", slope * (_GAP + reach)
        )
    if not downstream and not known_tailwater:
        distance, source = foot - _EXPANSION_REACH * reach, close[0] if close else 0.0
        places[distance] = _moved(found.get(source, face), "exit (copied)", slope * (distance - source))
    distances = sorted(places)
    at = distances.index(_GAP)
    sections = [
        replace(
            places[distance],
            lengths=(distance - distances[max(number - 1, 0)],) * 3,
            **(_AT_A_BRIDGE if abs(number - at) <= 1 else {}),  # type: ignore[arg-type]
        )
        for number, distance in enumerate(distances)
    ]
    blind = not upstream and embankment < 0.05 * (right - left)
    return River(sections, range(-1, len(sections) - 1), {at: bridge}), {at: _NO_FLOODPLAIN} if blind else {}


def _floods(survey: Survey, river: River, tailwaters: np.ndarray, slope: float) -> list[Flood]:
    floods, count, found = survey.floods, len(river.sections), []
    for at, (name, years) in enumerate(
        zip(floods["flow_name"], floods["return_period"].tolist(), strict=True)
    ):
        if not isinstance(name, str):
            name = f"flood {at + 1}" if math.isnan(years) else f"{years:g}-year"
        levels, slopes = np.full((2, count), np.nan)
        levels[0], slopes[0] = tailwaters[at], slope
        years = return_period(name) if math.isnan(years) else years
        found.append(Flood(name, np.full(count, floods["discharge"][at]), levels, slopes, years))
    return found


def _tailwaters(survey: Survey, river: River) -> np.ndarray:
    """A flood with no tailwater takes one from the rating that the others make."""
    levels, flows = survey.floods["tailwater_elevation"].copy(), survey.floods["discharge"]
    depths = levels - river.sections[0].ground[:, 1].min()
    if len(wrong := np.flatnonzero((depths <= 0) | (depths > _DEEPEST))):
        row = survey.floods["source_row"][wrong[0]]
        raise ValueError(
            f"sheet Floods, row {row}: the tailwater is below the bed, or far above it. Give an elevation"
        )
    if (blank := np.isnan(levels)).any():
        outlet = lay_out(River(river.sections[:1], [-1]))
        levels[blank] = rated_levels(
            outlet, 0, flows[~blank], levels[~blank], flows[blank], bed_slope(river, 0)
        )
    return levels


def _rougher(river: River, factor: float) -> River:
    return replace(
        river, sections=[replace(each, roughness=each.roughness * (1, factor)) for each in river.sections]
    )


def survey_models(survey: Survey, system: str) -> list[Model]:
    """One model if a tailwater is known. With a slope alone, three across the range of slope and n."""
    facts, where = survey.bridge, f"sheet Bridges, row {survey.bridge['source_row']}"
    for name in ("low_chord_elevation", "deck_elevation", "deck_width", "channel_n"):
        if math.isnan(facts[name]):
            raise ValueError(f"{where}: {name} is blank")
    require(survey.floods, "Floods", "discharge")
    if len(survey.floods["discharge"]) > MOST_PROFILES:
        raise ValueError(f"it has more than the limit of {MOST_PROFILES:,} floods")
    known = not np.isnan(survey.floods["tailwater_elevation"]).all()
    river, doubts = _river(survey, known, Display(system).unit().factor)
    if known:
        floods = _floods(survey, river, _tailwaters(survey, river), math.nan)
        return [Model(river, floods, system, f"{METHOD}; known tailwater", doubts=doubts)]
    if math.isnan(slope := facts["slope"]):
        raise ValueError(f"{where}: give a slope, or a tailwater_elevation in the sheet Floods")
    usual = (slope / SLOPE_RANGE, slope * SLOPE_RANGE, ROUGHNESS_RANGE)
    stated = (facts["slope_low"], facts["slope_high"], facts["roughness_range"])
    low, high, share = (
        blank if math.isnan(value) else value for value, blank in zip(stated, usual, strict=True)
    )
    if not low <= slope <= high:
        raise ValueError(f"{where}: the slope must lie between slope_low and slope_high")
    method = (
        "approximate: no tailwater is known, so backwater from downstream is left out. The worst case governs, for "
        f"slopes of {low:.2g} to {high:.2g} and n within {share:.0%}. {METHOD}"
    )
    # Pressure flow may be worst between the ends: deep enough to wet the deck, and too shallow to spill over it.
    cases = {"fast": (high, 1 - share), "middle": (slope, 1), "deep": (low, 1 + share)}
    cases = cases if low < high or share else {"": (slope, 1)}
    blank = survey.floods["tailwater_elevation"]
    return [
        Model(
            _rougher(river, factor),
            _floods(survey, river, blank, steep),
            system,
            method,
            doubts=doubts,
            case=case,
        )
        for case, (steep, factor) in cases.items()
    ]
