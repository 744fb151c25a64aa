"""What any section or pier must be before it is solved. A fault is a ValueError, which its reader places."""

import numpy as np

from ...physics.hydraulics.geometry import Floats, Section

_HIGHEST = 1e5  # m, for a station or an elevation


def check_line(points: Floats, what: str) -> Floats:
    if not np.isfinite(points).all() or np.abs(points[:, 1]).max(initial=0) > _HIGHEST:
        raise ValueError(f"{what} has a blank or impossible figure")
    if (np.diff(points[:, 0]) < 0).any():
        raise ValueError(f"the stations of {what} do not increase from left to right")
    return points


def check_outline(outline: Floats) -> Floats:
    if not len(outline) or not np.isfinite(outline).all() or (outline[:, 0] < 0).any():
        raise ValueError("a pier has a blank or negative width, or a blank elevation")
    if (np.diff(outline[:, 1]) < 0).any():
        raise ValueError("a pier's widths are not listed from the bottom up")
    return outline


def check_section(section: Section) -> Section:
    ground, (left, right), name = section.ground, section.banks, f"section {section.name}"
    check_line(ground, name)
    if len(ground) < 2 or ground[-1, 0] - ground[0, 0] < 0.01:
        raise ValueError(f"{name} needs ground at two stations or more")
    n = section.roughness[:, 1]
    if not len(n) or not ((n > 0) & (n <= 1000)).all():
        raise ValueError(f"{name} has no Manning's n, or one that is not above 0")
    check_line(section.roughness, f"the roughness of {name}")
    if not (left < right and left < ground[-1, 0] and right > ground[0, 0]):
        raise ValueError(f"{name} needs a left and a right bank station, in that order, on its ground")
    if not all(0 <= value < 1e7 for value in (*section.lengths, section.contraction, section.expansion)):
        raise ValueError(f"{name} has a negative length or loss coefficient")
    return section
