"""One surveyed bridge's sections and structure. A fault is a ValueError that names its sheet and row."""

import math
from itertools import pairwise

import numpy as np

from ...physics.hydraulics.geometry import FAR, Bridge, Face, Pier, Section
from .checks import check_section
from .model import MOST_POINTS
from .survey import Sheet, Survey

_DEEPEST_PIT = 20.0  # m: a lone point so far down is a slip of the pen, or a code such as -999
_LEAST_HEADROOM, _HIGHEST_DECK = 0.4, 300.0  # m above the bed: beyond these, the deck has another datum


def require(sheet: Sheet, title: str, *names: str) -> None:
    if not len(sheet["source_row"]):
        raise ValueError(f"the sheet {title} has no rows for it")
    for name in names:
        if len(blank := np.flatnonzero(sheet[name] != sheet[name])):
            raise ValueError(f"sheet {title}, row {sheet['source_row'][blank[0]]}: {name} is blank")


def _section(survey: Survey, points: Sheet, name: str, usual_banks: tuple[float, float] | None) -> Section:
    rows, x = points["source_row"], points["station"]
    where = f"sheet Sections, rows {rows[0]} to {rows[-1]}"
    if len(x) > MOST_POINTS:
        raise ValueError(f"{where}: the section has more than the limit of {MOST_POINTS:,} points")
    way = 1 if x[-1] >= x[0] else -1
    if len(back := np.flatnonzero(np.diff(x) * way < 0)):
        raise ValueError(
            f"sheet Sections, row {rows[back[0] + 1]}: the station turns back. Each section needs its own distance"
        )
    z = points["elevation"]
    steps = np.diff(z, prepend=z[1 % len(z)], append=z[-2 % len(z)])
    if len(spikes := np.flatnonzero(np.minimum(-steps[:-1], steps[1:]) > _DEEPEST_PIT)):
        raise ValueError(f"sheet Sections, row {rows[spikes[0]]}: the point is far below both its neighbours")
    marks = np.unique(x[points["bank"] == points["bank"]])
    if len(marks) != 2 and (len(marks) or usual_banks is None):
        raise ValueError(f"{where}: mark one point as the left bank, and one as the right")
    banks = (marks.min(), marks.max()) if len(marks) else usual_banks
    assert banks is not None
    # Each n holds from its point to the next one listed.
    ground, typed = np.column_stack([x, z])[::way], points["manning_n"][:-1][::way]
    middles = (ground[1:, 0] + ground[:-1, 0]) / 2
    inside = (middles >= banks[0]) & (middles <= banks[1])
    n = np.where(
        np.isnan(typed), np.where(inside, survey.bridge["channel_n"], survey.bridge["floodplain_n"]), typed
    )
    if np.isnan(n).any():
        raise ValueError(f"sheet Bridges, row {survey.bridge['source_row']}: floodplain_n is blank")
    changes = np.flatnonzero(np.diff(n, prepend=0))
    try:
        return check_section(
            Section(name, ground, np.column_stack([ground[changes, 0], n[changes]]), banks, reach=survey.name)
        )
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None


def surveyed_sections(survey: Survey, abutments: tuple[float, float], unit: float) -> dict[float, Section]:
    """By distance upstream. A blank distance is that of the row above, and 0 on the first."""
    require(survey.sections, "Sections", "station", "elevation")
    typed = survey.sections["distance"]
    distances = np.nan_to_num(
        typed[np.maximum.accumulate(np.where(np.isnan(typed), 0, np.arange(len(typed))))]
    )
    found = sorted(set(distances.tolist()))
    if 0 not in found and len(found) > 1:
        raise ValueError("sheet Sections has no section at distance 0, on which the supports' stations lie")
    return {
        distance if len(found) > 1 else 0.0: _section(
            survey,
            {name: values[distances == distance] for name, values in survey.sections.items()},
            f"{distance / unit:g}",
            abutments if len(found) == 1 else None,
        )
        for distance in found
    }


def abutment_rows(survey: Survey) -> tuple[int, int]:
    """The left abutment's place among the supports, and the right's."""
    supports = survey.supports
    require(supports, "Supports", "pier_id", "station")
    if len({" ".join(name.casefold().split()) for name in supports["pier_id"]}) < len(supports["pier_id"]):
        raise ValueError(
            f"sheet Supports, from row {supports['source_row'][0]}: two supports have one pier_id"
        )
    order = np.argsort(supports["station"], kind="stable")
    ends = [at for at in order.tolist() if supports["kind"][at] == "abutment"]
    if ends != [order[0], order[-1]] or any(b - a < 0.01 for a, b in pairwise(supports["station"][order])):
        raise ValueError(
            f"sheet Supports, from row {supports['source_row'][0]}: it needs two supports of the kind abutment, "
            "with every pier's station between theirs"
        )
    return ends[0], ends[1]


def _pier(survey: Survey, at: int) -> Pier:
    def given(name: str, blank: float = math.nan) -> float:
        values = (survey.supports[name][at], survey.bridge[name], blank)
        return float(next((value for value in values if not math.isnan(value)), blank))

    if math.isnan(width := given("width")):
        raise ValueError(
            f"sheet Supports, row {survey.supports['source_row'][at]}: the pier's width is blank"
        )
    angle, length = math.radians(given("attack_angle", 0)), given("length", survey.bridge["deck_width"])
    seen = width * abs(math.cos(angle)) + length * abs(math.sin(angle))  # the inventory takes the true width
    raft = (given("debris_width"), given("debris_height"))
    outline = np.array([[seen, -FAR / 2], [seen, FAR / 2]])
    station, name = float(survey.supports["station"][at]), survey.supports["pier_id"][at]
    return Pier(station, outline, 0.0, raft if raft[0] * raft[1] > 0 else None, name)


def surveyed_bridge(
    survey: Survey, section: Section, ends: tuple[int, int], gap: float
) -> tuple[Bridge, float]:
    """The bridge, `gap` from the sections beside it, and the elevation of its approach roads."""
    facts, where = survey.bridge, f"sheet Bridges, row {survey.bridge['source_row']}"
    chord, deck = facts["low_chord_elevation"], facts["deck_elevation"]
    road = deck if math.isnan(facts["road_elevation"]) else facts["road_elevation"]
    left, right = survey.supports["station"][list(ends)].tolist()
    x, z = section.ground.T
    if left < x[0] - 0.01 or right > x[-1] + 0.01 or right <= section.banks[0] or left >= section.banks[1]:
        raise ValueError(
            "its abutments do not stand on the section at the bridge, on each side of the channel"
        )
    bed = np.interp([left, right, *x[(x > left) & (x < right)]], x, z).min()
    if not bed < min(chord - _LEAST_HEADROOM, road) or chord > bed + _HIGHEST_DECK:
        raise ValueError(
            f"{where}: the low chord or the road is below the bed, or far above it. Use one datum"
        )
    if deck <= chord:
        raise ValueError(f"{where}: deck_elevation must be above low_chord_elevation")
    stations = np.array([min(x[0], left), left, left, right, right, max(x[-1], right)])
    face = Face(
        np.column_stack([stations, [road, road, deck, deck, road, road]]),
        np.array([[left, chord], [right, chord]]),
        piers=[_pier(survey, at) for at in range(len(survey.supports["station"])) if at not in ends],
    )
    names = survey.supports["pier_id"][ends[0]], survey.supports["pier_id"][ends[1]]
    return Bridge(survey.name, face, face, gap, float(facts["deck_width"]), abutment_names=names), float(road)
