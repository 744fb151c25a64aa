"""From the rows of `bridge_table` to the foundations behind them, for pages that lead with bridges."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ...sites.conditions import Floats
from ...sites.grouping import Groups, group_argmax, group_min, pier_bridges
from ..decisions.status import urgency
from .bridges import bridge_table
from .digest import is_abutment, pier_rows, positions, shown
from .names import foundation_name
from .ranking import ranks, urgency_keys, urgency_order


class Ranked(NamedTuple):
    """A bridge's rank is its place in `table`, from 1."""

    table: pd.DataFrame
    governing: Groups  # for each row, the position of its most urgent foundation; -1 where it has none
    row: Groups  # for each foundation, its bridge's row
    rank: Groups  # each foundation's, as in piers.csv


def rank_bridges(results: xr.Dataset) -> Ranked:
    table, ids = bridge_table(results), results["bridge_id"].values
    bridge, rank = pier_bridges(ids), ranks(urgency_order(urgency_keys(results)))
    worst = group_argmax(-rank.astype(np.float64), bridge)
    named, alone = worst[ids[worst] != ""], worst[ids[worst] == ""]
    governing = np.append(named, -1)[pd.Index(ids[named]).get_indexer(table["bridge_id"])]
    # A foundation with no bridge_id is a bridge of its own. The table lists them by status, then by urgency.
    status = urgency(results["bridge_status" if "margin" in results else "status"].values[alone])
    governing[table["bridge_id"] == ""] = alone[np.lexsort((rank[alone], status))]
    row = np.empty(len(worst), np.int64)
    row[bridge[governing[governing >= 0]]] = np.flatnonzero(governing >= 0)
    return Ranked(table, governing, row[bridge], rank)


def bridge_names(results: xr.Dataset, ranked: Ranked) -> list[str]:
    """One with no bridge_id goes by its row in the inventory."""
    rows = results["governing_row"].values[ranked.governing].tolist()
    return [name or f"Row {row}" for name, row in zip(ranked.table["bridge_id"].tolist(), rows, strict=True)]


def bridge_rows(results: xr.Dataset, ranked: Ranked, most: int) -> list[dict[Any, Any]]:
    """The first rows of the table, each with its `name`, its least governing `margin`, and its `worst` foundation."""
    governing = ranked.governing[:most]
    worst = iter(pier_rows(results, governing[governing >= 0]))
    margins = np.full(len(ranked.table), np.nan)
    np.fmin.at(margins, ranked.row, shown(results, "governing_margin"))
    abutments = np.bincount(ranked.row, is_abutment(results), len(margins)).astype(int)
    rows = ranked.table.head(most).to_dict("records")
    for at, row in enumerate(rows):
        own = next(worst) if governing[at] >= 0 else None
        row |= {
            "worst": own,
            "margin": margins[at],
            "abutment_count": abutments[at],
            "name": row["bridge_id"],
        }
        if own:
            row["name"] = row["bridge_id"] or f"Row {own['governing_row']}"
            row["foundation"] = foundation_name(own["pier_id"], own["governing_row"], own["kind"])
    return rows


def bridge_places(results: xr.Dataset, ranked: Ranked) -> Floats:
    """The longitudes and latitudes of the table's rows: of the most urgent foundation that has both."""
    places, found = np.array(positions(results)), np.full((2, len(ranked.table)), np.nan)
    rank = np.where(np.isnan(places[0]), np.nan, ranked.rank)
    bridge = pier_bridges(results["bridge_id"].values)
    first = rank == group_min(rank, bridge)[bridge]
    found[:, ranked.row[first]] = places[:, first]
    if "unassessed" in results.dims:
        listed = pd.DataFrame(
            {name: results[f"unassessed_{name}"].values for name in ("longitude", "latitude")}
        )
        listed = listed.groupby(results["unassessed_bridge_id"].values).first()
        found[:, ranked.governing < 0] = listed.reindex(ranked.table["bridge_id"][ranked.governing < 0]).T
    return found
