"""Pictures for checking a model by eye: the profiles along a reach, and each bridge's opening."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from ...physics.hydraulics import panels as p
from ...physics.hydraulics.geometry import FAR, Floats
from ...physics.hydraulics.profile import FAULTS, LEVEL
from ...sites.display import Display
from ...sites.rivers.crossing import Crossing
from ...sites.rivers.solving import Solved
from ..plots import svg
from ..plots.palette import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY

MOST_DRAWN = 6  # floods: the largest ones
_WATERS = (BLUE, GREEN, PURPLE, SKY, ORANGE, INK)
_EARTH, _FILL = "#D9CBB0", "#B8BDC4"
_LEFT, _HEIGHT = 58.0, 230.0


def _floods(cases: Sequence[Solved]) -> list[tuple[str, str, Floats]]:
    """The name, colour and solution of each flood that is drawn, from the largest."""
    found = [
        (flood.flows.max(), case.model.label(flood.name), solution)
        for case in cases
        for flood, solution in zip(case.model.floods, case.named, strict=True)
    ]
    found.sort(key=lambda flood: -flood[0])
    return [
        (name, colour, solution) for (_, name, solution), colour in zip(found[:MOST_DRAWN], cycle(_WATERS))
    ]


class _Frame:
    """Axes that take metres and show the user's unit."""

    def __init__(
        self, xs: Floats, zs: Sequence[float], keys: list[svg.Key], across: str, shown: Display
    ) -> None:
        self.parts, top = svg.legend(keys)
        low, high = shown.value(min(zs)), shown.value(max(zs))
        margin, self.bottom, self._shown = 0.06 * (high - low) + 0.01, top + _HEIGHT, shown
        self._x = svg.Scale(shown.value(min(xs)), shown.value(max(xs)) + 1e-6, _LEFT, svg.WIDTH - 14)
        self._y = svg.Scale(low - margin, high + margin, self.bottom, top)
        self.parts += svg.x_axis(self._x, top, self.bottom, f"{across} ({shown.label()})", "{:,g}".format)
        self.parts += svg.y_axis(
            self._y, _LEFT, svg.WIDTH - 14, f"Elevation ({shown.label()})", "{:,g}".format
        )

    def place(self, x: Floats | Sequence[float], z: Floats | Sequence[float]) -> list[tuple[float, float]]:
        across = np.clip(self._x(self._shown.value(np.asarray(x))), self._x.start, self._x.end)
        up = np.clip(self._y(self._shown.value(np.asarray(z))), self._y.end, self._y.start)
        return list(zip(across.tolist(), up.tolist(), strict=True))

    def solid(self, x: Floats, z: Floats, fill: str) -> None:
        self.parts.append(svg.path(self.place([x[0], *x, x[-1]], [-FAR, *z, -FAR]), GREY, fill))

    def chart(self, description: str) -> svg.Chart:
        return svg.chart(description, self.parts, self.bottom + 42)


def profile_picture(cases: Sequence[Solved], reach: str, shown: Display) -> svg.Chart:
    river, floods = cases[0].model.river, _floods(cases)
    own = [at for at, section in enumerate(river.sections) if section.reach == reach]
    x = np.cumsum([0, *(river.sections[at].lengths[1] for at in own[1:])])
    bed = np.array([river.sections[at].ground[:, 1].min() for at in own])
    decks = [each for each in cases[0].crossings if each.at in own and each.low_chord < FAR]
    levels = [level for *_, solution in floods for level in solution[own, LEVEL]]
    keys = [(name, "bar", colour) for name, colour, _ in floods] + [
        ("deck", "tick", INK),
        ("flagged", "cross", RED),
    ]
    frame = _Frame(
        x,
        [*bed, *levels, *(each.low_chord + each.deck_thickness for each in decks)],
        keys,
        "Distance upstream",
        shown,
    )
    frame.solid(x, bed, _EARTH)
    for name, colour, solution in floods:
        points = frame.place(x, solution[own, LEVEL])
        frame.parts.append(svg.path(points, colour, stroke_width=1.5, tip=name))
        for at in np.flatnonzero(solution[own, FAULTS]):
            frame.parts.append(
                svg.marker(*points[at], "cross", RED, f"{name}: {river.sections[own[at]].name}", 0.7)
            )
    for each in decks:
        face = x[own.index(each.at)] - each.bridge.distance
        (left, low), (right, top) = frame.place(
            [face - each.bridge.width, face], [each.low_chord, each.low_chord + each.deck_thickness]
        )
        frame.parts.append(svg.box(left - 1, low + 0.5, right + 1, top - 0.5, INK, tip=each.bridge.name))
    return frame.chart(f"Water surface profiles along {reach}")


