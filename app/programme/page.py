"""A screening's report, as one self-contained page."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ...engine.programme import digest
from ...engine.programme.charts import bridge_map, budget_chart
from ...engine.screening import Screening
from ..pages import render
from . import ASSETS, wording

MOST_ROWS = 500  # of each table; the workbook has the rest


def _listed(table: pd.DataFrame | None) -> dict[str, Any]:
    if table is None:
        return {"rows": [], "count": 0}
    shown = table.head(MOST_ROWS).assign(order=lambda rows: range(1, len(rows) + 1)).astype(object)
    return {"rows": shown.where(shown.notna(), None).to_dict("records"), "count": len(table)}


def report_html(screening: Screening, figures: Mapping[str, Any], system: str) -> str:
    ranked = digest.open_bridges(screening)
    placed = figures["no_position"] < figures["ranked"]
    return render(
        "programme.html",
        ASSETS,
        source=screening.source,
        figures=figures,
        files=figures["files"],
        said={
            part.__name__: part(figures)
            for part in (
                wording.counted,
                wording.findings,
                wording.chance,
                wording.plan,
                wording.cautions,
                wording.prices,
            )
        },
        several_states=screening.bridges["state"].nunique() > 1,
        map=bridge_map(screening, ranked["rank"].head(MOST_ROWS).to_numpy(), system) if placed else None,
        curve=budget_chart(screening),
        plan=_listed(screening.plan),
        ranking=_listed(ranked),
        unevaluated=_listed(digest.to_evaluate(screening)),
        alike=_listed(digest.to_re_evaluate(screening)),
        closed=_listed(digest.closed_bridges(screening)),
        rejected=_listed(screening.rejected),
    )
