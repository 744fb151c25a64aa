"""A bridge's scour evaluation as a page that prints alone, for an engineer to check and seal."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

import xarray as xr
from markupsafe import Markup, escape

from ...engine.decisions.workings import FLOODS
from ...engine.evaluation.bridges import Evaluation, Evaluator
from ...engine.evaluation.working import precise
from ...engine.results.digest import display_of, run_warnings
from ...engine.results.names import capitalised
from ...engine.wording import bound_name, figure
from ..about import about
from ..pages import render

ASSETS = ("sheet.css",)

_POWER = re.compile(r"\^(?:\(([^()]*)\)|([\w.]*\w))")
_INDEX = re.compile(r"(?<=[A-Za-z])_(\w+)")


@lru_cache(maxsize=4096)
def _typeset(text: str) -> Markup:
    """Our own notation as HTML."""
    raised = _POWER.sub(lambda power: f"<sup>{power[1] or power[2]}</sup>", str(escape(text)))
    return Markup(_INDEX.sub(r"<sub>\1</sub>", raised))


def row_ranges(rows: Sequence[int]) -> str:
    """
    >>> row_ranges([2, 3, 4, 9])
    '2–4, 9'
    """
    runs = ([row for _, row in run] for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _shared(results: xr.Dataset) -> dict[str, Any]:
    display = display_of(results)
    per_metre = display.value(1.0)
    funded: dict[int, list[str]] = {}
    if "budget" in results.attrs:
        for pier, measure in zip(results["plan_pier"].values, results["plan_measure"].values, strict=True):
            funded.setdefault(pier, []).append(measure)

    def shown(value: float, dimension: str) -> str:
        return figure(display.value(value, dimension))

    return {
        "about": about(results),
        "warnings": run_warnings(results),
        "ignored": json.loads(results.attrs["ignored_columns"]),
        "run": results.attrs,
        "bound": bound_name(results.attrs["confidence"]),
        "display": display,
        "unit": display.label(),
        "floods": FLOODS,
        "funded": funded,
        "length": lambda value: figure(value * per_metre, 2),
        "precise": lambda value: precise(value * per_metre, 2 if per_metre > 1 else 3),
        "shown": shown,
        "typeset": _typeset,
        "row_ranges": row_ranges,
        "capitalised": capitalised,
    }


def sheet_bodies(results: xr.Dataset, evaluations: Iterable[Evaluation]) -> Iterator[Markup]:
    """Each sheet as part of a page that has ASSETS."""
    shared = _shared(results)
    return (Markup(render("evaluation.html", sheet=sheet, **shared)) for sheet in evaluations)


def sheets_page(bodies: Iterable[Markup], title: str) -> str:
    return render("evaluations.html", ASSETS, bodies=bodies, title=title)


def bridge_title(name: str, rank: int) -> str:
    return name or f"Bridge with no name, rank {rank}"


def sheet_html(results: xr.Dataset, bridge: str | int) -> str:
    """The sheet of one bridge, by its name or its rank in `bridge_table`, as a page that needs no other file."""
    evaluator = Evaluator(results)
    (sheet,) = evaluator.evaluate(evaluator.find([bridge])[:1] if isinstance(bridge, str) else [bridge])
    return sheets_page(sheet_bodies(results, [sheet]), bridge_title(sheet.bridge["bridge_id"], sheet.rank))
