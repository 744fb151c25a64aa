"""What an evaluation assumed, took as absent, or has reason to doubt."""

from collections.abc import Iterator, Sequence
from math import isnan
from typing import NamedTuple

import numpy as np

from ...sites.bridge_columns import ABUTMENT, COUNTERMEASURES, KINDS
from ...sites.conditions import BEDS, DEBRIS
from ...sites.display import Display
from ..decisions.decide import ASSESSED, NOT_ASSESSED, ONE_ASSESSED
from ..decisions.rules import Rules
from ..decisions.status import Need
from ..results.names import capitalised
from ..wording import count, figure, quantity
from .foundations import Foundation

_ABUTMENTS = {
    NOT_ASSESSED: "The abutments are not assessed, so the bridge cannot be cleared.",
    ONE_ASSESSED: "Only one abutment is assessed, so the bridge cannot be cleared.",
}
# Of the inputs that can be filled in, those that bear on a margin: their words and dimension.
_FILLED = {
    "width": ("width", "length"),
    "length": ("length", "length"),
    "attack_angle": ("attack angle", "angle"),
    "d50": ("D50", "grain"),
    "sigma_g": ("gradation", "number"),
}


class Remark(NamedTuple):
    heading: str
    where: str  # the foundations that it is true of; empty for the bridge
    words: str


WARNING, MISSING, ASSUMED, ABSENT, NOTE = HEADINGS = (
    "Warning",
    "Missing",
    "Assumed",
    "Taken as absent",
    "Note",
)


def _assumed(own: Foundation, display: Display) -> Iterator[str]:
    for name in own["assumed"]:
        value = own.get(f"given_{name}", np.nan)
        if name in _FILLED:
            words, dimension = _FILLED[name]
            yield f"{words} {quantity(display.value(value, dimension), display.label(dimension))}"
        elif name in ("velocity", "depth"):
            yield f"the flow's {name}"
        elif name == "nose":
            yield "the nose's shape"
        elif name == "bed":
            yield f"a {BEDS[int(value)]} bed"
    if own["kind"] != KINDS[ABUTMENT] and isnan(own["given_debris"]):
        yield f"no debris ({DEBRIS[-1]} debris in the worst case)"
    if isnan(own["degradation"]):
        yield "no degradation"


def _of_foundation(own: Foundation, rules: Rules, display: Display) -> Iterator[tuple[str, str]]:
    if warning := own.get("hydraulics_warning"):
        # On rock, no flow is needed, so the lack of this need says nothing.
        bears = Need.SOUND_HYDRAULICS in own["missing"] or own["rock_depth"] < own["foundation_depth"]
        yield WARNING, warning if bears else f"only in flows larger than the status rests on, {warning}"
    for name in ("caution", "disagreement"):
        if own.get(name):
            yield WARNING, own[name]
    if own.get("measured_above_bound"):
        yield WARNING, "the measured scour is deeper than the model's bound was. Inspect it"
    if not own["stressed"]:
        yield WARNING, "no flow wets it, so it has not been tested"
    if own["rejected_records"]:
        yield WARNING, f"the figures leave out {count(own['rejected_records'], 'rejected row')}"
    if own["missing"]:
        yield MISSING, "; ".join(own["missing"])
    if assumed := list(_assumed(own, display)):
        yield ASSUMED, "; ".join(assumed)
    if own["flood_stands_in"][1]:
        factor = figure(rules.floods.stand_in_factor)
        give = f"the {figure(rules.floods.check_years)}-year discharge, in a row or with --quantiles"
        stands = f"no check flood is given, so {factor} times the design flow stands in"
        yield ASSUMED, f"{stands}. It enters only the worst-case margin. To replace it, give {give}"
    if own["scaled"] and not own["given_migration"] >= 0:
        floods = f"{' and '.join(own['scaled'])} flood{'s' * bool(own['scaled'][1:])}"
        yield (
            ASSUMED,
            f"no row gives the {floods}: that flow is read between the rows, or scaled by Manning's equation",
        )
    if own["given_migration"] >= 0:
        yield ASSUMED, "the channel moves here, with its lowest bed and its worst flow"
    if own["stress_scour"] >= own["rock_depth"] or own["total_scour_hec18"] >= own["rock_depth"]:
        depth = quantity(display.value(own["rock_depth"]), display.label())
        yield (
            WARNING,
            f"scour stops at rock {depth} below the bed. Confirm that it is there, and does not erode",
        )
    if own.get("hydraulics_note"):
        yield NOTE, own["hydraulics_note"]
    measure = "" if isnan(own["given_countermeasure"]) else COUNTERMEASURES[int(own["given_countermeasure"])]
    if not own["calculation"]:
        yield WARNING, "too little is given to work out any scour"
    elif own["kind"] == KINDS[ABUTMENT] and own["scour_method_used"].endswith("no local scour"):
        why = "its inputs are missing" if own["missing"] else "it stands on rock"
        why = (
            "the agency's rule is contraction scour alone" if rules.abutment_method == "contraction" else why
        )
        yield (
            ASSUMED,
            f"no local scour, as {f'it has a {measure}' if measure.startswith('designed') else why}",
        )
    elif measure not in ("", "none"):
        yield NOTE, f"in place: {measure}. It does not lessen the scour shown"
    if own["kind"] != KINDS[ABUTMENT] and not own["envelope_in_domain"]:
        yield NOTE, "in some stress scenario, an input lies beyond the data that the model learned from"


def _absent(foundations: Sequence[Foundation]) -> Iterator[str]:
    """What cannot be known unless some row of the bridge mentions it."""

    def unmentioned(among: Sequence[Foundation], *names: str) -> bool:
        return bool(among) and all(np.isnan(own[name]).all() for own in among for name in names)

    piers = [own for own in foundations if own["kind"] != KINDS[ABUTMENT]]
    if unmentioned(piers, "given_footing_width", "given_footing_top_depth", "given_footing_thickness"):
        yield "a footing or pile cap that scour could expose"
    if unmentioned(foundations, "flow_low_chord_height"):
        yield "a deck low enough for pressure flow"
    if unmentioned(foundations, "given_scour"):
        yield "a measured scour hole"
    if unmentioned(piers, "given_bed_elevation"):
        yield "a thalweg lower than the bed at the piers"


def remarks(foundations: Sequence[Foundation], rules: Rules, display: Display) -> list[Remark]:
    """Warnings first. One that holds at several foundations is made once."""
    places: dict[tuple[str, str], list[str]] = {}
    if (abutments := foundations[0]["abutments"]) in _ABUTMENTS:
        places[MISSING, _ABUTMENTS[abutments]] = []
    elif abutments != ASSESSED:
        places[
            ASSUMED, f"the inventory states that the abutments are {abutments}, so they need no assessment"
        ] = []
    if absent := list(_absent(foundations)):
        places[
            ABSENT, f"{'; '.join(absent)}. No row of the bridge mentions {'one' if absent[1:] else 'it'}"
        ] = []
    for own in foundations:
        for remark in _of_foundation(own, rules, display):
            places.setdefault(remark, []).append(own["name"])
    piers = [own["name"] for own in foundations if own["kind"] != KINDS[ABUTMENT]]
    found = []
    for (heading, words), names in places.items():
        where = ", ".join(names)
        if len(names) > 1 and (names == piers or len(names) == len(foundations)):
            where = "every pier" if names == piers else "every foundation"
        found.append(
            Remark(heading, capitalised(where), f"{(words if where else capitalised(words)).rstrip('.')}.")
        )
    return sorted(found, key=lambda remark: HEADINGS.index(remark.heading))
