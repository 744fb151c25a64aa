"""How far along each rating its floods reach: the stated flows, the design flood and the check flood."""

from typing import NamedTuple

import numpy as np

from ..sites.conditions import Flags, Floats
from ..sites.grouping import Groups, group_max, group_min
from .design_floods import Frequency, RowFloods, variate
from .ratings import Ratings

RAREST_COUNTED = 500.0  # years: a flow stated to be rarer makes no foundation critical
CURVE_TOLERANCE = 1.25  # studies of one river differ by this much; more suggests the wrong gauge or unit


class FloodRules(NamedTuple):
    """An agency's choice of floods."""

    design_years: float
    check_years: float
    stand_in_factor: float  # on the design flood's discharge, where no check flood is given


class Reach(NamedTuple):
    """Sizes along each rating. NaN where there is no such flood."""

    stated: Floats  # the largest flow that can make the foundation critical
    named: Floats  # the rarest of those floods
    design: Floats
    check: Floats  # as given
    rarer: Floats  # the least flood that is stated to be too rare to make the foundation critical
    stand_in: Floats  # what must be survived because the check flood is not given, or is in doubt
    named_years: Floats
    design_years: Floats

    @property
    def sizes(self) -> tuple[Floats, ...]:
        return self[:-2]

    def times(self, factor: float) -> "Reach":
        """With every flood `factor` times as large."""
        return Reach._make([*(sizes * factor for sizes in self.sizes), self.named_years, self.design_years])

    def with_peak(self, peak: float, gauged: Flags) -> "Reach":
        """With one flood in place of the stated ones, along the `gauged` ratings."""
        flood, none = np.where(gauged, peak, self.stated), np.full(len(gauged), np.nan)
        return self._replace(
            stated=flood, check=flood, stand_in=none, rarer=np.fmax(self.rarer, self.to_clear)
        )

    @property
    def to_clear(self) -> Floats:
        return np.fmax(self.stated, self.stand_in)


def _stand_in_ratio(years: Floats, rules: FloodRules) -> Floats:
    """What brings a flood to the check flood: the whole factor up to the design flood, and less for a rarer one."""
    ends = variate([rules.design_years, rules.check_years])
    return np.exp(np.interp(variate(np.fmax(years, 2)), ends, [np.log(rules.stand_in_factor), 0.0]))


def _row_reach(rows: RowFloods, rules: FloodRules) -> Reach:
    """What each row says by itself."""
    years, size = rows.years, np.where(rows.discharge > 0, rows.discharge, 1.0)
    rare = years > max(RAREST_COUNTED, rules.check_years)
    counted = rows.stated & ~rare
    named, design = counted & (years > 0), (years >= rules.design_years) & (years < rules.check_years)

    def where(holds: Flags, values: Floats = size) -> Floats:
        return np.where(holds, values, np.nan)

    return Reach(
        stated=where(counted),
        named=where(named),
        design=where(design),
        check=where(counted & (years >= rules.check_years)),
        rarer=where(rare),
        stand_in=where(named, size * _stand_in_ratio(years, rules)),
        named_years=where(named, years),
        design_years=where(design, years),
    )


def _bridge_reach(
    row: Reach, rows: RowFloods, frequency: Frequency, bridge: Groups, rules: FloodRules
) -> Reach:
    """The discharges of each bridge's floods, from its flood data and those of its rows that have a discharge."""
    row = Reach(*(np.where(rows.discharge > 0, values, np.nan) for values in row))
    design, check = (frequency.stated(np.arange(len(frequency.given)), years) for years in rules[:2])
    design_years = np.where(frequency.given, rules.design_years, group_min(row.design_years, bridge))
    named_years = np.fmax(
        group_max(row.named_years, bridge), np.where(frequency.given, rules.check_years, np.nan)
    )

    def flood_of(years: Floats) -> Floats:
        return group_max(np.where(rows.years == years[bridge], row.named, np.nan), bridge)

    # If a row puts its flood well above the curve's, the check flood may be that much larger too. A row that takes
    # its discharge from the curve may in truth be of a smaller one.
    above_curve = group_max(row.named / frequency.stated(bridge, rows.years), bridge) / CURVE_TOLERANCE
    doubted = check * np.fmax(
        above_curve, np.where(group_max(rows.from_curve, bridge), CURVE_TOLERANCE**2, np.nan)
    )
    any_check, rarer = np.fmax(check, group_max(row.check, bridge)), group_min(row.rarer, bridge)
    scaled_up = np.where(np.isnan(design_years), np.nan, group_max(row.stand_in, bridge))
    # A check flood that is no larger than a more frequent one is a slip, and counts as none.
    believed = any_check > np.nan_to_num(
        group_max(np.where(rows.years < rules.check_years, row.named, np.nan), bridge)
    )
    return Reach(
        stated=np.fmax(group_max(row.stated, bridge), check),
        named=np.fmax(flood_of(named_years), np.where(named_years == rules.check_years, check, np.nan)),
        design=np.fmax(flood_of(design_years), design),
        check=any_check,
        rarer=rarer,
        stand_in=np.fmax(doubted, np.where(believed, np.nan, np.fmin(scaled_up, rarer))),
        named_years=named_years,
        design_years=design_years,
    )


def reach(
    rows: RowFloods,
    frequency: Frequency,
    ratings: Ratings,
    bridge: Groups,
    foundation: Groups,
    rules: FloodRules,
) -> Reach:
    """A rating with discharges meets every flood of its bridge. One without meets only its own row's."""
    row = _row_reach(rows, rules)
    shared = _bridge_reach(row, rows, frequency, bridge, rules)
    first = ratings.records[ratings.curves.first]
    found = Reach(
        *(
            np.where(ratings.gauged, of_bridge[bridge[first]], own[first])
            for of_bridge, own in zip(shared, row, strict=True)
        )
    )
    if ratings.gauged.all():
        return found
    checked, bounded = (
        group_max(sizes > 0, ratings.foundation)[ratings.foundation] for sizes in (found.check, found.rarer)
    )
    # A row with neither a discharge nor a return period may be the largest, from which the check flood is scaled.
    top = group_max(np.where(rows.discharge > 0, rows.discharge, np.nan), foundation)[ratings.foundation]
    unplaced = np.fmax(shared.check, shared.stand_in)[bridge[first]] / top
    own = np.where(checked, np.nan, np.where(bounded, found.rarer, found.stand_in))
    own = np.where(rows.years[first] > 0, own, unplaced)
    return found._replace(stand_in=np.where(ratings.gauged, found.stand_in, own))
