"""Choosing bridges from the results, and putting each one's evaluation together."""

from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from math import isnan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ...sites.errors import InputError
from ...sites.gauges.ratings import Rating
from ...sites.grouping import Groups, name_key
from ..plots.bridge import bridge_elevation
from ..plots.sections import ground_lines, thalweg_history, trend_in_words
from ..plots.svg import Chart
from ..results.digest import display_of
from ..results.leaders import Ranked, rank_bridges
from ..results.ranking import rejected_table
from ..results.sections import stored_channels
from ..watch.triggers import ActionLevels, Level, action_levels, bridge_triggers
from .cases import rules_of
from .codes import Proposal, propose
from .foundations import Foundation, mark_repeats, sheet_foundations
from .remarks import Remark, remarks

_BATCH = 200  # bridges


class Surveys(NamedTuple):
    trend: str
    charts: list[Chart]


class Evaluation(NamedTuple):
    rank: int
    bridge: dict[Any, Any]  # its row of `bridge_table`
    proposal: Proposal
    faults: list[dict[Any, Any]]
    foundations: Sequence[Foundation] = ()  # from one end of the bridge to the other
    governing: Foundation | None = None
    remarks: Sequence[Remark] = ()
    drawing: Chart | None = None
    surveys: Surveys | None = None
    levels: ActionLevels | None = None


def why_no_sheets(results: xr.Dataset) -> str:
    """Empty where the results can give sheets."""
    if results.attrs["format_version"] == 1:
        return "These results predate today's rules, and do not hold a sheet's workings. Assess the inventory again."
    if "margin" not in results:
        return "These results hold no total scour. Add foundation depths or elevations to the inventory, and assess it."
    return ""


class Evaluator:
    """A bridge goes by its rank: its place in `bridge_table`, from 1."""

    def __init__(self, results: xr.Dataset, ranked: Ranked | None = None) -> None:
        if reason := why_no_sheets(results):
            raise InputError(reason)
        self.results, self.display, self.rules = results, display_of(results), rules_of(results)
        self.ranked = ranked or rank_bridges(results)
        self.table = self.ranked.table
        self._channels = stored_channels(results)
        self._faults = rejected_table(results)
        self._faults_of = self._faults.groupby(name_key(self._faults["bridge_id"].to_numpy(object))).indices

    def find(self, names: Collection[str] = (), statuses: Collection[str] = ()) -> list[int]:
        """The ranks of the bridges that have one of these names or statuses."""
        keys, wanted = pd.Index(name_key(self.table["bridge_id"].to_numpy(object))), name_key(list(names))
        for name, key in zip(names, wanted, strict=True):
            if not key or key not in keys:
                spelled = dict(zip(keys, self.table["bridge_id"], strict=True))
                near = get_close_matches(key, list(spelled), cutoff=0.6) or list(filter(None, keys[:3]))
                hint = (
                    f" They have {'; '.join(spelled[each] for each in near)}." if near else " Use its rank."
                )
                raise InputError(f"The results have no bridge named {name!r}.{hint}")
        return (1 + np.flatnonzero(keys.isin(wanted) | self.table["status"].isin(statuses))).tolist()

    def evaluate(
        self, chosen: Sequence[int], rating: Rating | None = None, area_ratio: float = 1.0
    ) -> Iterator[Evaluation]:
        """`rating` is that of the gauge which serves these bridges, and gives the triggers' stages."""
        for rank in (rank for rank in chosen if not 1 <= rank <= len(self.table)):
            raise InputError(f"There is no bridge of rank {rank}: the results have {len(self.table):,}.")
        for start in range(0, len(chosen), _BATCH):
            batch = np.array(chosen[start : start + _BATCH]) - 1
            piers = np.flatnonzero(np.isin(self.ranked.row, batch))
            foundations, levels = self._assessed(piers, rating, area_ratio)
            for at, row in zip(batch.tolist(), self.table.take(batch).to_dict("records"), strict=True):
                yield self._evaluation(at + 1, row, foundations.get(at, []), levels.get(at))

    def _assessed(
        self, piers: Groups, rating: Rating | None, area_ratio: float
    ) -> tuple[dict[int, list[Foundation]], dict[int, ActionLevels]]:
        """The foundations and the triggers of the bridges that `piers` make up, by the bridge's row in the table."""
        if not len(piers):
            return {}, {}
        part = self.results.drop_dims(["record", "unassessed"], errors="ignore")
        part, rows = part.isel(pier=piers, rejected=slice(0)), self.ranked.row[piers]
        found: dict[int, list[Foundation]] = {}
        for row, own in zip(rows, sheet_foundations(self.results, piers, part), strict=True):
            found.setdefault(row, []).append(own)
        return found, _levels(
            part.assign(bridge_id=("pier", rows.astype(str).astype(object))), rating, area_ratio
        )

    def _evaluation(
        self, rank: int, row: dict[Any, Any], foundations: list[Foundation], levels: ActionLevels | None
    ) -> Evaluation:
        name, coded = row["bridge_id"], row.get("nbi_scour_code", "")
        at = self._faults_of.get(name_key([name])[0]) if name and self._faults_of else None
        faults = [] if at is None else self._faults.take(at).to_dict("records")
        urgent = sorted(foundations, key=lambda own: self.ranked.rank[own["pier"]])
        found = Evaluation(
            rank, row, propose(row["status"], urgent, coded, self.results.attrs["flow_factor"]), faults
        )
        if not foundations:
            return found
        placed = not any(isnan(own["given_station"]) for own in foundations)
        foundations.sort(key=lambda own: own["given_station"] if placed else own["rows"][0])
        mark_repeats(foundations)
        surveyed = self._channels.sections.find([name])[0] if self._channels else -1
        ground = self._channels.ground_line(surveyed) if self._channels and surveyed >= 0 else None
        return found._replace(
            foundations=foundations,
            governing=urgent[0],
            remarks=remarks(foundations, self.rules, self.display),
            drawing=bridge_elevation(foundations, ground, self.display),
            surveys=None if ground is None else self._surveys(surveyed, foundations),
            levels=levels,
        )

    def _surveys(self, bridge: int, foundations: list[Foundation]) -> Surveys | None:
        """None where the one survey is already in the drawing."""
        channels, system = self._channels, self.display.system
        drawn = not any(isnan(own["given_station"] + own["given_bed_elevation"]) for own in foundations)
        if channels is None or (drawn and len(channels.sections.lines(bridge)) == 1):
            return None
        marks = [(own["pier_id"], own["given_station"], own["critical_elevation"]) for own in foundations]
        charts = ground_lines(channels, bridge, system, marks), thalweg_history(channels, bridge, system)
        return Surveys(trend_in_words(channels, bridge, system), [chart for chart in charts if chart])


def _levels(numbered: xr.Dataset, rating: Rating | None, area_ratio: float) -> dict[int, ActionLevels]:
    """`numbered` has numbers for its bridge_id, since `watch` passes over a bridge with no name."""
    if rating:
        return {
            int(key): action_levels(numbered, key, rating, area_ratio)
            for key in set(numbered["bridge_id"].values)
        }
    triggers = bridge_triggers(numbered)
    return {
        int(row["key"]): ActionLevels(
            Level(triggers.rules.inspect_share * row["close"], np.nan, row["inspect_elevation"]),
            Level(row["close"], np.nan, row["trigger_elevation"]),
            row["pier_id"],
            row["trigger_basis"],
            triggers.rules,
        )
        for row in triggers.bridges.to_dict("records")
    }