def _through(x: Floats, z: Floats, left: float, right: float) -> tuple[Floats, Floats]:
    """The part of a line between two stations."""
    inside = (x > left) & (x < right)
    return np.r_[left, x[inside], right], np.r_[np.interp(left, x, z), z[inside], np.interp(right, x, z)]


def section_picture(cases: Sequence[Solved], crossing: Crossing, shown: Display) -> svg.Chart:
    """The upstream face, to half an opening beyond each abutment."""
    panels, floods, supports = crossing.panels, _floods(cases), crossing.supports
    gap = panels[p.spanned(panels)]
    ends = (gap[0, p.LEFT], gap[-1, p.RIGHT]) if len(gap) else (panels[0, p.LEFT], panels[-1, p.RIGHT])
    left, right = (
        max(1.5 * ends[0] - 0.5 * ends[1], panels[0, p.LEFT]),
        min(1.5 * ends[1] - 0.5 * ends[0], panels[-1, p.RIGHT]),
    )
    x, floor = _through(
        panels[:, p.LEFT : p.RIGHT + 1].ravel(), panels[:, p.FLOOR : p.FLOOR + 2].ravel(), left, right
    )
    ground = _through(crossing.ground[:, 0], crossing.ground[:, 1], left, right)
    levels = [solution[crossing.at, LEVEL] for *_, solution in floods]
    keys = [(name, "bar", colour) for name, colour, _ in floods] + [("abutment toe", "triangle", RED)]
    frame = _Frame(
        x, [ground[1].min(), *levels, *gap[:, p.ROAD : p.ROAD + 2].ravel()], keys, "Station", shown
    )
    for (name, colour, _), level in zip(floods, levels, strict=True):
        frame.parts.append(
            svg.path(frame.place([left, right], [level, level]), colour, stroke_width=1.5, tip=name)
        )
    for support in supports:
        if support.pier:
            top = min(p.elevation(panels, p.ROAD, support.station), max([*levels, *gap[:, p.CHORD]]))
            heights = np.unique(
                np.clip([support.bed, *support.pier.outline[:, 1], top], support.bed, max(top, support.bed))
            )
            half = np.interp(heights, *support.pier.outline.T[::-1]) / 2
            outline = frame.place(np.r_[-half, half[::-1]] + support.station, np.r_[heights, heights[::-1]])
            frame.parts.append(svg.path(outline, INK, INK, tip=f"Pier {support.name}"))
    frame.solid(x, floor, _FILL)
    frame.solid(*ground, _EARTH)
    for span in (
        np.split(gap, np.flatnonzero(gap[1:, p.LEFT] > gap[:-1, p.RIGHT] + 1e-3) + 1) if len(gap) else ()
    ):
        stations, chord, road = (span[:, line : line + 2].ravel() for line in (p.LEFT, p.CHORD, p.ROAD))
        frame.parts.append(
            svg.path(frame.place(np.r_[stations, stations[::-1]], np.r_[chord, road[::-1]]), GREY, GREY)
        )
    for support in supports:
        if not support.pier:
            frame.parts.append(
                svg.marker(
                    *frame.place([support.station], [support.bed])[0], "triangle", RED, support.name, 0.8
                )
            )
    return frame.chart(f"The upstream face of {crossing.bridge.name}")
